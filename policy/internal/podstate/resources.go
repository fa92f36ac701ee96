package podstate

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
)

// Granted returns the resources that the container really has. After a resize the spec has only what was asked for.
func Granted(pod *corev1.Pod, container *corev1.Container) *corev1.ResourceRequirements {
	for status := range Containers(pod) {
		if granted := status.Resources; status.Name == container.Name &&
			granted != nil && len(granted.Limits)+len(granted.Requests) > 0 {
			return granted
		}
	}
	return &container.Resources
}

// MemoryLimit returns the limit that the container is held to: its own, or else the whole Pod's.
// It is zero if there is none.
func MemoryLimit(pod *corev1.Pod, container *corev1.Container) resource.Quantity {
	limit := Granted(pod, container).Limits[corev1.ResourceMemory]
	if limit.IsZero() && pod.Spec.Resources != nil {
		return pod.Spec.Resources.Limits[corev1.ResourceMemory]
	}
	return limit
}

// Request returns the request for a resource, which the API server sets to the limit if it is left out.
func Request(resources *corev1.ResourceRequirements, name corev1.ResourceName) resource.Quantity {
	if request, isSet := resources.Requests[name]; isSet {
		return request
	}
	return resources.Limits[name]
}

// Total returns the most of a resource that the Pod's containers need at any one time.
// Sidecars run beside all that starts after them, and the other init containers run one by one.
func Total(
	spec *corev1.PodSpec, amountOf func(*corev1.ResourceRequirements) resource.Quantity,
) (peak resource.Quantity) {
	var lasting resource.Quantity
	start := func(container *corev1.Container, lasts bool) {
		total := lasting.DeepCopy()
		total.Add(amountOf(&container.Resources))
		if total.Cmp(peak) > 0 {
			peak = total
		}
		if lasts {
			lasting = total
		}
	}
	for i := range spec.InitContainers {
		start(&spec.InitContainers[i],
			ptr.Deref(spec.InitContainers[i].RestartPolicy, "") == corev1.ContainerRestartPolicyAlways)
	}
	for i := range spec.Containers {
		start(&spec.Containers[i], true)
	}
	return peak
}
