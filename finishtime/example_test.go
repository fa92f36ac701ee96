package finishtime_test

import (
	"fmt"
	"time"

	"github.com/jobverdict/jobverdict/finishtime"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func ExamplePod() {
	endedAt := func(second int) corev1.ContainerState {
		return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
			FinishedAt: metav1.Date(2026, 1, 10, 10, 5, second, 0, time.UTC),
		}}
	}
	pod := &corev1.Pod{
		Spec: corev1.PodSpec{InitContainers: []corev1.Container{
			{Name: "proxy", RestartPolicy: ptr.To(corev1.ContainerRestartPolicyAlways)},
		}},
		Status: corev1.PodStatus{
			Phase:                 corev1.PodSucceeded,
			ContainerStatuses:     []corev1.ContainerStatus{{Name: "main", State: endedAt(0)}},
			InitContainerStatuses: []corev1.ContainerStatus{{Name: "proxy", State: endedAt(31)}},
		},
	}
	finish := finishtime.Pod(pod)
	fmt.Println(finish.Time.Format(time.TimeOnly), finish.Source)
	// Output: 10:05:31 Sidecar
}
