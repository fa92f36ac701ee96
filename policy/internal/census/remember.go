package census

import (
	"github.com/jobverdict/jobverdict/policy/internal/memory"
)

// NextMemory returns the Memory with this census in it.
func (c *Census) NextMemory() memory.Memory {
	next := c.next
	for _, p := range c.Pods {
		if result, ok := p.result(); ok && c.remembers(result) {
			next.Ended = append(next.Ended, memory.NewEnded(memory.PodKey(p.Pod), result))
		}
	}
	if c.standIn {
		next.CompletedIndexes, next.FailedIndexes = c.CompletedIndexes, c.FailedIndexes
		next.FatalReason, next.FatalMessage = c.fatalVerdict()
	}
	return memory.Seal(c.Job.UID, next)
}

// remembers is false where nothing depends on it: a stored per-index Job has its
// totals in its status and its delays in its Pods.
func (c *Census) remembers(result memory.Result) bool {
	return c.standIn || !c.Spec.PerIndex || result == memory.Ignored
}

func (c *Census) recall(p Pod) (_ memory.Result, seen bool) {
	if len(c.Memory.Ended) == 0 { // spares the hashing
		return 0, false
	}
	return c.Memory.Result(memory.PodKey(p.Pod))
}
