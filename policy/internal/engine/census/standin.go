package census

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/indexset"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
)

// standIn is what a census has only for a Job without a UID. Such a Job has no
// status and its Pods have no finalizer, so its Memory takes the place of both.
type standIn struct {
	// outcome is Settled once the Memory has one.
	outcome Outcome
}

// addWhatIsGone adds the Pods that only the Memory knows of to the results of those that are there.
func (c *Census) addWhatIsGone(completed, failed indexset.Set) (_ memory.Totals, _, _ indexset.Set) {
	m := &c.Judge.Memory
	remembered := m.Outcome
	failed = failed.Union(m.FailedIndexes)
	var failing []int32
	for _, gone := range c.vanished() {
		if gone.Free && c.Judge.FreeRetriesLeft() <= c.next.Free-m.Free {
			gone.Result = memory.Failed
		} else if gone.Free {
			c.next.Free++
		}
		c.next.Totals[gone.Result]++
		c.next.Gone = append(c.next.Gone, memory.Gone{Pod: memory.NewEnded(gone.Pod, gone.Result), Since: c.Judge.Now.Unix()})
		if !c.Judge.Spec.PerIndex && (gone.Result != memory.Ignored || !c.Judge.Rules.SkipIgnored) {
			c.next.Streak = c.next.Streak.AfterTimes(nil, []time.Time{c.Judge.Now})
		}
		if gone.FailsIndex {
			failing = append(failing, gone.Index)
		}
		if remembered.Reason == "" && gone.FatalReason != "" {
			remembered = memory.Outcome{Reason: gone.FatalReason, Message: gone.FatalMessage, At: c.Judge.Now}
		}
	}
	if remembered.Reason != "" {
		c.standIn.outcome = Outcome{
			Kind: Failure, Stage: Predicted, Reason: remembered.Reason,
			Message: remembered.Message, Settled: true, At: remembered.At,
		}
		if remembered.Succeeded {
			c.standIn.outcome.Kind = Success
		}
	}
	outOfRange := indexset.Set{{First: c.Judge.Spec.Completions, Last: math.MaxInt32 - 1}}
	return c.next.Totals, completed.Union(m.CompletedIndexes).Without(outOfRange),
		failed.Union(setOf(failing)).Without(outOfRange)
}

func setOf(indexes []int32) (set indexset.Set) {
	slices.Sort(indexes)
	for _, index := range indexes {
		set = set.Append(index)
	}
	return set
}

// asFirstCounted keeps a result that Memory holds. A deleted Pod that was counted as failed may still go on to succeed.
func (c *Census) asFirstCounted(p Pod) Traits {
	switch result, seen := c.Judge.Memory.Result(memory.PodKey(p.Pod)); {
	case !seen:
		return p.traits
	case result == memory.Succeeded:
		return p.traits&^Failed | Succeeded
	}
	return p.traits&^Succeeded | Failed
}

// vanished returns the Pods that were given up on and are gone, without ever having been seen to fail.
func (c *Census) vanished() []memory.GivenUp {
	if len(c.Judge.Memory.GivenUp) == 0 {
		return nil
	}
	present := make(map[memory.Key]bool, len(c.Pods))
	for _, p := range c.Pods {
		present[memory.PodKey(p.Pod)] = true
	}
	return slices.DeleteFunc(slices.Clone(c.Judge.Memory.GivenUp), func(g memory.GivenUp) bool { return present[g.Pod] })
}

// noteIfGivenUp remembers what the failure of a Pod will come to, from when the
// caller is told to delete it until it is counted.
func (c *Census) noteIfGivenUp(p Pod, s *judge.Subject, r *judge.Ruling) {
	if p.IsAny(Succeeded|Failed|AwaitsProof) || !p.Is(Countable) {
		return
	}
	key := memory.PodKey(p.Pod)
	if _, isCounted := c.Judge.Memory.Result(key); isCounted { // The list is stale.
		return
	}
	if !r.GivesUp() {
		_, noted := slices.BinarySearchFunc(c.Judge.Memory.GivenUp, key, func(g memory.GivenUp, key memory.Key) int {
			return cmp.Compare(g.Pod, key)
		})
		if !p.Is(Terminating) || (!noted && !condition.PodHas(p.Pod, condition.PendingTimeout)) {
			return
		}
	}
	failed := c.Judge.AsGivenUp(s, r)
	c.noteInCaseItVanishes(p, &failed)
}

// noteInCaseItVanishes remembers what that failure of the Pod comes to.
func (c *Census) noteInCaseItVanishes(p Pod, failed *judge.Subject) {
	d := c.Judge.Failure(failed)
	p.traits |= c.traitsOfFailure(p.Pod, &d)
	note := memory.GivenUp{Pod: memory.PodKey(p.Pod), Result: p.result(), Free: p.Is(Free)}
	if p.Is(FailsIndex) {
		note.FailsIndex, note.Index = true, p.Index()
	}
	if p.Is(Fatal) {
		note.FatalReason, note.FatalMessage = d.JobReason(), d.MatchMessage(p.Namespace, p.Name, *failed.Cause())
	}
	c.next.GivenUp = append(c.next.GivenUp, note)
}

// keepForStandIn adds what a stored Job would have in its status.
func (c *Census) keepForStandIn(next *memory.State) {
	next.CompletedIndexes, next.FailedIndexes = c.CompletedIndexes, c.FailedIndexes
	if !c.Judge.Spec.Indexed { // The caller may have left out the spec, so nothing shows that the Job has no indexes.
		next.CompletedIndexes, next.FailedIndexes = c.Judge.Memory.CompletedIndexes.Union(c.succeededIndexes()),
			c.Judge.Memory.FailedIndexes
	}
	o := c.Outcome
	if !o.Settled {
		o.At = c.Judge.Now
	}
	if o.Stage == Predicted {
		next.Outcome = memory.Outcome{Succeeded: o.Kind == Success, Reason: o.Reason, Message: o.Message, At: o.At}
	}
}

func (c *Census) succeededIndexes() indexset.Set {
	var indexes []int32
	for _, p := range c.Pods {
		if !p.Is(Succeeded) {
			continue
		}
		if index := c.Judge.Spec.Index(p.Pod); index != jobspec.NoIndex {
			indexes = append(indexes, index)
		}
	}
	return setOf(indexes)
}
