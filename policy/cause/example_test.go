package cause_test

import (
	"fmt"

	"github.com/jobverdict/jobverdict/policy/cause"
	corev1 "k8s.io/api/core/v1"
)

// The kubelet calls both of these Evicted, but only one is worth a retry.
func ExampleOf() {
	for _, message := range []string{
		"The node was low on resource: memory.",
		"Pod ephemeral local storage usage exceeds the total limit of containers 2Gi.",
	} {
		c := cause.Of(&corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted", Message: message}})
		fmt.Println(c.Kind, c.Blame)
	}
	// Output:
	// NodePressure Infrastructure
	// StorageLimit Workload
}
