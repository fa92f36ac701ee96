package judge

import (
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/mark"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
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
		history.SetBlame(c.Blame, j.Now)
	}
	if next != nil {
		next.Keep(&history)
	}
	// Without Memory the Pod's own time is all there is. With it, the Pod can still show that this stall is newer than the one seen.
	if !c.Since.IsZero() && j.isBelievable(c.Since) && (!j.Remembers || c.Since.After(history.Since)) {
		history.Since = c.Since
	}
	r := j.firstToFire(c, &history)
	if r.Action == MarkPendingFailed && isPullingAgain(c) {
		r.Action, r.firesAt = Wait, time.Time{}
	}
	return r
}

// firstToFire returns the ruling of the first rule that matches.
//
// A rule that selects on blame starts again whenever the blame changes, so a blame that keeps
// changing would never meet it. Once the whole stall has lasted as long as that rule allows,
// a later rule that matches may therefore fire in its place.
func (j *Judge) firstToFire(c *cause.Cause, history *memory.History) Ruling {
	best := Ruling{Action: None}
	var patience time.Duration
	for i := range j.Rules.Pending {
		rule := &j.Rules.Pending[i]
		if !rule.matches(c, history.Blame) {
			continue
		}
		since := history.HeldSince(rule.Blame)
		r := j.ruleAt(podstate.Later(since.Add(rule.After), history.Since.Add(patience)), MarkPendingFailed, Rule{PendingRules, i, rule.Name})
		r.Since, r.Blame = since, history.Blame
		if best.Action != None && r.Action == MarkPendingFailed {
			r.Blame = cause.Unknown // It has not held long enough for the rule that asks for it.
		}
		if best.yieldTo(r); since.Equal(history.Since) {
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
	c, blame := s.Cause(), cause.Blame(m.Blame)
	if blame == "" {
		blame = c.Blame
	}
	isNewStall := !markedAt.IsZero() && c.Since.After(markedAt) && j.isBelievable(c.Since)
	proofIsGone := blame != cause.Unknown && blame != c.Blame && !hidesItsError(c)
	if string(c.Kind) != m.Kind || isNewStall || proofIsGone || isPullingAgain(c) {
		return unmark
	}
	// The rule that set the mark stands if it still matches. If the rules have changed since, the first match does.
	r := unmark
	for i := range j.Rules.Pending {
		rule := Rule{PendingRules, i, j.Rules.Pending[i].Name}
		if j.Rules.Pending[i].matches(c, blame) && (r.Action == Unmark || rule.String() == m.Rule) {
			r = Ruling{Action: MarkPendingFailed, Rule: rule, Blame: blame}
		}
	}
	return r
}

func (r *PendingRule) matches(c *cause.Cause, blame cause.Blame) bool {
	return allows(r.Causes, c.Kind) && allows(r.Blame, blame) && allows(r.Containers, c.Container) && r.allowsReason(c.Reason) && r.allowsMessage(c.Message)
}

func (j *Judge) hasRuleFor(kind cause.Kind) bool {
	return slices.ContainsFunc(j.Rules.Pending, func(rule PendingRule) bool { return slices.Contains(rule.Causes, kind) })
}

// hidesItsError is true while a failing pull does not show its error. Only then does an earlier blame still hold.
func hidesItsError(c *cause.Cause) bool {
	return c.Blame == cause.Unknown && podstate.IsBareBackOff(c.Reason, c.Message)
}

// isPullingAgain is true while an Event shows a new attempt at a pull that has failed. It may be the one that succeeds.
func isPullingAgain(c *cause.Cause) bool {
	return c.Kind == cause.ImagePull && (c.Reason == podstate.Pulling || c.Reason == podstate.Pulled)
}
