package census

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// guardTheJob spares the due Pods that the Job cannot afford to lose.
//
// While the Job has running Pods, stalls that are not the workload's fault may use only half of its
// retries. The rest are kept for real failures. Under HoldBack, nothing at all may fail the Job.
func (c *Census) guardTheJob() {
	guard := c.Judge.Rules.Guard
	protectsWork := guard != judge.Proceed && slices.ContainsFunc(c.Due, Due.isBlameless) && slices.ContainsFunc(c.Pods, isWorking)
	if !protectsWork && guard != judge.HoldBack {
		return
	}
	spent, limit := c.retriesSpent(), int64(c.Judge.Spec.BackoffLimit)
	for _, due := range c.byClaimToRetries() {
		s := c.Judge.Subject(due.Pod)
		r := c.Judge.RuleOnActive(&s, nil)
		failed := c.Judge.AsGivenUp(&s, &r)
		d := c.Judge.Failure(&failed)
		// What a failure rule ignores still counts under the stock controller, so only the Job's own policy is believed.
		if d.RuleAction == judge.Ignore && !d.IsFreeRetry() {
			continue
		}
		isFatal := d.Action == judge.FailJob || d.Action == judge.FailIndex || c.Judge.LastAttempt(due.Pod)
		isPastHalf := spent+1 > limit/2 || c.Judge.Spec.PerIndex && int64(jobspec.CountedBefore(due.Pod))+1 > int64(c.Judge.Spec.LimitPerIndex/2)
		if guard == judge.HoldBack && (isFatal || spent+1 > limit) || protectsWork && due.isBlameless() && !d.AsksToFail() && (isFatal || isPastHalf) {
			due.Action = r.HeldBack(due.Pod).Action
			c.HeldBack, c.next.HeldBack = append(c.HeldBack, due.Pod), append(c.next.HeldBack, memory.PodKey(due.Pod))
		} else {
			spent++
		}
	}
	slices.Sort(c.next.HeldBack)
	c.Due = slices.DeleteFunc(c.Due, func(due Due) bool { return due.Action == judge.Wait })
	c.next.GivenUp = slices.DeleteFunc(c.next.GivenUp, func(g memory.GivenUp) bool { return memory.Lists(c.next.HeldBack, g.Pod) })
}

func (d Due) isBlameless() bool { return d.Action == judge.MarkPendingFailed && !d.isWorkloads }

func isWorking(p Pod) bool {
	return p.Is(Active) && (p.Status.Phase == corev1.PodRunning || podstate.MainHasWorked(p.Pod))
}

// retriesSpent includes the terminating and the failed Pods that are yet to be counted.
func (c *Census) retriesSpent() int64 {
	spent := int64(c.Failed) + int64(c.awaitingProof)
	for _, p := range c.Pods {
		if p.Is(Terminating|Tracked) && !p.Is(Failed) {
			spent++
		}
	}
	return spent
}

// byClaimToRetries returns the Pods that are to be deleted. First come those that are lost anyway,
// and then those that are marked already, so that each look picks the same Pods.
func (c *Census) byClaimToRetries() (pods []*Due) {
	for i := range c.Due {
		if due := &c.Due[i]; due.Action == judge.MarkPendingFailed || due.Action == judge.Stop {
			pods = append(pods, due)
		}
	}
	rank := func(due *Due) (rank int) {
		if due.isBlameless() {
			rank += 2
		}
		if !condition.PodHas(due.Pod, condition.PendingTimeout) {
			rank++
		}
		return rank
	}
	slices.SortStableFunc(pods, func(a, b *Due) int { return cmp.Compare(rank(a), rank(b)) })
	return pods
}

// JudgeWithGuard returns a Judge that knows which Pods this census has spared.
func (c *Census) JudgeWithGuard() judge.Judge {
	j := c.Judge
	j.Memory.HeldBack = c.next.HeldBack
	return j
}
