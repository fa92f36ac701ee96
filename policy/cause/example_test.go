package cause_test

import (
	"fmt"

	"github.com/jobverdict/jobverdict/policy/cause"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

func ExampleEvidence_Of() {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ml", Name: "train", UID: "0c4e8a71"},
		Status: corev1.PodStatus{
			StartTime:  &metav1.Time{},
			Conditions: []corev1.PodCondition{{Type: corev1.PodReadyToStartContainers, Status: corev1.ConditionFalse}},
		},
	}
	events := []*corev1.Event{{
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: "ml", Name: "train", UID: pod.UID},
		Reason:         "FailedMount", Message: `MountVolume.SetUp failed for volume "v" : secret "creds" not found`,
	}}

	alone := cause.Of(pod)
	fmt.Println(alone.Kind, alone.Blame)
	c := cause.Gather(cause.Sources{Events: events}).Of(pod)
	fmt.Println(c.Kind, c.Blame, c.Reason)
	// Output:
	// SandboxNotReady Unknown
	// SandboxNotReady Workload FailedMount
}
