package cause

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// Unreachable reports whether the Node of that name has stopped answering, and when
// the control plane noticed. It is false for a Node that the evidence does not have.
// A Node that reports itself as not ready is still answering.
func (e Evidence) Unreachable(nodeName string) (since time.Time, unreachable bool) {
	return condition.SilentSince(e.index().Node(nodeName))
}

// blameSilence blames a Node that has stopped answering or is gone, unless the Pod had met its cause before.
func (e Evidence) blameSilence(pod *corev1.Pod, c *Cause) {
	since, silent := e.Unreachable(pod.Spec.NodeName)
	isDeleted := e.index().HasLostItsNode(pod)
	if (!silent && !isDeleted) || metItsCauseBefore(pod, c, since) ||
		(condition.HasEnded(pod) && e.nodeAt(pod, c.Since) == nil) {
		return
	}
	if !podstate.IsWaitingToStart(pod) {
		lost := Cause{Kind: NodeLost, Since: since, Ran: anyHasRun(pod)}
		if c.Kind == NodeLost { // The Pod has said so itself, and evidence only adds to its message.
			lost.Message = c.Message
		}
		*c = lost
	}
	if !podstate.IsProgress(c.Reason) { // If the Node comes back, the pull may well have gone on.
		c.Reason = "NodeStatusUnknown"
	}
	if isDeleted {
		c.blameNode(signal.BuiltIn+"node-deleted", "Node "+pod.Spec.NodeName+" has been deleted")
	} else {
		c.blameNode(signal.BuiltIn+"node-silent", "Node "+pod.Spec.NodeName+" has stopped answering")
	}
}

func metItsCauseBefore(pod *corev1.Pod, c *Cause, silence time.Time) bool {
	if pod.Status.Phase != corev1.PodFailed && pod.DeletionTimestamp == nil {
		return finalFailure(pod).Kind != ""
	}
	isUnexplained := c.Kind == Deleted || c.Kind == Unexplained
	return !isUnexplained || (isKnown(c.Since) && c.Since.Add(window.NoticingSilence).Before(silence)) ||
		finalFailure(pod).Kind != "" || (pod.Status.Phase == corev1.PodFailed && anyExit(pod).Kind != "")
}
