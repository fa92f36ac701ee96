package cause

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// First returns the Pod whose failure came first, and its cause. It returns nil until some Pod has failed or been disrupted.
//
// When one Pod of a gang fails, the others soon exit too, and their exits say nothing.
// So judge the Pod that First returns, and apply its verdict to all of them. The Pods may
// belong to several Jobs. Pass those of one attempt only, since an older failure would win.
//
// A Pod has failed if its phase says so, if it is being deleted or evicted, if one of its containers has failed for good,
// or if its Node is lost. A Pod that exited 0 because it was told to stop counts too, with the cause that stopped it.
//
// The earliest failure wins, but a plain exit or delete yields to a cause that may have begun before it and was dated late:
//
//   - an OOM kill or a fault of the infrastructure within 5 seconds, since the clocks of nodes differ
//   - a lost Node that was noticed within a minute, or a deleted or rebooted one within a few
//   - an eviction for pressure or a shutdown, which the kubelet reports only once the Pod has ended
//   - a Pod whose device failed within the last hour, or that had been stalled for long enough to make its peers time out
//
// Within one second, a plain exit comes last, and then the name decides.
func (e Evidence) First(pods []*corev1.Pod) (*corev1.Pod, Cause) {
	var troubled []*podFinding
	for _, pod := range pods {
		if pod == nil {
			continue
		}
		if f := finding.Open(e).Find(pod); f.MayHarmPeers() {
			troubled = append(troubled, ptr.To(f))
		}
	}
	if first := finding.Open(e).First(troubled); first != nil {
		return first.Pod, first.Cause
	}
	return nil, Cause{}
}

// First is the one ordering of failures, which [Evidence.First] describes. It returns nil if no Pod has failed.
func (finder) First(findings []*podFinding) *podFinding {
	var first *podFinding
	for _, f := range findings {
		if f.HasFailed() && isBefore(f, first) {
			first = f
		}
	}
	if first == nil || !first.IsPlain {
		return first
	}
	var datedLate *podFinding
	for _, f := range findings {
		mayBeEarlier := !isKnown(first.ShowedAt) && f.HasFailed() || !f.Earliest.After(first.ShowedAt)
		isOutlived := !f.Latest.IsZero() && first.ShowedAt.After(f.Latest)
		if f.MayHarmPeers() && !f.IsPlain && mayBeEarlier && !isOutlived && isBefore(f, datedLate) {
			datedLate = f
		}
	}
	return cmp.Or(datedLate, first)
}

// isBefore is true if there is no other finding.
func isBefore(f, other *podFinding) bool {
	if other == nil {
		return true
	}
	order := cmp.Or(byTime(f.ShowedAt, other.ShowedAt), cmp.Compare(rank(f), rank(other)), f.Compare(&other.Identity))
	if order == 0 && f.Pod != nil && other.Pod != nil { // These are two copies of one Pod, and the newer one counts.
		order = podstate.CompareVersions(other.Pod.ResourceVersion, f.Pod.ResourceVersion)
	}
	return order < 0
}

// rank orders the causes of one second, by how likely each is to have brought about the others.
func rank(f *podFinding) int {
	switch {
	case f.Cause.Blame == Infrastructure:
		return 0
	case !f.IsPlain:
		return 1
	case f.Cause.Kind == Deleted:
		return 2
	default:
		return 3
	}
}
