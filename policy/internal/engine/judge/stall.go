package judge

import (
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/mark"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// ruleOnStall applies the pending rules to a Pending Pod.
func (j *Judge) ruleOnStall(s *Subject, next *memory.State) Ruling {
	c := s.Cause()
	if c.Kind == cause.Starting && next != nil {
		// Between two crashes a container runs, and the loop has not passed until it succeeds.
		if loop, seen := j.Memory.History(memory.StallKey(s.Pod, cause.CrashLoop, c.Container), j.Now, c.Blame); seen {
			next.Keep(&loop)
		}
	}
	if !j.hasRuleFor(c.Kind) {
		return Ruling{Action: None}
	}
	history, _ := j.Memory.History(memory.StallKey(s.Pod, c.Kind, c.Container), j.Now, c.Blame)
	if !hidesItsError(c) {
		history.SetBlame(c.Blame, c.Scope, j.Now)
	}
	isMovingOn := j.isMovingOn(s, &history, next)
	if next != nil {
		next.Keep(&history)
		j.keepMatches(c, &history, isMovingOn, next)
	}
	// Without Memory the Pod's own time is all there is.
	// With it, the Pod can still show that this stall is newer than the one seen.
	if !c.Since.IsZero() && j.isBelievable(c.Since) && (!j.Remembers || c.Since.After(history.Since)) {
		history.Since = c.Since
	}
	r := j.firstToFire(s, &history)
	if r.Action == MarkPendingFailed && isMovingOn {
		r.Action, r.firesAt = Wait, time.Time{}
	}
	return r
}

// RuleOnRunning applies the pending rules to a container that crash-loops in a Running Pod.
// A Job has its backoffLimit for that, but a gang has not.
func (j *Judge) RuleOnRunning(s *Subject, next *memory.State) Ruling {
	if s.Cause().Kind == cause.CrashLoop {
		return j.ruleOnStall(s, next)
	}
	for status := range podstate.Containers(s.Pod) {
		// Between two crashes a container runs, and the loop has not passed until it has run for long.
		isBetweenCrashes := status.State.Running != nil && j.Now.Sub(status.State.Running.StartedAt.Time) < window.GoodRun
		if loop, seen := j.Memory.History(memory.StallKey(s.Pod, cause.CrashLoop, status.Name), j.Now, ""); seen &&
			isBetweenCrashes && next != nil {
			next.Keep(&loop)
		}
	}
	return Ruling{Action: None}
}

// firstToFire returns the ruling of the first rule that matches.
//
// A rule that selects on blame or on text starts again whenever that changes, so a stall that
// keeps changing would never meet it. Once the whole stall has lasted as long as that rule allows,
// a later rule that matches may therefore fire in its place.
func (j *Judge) firstToFire(s *Subject, history *memory.History) Ruling {
	best, c := Ruling{Action: None}, s.Cause()
	var patience time.Duration
	for i := range j.Rules.Pending {
		rule := &j.Rules.Pending[i]
		if !rule.matches(s, history.Blame) {
			continue
		}
		since := history.HeldSince(rule.Blame)
		if rule.wouldEndWork(s) {
			since = history.HeldSince([]cause.Blame{cause.Workload})
		}
		if rule.readsText() {
			since = podstate.Later(since, j.matchedSince(rule, s.Pod, c, history))
		}
		r := j.ruleAt(podstate.Later(since.Add(rule.After), history.Since.Add(patience)),
			MarkPendingFailed, Rule{PendingRules, i, rule.Name})
		r.Since, r.Blame, r.Scope = since, history.Blame, history.Scope
		if best.Action != None && r.Action == MarkPendingFailed {
			r.Blame, r.Scope = cause.Unknown, "" // It has not held long enough for the rule that asks for it.
		}
		best.yieldTo(r)
		if since.Equal(history.Since) {
			break
		}
		patience = max(patience, rule.After)
	}
	return best
}

// ruleOnMarked needs no Memory, because the mark proves that the time was served.
func (j *Judge) ruleOnMarked(s *Subject, m *mark.Mark, markedAt time.Time) Ruling {
	unmark := Ruling{Action: Unmark}
	if !podstate.IsPending(s.Pod) || j.jobEndsItsPods {
		return unmark
	}
	if m.Rule == startRule().String() {
		if r := j.ruleOnStart(s.Pod); r.Action == MarkPendingFailed {
			return r
		}
		return unmark
	}
	c, blame, scope := s.Cause(), cause.Blame(m.Blame), cause.Scope(m.Scope)
	if blame == "" {
		blame, scope = c.Blame, c.Scope
	}
	isNewStall := !markedAt.IsZero() && c.Since.After(markedAt) && j.isBelievable(c.Since)
	proofIsGone := blame != cause.Unknown && blame != c.Blame && !hidesItsError(c)
	if string(c.Kind) != m.Kind || isNewStall || proofIsGone || showsProgress(s) {
		return unmark
	}
	// The rule that set the mark stands if it still matches. If the rules have changed since, the first match does.
	r := unmark
	for i := range j.Rules.Pending {
		rule := Rule{PendingRules, i, j.Rules.Pending[i].Name}
		if j.Rules.Pending[i].matches(s, blame) && (r.Action == Unmark || rule.String() == m.Rule) {
			r = Ruling{Action: MarkPendingFailed, Rule: rule, Blame: blame, Scope: scope}
		}
	}
	return r
}

func (r *PendingRule) matches(s *Subject, blame cause.Blame) bool {
	c := s.Cause()
	return allows(r.Causes, c.Kind) && allows(r.Blame, blame) && allows(r.Containers, c.Container) && r.matchesText(c) &&
		(blame == cause.Workload || !r.wouldEndWork(s))
}

// wouldEndWork is true if only a helper is stuck, and the rule was not written for that helper.
// Then the workload must be to blame.
func (r *PendingRule) wouldEndWork(s *Subject) bool {
	return s.Cause().Ran && len(r.Containers) == 0 && podstate.MainHasWorked(s.Pod)
}

func (j *Judge) hasRuleFor(kind cause.Kind) bool {
	return slices.ContainsFunc(j.Rules.Pending, func(rule PendingRule) bool { return slices.Contains(rule.Causes, kind) })
}

// hidesItsError is true while a failing pull does not show its error. Only then does an earlier blame still hold.
func hidesItsError(c *cause.Cause) bool {
	return c.Blame == cause.Unknown && podstate.IsBareBackOff(c.Reason, c.Message)
}
