package backoff

import (
	"math"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/finishtime"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Streak is the failures since the last success. The zero value has none.
type Streak struct {
	Failures int32
	// Last is when the failure that the delay counts from ended.
	Last time.Time
}

// After returns the streak with these newly finished Pods added. Give each Pod to
// only one call. Within a call, a Pod that is listed twice counts once.
//
// Failures lengthen the streak. They set Last to the latest of their own ends, even
// if Last was later before. A success ends the streak. A new one then begins with
// those failures of this call that ended strictly after the latest success.
func (s Streak) After(succeeded, failed []*corev1.Pod) Streak {
	return s.AfterTimes(finishTimes(succeeded), finishTimes(failed))
}

// AfterTimes is [Streak.After] for a caller that has finish times instead of
// Pods, one for each attempt.
func (s Streak) AfterTimes(succeeded, failed []time.Time) Streak {
	var lastSuccess time.Time
	if len(succeeded) > 0 {
		s, lastSuccess = Streak{}, slices.MaxFunc(succeeded, time.Time.Compare)
	}
	count := 0
	for _, end := range failed {
		if len(succeeded) > 0 && !end.After(lastSuccess) {
			continue
		}
		if count == 0 || end.After(s.Last) {
			s.Last = end
		}
		count++
	}
	s.Failures = int32(min(int64(max(s.Failures, 0))+int64(count), math.MaxInt32))
	return s
}

func finishTimes(pods []*corev1.Pod) []time.Time {
	type identity struct {
		uid             types.UID
		namespace, name string
	}
	seen := make(map[identity]bool, len(pods))
	times := make([]time.Time, 0, len(pods))
	for _, pod := range pods {
		if pod == nil {
			continue
		}
		if id := (identity{pod.UID, pod.Namespace, pod.Name}); !seen[id] {
			seen[id] = true
			times = append(times, finishtime.ForBackoff(pod).Time)
		}
	}
	return times
}
