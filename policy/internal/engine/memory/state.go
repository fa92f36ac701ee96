// Package memory holds what a Job and its Pods cannot tell, and its stored form.
package memory

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/backoff"
	"github.com/jobverdict/jobverdict/policy/internal/indexset"
	"k8s.io/apimachinery/pkg/types"
)

// Memory is a State that can no longer change, bound to one Job.
type Memory struct {
	job   types.UID
	state State
}

// State is the content of a Memory.
type State struct {
	Streak backoff.Streak
	// Totals counts each Result ever seen. A stored Job keeps all but Ignored in its status.
	Totals Totals
	// Ended lists the Pods that are in Streak and Totals and could be met again.
	Ended []Ended
	// Stalls has when each stall was first seen, and its present blame.
	// BlameEnds has when each of a stall's earlier blames ended.
	Stalls, BlameEnds []Stall

	// The rest is what a stand-in Job has no status for.
	CompletedIndexes, FailedIndexes indexset.Set
	Outcome                         Outcome
	GivenUp                         []GivenUp
}

// Outcome is how a stand-in Job has ended. It has not ended while Reason is empty.
type Outcome struct {
	Succeeded       bool
	Reason, Message string
	At              time.Time
}

// GivenUp is a Pod of a stand-in Job that the caller is told to delete, with what
// its failure comes to. No finalizer holds such a Pod, so it may vanish unseen.
type GivenUp struct {
	Pod    Key    `json:"pod,string"`
	Result Result `json:"result"`
	// Index is the index that the failure fails, if FailsIndex is set.
	FailsIndex bool  `json:"failsIndex,omitempty"`
	Index      int32 `json:"index,omitempty"`
	// FatalReason and FatalMessage are set if the failure fails the Job.
	FatalReason  string `json:"fatalReason,omitempty"`
	FatalMessage string `json:"fatalMessage,omitempty"`
}

// Seal takes over the state's slices and sorts them, so that equal states give equal Memories.
func Seal(job types.UID, s State) Memory {
	slices.Sort(s.Ended)
	slices.SortFunc(s.Stalls, byKey)
	slices.SortFunc(s.BlameEnds, func(a, b Stall) int { return cmp.Or(byKey(a, b), cmp.Compare(a.Blame, b.Blame)) })
	slices.SortFunc(s.GivenUp, func(a, b GivenUp) int { return cmp.Compare(a.Pod, b.Pod) })
	s.Ended, s.Stalls, s.BlameEnds, s.GivenUp = nilIfEmpty(s.Ended), nilIfEmpty(s.Stalls), nilIfEmpty(s.BlameEnds), nilIfEmpty(s.GivenUp)
	s.CompletedIndexes, s.FailedIndexes = nilIfEmpty(s.CompletedIndexes), nilIfEmpty(s.FailedIndexes)
	s.Streak.Last, s.Outcome.At = s.Streak.Last.UTC(), s.Outcome.At.UTC()
	if reflect.DeepEqual(s, State{}) {
		return Memory{}
	}
	return Memory{job, s}
}

func nilIfEmpty[S ~[]E, E Ended | Stall | GivenUp | indexset.Interval](s S) S {
	if len(s) == 0 {
		return nil
	}
	return s
}

// Of returns the state if it is that Job's, and an empty one if not. Its slices are for reading only.
func (m Memory) Of(job types.UID) State {
	if m.job != job {
		return State{}
	}
	return m.state
}

// Equal reports whether the two hold the same.
func (m Memory) Equal(other Memory) bool { return reflect.DeepEqual(m, other) }

// Job returns the UID that the Memory is bound to.
func (m Memory) Job() types.UID { return m.job }

// Result is how a Pod ended, as far as counting goes.
type Result uint8

// The results. Their numbers are stored.
const (
	Succeeded Result = iota
	Failed
	Ignored
	resultMask = 3
)

// Totals is a count for each Result.
type Totals [Ignored + 1]int64

// Ended is a Pod's Key with its Result in the two lowest bits.
type Ended uint64

// NewEnded packs a Pod's key and result.
func NewEnded(pod Key, result Result) Ended {
	return Ended(pod&^resultMask) | Ended(result)
}

// Result returns the result that the Pod was last seen with.
func (s *State) Result(pod Key) (_ Result, seen bool) {
	lowest := NewEnded(pod, 0)
	i, _ := slices.BinarySearch(s.Ended, lowest)
	if i == len(s.Ended) || s.Ended[i]&^resultMask != lowest {
		return 0, false
	}
	return Result(s.Ended[i] & resultMask), true
}
