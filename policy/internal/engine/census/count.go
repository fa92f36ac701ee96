package census

import (
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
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
		}
	}
}

// addResults returns the totals of the ended Pods that the status lacks, and adds those that Memory lacks to the next Memory.
func (c *Census) addResults() (fresh memory.Totals) {
	var successes, failures []time.Time
	c.next.Totals = c.Judge.Memory.Totals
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
		switch {
		case seen:
			c.next.Totals[before] = max(c.next.Totals[before]-1, 0)
		case c.Judge.Spec.PerIndex, result == memory.Ignored && c.Judge.Rules.SkipIgnored:
		case result == memory.Succeeded:
			successes = append(successes, c.Judge.FinishTime(p.Pod))
		default:
			failures = append(failures, c.Judge.FinishTime(p.Pod))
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
