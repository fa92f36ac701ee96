package gang

import (
	"math"
	"time"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// decidedByRule returns, of the exits that may as well have been first, the one that the earliest failure rule matches.
func (l *look) decidedByRule(first *incident.Finding) *incident.Finding {
	if first.Cause.Kind != cause.ExitCode || !first.IsPlain {
		return first
	}
	position := func(f *incident.Finding) int {
		if d := l.judge.MatchFailureRules(f.Pod, &f.Cause); d.RuleAction != "" {
			return d.Rule.Index
		}
		return math.MaxInt
	}
	best, bestPosition := first, position(first)
	for _, f := range l.pods.troubled {
		if !mayHaveBeenFirst(f, first) {
			continue
		}
		if p := position(f); p < bestPosition || (p == bestPosition && best != first && f.Compare(&best.Identity) < 0) {
			best, bestPosition = f, p
		}
	}
	return best
}

// mayHaveBeenFirst is true of an exit in the same second. It is also true of one within the skew
// of clocks whose code the program chose, because a Pod that only follows exits with 1 or on a signal.
func mayHaveBeenFirst(f, first *incident.Finding) bool {
	c, lag := &f.Cause, f.ShowedAt.Sub(first.ShowedAt)
	isChosen := c.ExitCode != 1 && !podstate.IsSignal(c.ExitCode)
	return f.HasFailed() && c.Kind == cause.ExitCode && c.Symptom != cause.PeerLost &&
		(lag == 0 || (isChosen && lag.Abs() <= window.ClockSkew))
}

// checkDevices ends the attempt if a failure rule asks for that on a Pod that still runs on a failed device.
func (l *look) checkDevices(d *diagnose.Diagnosis) (hasEnded bool, _ time.Time) {
	f := l.firstByName(func(f *incident.Finding) bool {
		return f.State == finding.Hung && l.judge.HasRuleThatNames(f.Pod, &f.Cause)
	})
	if f != nil {
		*d = l.diagnose([]*incident.Finding{f})
		l.setCulprit(f, d, incident.ChargeFor(&l.judge, f.Pod, &f.Cause, incident.Counted))
	}
	return f != nil, time.Time{}
}
