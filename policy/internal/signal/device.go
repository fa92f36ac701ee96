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

func (d Device) includes(name string) bool {
	switch d {
	case GPU:
		return strings.Contains(name, "gpu") || strings.HasPrefix(name, "nvidia.com/mig-") || strings.HasPrefix(name, "aws.amazon.com/neuron")
	case rdma:
		return strings.Contains(name, "rdma")
	}
	return name == string(d)
}

// IsHeldBy reports whether the Pod holds such a device, by a limit or by a claim. Every Pod holds the empty Device.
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
			if slices.ContainsFunc(held.Resources, func(r corev1.ResourceHealth) bool { return d.includes(string(r.ResourceID)) }) {
				return true
			}
		}
	}
	// Before Kubernetes 1.36 the Pod does not show what a claim holds, so the names have to.
	return d == "" || slices.ContainsFunc(pod.Spec.ResourceClaims, func(claim corev1.PodResourceClaim) bool {
		return d.includes(claim.Name) || d.includes(ptr.Deref(cmp.Or(claim.ResourceClaimTemplateName, claim.ResourceClaimName), ""))
	})
}

// IsAllHeldBy reports whether the Pod holds every such device of the Node. A device that has failed is then its own.
func (d Device) IsAllHeldBy(pod *corev1.Pod, node *corev1.Node) (holdsAll bool) {
	if node == nil {
		return false
	}
	for name, capacity := range node.Status.Capacity { // A failed device is no longer allocatable, but is still in the capacity.
		if !d.includes(string(name)) || capacity.Sign() <= 0 {
			continue
		}
		held := podstate.Total(&pod.Spec, func(r *corev1.ResourceRequirements) resource.Quantity { return r.Limits[name] })
		holdsAll = held.Cmp(capacity) >= 0
		if !holdsAll {
			return false
		}
	}
	return holdsAll
}
