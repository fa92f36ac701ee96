package incident

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// This file splits a workload's life into attempts. Nothing but the times shows an attempt of a Job,
// so an attempt is the Pods that were there when one of them failed.

// attempt is a failure and the Pods that were there when it came.
type attempt struct {
	shape owner.Shape
	// down has the Pods that failed or were stopped within a peer's timeout of that failure, in the order of time.
	down []*Member
	// lingering has enough of the other Pods to find one that never started or that hangs.
	lingering []*Member
	// size counts all the Pods. hasSuccess means that one of them went on to succeed.
	size       int
	hasSuccess bool
	// patience is how long late proof of a plain failure can take, which is longer while some Pod still runs.
	patience time.Duration
}

// split gives each member that failed its incident.
func (f Facts) split(members []*Member, shape owner.Shape, now time.Time) {
	if !slices.ContainsFunc(members, (*Member).opensIncident) {
		return
	}
	byLabel := map[int32][]*Member{}
	for _, m := range members {
		byLabel[m.attempt] = append(byLabel[m.attempt], m)
	}
	for _, members := range byLabel {
		t := newTimeline(members, now)
		if shape == owner.Independent {
			apart(t.down, window.LateProof, now)
			continue
		}
		for _, m := range t.down {
			if m.opensIncident() && m.Incident == nil {
				f.explain(t.attemptAround(m, shape), now)
			}
		}
	}
}

func (m *Member) opensIncident() bool { return m.HasFailed() && m.Stop == NotStopped }

// timeline has a workload's Pods in several orders, so that an attempt is found without a pass over them all.
type timeline struct {
	now time.Time
	// down is in the order of failures, and troubled in that of their troubles. The others are in the order of creation.
	down, troubled, calm, all []*Member
	// failureEnds and successEnds are in order.
	failureEnds, successEnds []time.Time
	// lastSuccess has, for each Pod of all, the latest time at which it or an older Pod succeeded.
	lastSuccess []time.Time
	// firstRunning is the oldest Pod that has not ended, or nil. longestGrace is that of all such Pods.
	firstRunning *Member
	longestGrace int64
}

func newTimeline(members []*Member, now time.Time) *timeline {
	t := &timeline{now: now, all: slices.Clone(members)}
	slices.SortFunc(t.all, func(a, b *Member) int { return cmp.Or(a.Created.Compare(b.Created), ByName(a, b)) })
	var lastSuccess time.Time
	for _, m := range t.all {
		switch {
		case m.HasFailed() && m.Stop != OnPurpose:
			t.down = append(t.down, m)
		case m.HasFailed():
		case m.State != finding.Finished && m.Cause.Kind != "":
			t.troubled = append(t.troubled, m)
		default:
			t.calm = append(t.calm, m)
		}
		if ended := m.EndedAt(); m.State == finding.Finished {
			t.successEnds, lastSuccess = append(t.successEnds, ended), podstate.Later(lastSuccess, ended)
		} else if !ended.IsZero() {
			t.failureEnds = append(t.failureEnds, ended)
		}
		t.lastSuccess = append(t.lastSuccess, lastSuccess)
		if m.Pod != nil && !condition.HasEnded(m.Pod) {
			t.firstRunning, t.longestGrace = cmp.Or(t.firstRunning, m), max(t.longestGrace, podstate.GraceSeconds(m.Pod))
		}
	}
	byTrouble := func(a, b *Member) int { return cmp.Or(a.timeOr(now).Compare(b.timeOr(now)), ByName(a, b)) }
	slices.SortFunc(t.down, byTrouble)
	slices.SortFunc(t.troubled, byTrouble)
	slices.SortFunc(t.failureEnds, time.Time.Compare)
	slices.SortFunc(t.successEnds, time.Time.Compare)
	return t
}

// timeOr returns when the Pod's trouble showed, or the other time if that is not known.
func (m *Member) timeOr(other time.Time) time.Time {
	if m.ShowedAt.IsZero() {
		return other
	}
	return m.ShowedAt
}

func (t *timeline) attemptAround(failure *Member, shape owner.Shape) *attempt {
	at := failure.timeOr(t.now)
	createdBy := at
	if failure.Cause.Kind.IsStall() { // The Pods of a gang are not all created in one second.
		createdBy = at.Add(window.Settling)
	}
	wasThere := func(m *Member) bool { return m == failure || !m.Created.After(createdBy) }
	a := &attempt{shape: shape, patience: window.LateProof}

	earliest := podstate.Later(at.Add(-window.PeerTimeout), podstate.Earliest(failure.Created, at))
	from := sort.Search(len(t.down), func(i int) bool { return !t.down[i].timeOr(t.now).Before(earliest) })
	for _, m := range t.down[from:] {
		if m.timeOr(t.now).Sub(at) > window.PeerTimeout {
			break
		}
		if m.Incident == nil && wasThere(m) {
			a.down = append(a.down, m)
		}
	}

	// The oldest trouble is the culprit, and two calm Pods show that no single one hangs.
	const enoughTroubled, enoughCalm = 64, 2
	for _, m := range slices.Concat(t.troubled[:min(len(t.troubled), enoughTroubled)],
		t.calm[:min(len(t.calm), enoughCalm)]) {
		if isOutdated := m.Pod == nil && at.Sub(m.Cause.Since) > window.PeerTimeout; wasThere(m) && !isOutdated {
			a.lingering = append(a.lingering, m)
		}
	}

	created := sort.Search(len(t.all), func(i int) bool { return t.all[i].Created.After(createdBy) })
	failedEarlier, _ := slices.BinarySearchFunc(t.failureEnds, at, time.Time.Compare)
	succeededBeforeIt, _ := slices.BinarySearchFunc(t.successEnds, failure.Created, time.Time.Compare)
	a.size = created - failedEarlier - succeededBeforeIt
	a.hasSuccess = created > 0 && !t.lastSuccess[created-1].Before(at)
	if t.firstRunning != nil && wasThere(t.firstRunning) {
		a.patience = PatienceWhileRunning(t.longestGrace)
	}
	return a
}

// First takes the members for one attempt, however far apart they failed.
// It returns the incident of the first failure, or nil.
func (f Facts) First(members []*Member, shape owner.Shape, now time.Time) *Incident {
	if !slices.ContainsFunc(members, (*Member).opensIncident) {
		return nil
	}
	t := newTimeline(members, now)
	a := t.attemptAround(t.down[0], shape)
	a.down, a.lingering = t.down, slices.Concat(t.troubled, t.calm)
	return f.aroundCulprit(a)
}
