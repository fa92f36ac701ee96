package main

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

// A gate whose Deployment does not exist stays shut.
func Example() {
	rollout, _, err := judge(context.Background(), fake.NewFakeClient(), client.ObjectKey{Name: "web"})
	fmt.Println(rollout.Condition().Status, rollout.Message, err)
	// Output: Unknown There is no Deployment <nil>
}
