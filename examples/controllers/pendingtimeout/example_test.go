package main

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A policy that lists no rules has the library's defaults.
func Example() {
	compiled := compile(&unstructured.Unstructured{Object: map[string]any{"kind": "PendingPolicy"}})
	stuck := corev1.ContainerStatus{State: corev1.ContainerState{
		Waiting: &corev1.ContainerStateWaiting{Reason: "InvalidImageName"},
	}}
	verdict := compiled.evaluator.Pod(nil, &corev1.Pod{
		Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{stuck}},
	}, metav1.Now().Time)
	fmt.Println(verdict.Action, verdict.Rule, compiled.invalid)
	// Output: Wait pending[0] invalid-image <nil>
}
