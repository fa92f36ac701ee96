package memory

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/jobverdict/jobverdict/policy/cause"
)

// Stall is one time and one blame of a stall, in a fixed size.
type Stall struct {
	Key         Key
	Seconds     int64
	Nanoseconds int32
	// Blame is the initial of a cause.Blame or, if infrastructure is to blame, of its cause.Scope if that is known.
	Blame byte
}

func newStall(key Key, at time.Time, blame cause.Blame) Stall {
	return Stall{key, at.Unix(), int32(at.Nanosecond()), blame[0]}
}

func (s Stall) time() time.Time { return time.Unix(s.Seconds, int64(s.Nanoseconds)).UTC() }

func (s Stall) blame() cause.Blame {
	switch s.Blame {
	case 'W':
		return cause.Workload
	case 'I', 'N', 'S':
		return cause.Infrastructure
	}
	return cause.Unknown
}

func (s Stall) scope() cause.Scope {
	switch s.Blame {
	case 'N':
		return cause.NodeScope
	case 'S':
		return cause.SharedScope
	}
	return ""
}

func byKey(a, b Stall) int { return cmp.Compare(a.Key, b.Key) }

// withKey returns the part of a sorted list that has the key.
func withKey(list []Stall, key Key) []Stall {
	start := sort.Search(len(list), func(i int) bool { return list[i].Key >= key })
	end := start
	for end < len(list) && list[end].Key == key {
		end++
	}
	return list[start:end]
}

// History is what has been seen of one stall.
type History struct {
	key Key
	// Since is when the stall was first seen.
	Since time.Time
	Blame cause.Blame
	Scope cause.Scope
	// blameEnds may be part of a Memory, so it is never written to.
	blameEnds []Stall
}

// History returns what the state has of the stall.
// A stall that it has not seen begins now, with the blame that it shows.
func (s *State) History(key Key, now time.Time, shown cause.Blame) (_ History, seen bool) {
	stalls := withKey(s.Stalls, key)
	if len(stalls) == 0 {
		return History{key: key, Since: now, Blame: shown}, false
	}
	return History{key, stalls[0].time(), stalls[0].blame(), stalls[0].scope(), withKey(s.BlameEnds, key)}, true
}

// Keep adds the history to the state.
func (s *State) Keep(h *History) {
	stall := newStall(h.key, h.Since, h.Blame)
	if h.Scope != "" {
		stall.Blame = h.Scope[0]
	}
	s.Stalls = append(s.Stalls, stall)
	s.BlameEnds = append(s.BlameEnds, h.blameEnds...)
}

// SetBlame notes that the stall shows this blame now.
func (h *History) SetBlame(blame cause.Blame, scope cause.Scope, now time.Time) {
	h.Scope = scope
	if blame != h.Blame {
		others := slices.DeleteFunc(slices.Clone(h.blameEnds), func(end Stall) bool { return end.blame() == blame })
		others = append(others, newStall(h.key, now, h.Blame))
		h.Blame, h.blameEnds = blame, others
	}
}

// HeldSince returns since when the stall's blame has always been one of these. An empty list stands for every blame.
func (h *History) HeldSince(blames []cause.Blame) time.Time {
	since := h.Since
	for _, end := range h.blameEnds {
		if len(blames) > 0 && !slices.Contains(blames, end.blame()) && end.time().After(since) {
			since = end.time()
		}
	}
	return since
}
