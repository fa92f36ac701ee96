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
	for _, gone := range c.vanished() {
		c.next.Totals[gone.Result]++
		if !c.Judge.Spec.PerIndex && (gone.Result != memory.Ignored || !c.Judge.Rules.SkipIgnored) {
			c.next.Streak = c.next.Streak.AfterTimes(nil, []time.Time{c.Judge.Now})
		}
		if gone.FailsIndex {
			failed = failed.Union(indexset.Set{}.Append(gone.Index))
		}
		if remembered.Reason == "" && gone.FatalReason != "" {
			remembered = memory.Outcome{Reason: gone.FatalReason, Message: gone.FatalMessage, At: c.Judge.Now}
		}
	}
	if remembered.Reason != "" {
		c.standIn.outcome = Outcome{Kind: Failure, Stage: Predicted, Reason: remembered.Reason, Message: remembered.Message, Settled: true, At: remembered.At}
		if remembered.Succeeded {
			c.standIn.outcome.Kind = Success
		}
	}
	outOfRange := indexset.Set{{First: c.Judge.Spec.Completions, Last: math.MaxInt32 - 1}}
	return c.next.Totals, completed.Union(m.CompletedIndexes).Without(outOfRange), failed.Without(outOfRange)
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
	if p.IsAny(Succeeded|Failed) || !p.Is(Countable) {
		return
	}
	key := memory.PodKey(p.Pod)
	if !r.GivesUp() {
		_, noted := slices.BinarySearchFunc(c.Judge.Memory.GivenUp, key, func(g memory.GivenUp, key memory.Key) int { return cmp.Compare(g.Pod, key) })
		if !p.Is(Terminating) || !noted && !condition.PodHas(p.Pod, condition.PendingTimeout) {
			return
		}
	}
	failed := c.Judge.AsGivenUp(p.Pod, r.Action, c.Judge.Conditions(s, r))
	d := c.Judge.Failure(&failed)
	p.traits |= c.traitsOfFailure(p.Pod, &d)
	note := memory.GivenUp{Pod: key, Result: p.result()}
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
	o := c.Outcome
	if !o.Settled {
		o.At = c.Judge.Now
	}
	if o.Stage == Predicted {
		next.Outcome = memory.Outcome{Succeeded: o.Kind == Success, Reason: o.Reason, Message: o.Message, At: o.At}
	}
}
