package finishtime

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Event returns when the Event last happened. It reads both styles of Event: those with a count,
// and those with a series. It is zero for nil, and for an Event that has no time.
func Event(event *corev1.Event) time.Time {
	if event == nil {
		return time.Time{}
	}
	if series := event.Series; series != nil && series.LastObservedTime.After(event.LastTimestamp.Time) &&
		series.LastObservedTime.Unix() > 0 {
		return series.LastObservedTime.Time
	}
	for _, t := range [...]*time.Time{
		&event.LastTimestamp.Time, &event.FirstTimestamp.Time, &event.EventTime.Time, &event.CreationTimestamp.Time,
	} {
		if t.Unix() > 0 {
			return *t
		}
	}
	return time.Time{}
}
