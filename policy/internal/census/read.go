package census

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	"github.com/jobverdict/jobverdict/policy/internal/judge"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// read takes all that most Pods are needed for while they are in the processor's
// cache. Fetching a Pod from memory costs more than anything done with it.
func (c *Census) read(pod *corev1.Pod) Pod {
	if !c.standIn && !controlledBy(pod, c.Job.UID) {
		return Pod{pod, hashOf(pod), foreign}
	}
	p := Pod{Pod: pod, traits: c.class(pod)}
	if c.standIn || slices.Contains(pod.Finalizers, c.Rules.Finalizer) {
		p.traits |= Tracked
	}
	if p.Is(Failed) {
		p.traits |= c.judgeFailure(pod)
	}
	if !c.Spec.Indexed {
		p.key, p.traits = hashOf(pod), p.traits|Countable
	} else if index := c.Spec.Index(pod); index != jobspec.NoIndex {
		p.key, p.traits = uint32(index)+1, p.traits|Countable
	}
	return p
}

func (c *Census) class(pod *corev1.Pod) Traits {
	switch {
	case pod.Status.Phase == corev1.PodSucceeded:
		return Succeeded
	case pod.Status.Phase == corev1.PodFailed:
		return Failed
	case pod.DeletionTimestamp != nil && c.Spec.AwaitsResult:
		return Terminating
	case pod.DeletionTimestamp != nil:
		return Terminating | Failed
	case condition.PodHas(pod, corev1.PodReady):
		return Active | Ready
	}
	return Active
}

func (c *Census) judgeFailure(pod *corev1.Pod) (traits Traits) {
	d := c.Failure(pod)
	switch d.RuleAction {
	case judge.Ignore:
		return Matched | Ignored
	case judge.FailJob:
		traits = Matched | Fatal
	case judge.Count, judge.FailIndex:
		traits = Matched
	default:
	}
	if d.Action == judge.FailIndex || d.Action == judge.FailJob && c.LastAttempt(pod) {
		traits |= FailsIndex
	}
	return traits
}

// controlledBy is metav1.IsControlledBy without its interface calls, which show in a profile.
func controlledBy(pod *corev1.Pod, uid types.UID) bool {
	for i := range pod.OwnerReferences {
		if owner := &pod.OwnerReferences[i]; owner.Controller != nil && *owner.Controller {
			return owner.UID == uid
		}
	}
	return false
}

// hashOf has 24 bits from the end of the UID or name, where both vary most.
// A collision costs one comparison.
func hashOf(pod *corev1.Pod) uint32 {
	id := cmp.Or(string(pod.UID), pod.Name)
	var tail [8]byte
	copy(tail[:], id[max(len(id)-len(tail), 0):])
	const goldenRatio = 0x9e3779b97f4a7c15 // spreads every bit into the highest ones
	return uint32(binary.LittleEndian.Uint64(tail[:]) * goldenRatio >> 40)
}
