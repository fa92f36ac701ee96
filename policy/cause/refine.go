package cause

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// refine adds what the Pod's Events tell about a cause of that kind.
func (e Evidence) refine(pod *corev1.Pod, c Cause) Cause {
	if c.isFromMark() {
		return c
	}
	kind := c.Kind
	switch kind {
	case Unschedulable:
		e.explainScheduling(pod, &c)
	case SandboxNotReady, Starting:
		e.explainStart(pod, &c)
	case ImagePull:
		e.explainPull(pod, &c)
		e.explainProgress(pod, &c)
	case ConfigError:
		e.explainProgress(pod, &c)
	case RuntimeError:
		e.explainKill(pod, &c)
		e.explainProgress(pod, &c)
	case ExitCode, CrashLoop:
		// The kubelet's back-off has taken the place of the program's words.
		if run := failedRun(pod, &c); c.Kind == CrashLoop && run != nil && c.Message != run.Message {
			c.add(run.Message)
		}
		e.explainKill(pod, &c)
		e.explainOOM(pod, &c)
	case OutOfMemory:
		e.explainOOM(pod, &c)
	case NodePressure:
		e.explainPressure(pod, &c)
	case Deleted:
		e.explainDeletion(pod, &c)
	default:
	}
	// The clocks of pending rules go by the kind, so it must not come and go with an Event.
	if podstate.IsWaitingToStart(pod) {
		c.Kind = kind
	}
	return c
}

// tell makes the Event the account of the cause.
func (c *Cause) tell(ev *corev1.Event, fault phrase.Fault) {
	c.blameOn(fault)
	c.Reason = ev.Reason
	c.add(event.Text(ev))
}

// add appends to the message. Users match messages with stored expressions, so evidence never cuts one.
func (c *Cause) add(text string) {
	switch {
	case c.Message == "":
		c.Message = text
	case text != "":
		c.Message += " " + text
	}
}
