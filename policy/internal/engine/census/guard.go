package census

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// guardTheJob spares the due Pods that the Job cannot afford to lose.
//
// While the Job has running Pods, stalls that are not the workload's fault may use only half of its
// retries. The rest are kept for real failures. Under HoldBack, nothing at all may fail the Job.
func (c *Census) guardTheJob() {
	guard := c.Judge.Rules.Guard
	c.next.Spending = c.unrecordedSpending()
	protectsWork := guard != judge.Proceed && len(c.Due) > 0 && slices.ContainsFunc(c.Pods, isWorking)
	if !protectsWork && guard != judge.HoldBack {
		return
	}
	spent := c.retriesSpent()
	var givenUp []memory.Key
	for _, due := range c.byClaimToRetries() {
		switch c.weigh(due, spent, protectsWork) {
		case costsNothing:
		case costsTooMuch:
			due.Action = judge.Ruling{}.HeldBack(due.Pod).Action
			c.HeldBack, c.next.HeldBack = append(c.HeldBack, due.Pod), append(c.next.HeldBack, memory.PodKey(due.Pod))
		case costsARetry:
			spent++
			if c.Judge.Rules.IsBeside {
				givenUp = append(givenUp, memory.PodKey(due.Pod))
			}
		}
	}
	if len(givenUp) > 0 {
		c.next.Spending = memory.Spending{Retries: spent, Pods: givenUp, At: c.Judge.Now.Unix()}
	}
	slices.Sort(c.next.HeldBack)
	c.Due = slices.DeleteFunc(c.Due, func(due Due) bool { return due.Action == judge.Wait })
	c.next.GivenUp = slices.DeleteFunc(c.next.GivenUp, func(g memory.GivenUp) bool {
		return memory.Lists(c.next.HeldBack, g.Pod)
	})
}

// price is what giving up on a Pod costs its Job.
type price int

const (
	costsNothing price = iota
	costsARetry
	costsTooMuch
)

// weigh returns the price of giving up on one more Pod, when that many retries are spent.
func (c *Census) weigh(due *Due, spent int64, protectsWork bool) price {
	spec, holdsBack := &c.Judge.Spec, c.Judge.Rules.Guard == judge.HoldBack
	protectsWork = protectsWork && due.isBlameless()
	if !protectsWork && !holdsBack && len(spec.FailurePolicy) == 0 {
		return costsARetry
	}
	s := c.Judge.Subject(due.Pod)
	r := c.Judge.RuleOnActive(&s, nil)
	failed := c.Judge.AsGivenUp(&s, &r)
	d := c.Judge.Failure(&failed)
	isFatal := d.Action == judge.FailJob || d.Action == judge.FailIndex || c.Judge.LastAttempt(due.Pod)
	isIndexPastHalf := spec.PerIndex && jobspec.CountedBefore(due.Pod) >= spec.LimitPerIndex/2
	isPastHalf := spent >= int64(spec.BackoffLimit/2) || isIndexPastHalf
	switch {
	// What a failure rule ignores still counts under the stock controller, so only the Job's own policy is believed.
	case d.RuleAction == judge.Ignore && !d.IsFreeRetry():
		return costsNothing
	case holdsBack && (isFatal || spent >= int64(spec.BackoffLimit)):
		return costsTooMuch
	case protectsWork && !d.AsksToFail() && (isFatal || isPastHalf):
		return costsTooMuch
	}
	return costsARetry
}

// unrecordedSpending returns what Memory knows to be spent, if the Job's status does not show it yet.
// A Pod that is still active or has succeeded has cost nothing so far.
func (c *Census) unrecordedSpending() memory.Spending {
	before := &c.Judge.Memory.Spending
	if before.Retries == 0 || c.Judge.Now.Unix()-before.At >= window.Seconds(window.StaleList) {
		return memory.Spending{}
	}
	left := memory.Spending{Retries: before.Retries, At: before.At}
	for _, p := range c.Pods {
		if p.IsAny(Active|Succeeded) && memory.Lists(before.Pods, memory.PodKey(p.Pod)) {
			left.Retries--
		}
	}
	if left.Retries <= int64(c.Job.Status.Failed) {
		return memory.Spending{}
	}
	c.NextDue = podstate.Earliest(c.NextDue, time.Unix(left.At, 0).UTC().Add(window.StaleList))
	return left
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
	return max(spent, c.next.Spending.Retries)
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
