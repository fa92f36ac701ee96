package gang

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// mostClocks keeps the State small.
// One stall is enough to end the attempt, so only those that are due first need a clock.
const mostClocks = 16

// stall is a Pending or crash-looping Pod under the pending rules.
type stall struct {
	judge.Subject
	found  incident.Finding
	ruling judge.Ruling
}

// runClocks applies the pending rules. If one gives up on a Pod, that Pod becomes the culprit.
func (l *look) runClocks(d *diagnose.Diagnosis) (hasGivenUp bool, nextDue time.Time) {
	var stalls []*stall
	for _, f := range l.pods.troubled {
		isRunning := f.Pod.Status.Phase == corev1.PodRunning && f.Pod.DeletionTimestamp == nil
		if !podstate.IsWaitingToStart(f.Pod) && !isRunning {
			continue
		}
		s := &stall{Subject: l.judge.Subject(f.Pod), found: *f}
		// Between two crashes an init container is Starting, and the clock of its loop goes on.
		s.ruling = l.ruleOn(s, nil)
		if s.ruling.Action != judge.None || (s.Cause().Kind == cause.Starting && s.Cause().Ran) ||
			(isRunning && l.mayBeBetweenCrashes(f.Pod)) {
			stalls = append(stalls, s)
		}
	}
	slices.SortFunc(stalls, func(a, b *stall) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), a.ruling.Due.Compare(b.ruling.Due), podstate.ByName(a.Pod, b.Pod))
	})
	if len(stalls) > 0 && stalls[0].ruling.Action == judge.MarkPendingFailed {
		s := stalls[0]
		s.found.Cause = s.CauseUnder(&s.ruling)
		*d = l.diagnose([]*incident.Finding{&s.found})
		add(d, "The rule "+s.ruling.Rule.String()+" has given up on it.")
		ifWorkloads := incident.Fatal
		// The spec has worked before, so what looks like its fault may pass, as a registry's refusal does.
		if l.known.Spec.HasRun {
			ifWorkloads = incident.Counted
		}
		givenUp := l.judge.AsGivenUp(&s.Subject, &s.ruling).Pod
		l.setCulprit(&s.found, d, incident.ChargeFor(&l.judge, givenUp, &s.found.Cause, ifWorkloads))
		return true, time.Time{}
	}
	var next memory.State
	for _, s := range stalls {
		if len(next.Stalls) < mostClocks {
			l.ruleOn(s, &next)
		}
		nextDue = cmp.Or(nextDue, s.ruling.Due)
	}
	l.known.Clocks = policy.Memory(memory.Seal("", next))
	return false, nextDue
}

func (l *look) ruleOn(s *stall, next *memory.State) judge.Ruling {
	if s.Pod.Status.Phase == corev1.PodRunning {
		return l.judge.RuleOnRunning(&s.Subject, next)
	}
	return l.judge.RuleOnActive(&s.Subject, next)
}

// mayBeBetweenCrashes is true of a Pod that looks well, but whose crash loop may have a clock.
func (l *look) mayBeBetweenCrashes(pod *corev1.Pod) bool {
	if len(l.judge.Memory.Stalls) == 0 {
		return false
	}
	for status := range podstate.Containers(pod) {
		if status.RestartCount > 0 {
			return true
		}
	}
	return false
}

// rank puts first the stalls that are given up on, and of those the ones with a blame.
// Then come the ones whose clock runs.
func (s *stall) rank() int {
	switch {
	case s.ruling.Action == judge.MarkPendingFailed:
		return slices.Index([]cause.Blame{cause.Workload, cause.Infrastructure, cause.Unknown}, s.CauseUnder(&s.ruling).Blame)
	case !s.ruling.Due.IsZero():
		return 3
	}
	return 4
}
