package cause

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// reorder replaces the cause with an earlier one that the Pod hides, if the Events prove that it came first.
func (e Evidence) reorder(pod *corev1.Pod, c Cause) Cause {
	var earlier Cause
	if c.Kind == "" || c.Kind == ExitCode || c.Kind == Deleted || c.Kind == Unexplained {
		earlier = e.unreportedEviction(pod)
	}
	// A delete with a reason is Kueue's, whose condition has already told the order.
	if earlier.Kind == "" && c.Kind == Deleted && c.Reason == "" {
		if own := ownFailure(pod); e.precedesStop(pod, &own) {
			earlier = own
		}
	}
	if earlier.Kind == "" || (c.Kind != "" && earlier.Reason == evicted && precedes(c.Since, earlier.Since)) {
		return c
	}
	earlier.weighResources(pod)
	earlier.Ran = anyHasRun(pod)
	return earlier
}

const evicted = "Evicted"

// unreportedEviction reads the Event with which the kubelet begins an eviction. The Pod itself
// tells of that only once it has been stopped and its devices are released, which can take for ever.
func (e Evidence) unreportedEviction(pod *corev1.Pod) Cause {
	ev := event.Latest(e.index().Stops(pod.Namespace, pod.UID), func(ev *corev1.Event) bool {
		kind, blame := ofEviction(ev.Message) // Karpenter uses the same reason for a drain.
		return kind != AdmissionRejected && blame != Unknown
	})
	if ev == nil || podstate.IsWaitingToStart(pod) {
		return Cause{}
	}
	c := Cause{Since: time.Unix(event.FirstSeen(ev), 0).UTC(), Reason: evicted, Message: event.Text(ev)}
	c.Kind, c.Blame = ofEviction(ev.Message)
	return c
}

// precedesStop reports whether the exit came well before anyone began to stop the Pod. The
// kubelet's final delete hides that time in the Pod, but its first Killing Event still has it.
func (e Evidence) precedesStop(pod *corev1.Pod, exit *Cause) (proven bool) {
	if !precedes(exit.Since, finishtime.DeletionRequestedAt(pod)) {
		return false
	}
	for _, ev := range e.eventsOf(pod) {
		isKill := ev.Reason == "Killing"
		if (isKill || tellsOfRemoval(ev)) && event.FirstSeen(ev)-exit.Since.Unix() <= window.Seconds(window.KubeletStep) {
			return false
		}
		proven = proven || isKill
	}
	return proven
}
