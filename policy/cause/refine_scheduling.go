package cause

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
)

// explainScheduling goes by the Pod's own message if it has one, because that is always the current one.
func (e Evidence) explainScheduling(pod *corev1.Pod, c *Cause) {
	if !isWaitingToStart(pod) || pod.Status.NominatedNodeName != "" {
		return
	}
	events := e.eventsOf(pod)
	if refusal := event.Latest(events, event.WithReason("FailedScheduling")); refusal != nil && c.Message == "" {
		c.tell(refusal, phrase.Read(refusal.Message, phrase.Scheduling))
	}
	if scaling := event.Latest(events, event.WithReason("TriggeredScaleUp", "NotTriggerScaleUp", "Nominated")); scaling != nil && c.Blame == Unknown {
		c.tell(scaling, phrase.Unproven)
	}
}
