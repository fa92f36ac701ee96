package v1alpha1_test

import (
	"context"
	"fmt"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/policy"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

// With these kinds in its scheme, a client can create and list PendingPolicies.
func ExampleAddToScheme() {
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		panic(err)
	}
	ctx, c := context.Background(), fake.NewClientBuilder().WithScheme(scheme).Build()

	batch := &v1alpha1.PendingPolicy{Spec: v1alpha1.PendingPolicySpec{
		Pending: policy.DefaultPendingRules(), WhenJobWouldFail: v1alpha1.HoldBack,
	}}
	batch.Name = "batch"
	var stored v1alpha1.PendingPolicyList
	fmt.Println(c.Create(ctx, batch), c.List(ctx, &stored))
	fmt.Println(stored.Items[0].Name, stored.Items[0].Spec.Pending[0].Name, stored.Items[0].Spec.WhenJobWouldFail)
	// Output:
	// <nil> <nil>
	// batch invalid-image HoldBack
}
