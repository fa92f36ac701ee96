// Package retry says how the next attempt should differ from a Pod that has failed.
//
// [Advice.After] takes the failed Pod and its cause. It advises avoiding the node if
// the fault was the node's own or the program reported a broken device,
// and giving a container more memory after an OOM kill.
// [Advice.Apply] then changes a copy of the spec that you make your Pods from.
//
// Advice never keeps work from running. So pass After also a Pod that stays unschedulable. The avoidance
// of nodes then becomes a preference, and a Pod that is made with the new advice can go anywhere.
//
// Advice adds up over attempts, so keep it between them. It is plain data, which can
// be stored as JSON. The package does not decide whether to retry. Package policy does that.
package retry

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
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

	// MemoryRequests has the request that goes with each limit in Memory. The original
	// spec may have neither, because the namespace's LimitRange can fill them in.
	// +optional
	MemoryRequests map[string]resource.Quantity `json:"memoryRequests,omitempty"`

	// PodMemory is the memory limit to give the whole Pod, if that was the limit that it hit.
	// +optional
	PodMemory *resource.Quantity `json:"podMemory,omitempty"`

	// SoftAvoidance makes staying away from AvoidNodes a preference, and not a requirement.
	// It is set once a Pod has been unschedulable under the advice, until another node fails.
	// +optional
	SoftAvoidance bool `json:"softAvoidance,omitempty"`
	// Roles has the advice about memory that applies to only some Pods of a gang.
	// +optional
	// +listType=atomic
	Roles []RoleAdvice `json:"roles,omitempty"`
}

// Limits says how far advice may go. With the zero value, up to 10 nodes are avoided, and memory is never raised.
type Limits struct {
	// MaxMemory is the most memory that one container is advised to get. Memory is raised only if this is set.
	// If the namespace has a LimitRange with a maximum, stay within that.
	MaxMemory resource.Quantity
	// MemoryFactor is what a container's memory is multiplied by after an OOM kill. It is 1.5 unless it is more than 1.
	MemoryFactor float64
	// MaxAvoidedNodes is how many nodes are avoided at once. The oldest is forgotten first.
	// It is 10 unless it is more than 0.
	MaxAvoidedNodes int
	// SoftAvoidance asks for a preferred node affinity from the start, and not only once a Pod has been unschedulable.
	// The scheduler may then pick a node that is to be avoided, if no other has room.
	SoftAvoidance bool
}

// After returns the advice with the failure of this Pod added to it.
// Adding the same Pod again changes nothing, so it is safe to call on every reconcile.
func (a Advice) After(pod *corev1.Pod, c cause.Cause, limits Limits) Advice {
	next := *a.DeepCopy()
	if pod == nil {
		return next
	}
	if node := pod.Spec.NodeName; node != "" && isNodesOwnFault(&c) && !slices.Contains(next.AvoidNodes, node) {
		next.AvoidNodes, next.SoftAvoidance = append(next.AvoidNodes, node), false
	}
	if limits.MaxAvoidedNodes <= 0 {
		limits.MaxAvoidedNodes = 10
	}
	next.AvoidNodes = slices.Delete(next.AvoidNodes, 0, max(len(next.AvoidNodes)-limits.MaxAvoidedNodes, 0))
	next.SoftAvoidance = len(next.AvoidNodes) > 0 && (next.SoftAvoidance || limits.SoftAvoidance || foundNoRoom(pod, &c))

	if container := outOfMemoryIn(pod, &c); container != nil {
		next.adviseMemory(pod, container, &limits)
	}
	return next
}

// foundNoRoom is false of a new Pod that the scheduler has yet to look at, and of one whose own spec is the obstacle.
func foundNoRoom(pod *corev1.Pod, c *cause.Cause) bool {
	_, wasTried := condition.OfPod(pod, corev1.PodScheduled)
	isNew := pod.Status.Phase == corev1.PodPending && !wasTried && pod.DeletionTimestamp == nil && c.Message == ""
	return c.Kind == cause.Unschedulable && c.Blame != cause.Workload && !isNew
}

// isNodesOwnFault is false of a fault that another node would meet too, such as a registry's,
// and of a disruption that says nothing about the node's health, such as a preemption.
func isNodesOwnFault(c *cause.Cause) bool {
	// Leaving the node costs little, even if the program is wrong.
	if c.Symptom == cause.DeviceFault && c.Blame == cause.Unknown {
		return true
	}
	if c.Blame != cause.Infrastructure || c.Scope != "" {
		return c.Blame == cause.Infrastructure && c.Scope == cause.NodeScope
	}
	// A cause has no scope if the caller made it up, or if it comes from a mark that has none.
	switch c.Kind {
	case cause.NodePressure, cause.NodeShutdown, cause.NodeLost, cause.NodeSilent, cause.AdmissionRejected:
		return true
	case cause.TaintEviction: // One rule can taint the devices of every node.
		return c.Reason != condition.DeletionByDeviceTaintManager
	case cause.Preempted, cause.Drained, cause.Disrupted:
		return false
	default:
		return phrase.Read(c.Message, phrase.OnNode) == phrase.Node
	}
}
