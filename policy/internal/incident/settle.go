package incident

import (
	"cmp"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// settle dates the incident, and makes it that of its Pods.
// The patience is how long late proof of a plain failure can take.
func (i *Incident) settle(patience time.Duration, now time.Time) {
	lost := i.Lost()
	for _, m := range lost {
		m.Incident = i
		if m.Stop == NotStopped || m == i.Culprit {
			i.At = podstate.Earliest(i.At, m.ShowedAt)
		}
	}
	for _, m := range i.Followers {
		m.IsFollower = true
	}
	i.At = cmp.Or(i.At, now)
	if len(lost) == 1 && IsOnlyOutOfReach(&i.Culprit.Finding) {
		i.SettlesAt = i.At.Add(window.ToleratingSilence)
		return
	}
	i.SettlesAt = podstate.Later(i.At, i.Culprit.ShowedAt).Add(Patience(&i.Culprit.Finding, patience))
}

// Patience returns how long after a failure more may be learned about its cause.
// ifPlain is that time for a plain failure.
func Patience(culprit *Finding, ifPlain time.Duration) time.Duration {
	switch {
	case culprit.IsPlain:
		return ifPlain
	case culprit.AwaitsProof:
		return window.LateProof
	}
	return 0
}

// PatienceWhileRunning is the wait while a Pod with that grace period still seems to run.
// That Pod may have been evicted, or its node may be lost.
func PatienceWhileRunning(graceSeconds int64) time.Duration {
	return max(window.LateProofOfLostNode, window.OfSeconds(graceSeconds, window.LongestAwaitedStop)+window.LateProof)
}

// IsOnlyOutOfReach is true of a Pod that may well be running, although its Node does not answer or is not in the cache.
func IsOnlyOutOfReach(f *Finding) bool {
	return f.Pod != nil && !condition.HasEnded(f.Pod) && f.Pod.DeletionTimestamp == nil && f.Cause.Kind == cause.NodeLost
}
