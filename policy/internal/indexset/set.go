// Package indexset holds sets of completion indexes as intervals, so that their
// cost follows the number of gaps and not a Job's completions.
package indexset

import (
	"cmp"
	"iter"
	"slices"
)

// Set is a list of ascending intervals that neither overlap nor touch.
type Set []Interval

// Interval is the indexes from First to Last, both included. Last is below
// math.MaxInt32, as every index is below completions.
type Interval struct{ First, Last int32 }

// Append adds an index that is not below any in s. Like append, it may reuse s.
func (s Set) Append(index int32) Set {
	return s.extend(Interval{index, index})
}

func (s Set) extend(next Interval) Set {
	if n := len(s); n > 0 && next.First <= s[n-1].Last+1 {
		s[n-1].Last = max(s[n-1].Last, next.Last)
		return s
	}
	return append(s, next)
}

// normalized sorts and merges intervals in place.
func normalized(intervals []Interval) Set {
	slices.SortFunc(intervals, func(a, b Interval) int { return cmp.Compare(a.First, b.First) })
	s := Set(intervals[:0])
	for _, interval := range intervals {
		s = s.extend(interval)
	}
	return s
}

// Len returns the number of indexes.
func (s Set) Len() (n int32) {
	for _, interval := range s {
		n += interval.Last - interval.First + 1
	}
	return n
}

// Has reports whether the index is in the set.
func (s Set) Has(index int32) bool {
	i, _ := slices.BinarySearchFunc(s, index, func(in Interval, index int32) int { return cmp.Compare(in.Last, index) })
	return i < len(s) && s[i].First <= index
}

// Union returns the indexes in either set.
func (s Set) Union(other Set) Set {
	return normalized(slices.Concat(s, other))
}

// Without returns the indexes of s that are not in other.
func (s Set) Without(other Set) Set {
	rest := slices.Grow(Set(nil), len(s))
	for _, interval := range s {
		for len(other) > 0 && other[0].Last < interval.First {
			other = other[1:]
		}
		for _, cut := range other {
			if cut.First > interval.Last {
				break
			}
			if cut.First > interval.First {
				rest = append(rest, Interval{interval.First, cut.First - 1})
			}
			interval.First = cut.Last + 1
		}
		if interval.First <= interval.Last {
			rest = append(rest, interval)
		}
	}
	return rest
}

// Missing yields, in ascending order, the indexes below limit that s lacks.
func (s Set) Missing(limit int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for index, ahead := int32(0), s; index < limit; index++ {
			if len(ahead) > 0 && ahead[0].First == index {
				index, ahead = ahead[0].Last, ahead[1:]
			} else if !yield(index) {
				return
			}
		}
	}
}
