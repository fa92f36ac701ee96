// Package retry says how the next attempt should differ from a Pod that has failed.
//
// [Advice.After] takes the failed Pod and its cause. It advises avoiding the node if
// the fault was the node's own, and giving a container more memory after an OOM kill.
// [Advice.Apply] then changes a copy of the spec that you make your Pods from.
//
// Advice adds up over attempts, so keep it between them. It is plain data, which can
// be stored as JSON. The package does not decide whether to retry. Package policy does that.
package retry

import (
	"maps"
	"math"
	"slices"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Advice is how an attempt should differ from the original spec. The zero value changes nothing.
//
// +kubebuilder:object:generate=true
type Advice struct {
	// AvoidNodes names the nodes to stay away from, with the latest to fail last.
	// +optional
	// +listType=atomic
	AvoidNodes []string `json:"avoidNodes,omitempty"`

	// Memory has, by the name of a container, the memory limit to give it.
	// For a container that has no limit, it is the request.
	// +optional
	Memory map[string]resource.Quantity `json:"memory,omitempty"`
}

// Limits says how far advice may go. With the zero value, up to 10 nodes are avoided, and memory is never raised.
type Limits struct {
	// MaxMemory is the most memory that one container is advised to get. Memory is raised only if this is set.
	MaxMemory resource.Quantity
	// MemoryFactor is what a container's memory is multiplied by after an OOM kill. It is 1.5 unless it is more than 1.
	MemoryFactor float64
	// MaxAvoidedNodes is how many nodes are avoided at once. The oldest is forgotten first. It is 10 unless it is more than 0.
	MaxAvoidedNodes int
}

// After returns the advice with the failure of this Pod added to it.
// Adding the same Pod again changes nothing, so it is safe to call on every reconcile.
func (a Advice) After(pod *corev1.Pod, c cause.Cause, limits Limits) Advice {
	next := *a.DeepCopy()
	if pod == nil {
		return next
	}
	if node := pod.Spec.NodeName; node != "" && isNodesOwnFault(&c) && !slices.Contains(next.AvoidNodes, node) {
		next.AvoidNodes = append(next.AvoidNodes, node)
	}
	if limits.MaxAvoidedNodes <= 0 {
		limits.MaxAvoidedNodes = 10
	}
	next.AvoidNodes = slices.Delete(next.AvoidNodes, 0, max(len(next.AvoidNodes)-limits.MaxAvoidedNodes, 0))

	container, _ := podstate.Spec(&pod.Spec, c.Container)
	if container == nil || c.Kind != cause.OutOfMemory && c.Reason != podstate.OOMKilled {
		return next
	}
	had, advised := memoryOf(container), next.Memory[container.Name]
	if more := limits.raise(had); more.Cmp(had) > 0 && more.Cmp(advised) > 0 {
		next.Memory = maps.Collect(maps.All(next.Memory)) // also makes a nil map writable
		next.Memory[container.Name] = more
	}
	return next
}

// isNodesOwnFault is false of a fault that another node would meet too, such as a registry's,
// and of a disruption that says nothing about the node's health, such as a preemption.
func isNodesOwnFault(c *cause.Cause) bool {
	if c.Blame != cause.Infrastructure {
		return false
	}
	switch c.Kind {
	case cause.NodePressure, cause.NodeShutdown, cause.NodeLost, cause.NodeSilent, cause.AdmissionRejected, cause.TaintEviction:
		return true
	case cause.Preempted, cause.Drained, cause.Disrupted:
		return false
	default:
		return phrase.Read(c.Message, phrase.OnNode) == phrase.Node
	}
}

// memoryOf returns the container's limit, or its request if it has no limit.
func memoryOf(container *corev1.Container) resource.Quantity {
	if limit, found := container.Resources.Limits[corev1.ResourceMemory]; found {
		return limit
	}
	return container.Resources.Requests[corev1.ResourceMemory]
}

func (l *Limits) raise(memory resource.Quantity) resource.Quantity {
	factor := 1.5
	if l.MemoryFactor > 1 {
		factor = l.MemoryFactor
	}
	if memory.Sign() <= 0 {
		return memory
	}
	return scaled(memory, factor, l.MaxMemory)
}

// scaled multiplies, rounds up to a whole mebibyte, and stops at the ceiling.
func scaled(memory resource.Quantity, factor float64, ceiling resource.Quantity) resource.Quantity {
	const mebibyte = 1 << 20
	bytes := math.Ceil(memory.AsApproximateFloat64()*factor/mebibyte) * mebibyte
	if bytes >= min(ceiling.AsApproximateFloat64(), math.MaxInt64) {
		return ceiling.DeepCopy()
	}
	return *resource.NewQuantity(int64(bytes), resource.BinarySI)
}
