package serve_test

import (
	"fmt"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/serve"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

// One decoder reads both Kubernetes' kinds and the controllers' own.
func ExampleScheme() {
	scheme, _ := serve.Scheme()
	for _, manifest := range []string{
		"apiVersion: batch/v1\nkind: Job", "apiVersion: jobverdict.example.com/v1alpha1\nkind: RolloutGate",
	} {
		object, _, err := serializer.NewCodecFactory(scheme).UniversalDeserializer().Decode([]byte(manifest), nil, nil)
		fmt.Printf("%T %v\n", object, err)
	}
	// Output:
	// *v1.Job <nil>
	// *v1alpha1.RolloutGate <nil>
}
