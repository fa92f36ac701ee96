package v1alpha1_test

import (
	"fmt"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
)

func ExampleAddToScheme() {
	scheme := runtime.NewScheme()
	_ = v1alpha1.AddToScheme(scheme)
	fmt.Println(scheme.ObjectKinds(&v1alpha1.PendingPolicy{}))
	// Output: [jobverdict.example.com/v1alpha1, Kind=PendingPolicy] false <nil>
}
