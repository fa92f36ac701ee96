package main

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/examples/controllers/training/api/v1alpha1"
)

func Example() {
	t := &v1alpha1.Training{Spec: v1alpha1.TrainingSpec{Size: 8}}
	t.Name, t.Spec.Template.Spec.Containers = "demo", make([]corev1.Container, 1)
	pod := newPod(t, 2, 7)
	fmt.Println(pod.Name, pod.Spec.RestartPolicy, pod.Spec.Containers[0].Env[0].Value)
	// A revision that changed with a release would restart every gang.
	fmt.Println(revisionOf(t))
	// Output:
	// demo-2-7 Never 7
	// {"Labels":null,"Annotations":null,"Spec":{"containers":[{"name":"","resources":{}}]}}
}
