package cause

import (
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	corev1 "k8s.io/api/core/v1"
)

// refine adds what the Pod's Events tell about a cause of that kind.
func (e Evidence) refine(pod *corev1.Pod, c Cause) Cause {
	kind := c.Kind
	switch kind {
	case Unschedulable:
		e.explainScheduling(pod, &c)
	case SandboxNotReady, Starting:
		e.explainStart(pod, &c)
	case ImagePull:
		e.explainPull(pod, &c)
	case ExitCode, CrashLoop, RuntimeError:
		e.explainKill(pod, &c)
	case Deleted:
		e.explainDeletion(pod, &c)
	default:
	}
	if isWaitingToStart(pod) { // The clocks of pending rules go by the kind, so it must not come and go with an Event.
		c.Kind = kind
	}
	return c
}

// mostTelling returns the latest of the picked errors that proves a blame, or else
// simply the latest. An error is often followed by others that only say that it lasts.
func mostTelling(events []*corev1.Event, step phrase.Step, picks event.Filter) (best *corev1.Event, blame Blame) {
	blame = Unknown
	for _, ev := range events {
		if !picks(ev) {
			continue
		}
		isLater := best == nil || event.ByRecency(ev, best) > 0
		if !isLater && blame != Unknown {
			continue
		}
		if proven := blameIn(ev.Message, step); proven != Unknown || isLater && blame == Unknown {
			best, blame = ev, proven
		}
	}
	return best, blame
}

// tell makes the Event the account of the cause.
func (c *Cause) tell(ev *corev1.Event, blame Blame) {
	c.Blame, c.Reason, c.Message = blame, ev.Reason, event.Text(ev)
}
