package census

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Due is a Pod whose time is up, or whose mark is to be withdrawn.
type Due struct {
	Pod *corev1.Pod
	// Action is MarkPendingFailed, Unmark, Stop or ForceFail.
	Action judge.Action
	// isWorkloads is set on a Pod to be marked if the workload is to blame for its stall.
	isWorkloads bool
}

// runClocks applies the pending rules and the timeouts to the Pods that have not finished.
func (c *Census) runClocks() {
	if !c.Judge.Rules.HasClocks() {
		return
	}
	// Most stalls last, and growing a long list is slow.
	c.next.Stalls = make([]memory.Stall, 0, len(c.Judge.Memory.Stalls))
	for _, p := range c.Pods {
		s, r := c.Judge.Subject(p.Pod), judge.Ruling{Action: judge.None}
		switch {
		case p.Is(Active):
			r = c.Judge.RuleOnActive(&s, &c.next)
			if c.Outcome.Kind != Undecided {
				continue
			}
		case p.Is(Terminating): // Such a Pod also keeps a decided Job from finishing.
			r = c.Judge.RuleOnTerminating(p.Pod)
		case p.Is(Failed) && c.Judge.AwaitsForcedDelete(p.Pod):
			r.Action = judge.ForceFail
		}
		if c.standIn != nil && c.Judge.Remembers {
			c.noteIfGivenUp(p, &s, &r)
		}
		switch r.Action {
		case judge.None:
		case judge.Wait:
			c.NextDue = podstate.Earliest(c.NextDue, r.Due)
			if r.IsHeldBack {
				c.HeldBack = append(c.HeldBack, p.Pod)
			}
		default:
			c.Due = append(c.Due,
				Due{p.Pod, r.Action, r.Action == judge.MarkPendingFailed && s.CauseUnder(&r).Blame == cause.Workload})
		}
	}
	slices.SortFunc(c.Due, func(a, b Due) int { return podstate.ByName(a.Pod, b.Pod) })
	c.guardTheJob()
	slices.SortFunc(c.HeldBack, podstate.ByName)
}

// awaitProof notes when the first wait for late proof ends.
// A stand-in's Pod may vanish by then, and must still be counted.
func (c *Census) awaitProof() {
	if c.awaitingProof == 0 {
		return
	}
	for _, p := range c.Pods {
		if !p.Is(AwaitsProof) {
			continue
		}
		c.NextDue = podstate.Earliest(c.NextDue, c.Judge.Evidence.SettlesAt(p.Pod))
		if c.standIn != nil && c.Judge.Remembers && p.Is(Countable) {
			s := c.Judge.Subject(p.Pod)
			c.noteInCaseItVanishes(p, &s)
		}
	}
}
