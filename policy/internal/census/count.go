package census

import (
	"time"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	"github.com/jobverdict/jobverdict/policy/internal/memory"
)

// count brings the totals and the streak up to date.
func (c *Census) count() {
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
		// Like Kubernetes, this searches even the Pods that were counted long ago, or never.
		if p.Is(Fatal) && (c.fatal == nil || ByName(p.Pod, c.fatal) < 0) {
			c.fatal = p.Pod
		}
	}
	c.addResults()
}

// addResults adds the Pods that the status lacks to the totals, and those that Memory lacks to Memory.
func (c *Census) addResults() {
	var fresh memory.Totals
	var successes, failures []time.Time
	c.next.Totals = c.Memory.Totals
	if !c.Spec.PerIndex { // room for all at once, as growing costs more than the rest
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
		case c.Spec.PerIndex, result == memory.Ignored && c.Rules.SkipIgnored:
		case result == memory.Succeeded:
			successes = append(successes, finishtime.ForBackoff(p.Pod).Time)
		default:
			failures = append(failures, finishtime.ForBackoff(p.Pod).Time)
		}
	}
	c.next.Streak = c.Memory.Streak.AfterTimes(successes, failures)

	if c.standIn {
		fresh = c.next.Totals
	} else {
		c.next.Totals = memory.Totals{memory.Ignored: c.next.Totals[memory.Ignored]}
	}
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
