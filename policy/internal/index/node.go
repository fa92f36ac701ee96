package index

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	corev1 "k8s.io/api/core/v1"
)

// SilentSince reports whether the Node has stopped answering, and when the control plane noticed.
func SilentSince(node *corev1.Node) (time.Time, bool) {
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
	since, silent := SilentSince(node)
	otherSince, otherSilent := SilentSince(other)
	if silent != otherSilent {
		return otherSilent
	}
	return cmp.Or(since.Compare(otherSince), cmp.Compare(RemovalSign(other, time.Time{}), RemovalSign(node, time.Time{})), cmp.Compare(node.UID, other.UID)) > 0
}

// RemovalSign says what shows that the Node was being removed by that time, or at any
// time if that is zero. A cordon does not show it, because Pods go on running there.
func RemovalSign(node *corev1.Node, by time.Time) string {
	if node == nil {
		return ""
	}
	if node.DeletionTimestamp != nil && !isLater(node.DeletionTimestamp.Time, by) {
		return "it has been deleted"
	}
	for _, taint := range node.Spec.Taints {
		if !isLater(addedAt(&taint), by) && slices.Contains([]string{
			"karpenter.sh/disrupted", "karpenter.sh/disruption", "ToBeDeletedByClusterAutoscaler",
			"cloud.google.com/impending-node-termination", "aws-node-termination-handler/spot-itn",
			"aws-node-termination-handler/asg-lifecycle-termination", "node.cloudprovider.kubernetes.io/shutdown", corev1.TaintNodeOutOfService,
		}, taint.Key) {
			return "it has the taint " + taint.Key
		}
	}
	return ""
}

func isLater(t, than time.Time) bool { return than.Unix() > 0 && t.After(than) }
