// Package memory holds what a Job and its Pods cannot tell, and its stored form.
package memory

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/backoff"
	"github.com/jobverdict/jobverdict/policy/cause"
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
	Ended  []Ended
	Stalls []Stall

	// What a stand-in Job has no status for.
	CompletedIndexes, FailedIndexes indexset.Set
	FatalReason, FatalMessage       string
}

// Seal takes over the state's slices and sorts them, so that equal states give equal Memories.
func Seal(job types.UID, s State) Memory {
	slices.Sort(s.Ended)
	slices.SortFunc(s.Stalls, func(a, b Stall) int { return cmp.Compare(a.Key, b.Key) })
	s.Ended, s.Stalls = nilIfEmpty(s.Ended), nilIfEmpty(s.Stalls)
	s.CompletedIndexes, s.FailedIndexes = nilIfEmpty(s.CompletedIndexes), nilIfEmpty(s.FailedIndexes)
	s.Streak.Last = s.Streak.Last.UTC()
	if reflect.DeepEqual(s, State{}) {
		return Memory{}
	}
	return Memory{job, s}
}

func nilIfEmpty[S ~[]E, E Ended | Stall | indexset.Interval](s S) S {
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

// Stall is the first sighting and last known blame of one stall, in a fixed size.
type Stall struct {
	Key         Key
	Seconds     int64
	Nanoseconds int32
	// Blame is the initial of a cause.Blame.
	Blame byte
}

// NewStall packs a sighting.
func NewStall(key Key, since time.Time, blame cause.Blame) Stall {
	return Stall{key, since.Unix(), int32(since.Nanosecond()), blame[0]}
}

// Stall returns when the stall was first seen and whose fault it last was.
func (s *State) Stall(key Key) (since time.Time, blame cause.Blame, seen bool) {
	i, seen := slices.BinarySearchFunc(s.Stalls, key, func(stall Stall, key Key) int { return cmp.Compare(stall.Key, key) })
	if !seen {
		return since, blame, false
	}
	stall := s.Stalls[i]
	switch stall.Blame {
	case 'W':
		blame = cause.Workload
	case 'I':
		blame = cause.Infrastructure
	default:
		blame = cause.Unknown
	}
	return time.Unix(stall.Seconds, int64(stall.Nanoseconds)).UTC(), blame, true
}
