package gang

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// mostClocks keeps the State small. One stall is enough to end the attempt, so only those that are due first need a clock.
const mostClocks = 16

// stall is a Pending Pod under the pending rules.
type stall struct {
	judge.Subject
	found  podFinding
	ruling judge.Ruling
}

// runClocks applies the pending rules. If one gives up on a Pod, that Pod becomes the culprit.
func (l *look) runClocks(d *diagnose.Diagnosis) (hasGivenUp bool, nextDue time.Time) {
	var stalls []*stall
	for _, f := range l.pods.troubled {
		if !podstate.IsWaitingToStart(f.Pod) {
			continue
		}
		s := &stall{Subject: l.judge.Subject(f.Pod), found: *f}
		// Between two crashes an init container is Starting, and the clock of its loop goes on.
		s.ruling = l.judge.RuleOnActive(&s.Subject, nil)
		if s.ruling.Action != judge.None || s.Cause().Kind == cause.Starting && s.Cause().Ran {
			stalls = append(stalls, s)
		}
	}
	slices.SortFunc(stalls, func(a, b *stall) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), a.ruling.Due.Compare(b.ruling.Due), podstate.ByName(a.Pod, b.Pod))
	})
	if len(stalls) > 0 && stalls[0].ruling.Action == judge.MarkPendingFailed {
		s := stalls[0]
		s.found.Cause = s.CauseUnder(&s.ruling)
		*d = l.diagnose([]*podFinding{&s.found})
		d.Summary += " The rule " + s.ruling.Rule.String() + " has given up on it."
		l.setCulprit(&s.found, d, l.chargeFor(l.judge.AsGivenUp(&s.Subject, &s.ruling).Pod, &s.found.Cause, fatal))
		return true, time.Time{}
	}
	var next memory.State
	for _, s := range stalls {
		if len(next.Stalls) < mostClocks {
			l.judge.RuleOnActive(&s.Subject, &next)
		}
		nextDue = cmp.Or(nextDue, s.ruling.Due)
	}
	l.known.Clocks = policy.Memory(memory.Seal("", next))
	return false, nextDue
}

// rank puts first the stalls that are given up on, and of those the ones with a blame. Then come the ones whose clock runs.
func (s *stall) rank() int {
	switch {
	case s.ruling.Action == judge.MarkPendingFailed:
		return slices.Index([]cause.Blame{cause.Workload, cause.Infrastructure, cause.Unknown}, s.CauseUnder(&s.ruling).Blame)
	case !s.ruling.Due.IsZero():
		return 3
	}
	return 4
}
