package cause

import (
	"github.com/jobverdict/jobverdict/finishtime"
	corev1 "k8s.io/api/core/v1"
)

// tellsOfRemoval picks the Events in which a scheduler or an autoscaler says that it deletes the Pod.
func tellsOfRemoval(event *corev1.Event) bool {
	return event.Reason == "Preempted" || event.Reason == "ScaleDown" || event.Reason == "Disrupted"
}

// restoreOwnFailure puts a container's failure in the place of a delete, if the Events prove that it came first.
func (e Evidence) restoreOwnFailure(pod *corev1.Pod, c *Cause) {
	// A delete with a reason is Kueue's, whose condition has already told the order.
	if own := ownFailure(pod); c.Reason == "" && e.precedesStop(pod, &own) {
		own.Ran = c.Ran
		*c = own
		c.finish()
	}
}

// explainDeletion finds who deleted a Pod that has no DisruptionTarget.
func (e Evidence) explainDeletion(pod *corev1.Pod, c *Cause) {
	if event := latest(e.events[pod.UID], tellsOfRemoval); event != nil {
		c.tell(event, Infrastructure)
		if c.Kind = Drained; event.Reason == "Preempted" {
			c.Kind = Preempted
		}
	} else if sign := removalSign(e.nodes[pod.Spec.NodeName], c.Since); sign != "" {
		c.Kind, c.Blame, c.Message = Drained, Infrastructure, "Node "+pod.Spec.NodeName+" is being removed: "+sign
	}
}

// precedesStop reports whether the exit came well before anyone began to stop the Pod. The
// kubelet's final delete hides that time in the Pod, but its first Killing Event still has it.
func (e Evidence) precedesStop(pod *corev1.Pod, exit *Cause) (proven bool) {
	if !precedes(exit.Since, finishtime.DeletionRequestedAt(pod)) {
		return false
	}
	for _, event := range e.events[pod.UID] {
		isKill := event.Reason == "Killing"
		if (isKill || tellsOfRemoval(event)) && firstSeen(event)-exit.Since.Unix() <= promptly {
			return false
		}
		proven = proven || isKill
	}
	return proven
}
