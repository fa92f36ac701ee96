package cause

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// First returns the Pod whose failure came first, and its cause.
// It returns nil until some Pod has failed or been disrupted.
//
// When one Pod of a gang fails, the others soon exit too, and their exits say nothing.
// So judge the Pod that First returns, and apply its verdict to all of them. The Pods may
// belong to several Jobs. Pass those of one attempt only, since an older failure would win.
//
// A Pod has failed if its phase says so, if it is being deleted or evicted, if one of its containers has failed for
// good, or if its Node is lost. A Pod that exited 0 because it was told to stop counts too,
// with the cause that stopped it.
//
// The earliest failure wins, but a plain exit or delete yields to a cause that may have begun before
// it and was dated late:
//
//   - an OOM kill or a fault of the infrastructure within 5 seconds, since the clocks of nodes differ
//   - a lost Node that was noticed within a minute, or a deleted or rebooted one within a few
//   - an eviction for pressure or a shutdown, which the kubelet reports only once the Pod has ended
//   - a Pod whose device failed within the last hour, or that had been stalled for long enough to make its peers time
//     out
//
// Within one second, a plain exit comes last, and then the name decides.
//
// The programs' output counts for more than the clocks. A Pod with the symptom PeerLost yields to any Pod that has
// failed in another way or is stalled.
// If all the others have lost a peer and one Pod still runs, that Pod is [Unresponsive].
// If the logs that were fetched show only lost peers, a Pod whose log was not fetched may have lost one too, so its
// blame is Unknown.
// A Pod that got its node only as its peers gave up on it is Unschedulable, whatever it shows now.
func (e Evidence) First(pods []*corev1.Pod) (*corev1.Pod, Cause) {
	findings := make([]*podFinding, 0, len(pods))
	for _, pod := range pods {
		if pod != nil {
			findings = append(findings, ptr.To(finding.Open(e).Find(pod)))
		}
	}
	if first := finding.Open(e).First(findings); first != nil {
		return first.Pod, first.Cause
	}
	return nil, Cause{}
}

// First is the one ordering of failures, which [Evidence.First] describes. It returns nil if no Pod has failed.
// It returns one of the findings, or a new one if only the comparison with its peers shows a Pod's cause.
func (r finder) First(findings []*podFinding) *podFinding {
	findings = asTheyWere(findings)
	follower := earliestOf(findings, func(f *podFinding) bool { return f.HasFailed() && f.Cause.hasOnlyLostAPeer() })
	mayFollow := r.evidence().mayFollowUnread(follower, findings)
	first := earliestOf(findings, func(f *podFinding) bool {
		return f.HasFailed() && !f.Cause.hasOnlyLostAPeer() && !wasDeletedAfter(f, follower) && !mayFollow(f)
	})
	switch {
	case first == nil && follower != nil:
		return cmp.Or(stuckPeerOf(follower, findings), inDoubt(earliestOf(findings, mayFollow)),
			unresponsivePeerOf(follower, findings), follower)
	case first == nil, !first.IsPlain:
		return first
	}
	datedLate := earliestOf(findings, func(f *podFinding) bool {
		mayBeEarlier := (!isKnown(first.ShowedAt) && f.HasFailed()) || !f.Earliest.After(first.ShowedAt)
		return f.MayHarmPeers() && !f.IsPlain && mayBeEarlier && !wasOutlivedBy(f, first)
	})
	return cmp.Or(datedLate, clearestBeside(first, findings))
}

// earliestOf returns the first to fail of the findings that are picked, or nil.
func earliestOf(findings []*podFinding, picks func(*podFinding) bool) (first *podFinding) {
	for _, f := range findings {
		if picks(f) && (first == nil || byFailure(f, first) < 0) {
			first = f
		}
	}
	return first
}

func wasOutlivedBy(trouble, failure *podFinding) bool {
	return !trouble.Latest.IsZero() && failure.ShowedAt.After(trouble.Latest)
}

func byFailure(a, b *podFinding) int {
	order := cmp.Or(byTime(a.ShowedAt, b.ShowedAt), cmp.Compare(rank(a), rank(b)), a.Compare(&b.Identity))
	if order == 0 && a.Pod != nil && b.Pod != nil { // These are two copies of one Pod, and the newer one counts.
		return podstate.CompareVersions(b.Pod.ResourceVersion, a.Pod.ResourceVersion)
	}
	return order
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
