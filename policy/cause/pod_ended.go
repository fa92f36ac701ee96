package cause

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/internal/mark"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// ofEnded explains a Pod that has failed or is being deleted. It takes the best
// account of what stopped the Pod from outside, unless a container failed before that.
func ofEnded(pod *corev1.Pod) Cause {
	if c := givenUp(pod); c.Kind != "" {
		if final := finalFailure(pod); final.Kind != "" && precedesDeletion(pod, &final) {
			return final
		}
		return c
	}
	// An exit that the kubelet would have retried did not end the Pod, even if it came first.
	own := ownFailure(pod)
	final := own
	if own.Kind != "" && podstate.WillRestart(pod, own.Container, own.ExitCode) &&
		!condition.IsSidecar(pod, own.Container) {
		final = finalFailure(pod)
	}
	if c := stoppedByKubelet(pod); c.Kind != "" {
		if podOutlived(pod, &final) {
			return final
		}
		return c
	}
	if c := firstOf(pod, disruption, stoppedByKueue); c.Kind != "" && !precedesDisruption(pod, &final, c.Since) {
		return c
	}
	if pod.DeletionTimestamp != nil && !precedesDeletion(pod, &own) {
		c := Cause{Kind: Deleted, Since: finishtime.DeletionRequestedAt(pod)}
		if precedes(own.Since, c.Since) { // The final delete has hidden the time of the first.
			c.Since = own.Since
		}
		return c
	}
	if own.Kind != "" {
		return cmp.Or(final, own)
	}
	return firstOf(pod, anyExit, containerError, unexplained)
}

// givenUp reads the mark of a Pod that a controller gave up on and deleted.
func givenUp(pod *corev1.Pod) Cause {
	if pod.DeletionTimestamp == nil {
		return Cause{}
	}
	m, holder, marked := mark.On(pod)
	if !marked || !Kind(m.Kind).IsStall() {
		return Cause{}
	}
	waiting := containerError(pod)
	if waiting.Kind != Kind(m.Kind) {
		waiting = Cause{}
	}
	return Cause{
		Kind: Kind(m.Kind), Blame: cmp.Or(Blame(m.Blame), waiting.Blame),
		Scope: Scope(m.Scope), Container: cmp.Or(m.Container, waiting.Container),
		Since: holder.LastTransitionTime.Time, Reason: string(condition.PendingTimeout),
		Message: holder.Message, Proof: m.Signature,
	}
}

func unexplained(pod *corev1.Pod) Cause {
	return Cause{
		Kind: Unexplained, Since: finishtime.Pod(pod).Time, Reason: pod.Status.Reason, Message: pod.Status.Message,
	}
}

// isFromMark is true of a Pod that was given up on. It keeps the cause that it was given up for.
func (c *Cause) isFromMark() bool { return c.Reason == string(condition.PendingTimeout) }
