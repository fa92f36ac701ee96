package cause

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// explainScheduling goes by the Pod's own message if it has one, because that is always the current one.
func (e Evidence) explainScheduling(pod *corev1.Pod, c *Cause) {
	if !podstate.IsWaitingToStart(pod) || pod.Status.NominatedNodeName != "" {
		return
	}
	events := e.eventsOf(pod)
	isSchedulers := func(ev *corev1.Event) bool { return ev.Reason == "FailedScheduling" && !isAutoscalers(ev) }
	// The scheduler does not try a Pod whose claim is yet to be made. The Event that says why can outlive the fault.
	isOfMissingClaim := func(ev *corev1.Event) bool {
		return ev.Reason == "FailedResourceClaimCreation" &&
			len(pod.Status.ResourceClaimStatuses) < len(pod.Spec.ResourceClaims)
	}
	if refusal := cmp.Or(event.Latest(events, isSchedulers), event.Latest(events, isOfMissingClaim)); refusal != nil &&
		c.Message == "" {
		c.tell(refusal, phrase.Read(refusal.Message, phrase.Scheduling))
	}
	// An autoscaler's refusal blames nobody, because its limits can pass and other nodes can free up.
	if scaling := event.Latest(events, isAutoscalers); scaling != nil &&
		c.Blame != Workload && !strings.Contains(c.Message, event.Text(scaling)) {
		c.Reason = scaling.Reason
		c.add(event.Text(scaling))
	}
}

// isAutoscalers picks the Events of the cluster autoscaler and of Karpenter.
// Only its opening tells Karpenter's refusal from the scheduler's.
func isAutoscalers(ev *corev1.Event) bool {
	switch ev.Reason {
	case "TriggeredScaleUp", "NotTriggerScaleUp", "FailedScaleUp", "Nominated":
		return true
	case "FailedScheduling":
		return strings.HasPrefix(event.Text(ev), "Failed to schedule pod")
	}
	return false
}
