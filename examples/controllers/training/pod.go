package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/controllers/kit"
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

// hostname differs from the Pod's name only in that it may have no dots.
func hostname(t *v1alpha1.Training, attempt int32, rank int) string {
	return strings.ReplaceAll(podName(t, attempt, rank), ".", "-")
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
	for key, value := range map[string]string{
		nameLabel: t.Name, attemptLabel: fmt.Sprint(attempt), rankLabel: fmt.Sprint(rank),
	} {
		metav1.SetMetaDataLabel(&pod.ObjectMeta, key, value)
	}
	pod.Spec.RestartPolicy = cmp.Or(pod.Spec.RestartPolicy, corev1.RestartPolicyNever)
	pod.Spec.Hostname, pod.Spec.Subdomain = cmp.Or(pod.Spec.Hostname, hostname(t, attempt, rank)), subdomainOf(t)
	for i := range pod.Spec.InitContainers {
		addRankVariables(&pod.Spec.InitContainers[i], t, attempt, rank)
	}
	for i := range pod.Spec.Containers {
		addRankVariables(&pod.Spec.Containers[i], t, attempt, rank)
	}
	return pod
}

// addRankVariables adds those that torch.distributed reads, unless the template sets them.
// They come first, so that the template's own variables can refer to them.
func addRankVariables(container *corev1.Container, t *v1alpha1.Training, attempt int32, rank int) {
	variables := slices.DeleteFunc([]corev1.EnvVar{
		{Name: "RANK", Value: fmt.Sprint(rank)},
		{Name: "WORLD_SIZE", Value: fmt.Sprint(t.Spec.Size)},
		{Name: "MASTER_ADDR", Value: hostname(t, attempt, 0) + "." + subdomainOf(t)},
		{Name: "MASTER_PORT", Value: "29500"},
	}, func(ours corev1.EnvVar) bool {
		return slices.ContainsFunc(container.Env, func(own corev1.EnvVar) bool { return own.Name == ours.Name })
	})
	container.Env = append(variables, container.Env...)
}

// podsOf sorts the Pods into those of the present attempt and all others.
func podsOf(pods kit.Pods, attempt int32) (present, earlier []*corev1.Pod) {
	for _, pod := range pods.Items {
		if pod.Labels[attemptLabel] == fmt.Sprint(attempt) {
			present = append(present, pod)
		} else {
			earlier = append(earlier, pod)
		}
	}
	return present, append(earlier, pods.Earlier...)
}

func countActive(pods []*corev1.Pod) (active int32) {
	for _, pod := range pods {
		if !condition.HasEnded(pod) && pod.DeletionTimestamp == nil {
			active++
		}
	}
	return active
}
