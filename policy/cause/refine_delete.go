package cause

import (
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/index"
	corev1 "k8s.io/api/core/v1"
)

// tellsOfRemoval picks the Events in which a scheduler or an autoscaler says that it deletes the Pod.
func tellsOfRemoval(ev *corev1.Event) bool {
	return ev.Reason == "Preempted" || ev.Reason == "ScaleDown" || ev.Reason == "Disrupted"
}

// explainDeletion finds who deleted a Pod that has no DisruptionTarget.
func (e Evidence) explainDeletion(pod *corev1.Pod, c *Cause) {
	if ev := event.Latest(e.index().Events(pod.UID), tellsOfRemoval); ev != nil {
		c.tell(ev, Infrastructure)
		if c.Kind = Drained; ev.Reason == "Preempted" {
			c.Kind = Preempted
		}
	} else if sign := index.RemovalSign(e.index().Node(pod.Spec.NodeName), c.Since); sign != "" {
		c.Kind, c.Blame, c.Message = Drained, Infrastructure, "Node "+pod.Spec.NodeName+" is being removed: "+sign
	}
}
