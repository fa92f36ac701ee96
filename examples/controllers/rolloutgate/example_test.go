package main

import (
	"context"
	"fmt"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

// A gate whose Deployment does not exist stays shut.
func Example() {
	rollout, _, err := judge(context.Background(), fake.NewFakeClient(),
		v1alpha1.Deployment, client.ObjectKey{Name: "web"})
	fmt.Println(rollout.Condition().Status, rollout.Message, err)
	// Output: Unknown There is no Deployment <nil>
}
