package census

import (
	"slices"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/judge"
	corev1 "k8s.io/api/core/v1"
)

// Stall is a Pod that a pending rule acts on.
type Stall struct {
	Pod *corev1.Pod
	judge.Stall
}

func (c *Census) timeStalls() {
	if len(c.Rules.Pending) == 0 {
		return
	}
	for _, p := range c.Pods {
		if !p.Is(Active) {
			continue
		}
		var why cause.Cause
		if judge.IsPending(p.Pod) {
			why = cause.Of(p.Pod)
			c.next.Stalls = c.Sighting(p.Pod, &why, c.next.Stalls)
		}
		if c.Outcome.Kind != Undecided {
			continue
		}
		switch stall := c.Stall(p.Pod, why); stall.Action {
		case judge.Wait:
			c.nextStallDue = earliest(c.nextStallDue, stall.Due)
		case judge.MarkPendingFailed, judge.Unmark:
			c.Stalls = append(c.Stalls, Stall{p.Pod, stall})
		default:
		}
	}
	slices.SortFunc(c.Stalls, func(a, b Stall) int { return ByName(a.Pod, b.Pod) })
}
