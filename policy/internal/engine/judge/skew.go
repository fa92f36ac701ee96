package judge

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/backoff"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// A node's clock writes most times in a Pod. Kubernetes believes any of them, so a
// clock that is a year ahead blocks retries for a year. This file sets a limit to that.

// isBelievable is false for a time that is an hour or more ahead.
func (j *Judge) isBelievable(t time.Time) bool { return t.Before(j.Now.Add(window.Unbelievable)) }

// FinishTime returns the time from which the delay after the Pod counts.
func (j *Judge) FinishTime(pod *corev1.Pod) time.Time {
	switch end := finishtime.ForBackoff(pod).Time; {
	case j.isBelievable(end):
		return end
	case j.Remembers && !j.Spec.PerIndex:
		return j.Now // The Memory keeps this time, so it does not move on with the next call.
	case j.isBelievable(pod.CreationTimestamp.Time):
		return pod.CreationTimestamp.Time
	}
	return time.Time{}
}

// Streak returns the failure streak in the Memory.
func (j *Judge) Streak() backoff.Streak {
	streak := j.Memory.Streak
	if !j.isBelievable(streak.Last) {
		streak.Last = j.Now
	}
	return streak
}
