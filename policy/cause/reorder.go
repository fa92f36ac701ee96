package cause

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/internal/event"
)

// reorder puts a container's failure in the place of a delete, if the Events prove that it came first.
func (e Evidence) reorder(pod *corev1.Pod, c Cause) Cause {
	// A delete with a reason is Kueue's, whose condition has already told the order.
	if c.Kind != Deleted || c.Reason != "" {
		return c
	}
	own := ownFailure(pod)
	if !e.precedesStop(pod, &own) {
		return c
	}
	own.Ran = c.Ran
	return own
}

// precedesStop reports whether the exit came well before anyone began to stop the Pod. The
// kubelet's final delete hides that time in the Pod, but its first Killing Event still has it.
func (e Evidence) precedesStop(pod *corev1.Pod, exit *Cause) (proven bool) {
	if !precedes(exit.Since, finishtime.DeletionRequestedAt(pod)) {
		return false
	}
	for _, ev := range e.eventsOf(pod) {
		isKill := ev.Reason == "Killing"
		if (isKill || tellsOfRemoval(ev)) && event.FirstSeen(ev)-exit.Since.Unix() <= promptly {
			return false
		}
		proven = proven || isKill
	}
	return proven
}
