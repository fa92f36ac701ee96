package judge

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/mark"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Ruling is what the pending rules and the timeouts make of a Pod that has not finished.
type Ruling struct {
	// Action is None, Wait, MarkPendingFailed, Unmark, Stop or ForceFail.
	Action Action
	Rule   Rule
	// Due is when a Wait ends. It is zero if time alone does not end it.
	Due time.Time
	// Since and Blame, if set, are those that a pending rule went by. Scope goes with Blame.
	Since time.Time
	Blame cause.Blame
	Scope cause.Scope
	// IsHeldBack is set on a Wait or an Unmark for a Pod whose time is up, but that is spared for now.
	IsHeldBack bool

	// firesAt is when the rule's time is up, also if that has passed. It is zero if the rule cannot fire.
	firesAt time.Time
}

// GivesUp reports whether the ruling tells the caller to delete the Pod, now or once it is marked.
func (r *Ruling) GivesUp() bool {
	return r.Action == MarkPendingFailed || r.Action == Stop || r.Action == ForceFail
}

// ruleAt returns the action if its time has come, and a Wait for it otherwise.
func (j *Judge) ruleAt(due time.Time, action Action, rule Rule) Ruling {
	if j.Now.Before(due) {
		return Ruling{Action: Wait, Rule: rule, Due: due, firesAt: due}
	}
	return Ruling{Action: action, Rule: rule, firesAt: due}
}

// yieldTo lets the other ruling take this one's place if it fires sooner.
func (r *Ruling) yieldTo(other Ruling) {
	if other.Action != None && (r.firesAt.IsZero() || other.firesAt.Before(r.firesAt)) {
		*r = other
	}
}

// RuleOnActive runs the clocks on an active Pod.
// If next is not nil, it gets what the next Memory should keep of the Pod.
func (j *Judge) RuleOnActive(s *Subject, next *memory.State) Ruling {
	r := Ruling{Action: None}
	if !j.Rules.HasClocks() {
		return r
	}
	if len(j.Rules.Pending) > 0 && podstate.IsPending(s.Pod) {
		r = j.ruleOnStall(s, next)
	}
	if m, holder, marked := mark.On(s.Pod); marked {
		return j.ruleOnMarked(s, &m, holder.LastTransitionTime.Time)
	}
	if j.jobEndsItsPods {
		return Ruling{Action: None}
	}
	if j.Rules.Timeouts.Doomed > 0 {
		r.yieldTo(j.ruleOnDoom(s.Pod, next))
	}
	if j.Rules.Timeouts.Start > 0 {
		r.yieldTo(j.ruleOnStart(s.Pod))
	}
	return r
}

// HeldBack returns the ruling for a Pod that is spared although its time is up. A mark must not stay on such a Pod.
func (r Ruling) HeldBack(pod *corev1.Pod) Ruling {
	r.Action, r.IsHeldBack = Wait, true
	if condition.PodHas(pod, condition.PendingTimeout) {
		r.Action = Unmark
	}
	return r
}

// CauseUnder returns the Pod's cause with the start and the blame that the ruling went by.
func (s *Subject) CauseUnder(r *Ruling) cause.Cause {
	c := *s.Cause()
	if !r.Since.IsZero() {
		c.Since = r.Since
	}
	if r.Blame != "" {
		c.Blame, c.Scope = r.Blame, r.Scope
	}
	return c
}
