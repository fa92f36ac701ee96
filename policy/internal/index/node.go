package index

import (
	"cmp"
	"math"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// TaintedAt returns when the taint was added, or zero if it does not say.
// The autoscaler writes that time as the taint's value.
func TaintedAt(taint *corev1.Taint) time.Time {
	if taint.TimeAdded != nil {
		return taint.TimeAdded.Time
	}
	if taint.Key == "ToBeDeletedByClusterAutoscaler" {
		if seconds, err := strconv.ParseInt(taint.Value, 10, 64); err == nil {
			return time.Unix(seconds, 0).UTC()
		}
	}
	return time.Time{}
}

// isNewer decides between two versions of a Node. If they have no version, the one that shows less harm wins.
func isNewer(node, other *corev1.Node) bool {
	if other == nil {
		return true
	}
	if order := podstate.CompareVersions(node.ResourceVersion, other.ResourceVersion); order != 0 {
		return order > 0
	}
	since, silent := condition.SilentSince(node)
	otherSince, otherSilent := condition.SilentSince(other)
	if silent != otherSilent {
		return otherSilent
	}
	return cmp.Or(since.Compare(otherSince), cmp.Compare(marksOfHarm(other), marksOfHarm(node)),
		cmp.Compare(node.UID, other.UID)) > 0
}

func marksOfHarm(node *corev1.Node) int {
	if node.DeletionTimestamp != nil {
		return math.MaxInt
	}
	return len(node.Spec.Taints)
}
