package census

import (
	"time"

	"github.com/jobverdict/jobverdict/backoff"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Opening is a Pod that the Job lacks.
type Opening struct {
	// Index is set for an Indexed Job.
	Index int32
	// Counted and Ignored are the index's failures so far, for a per-index Job.
	Counted, Ignored int32
}

// Target returns how many active Pods the Job wants.
func (c *Census) Target() int32 { return c.Judge.Spec.Target(c.Active, c.Succeeded) }

func (c *Census) findOpenings() {
	lacking := c.Target() - c.Active - c.awaitingProof
	if c.Judge.Spec.AwaitsResult {
		lacking -= c.Terminating
	}
	if lacking <= 0 || c.Job.DeletionTimestamp != nil {
		return
	}
	lacking = min(lacking, PassLimit)
	c.Openings = make([]Opening, lacking)
	if c.Judge.Spec.Indexed {
		c.Openings = c.Openings[:0]
		c.openLowestIndexes(lacking)
	}
	if end := c.delayEnd(c.next.Streak); !c.Judge.Spec.PerIndex && !end.IsZero() {
		c.Openings, c.RetryAt = nil, end
	}
}

// openLowestIndexes lets an index that is still delayed use up its place, as Kubernetes does.
func (c *Census) openLowestIndexes(places int32) {
	ahead := c.Pods
	for index := range c.CompletedIndexes.Union(c.FailedIndexes).Missing(c.Judge.Spec.Completions) {
		var held Pod
		occupied := false
		for ; len(ahead) > 0 && ahead[0].Index() <= index; ahead = ahead[1:] {
			if p := ahead[0]; p.Index() == index {
				occupied = occupied || p.IsAny(Active|AwaitsProof) || (p.Is(Terminating) && c.Judge.Spec.AwaitsResult)
				if p.Is(Held) {
					held = p
				}
			}
		}
		if occupied {
			continue
		}
		opening, streak := c.successor(index, held)
		if end := c.delayEnd(streak); end.IsZero() {
			c.Openings = append(c.Openings, opening)
		} else {
			c.RetryAt = podstate.Earliest(c.RetryAt, end)
		}
		places--
		if places == 0 {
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
	if c.Judge.Rules.SkipIgnored {
		failures = counted
		if held.Is(Ignored) {
			failures = 0
		}
	}
	return Opening{index, jobspec.Saturate(counted), jobspec.Saturate(ignored)},
		backoff.Streak{Failures: jobspec.Saturate(failures), Last: c.Judge.FinishTime(held.Pod)}
}

// delayEnd returns when the streak's delay ends, or zero if it is over.
func (c *Census) delayEnd(streak backoff.Streak) time.Time {
	if end := c.Judge.Rules.Curve.RetryAt(streak); c.Judge.Now.Before(end) {
		return end
	}
	return time.Time{}
}
