package cause

import (
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/index"
	corev1 "k8s.io/api/core/v1"
)

// Unreachable reports whether the Node of that name has stopped answering, and when
// the control plane noticed. It is false for a Node that the evidence does not have.
// A Node that reports itself as not ready is still answering.
func (e Evidence) Unreachable(nodeName string) (since time.Time, unreachable bool) {
	return index.SilentSince(e.index().Node(nodeName))
}

// explainSilence blames a Node that has stopped answering, unless the Pod had met its cause before.
func (e Evidence) explainSilence(pod *corev1.Pod, c *Cause) {
	since, silent := e.Unreachable(pod.Spec.NodeName)
	switch {
	case !silent:
		return
	case pod.Status.Phase == corev1.PodFailed && (c.Kind != Deleted && c.Kind != Unexplained || anyExit(pod).Kind != ""):
		return
	case pod.DeletionTimestamp != nil && pod.Status.Phase != corev1.PodFailed && c.Kind != Deleted:
		return
	case c.Kind == Deleted && precedes(c.Since.Add(time.Minute), since): // Noticing the silence takes most of a minute.
		return
	case finalFailure(pod).Kind != "":
		return
	}
	if !isWaitingToStart(pod) {
		*c = Cause{Kind: NodeLost, Since: since, Ran: anyHasRun(pod)}
	}
	c.Blame, c.Reason, c.Message = Infrastructure, "NodeStatusUnknown", "Node "+pod.Spec.NodeName+" has stopped answering"
	c.finish()
}
