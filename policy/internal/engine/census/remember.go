package census

import (
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
)

// NextMemory returns the Memory with this census in it. The Evaluator must have been given one.
func (c *Census) NextMemory() memory.Memory {
	next := c.next
	if c.standIn != nil {
		c.keepForStandIn(&next)
	} else { // The status has the other totals.
		next.Totals = memory.Totals{memory.Ignored: next.Totals[memory.Ignored]}
	}
	// A stored Job's status keeps a counted Pod from being counted twice, but it has no trace of an ignored one.
	next.KeepGone(&c.Judge.Memory, c.Judge.Now, func(result memory.Result) bool {
		return c.standIn != nil || result == memory.Ignored
	})
	if c.standIn != nil || len(next.Ended) == 0 { // Only Trim reads it, to drop the ended Pods of a stored Job.
		next.LastEnd = time.Time{}
	}
	return memory.Seal(c.Job.UID, next)
}

// remember puts an ended Pod into the next Memory, and returns what the last one had of it.
func (c *Census) remember(p Pod, result memory.Result) (before memory.Result, seen bool) {
	// A stored per-index Job has its other totals in its status, and its delays in its Pods.
	needed := c.standIn != nil || !c.Judge.Spec.PerIndex || result == memory.Ignored ||
		(result == memory.Failed && c.Judge.ResultsRestOnEvidence())
	if !c.Judge.Remembers || !needed {
		return before, false
	}
	key := memory.PodKey(p.Pod)
	c.next.Ended = append(c.next.Ended, memory.NewEnded(key, result))
	if p.Is(Escalated) {
		c.next.Escalated = append(c.next.Escalated, key)
	}
	return c.Judge.Memory.Result(key)
}
