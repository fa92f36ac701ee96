package main

import (
	"cmp"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/examples/controllers/training/api/v1alpha1"
)

const (
	nameLabel    = "jobverdict.example.com/training"
	attemptLabel = "jobverdict.example.com/attempt"
	rankLabel    = "jobverdict.example.com/rank"
)

func podName(t *v1alpha1.Training, attempt int32, rank int) string {
	return fmt.Sprintf("%s-%d-%d", t.Name, attempt, rank)
}

// revisionOf leaves out the rest of the template's metadata, which no Pod gets.
func revisionOf(t *v1alpha1.Training) string {
	template := &t.Spec.Template
	text, _ := json.Marshal(struct { // These types can always be written.
		Labels, Annotations map[string]string
		Spec                corev1.PodSpec
	}{template.Labels, template.Annotations, template.Spec})
	return string(text)
}

func newPod(t *v1alpha1.Training, attempt int32, rank int) *corev1.Pod {
	template := t.Spec.Template.DeepCopy()
	pod := &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: t.Namespace, Name: podName(t, attempt, rank), Labels: template.Labels, Annotations: template.Annotations,
	}}
	for key, value := range map[string]string{nameLabel: t.Name, attemptLabel: fmt.Sprint(attempt), rankLabel: fmt.Sprint(rank)} {
		metav1.SetMetaDataLabel(&pod.ObjectMeta, key, value)
	}
	pod.Spec.RestartPolicy = cmp.Or(pod.Spec.RestartPolicy, corev1.RestartPolicyNever)
	for i := range pod.Spec.Containers {
		env := &pod.Spec.Containers[i].Env
		*env = append([]corev1.EnvVar{{Name: "RANK", Value: fmt.Sprint(rank)}, {Name: "WORLD_SIZE", Value: fmt.Sprint(t.Spec.Size)}}, *env...)
	}
	return pod
}
