// Package memory holds what a Job and its Pods cannot tell, and its stored form.
package memory

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/backoff"
	"github.com/jobverdict/jobverdict/policy/internal/indexset"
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
	// Free counts the ignored failures that a failure rule has ignored, and not the Job's own policy.
	Free int64
	// Ended lists the Pods that are in Streak and Totals and could be met again.
	Ended []Ended
	// Gone lists those that were missing from the last look. A stale list may bring them back.
	Gone []Gone
	// Escalated lists the ended Pods for which a failure rule said FailJob or FailIndex when they were first judged.
	Escalated []Key
	// LastEnd is when the last of the ended Pods ended. Trim copies it to Forgotten when it drops
	// one of them, since a Pod that ended by then may be in the streak already.
	LastEnd, Forgotten time.Time
	// HeldBack lists the Pods whose time is up, but that were spared for their Job's sake.
	HeldBack []Key
	// Spending is what giving up on Pods has cost, while the Job's status may not show that yet.
	Spending Spending
	// Stalls has when each stall was first seen, and its present blame.
	// BlameEnds has when each of a stall's earlier blames ended.
	Stalls, BlameEnds []Stall
	Notes             []Note

	// The rest is what a stand-in Job has no status for.
	CompletedIndexes, FailedIndexes indexset.Set
	Outcome                         Outcome
	GivenUp                         []GivenUp
}

// Spending is a floor under the failures that a Job has counted. A cached Job can be behind its cached Pods.
type Spending struct {
	// Retries is how many failures the Job will have counted, once it has counted the Pods that were given up on.
	Retries int64 `json:"retries"`
	// Pods are those of them that were still active, in order.
	Pods []Key `json:"pods,omitempty"`
	// At is when the last Pod was given up on, in Unix seconds.
	At int64 `json:"at"`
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
	// Free is set if it is a failure rule that ignores the failure.
	Free bool `json:"free,omitempty"`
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
	s.Ended, s.Stalls, s.BlameEnds, s.GivenUp = nilIfEmpty(s.Ended),
		nilIfEmpty(s.Stalls), nilIfEmpty(s.BlameEnds), nilIfEmpty(s.GivenUp)
	s.CompletedIndexes, s.FailedIndexes = nilIfEmpty(s.CompletedIndexes), nilIfEmpty(s.FailedIndexes)
	slices.SortFunc(s.Gone, func(a, b Gone) int { return cmp.Compare(a.Pod, b.Pod) })
	slices.SortFunc(s.Notes, byStallAndTopic)
	slices.Sort(s.Escalated)
	slices.Sort(s.HeldBack)
	slices.Sort(s.Spending.Pods)
	s.Spending.Pods = nilIfEmpty(s.Spending.Pods)
	s.Gone, s.Notes, s.Escalated, s.HeldBack = nilIfEmpty(s.Gone),
		nilIfEmpty(s.Notes), nilIfEmpty(s.Escalated), nilIfEmpty(s.HeldBack)
	s.Streak.Last, s.Outcome.At, s.LastEnd, s.Forgotten = s.Streak.Last.UTC(),
		s.Outcome.At.UTC(), s.LastEnd.UTC(), s.Forgotten.UTC()
	if reflect.DeepEqual(s, State{}) {
		return Memory{}
	}
	return Memory{job, s}
}

func nilIfEmpty[S ~[]E, E Ended | Gone | Key | Stall | Note | GivenUp | indexset.Interval](s S) S {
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
