package census

import (
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

func (c *Census) countUnfinished() {
	for _, p := range c.Pods {
		switch {
		case p.Is(Ready):
			c.Active++
			c.Ready++
		case p.Is(Active):
			c.Active++
		case p.Is(Terminating):
			c.Terminating++
		case p.Is(AwaitsProof):
			c.awaitingProof++
		}
	}
}

// limitFreeRetries counts the new failures that no free retry is left for. Those that failed first get the last ones.
func (c *Census) limitFreeRetries() {
	if c.Judge.Rules.FreeRetries == nil {
		return
	}
	var free []*Pod
	for i := range c.Pods {
		if p := &c.Pods[i]; p.Is(Free|Tracked|Countable) && !p.Is(Listed) {
			free = append(free, p)
		}
	}
	left := max(c.Judge.FreeRetriesLeft(), 0)
	if int64(len(free)) <= left {
		return
	}
	slices.SortFunc(free, func(a, b *Pod) int { return byEnd(a.Pod, b.Pod) })
	for _, p := range free[left:] {
		p.traits &^= Free | Ignored | Matched
		if c.Judge.LastAttempt(p.Pod) {
			p.traits |= FailsIndex
		}
	}
}

// addResults returns the totals of the ended Pods that the status lacks,
// and adds those that Memory lacks to the next Memory.
func (c *Census) addResults() (fresh memory.Totals) {
	var successes, failures []time.Time
	c.next.Totals, c.next.Free, c.next.LastEnd = c.Judge.Memory.Totals, c.Judge.Memory.Free, c.Judge.Memory.LastEnd
	if !c.Judge.Spec.PerIndex { // room for all at once, as growing costs more than the rest
		ended := len(c.Pods) - int(c.Active)
		successes, failures = make([]time.Time, 0, ended), make([]time.Time, 0, ended)
	}
	for _, p := range c.Pods {
		if !p.IsAny(Succeeded|Failed) || !p.Is(Tracked|Countable) || c.final {
			continue
		}
		result := p.result()
		before, seen := c.remember(p, result)
		if p.Is(Listed) {
			continue
		}
		fresh[result]++
		c.next.Totals[result]++
		if p.Is(Free) {
			c.next.Free++
		}
		if seen {
			c.next.Totals[before] = max(c.next.Totals[before]-1, 0)
		}
		if seen || c.Judge.Spec.PerIndex || (result == memory.Ignored && c.Judge.Rules.SkipIgnored) {
			continue
		}
		end := c.Judge.FinishTime(p.Pod)
		c.next.LastEnd = podstate.Later(c.next.LastEnd, end)
		switch forgotten := c.Judge.Memory.Forgotten; {
		case !forgotten.IsZero() && !end.After(forgotten): // Trim has dropped it, so it may be in the streak already.
		case result == memory.Succeeded:
			successes = append(successes, end)
		default:
			failures = append(failures, end)
		}
	}
	c.next.Streak = c.Judge.Streak().AfterTimes(successes, failures)
	return fresh
}

func (c *Census) addToStatus(fresh memory.Totals) {
	status := &c.Job.Status
	c.Succeeded = jobspec.Saturate(int64(status.Succeeded) + c.Uncounted.Succeeded.len() + fresh[memory.Succeeded])
	c.Failed = jobspec.Saturate(int64(status.Failed) + c.Uncounted.Failed.len() + fresh[memory.Failed])
	c.Ignored = jobspec.Saturate(c.next.Totals[memory.Ignored])
}

func (p Pod) result() memory.Result {
	switch {
	case p.Is(Succeeded):
		return memory.Succeeded
	case p.Is(Ignored) && !p.Is(Listed):
		return memory.Ignored
	}
	return memory.Failed
}
