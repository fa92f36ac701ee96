package recipes_test

import (
	"fmt"

	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/examples/internal/testtools/recipes"
)

// The README shows this output. The objects were recorded on a real node.
func ExampleExplain() {
	var o dump.Objects
	if err := o.Read(&input.Reader{Limit: dump.MaxBytes},
		"../../../explain/testdata/missing-secret.yaml", "the recording"); err != nil {
		panic(err)
	}
	fmt.Println(recipes.Explain(o.Jobs[0], o.Pods, o.Events, o.Nodes))
	// Output:
	// Pod job-fsk8c is stuck because a volume cannot be mounted, which is the workload's fault. The message is: MountVolume.SetUp failed for volume "v" : secret "creds" not found. Kubernetes will keep waiting for it, with no time limit.
	// Create what the message names, or correct the Pod's spec.
	// <nil>
}
