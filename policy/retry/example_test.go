package retry_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/retry"
)

func Example() {
	template := &corev1.PodSpec{Containers: []corev1.Container{{
		Name: "main", Resources: corev1.ResourceRequirements{
			Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("2Gi")},
		},
	}}}
	outOfMemory := corev1.PodStatus{Phase: corev1.PodFailed, ContainerStatuses: []corev1.ContainerStatus{{
		Name: "main", State: corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"},
		},
	}}}
	shutDown := corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Terminated"}

	var advice retry.Advice
	for _, status := range []corev1.PodStatus{outOfMemory, shutDown, outOfMemory} {
		pod := &corev1.Pod{Spec: *advice.Apply(template), Status: status}
		pod.Spec.NodeName = "spot-7"

		// With Events and Nodes, use Evidence.Of, which finds far more faults of a node.
		advice = advice.After(pod, cause.Of(pod), retry.Limits{MaxMemory: resource.MustParse("4Gi")})
		fmt.Println(advice.Apply(template).Containers[0].Resources.Limits.Memory(), advice.AvoidNodes)
	}
	// Output:
	// 3Gi []
	// 3Gi [spot-7]
	// 4Gi [spot-7]
}
