package census

import (
	"time"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	"github.com/jobverdict/jobverdict/policy/internal/judge"
	"github.com/jobverdict/jobverdict/policy/internal/memory"
)

// count judges the failures and brings the totals and the streak up to date.
func (c *Census) count() {
	ended := 0
	for i := range c.Pods {
		p := &c.Pods[i]
		switch {
		case p.Is(Ready):
			c.Active++
			c.Ready++
		case p.Is(Active):
			c.Active++
		case p.Is(Terminating):
			c.Terminating++
		}
		if p.Is(Failed) {
			c.judgeFailure(p)
		}
		if p.IsAny(Succeeded | Failed) {
			ended++
		}
	}
	c.addResults(ended)
}

func (c *Census) judgeFailure(p *Pod) {
	switch c.Failure(p.Pod).Action {
	case judge.Ignore:
		p.traits |= Ignored
	case judge.FailIndex:
		p.traits |= FailsIndex
	case judge.FailJob:
		p.traits |= Fatal
		if c.LastAttempt(p.Pod) {
			p.traits |= FailsIndex
		}
		// Like Kubernetes, this searches even the Pods that were counted long ago, or never.
		if c.fatal == nil || ByName(p.Pod, c.fatal) < 0 {
			c.fatal = p.Pod
		}
	default:
	}
}

// addResults adds the Pods that the status lacks to the totals, and those that Memory lacks to Memory.
func (c *Census) addResults(ended int) {
	var fresh memory.Totals
	var successes, failures []time.Time
	c.next.Totals = c.Memory.Totals
	if !c.Spec.PerIndex {
		successes, failures = make([]time.Time, 0, ended), make([]time.Time, 0, ended)
	}
	for _, p := range c.Pods {
		result, hasResult := p.result()
		if !hasResult || p.Is(Listed) || c.final {
			continue
		}
		fresh[result]++
		c.next.Totals[result]++
		if before, seen := c.recall(p); seen {
			c.next.Totals[before] = max(c.next.Totals[before]-1, 0)
			continue
		}
		switch {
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

// result is how the Pod ended, if it has and that is still to be settled.
func (p Pod) result() (_ memory.Result, ok bool) {
	switch {
	case !p.IsAny(Succeeded|Failed) || !p.Is(Tracked|Countable):
		return 0, false
	case p.Is(Succeeded):
		return memory.Succeeded, true
	case p.Is(Ignored) && !p.Is(Listed):
		return memory.Ignored, true
	}
	return memory.Failed, true
}
