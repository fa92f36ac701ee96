package census

import (
	"time"

	"github.com/jobverdict/jobverdict/backoff"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
)

// Opening is a Pod that the Job lacks.
type Opening struct {
	// Index is set for an Indexed Job.
	Index int32
	// Counted and Ignored are the index's failures so far, for a per-index Job.
	Counted, Ignored int32
}

// Target returns how many active Pods the Job wants.
func (c *Census) Target() int32 {
	switch {
	case c.Spec.Suspended:
		return 0
	case !c.Spec.WorkQueue:
		return min(c.Spec.Parallelism, max(c.Spec.Completions-c.Succeeded, 0))
	case c.Succeeded > 0: // the queue is empty; the other workers end by themselves
		return c.Active
	}
	return c.Spec.Parallelism
}

func (c *Census) findOpenings() {
	lacking := c.Target() - c.Active
	if c.Spec.AwaitsResult {
		lacking -= c.Terminating
	}
	if lacking <= 0 || c.Job.DeletionTimestamp != nil {
		return
	}
	lacking = min(lacking, PassLimit)
	c.Openings = make([]Opening, lacking)
	if c.Spec.Indexed {
		c.Openings = c.Openings[:0]
		c.openLowestIndexes(lacking)
	}
	if !c.Spec.PerIndex && c.delays(c.next.Streak) {
		c.Openings = nil
	}
}

// openLowestIndexes lets an index that is still delayed use up its place, as Kubernetes does.
func (c *Census) openLowestIndexes(places int32) {
	ahead := c.Pods
	for index := range c.CompletedIndexes.Union(c.FailedIndexes).Missing(c.Spec.Completions) {
		var held Pod
		occupied := false
		for ; len(ahead) > 0 && ahead[0].Index() <= index; ahead = ahead[1:] {
			if p := ahead[0]; p.Index() == index {
				occupied = occupied || p.Is(Active) || p.Is(Terminating) && c.Spec.AwaitsResult
				if p.Is(Held) {
					held = p
				}
			}
		}
		if occupied {
			continue
		}
		if opening, streak := c.successor(index, held); !c.delays(streak) {
			c.Openings = append(c.Openings, opening)
		}
		if places--; places == 0 {
			return
		}
	}
}

// successor returns the next attempt at an index, and the streak that delays it.
func (c *Census) successor(index int32, held Pod) (Opening, backoff.Streak) {
	if held.Pod == nil {
		return Opening{Index: index}, backoff.Streak{}
	}
	counted, ignored := int64(jobspec.CountedBefore(held.Pod)), int64(jobspec.IgnoredBefore(held.Pod))
	if held.Is(Ignored) {
		ignored++
	} else {
		counted++
	}
	failures := counted + ignored
	if c.Rules.SkipIgnored {
		failures = counted
		if held.Is(Ignored) {
			failures = 0
		}
	}
	return Opening{index, jobspec.Saturate(counted), jobspec.Saturate(ignored)},
		backoff.Streak{Failures: jobspec.Saturate(failures), Last: finishtime.ForBackoff(held.Pod).Time}
}

// delays reports whether the streak's delay is still running, and notes its end if so.
func (c *Census) delays(streak backoff.Streak) bool {
	due := c.Rules.Curve.RetryAt(streak)
	if due.IsZero() || !c.Now.Before(due) {
		return false
	}
	c.RetryAt = earliest(c.RetryAt, due)
	return true
}

// earliest takes zero for never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
