package memory

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// Trim returns the most of the Memory whose text fits in that many bytes, and whether it does fit.
//
// Stalls go first, the youngest before the older, since that only restarts their clocks. Then go the
// Pods that were held back, which the next look finds again, and the Pods that are gone. Last go a
// stored Job's ended Pods. A stand-in has no other record of those.
func (m Memory) Trim(maxBytes int) (_ Memory, fits bool) {
	fitsIn := func(candidate Memory) bool {
		text, err := candidate.Text()
		return err == nil && len(text) <= maxBytes
	}
	if fitsIn(m) {
		return m, true
	}
	// Each list has first what is most worth keeping.
	all := m.state
	all.Stalls = slices.SortedFunc(slices.Values(all.Stalls), func(a, b Stall) int {
		return cmp.Or(a.time().Compare(b.time()), byKey(a, b))
	})
	all.Gone = slices.SortedFunc(slices.Values(all.Gone), latestFirst)
	all.Ended = slices.SortedStableFunc(slices.Values(all.Ended), func(a, b Ended) int {
		return cmp.Compare(b.Result(), a.Result())
	})
	droppable := len(all.Stalls) + len(all.HeldBack) + len(all.Gone)
	if m.job != "" {
		droppable += len(all.Ended)
	}
	trimmed := Seal(m.job, all.without(sort.Search(droppable, func(n int) bool {
		return fitsIn(Seal(m.job, all.without(n)))
	})))
	return trimmed, fitsIn(trimmed)
}

// without returns a copy of the state that lacks n entries, taken from the ends of its lists.
func (s State) without(n int) State {
	ended := s.Ended
	s.Stalls = dropLast(s.Stalls, &n)
	s.HeldBack = dropLast(s.HeldBack, &n)
	s.Gone = dropLast(s.Gone, &n)
	s.Ended = dropLast(s.Ended, &n)

	slices.SortFunc(s.Stalls, byKey)
	isDropped := func(stall Key) bool { return len(withKey(s.Stalls, stall)) == 0 }
	s.BlameEnds = slices.DeleteFunc(slices.Clone(s.BlameEnds), func(end Stall) bool { return isDropped(end.Key) })
	s.Notes = slices.DeleteFunc(slices.Clone(s.Notes), func(note Note) bool { return isDropped(note.Stall) })
	s.GivenUp, s.Escalated = slices.Clone(s.GivenUp), slices.Clone(s.Escalated)

	// A Pod that is dropped will be counted again if it is seen again, so it is taken out of the totals.
	for _, dropped := range ended[len(s.Ended):] {
		s.Totals[dropped.Result()] = max(s.Totals[dropped.Result()]-1, 0)
		if dropped.Result() == Ignored {
			s.Free = max(s.Free-1, 0)
		}
		if s.LastEnd.After(s.Forgotten) {
			s.Forgotten = s.LastEnd
		}
	}
	if len(s.Ended) == 0 {
		s.LastEnd = time.Time{}
	}
	return s
}

// dropLast returns a copy of the list without up to n of its last items, and lowers n by as many.
func dropLast[E Stall | Key | Gone | Ended](list []E, n *int) []E {
	dropped := min(*n, len(list))
	*n -= dropped
	return slices.Clone(list[:len(list)-dropped])
}
