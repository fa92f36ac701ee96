package signal

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Device is the name of a resource, or one of the classes below. No resource has the name of a class.
type Device string

// GPU is any accelerator, whoever makes it.
const GPU Device = "any GPU"

const rdma Device = "any RDMA adapter"

const neuron = "aws.amazon.com/neuron"

func (d Device) includes(name string) bool {
	switch d {
	case GPU:
		return strings.Contains(name, "gpu") || strings.HasPrefix(name, "nvidia.com/mig-") || strings.HasPrefix(name, neuron)
	case rdma:
		return strings.Contains(name, "rdma")
	}
	return name == string(d)
}

// IsHeldBy reports whether the Pod holds such a device: by a limit, by a claim, or as a fraction.
// Every Pod holds the empty Device.
func (d Device) IsHeldBy(pod *corev1.Pod) bool {
	for container := range podstate.Specs(&pod.Spec) {
		for name, amount := range container.Resources.Limits {
			if d.includes(string(name)) && amount.Sign() > 0 {
				return true
			}
		}
	}
	for status := range podstate.Containers(pod) {
		for _, held := range status.AllocatedResourcesStatus {
			if slices.ContainsFunc(held.Resources, func(r corev1.ResourceHealth) bool {
				return d.includes(string(r.ResourceID))
			}) {
				return true
			}
		}
	}
	// Before Kubernetes 1.36 the Pod does not show what a claim holds, so the names have to.
	return d == "" || (d == GPU && hasFractionOfGPU(pod)) || slices.ContainsFunc(pod.Spec.ResourceClaims, d.isNamedIn)
}

// MayBeHeldBy is also true of a Pod with a claim whose name does not tell what it holds, such as a100.
func (d Device) MayBeHeldBy(pod *corev1.Pod) bool {
	isOpen := func(claim corev1.PodResourceClaim) bool { return !GPU.isNamedIn(claim) && !rdma.isNamedIn(claim) }
	showsWhatItHolds := slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool {
		return len(s.AllocatedResourcesStatus) > 0
	})
	return d.IsHeldBy(pod) || (!showsWhatItHolds && slices.ContainsFunc(pod.Spec.ResourceClaims, isOpen))
}

// HoldsAnyDevice reports whether the Pod holds an extended resource, a claim or a fraction of a GPU.
func HoldsAnyDevice(pod *corev1.Pod) bool {
	for container := range podstate.Specs(&pod.Spec) {
		for name, amount := range container.Resources.Limits {
			if IsDeviceName(name) && amount.Sign() > 0 {
				return true
			}
		}
	}
	return len(pod.Spec.ResourceClaims) > 0 || hasFractionOfGPU(pod)
}

// IsDeviceName is true of an extended resource. Kubernetes' own resources have no domain.
func IsDeviceName(name corev1.ResourceName) bool { return strings.Contains(string(name), "/") }

func (d Device) isNamedIn(claim corev1.PodResourceClaim) bool {
	return d.includes(claim.Name) ||
		d.includes(ptr.Deref(cmp.Or(claim.ResourceClaimTemplateName, claim.ResourceClaimName), ""))
}

// hasFractionOfGPU reads the annotations by which the KAI scheduler shares a GPU. Such a Pod has no limit.
func hasFractionOfGPU(pod *corev1.Pod) bool {
	return pod.Annotations["gpu-fraction"] != "" || pod.Annotations["gpu-memory"] != ""
}

// IsAllHeldBy reports whether the Pod uses every such device of the Node. A device that has failed is then its own.
func (d Device) IsAllHeldBy(pod *corev1.Pod, node *corev1.Node) (holdsAll bool) {
	if node == nil {
		return false
	}
	holdsAllOf := func(name corev1.ResourceName) bool {
		capacity := node.Status.Capacity[name] // A failed device is no longer allocatable, but is still in the capacity.
		held := podstate.Total(&pod.Spec, func(r *corev1.ResourceRequirements) resource.Quantity { return r.Limits[name] })
		return capacity.Sign() > 0 && (held.Cmp(capacity) >= 0 || (capacity.CmpInt64(1) == 0 && hasFractionOfGPU(pod)))
	}
	for name, capacity := range node.Status.Capacity {
		if !d.includes(string(name)) || capacity.Sign() <= 0 {
			continue
		}
		holdsAll = holdsAllOf(name)
		if strings.HasPrefix(string(name), neuron) { // A Node lists the same chips under each of these names.
			holdsAll = holdsAllOf(neuron) || holdsAllOf(neuron+"core") || holdsAllOf(neuron+"device")
		}
		if !holdsAll {
			return false
		}
	}
	return holdsAll
}
