package index

import (
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	corev1 "k8s.io/api/core/v1"
)

// imageKey has the namespace because the right to pull an image can differ between namespaces.
type imageKey struct{ namespace, image string }

func imageOf(pod *corev1.Pod, name string) imageKey {
	if container, _ := podstate.Spec(&pod.Spec, name); container != nil {
		return imageKey{pod.Namespace, container.Image}
	}
	return imageKey{}
}

func (all *contents) notePulledImages(pod *corev1.Pod) {
	for status := range podstate.Containers(pod) {
		if status.ImageID == "" && !podstate.HasRun(status) {
			continue
		}
		key := imageOf(pod, status.Name)
		if other, found := all.pulledBy[key]; key.image != "" && (!found || pod.Name < other) {
			all.pulledBy[key] = pod.Name
		}
	}
}

// PulledBy names a Pod of the same namespace that has the image of this Pod's container.
func (x Index) PulledBy(pod *corev1.Pod, container string) (name string, found bool) {
	name, found = x.all.pulledBy[imageOf(pod, container)]
	return name, found
}
