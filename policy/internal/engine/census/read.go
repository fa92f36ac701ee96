package census

import (
	"cmp"
	"encoding/binary"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
)

// read takes all that most Pods are needed for while they are in the processor's
// cache. Fetching a Pod from memory costs more than anything done with it.
func (c *Census) read(pod *corev1.Pod) Pod {
	if c.standIn == nil && !controlledBy(pod, c.Job.UID) {
		return Pod{pod, hashOf(pod), foreign}
	}
	p := Pod{Pod: pod, traits: c.traitsOf(pod)}
	if c.standIn != nil || slices.Contains(pod.Finalizers, c.Judge.Rules.Finalizer) {
		p.traits |= Tracked
	}
	if c.standIn != nil && p.IsAny(Succeeded|Failed) && c.Judge.Memory.HasResults() {
		p.traits = c.asFirstCounted(p)
	}
	if p.Is(Failed) {
		s := c.Judge.SubjectForCounting(pod)
		d := c.Judge.Failure(&s)
		// A released Pod has had its verdict. A failure rule may match it now only because an Event has expired.
		if d.IsEscalation() && c.Judge.Remembers && !p.Is(Tracked) && !c.isDecided {
			d = judge.Decision{Action: judge.Count}
		}
		if c.Judge.RuleOnLateProof(&s, &d).Action == judge.Wait {
			p.traits = p.traits&^Failed | AwaitsProof
		} else {
			p.traits |= c.traitsOfFailure(pod, &d)
		}
	}
	if !c.Judge.Spec.Indexed {
		p.key, p.traits = hashOf(pod), p.traits|Countable
	} else if index := c.Judge.Spec.Index(pod); index != jobspec.NoIndex {
		p.key, p.traits = uint32(index)+1, p.traits|Countable
	}
	return p
}

func (c *Census) traitsOf(pod *corev1.Pod) Traits {
	switch c.Judge.Classify(pod) {
	case judge.Succeeded:
		return Succeeded
	case judge.Failed:
		return Failed
	case judge.Awaited:
		return Terminating
	case judge.WrittenOff:
		return Terminating | Failed
	default:
	}
	if condition.PodHas(pod, corev1.PodReady) {
		return Active | Ready
	}
	return Active
}

// traitsOfFailure returns what comes of that decision on the Pod.
func (c *Census) traitsOfFailure(pod *corev1.Pod, d *judge.Decision) (traits Traits) {
	switch d.RuleAction {
	case judge.Ignore:
		traits = Matched | Ignored
	case judge.FailJob:
		traits = Matched | Fatal
	case judge.Count, judge.FailIndex:
		traits = Matched
	default:
	}
	if d.IsFreeRetry() && !d.IsRemembered {
		traits |= Free
	}
	if d.IsEscalation() {
		traits |= Escalated
	}
	if d.Action == judge.FailIndex || (d.Action == judge.FailJob && c.Judge.LastAttempt(pod)) {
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
