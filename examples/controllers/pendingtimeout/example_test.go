package main

import (
	"fmt"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A policy that lists no rules has the library's defaults.
func Example() {
	compiled, err := compile(&v1alpha1.PendingPolicySpec{})
	stuck := corev1.ContainerStatus{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "InvalidImageName"}}}
	verdict := compiled.evaluator.Pod(nil, &corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{stuck}}}, metav1.Now().Time)
	fmt.Println(verdict.Action, verdict.Rule, err)
	// Output: Wait pending[0] invalid-image <nil>
}
