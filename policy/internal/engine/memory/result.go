package memory

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/window"
)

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

func (e Ended) key() Key { return Key(e &^ resultMask) }

// Result returns the result.
func (e Ended) Result() Result { return Result(e & resultMask) }

// Gone is an ended Pod that has been missing since that time, in Unix seconds.
type Gone struct {
	Pod   Ended
	Since int64
}

// Result returns the result that the Pod was counted with.
func (s *State) Result(pod Key) (_ Result, seen bool) {
	lowest := NewEnded(pod, 0)
	if i, _ := slices.BinarySearch(s.Ended, lowest); i < len(s.Ended) && s.Ended[i].key() == lowest.key() {
		return s.Ended[i].Result(), true
	}
	if i := sort.Search(len(s.Gone), func(i int) bool {
		return s.Gone[i].Pod >= lowest
	}); i < len(s.Gone) && s.Gone[i].Pod.key() == lowest.key() {
		return s.Gone[i].Pod.Result(), true
	}
	return 0, false
}

// HasResults reports whether the state knows of any Pod's result.
func (s *State) HasResults() bool { return len(s.Ended)+len(s.Gone) > 0 }

// Lists reports whether a sorted list has the Pod.
func Lists(list []Key, pod Key) bool {
	_, found := slices.BinarySearch(list, pod)
	return found
}

// keptGone is how many of the Pods that went last are remembered for longer than window.StaleList,
// because that costs little.
const keptGone = 1000

// KeepGone adds the results of the earlier state that this one lacks, if they are wanted.
func (s *State) KeepGone(before *State, now time.Time, wanted func(Result) bool) {
	if !before.HasResults() {
		return
	}
	slices.Sort(s.Ended)
	present := State{Ended: s.Ended}
	keep := func(gone Gone) {
		if !wanted(gone.Pod.Result()) {
			return
		}
		if _, isPresent := present.Result(gone.Pod.key()); !isPresent {
			s.Gone = append(s.Gone, gone)
		}
	}
	for _, ended := range before.Ended {
		keep(Gone{ended, now.Unix()})
	}
	for _, gone := range before.Gone {
		keep(gone)
	}
	slices.SortFunc(s.Gone, latestFirst)
	recent := sort.Search(len(s.Gone), func(i int) bool { return s.Gone[i].Since < now.Add(-window.StaleList).Unix() })
	s.Gone = s.Gone[:max(recent, min(len(s.Gone), keptGone))]
}

func latestFirst(a, b Gone) int {
	return cmp.Or(cmp.Compare(b.Since, a.Since), cmp.Compare(a.Pod, b.Pod))
}
