package memory

import (
	"cmp"
	"slices"
	"sort"
)

// Trim returns the most of the Memory whose text fits in that many bytes, and whether it does fit.
//
// Stalls go first, the youngest before the older, since that only restarts their
// clocks. Then go a stored Job's ended Pods. A stand-in has no other record of those.
func (m Memory) Trim(maxBytes int) (_ Memory, fits bool) {
	fitsIn := func(candidate Memory) bool {
		text, err := candidate.Text()
		return err == nil && len(text) <= maxBytes
	}
	if fitsIn(m) {
		return m, true
	}
	oldestFirst := slices.SortedFunc(slices.Values(m.state.Stalls), func(a, b Stall) int { return cmp.Or(a.time().Compare(b.time()), byKey(a, b)) })
	droppable := len(oldestFirst)
	if m.job != "" {
		droppable += len(m.state.Ended)
	}
	without := func(n int) Memory {
		stalls := min(n, len(oldestFirst))
		return m.keeping(oldestFirst[:len(oldestFirst)-stalls], len(m.state.Ended)-(n-stalls))
	}
	trimmed := without(sort.Search(droppable, func(n int) bool { return fitsIn(without(n)) }))
	return trimmed, fitsIn(trimmed)
}

// keeping returns the Memory with only these stalls, and with only that many of its ended Pods.
func (m Memory) keeping(stalls []Stall, ended int) Memory {
	s := m.state
	s.Stalls = slices.SortedFunc(slices.Values(stalls), byKey)
	s.BlameEnds = slices.DeleteFunc(slices.Clone(s.BlameEnds), func(end Stall) bool { return len(withKey(s.Stalls, end.Key)) == 0 })
	// A Pod that is dropped will be counted again if it is seen again, so it is taken out of the counts.
	for _, dropped := range s.Ended[ended:] {
		result := Result(dropped & resultMask)
		s.Totals[result] = max(s.Totals[result]-1, 0)
		if result != Succeeded {
			s.Streak.Failures = max(s.Streak.Failures-1, 0)
		}
	}
	s.Ended, s.GivenUp = slices.Clone(s.Ended[:ended]), slices.Clone(s.GivenUp)
	return Seal(m.job, s)
}
