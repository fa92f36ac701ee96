package indexset

import (
	"fmt"
	"strconv"
	"strings"
)

// String writes the set as the Job controller does: "0,1,3-5,9".
func (s Set) String() string {
	text := make([]byte, 0, 8*len(s))
	for i, interval := range s {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendInt(text, int64(interval.First), 10)
		switch interval.Last - interval.First {
		case 0:
			continue
		case 1:
			text = append(text, ',')
		default:
			text = append(text, '-')
		}
		text = strconv.AppendInt(text, int64(interval.Last), 10)
	}
	return string(text)
}

// Parse reads the indexes below limit; a Job that has shrunk still lists higher ones.
//
// The error tells of the first item that the API server would refuse. The set
// then holds what the Job controller, which never fails, makes of the text.
func Parse(text string, limit int32) (_ Set, err error) {
	if text == "" {
		return nil, nil
	}
	intervals := make([]Interval, 0, strings.Count(text, ",")+1)
	previous, pastLimit := int64(-1), false
	for item := range strings.SplitSeq(text, ",") {
		from, rest, isRange := strings.Cut(item, "-")
		to, _, surplus := strings.Cut(rest, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseInt(from, 10, 64)
		last, lastErr := strconv.ParseInt(to, 10, 64)
		readable := firstErr == nil && lastErr == nil && first <= last
		if err == nil && (!readable || surplus || (isRange && first == last) || first <= previous) {
			err = fmt.Errorf("item %.40q is not an index or a range above the item before it", item)
		}
		if !readable {
			continue
		}
		previous, pastLimit = last, pastLimit || first >= int64(limit)
		if !pastLimit {
			intervals = append(intervals, Interval{int32(first), int32(min(last, int64(limit)-1))})
		}
	}
	return normalized(intervals), err
}
