package cause

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Unreachable reports whether the Node of that name has stopped answering, and when
// the control plane noticed. It is false for a Node that the evidence does not have.
// A Node that reports itself as not ready is still answering.
func (e Evidence) Unreachable(nodeName string) (since time.Time, unreachable bool) {
	return silentSince(e.nodes[nodeName])
}

func silentSince(node *corev1.Node) (time.Time, bool) {
	if node == nil {
		return time.Time{}, false
	}
	for i := range node.Status.Conditions {
		if c := &node.Status.Conditions[i]; c.Type == corev1.NodeReady {
			if c.Status != corev1.ConditionUnknown {
				return time.Time{}, false // The taint is removed a moment after the node is back.
			}
			return c.LastTransitionTime.Time, true
		}
	}
	for _, taint := range node.Spec.Taints {
		if taint.Key == corev1.TaintNodeUnreachable {
			return addedAt(&taint), true
		}
	}
	return time.Time{}, false
}

func addedAt(taint *corev1.Taint) time.Time {
	if taint.TimeAdded == nil {
		return time.Time{}
	}
	return taint.TimeAdded.Time
}

// isNewer decides between two versions of a Node. If they have no version, the one that shows less harm wins.
func isNewer(node, other *corev1.Node) bool {
	if other == nil {
		return true
	}
	if order := podstate.CompareVersions(node.ResourceVersion, other.ResourceVersion); order != 0 {
		return order > 0
	}
	since, silent := silentSince(node)
	otherSince, otherSilent := silentSince(other)
	if silent != otherSilent {
		return otherSilent
	}
	return cmp.Or(since.Compare(otherSince), cmp.Compare(removalSign(other, time.Time{}), removalSign(node, time.Time{})), cmp.Compare(node.UID, other.UID)) > 0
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

// removalSign says what shows that the Node was being removed by that time, or at any
// time if that is zero. A cordon does not show it, because Pods go on running there.
func removalSign(node *corev1.Node, by time.Time) string {
	if node == nil {
		return ""
	}
	if node.DeletionTimestamp != nil && !precedes(by, node.DeletionTimestamp.Time) {
		return "it has been deleted"
	}
	for _, taint := range node.Spec.Taints {
		if !precedes(by, addedAt(&taint)) && slices.Contains([]string{
			"karpenter.sh/disrupted", "karpenter.sh/disruption", "ToBeDeletedByClusterAutoscaler",
			"cloud.google.com/impending-node-termination", "aws-node-termination-handler/spot-itn",
			"aws-node-termination-handler/asg-lifecycle-termination", "node.cloudprovider.kubernetes.io/shutdown", corev1.TaintNodeOutOfService,
		}, taint.Key) {
			return "it has the taint " + taint.Key
		}
	}
	return ""
}

// rebootAround returns the Event of a reboot that explains the end of the run, or nil.
// The runtime dates a lost container at its own restart, and the kubelet reports the reboot soon after.
func (e Evidence) rebootAround(nodeName string, run *corev1.ContainerStateTerminated) *corev1.Event {
	events := e.events[types.UID(nodeName)] // The kubelet puts its Node's name in place of the UID.
	if node := e.nodes[nodeName]; node != nil {
		events = slices.Concat(events, e.events[node.UID])
	}
	return latest(events, func(event *corev1.Event) bool {
		at := time.Unix(lastSeen(event), 0)
		return event.Reason == "Rebooted" && at.After(run.StartedAt.Time) && at.Sub(run.FinishedAt.Time).Abs() <= 2*time.Minute
	})
}
