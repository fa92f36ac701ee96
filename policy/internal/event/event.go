// Package event reads both styles of Event: those with a count, and those with a series.
package event

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/finishtime"
)

// LastSeen returns when the Event last happened, in Unix seconds, as most times have no more. It is zero for nil.
func LastSeen(event *corev1.Event) int64 { return max(finishtime.Event(event).Unix(), 0) }

// LastTime is LastSeen as the time of an object.
func LastTime(event *corev1.Event) metav1.Time {
	return metav1.NewTime(time.Unix(LastSeen(event), 0).UTC())
}

// FirstSeen returns when the Event first happened, in Unix seconds.
func FirstSeen(event *corev1.Event) int64 {
	for _, t := range [...]*time.Time{
		&event.FirstTimestamp.Time, &event.EventTime.Time, &event.LastTimestamp.Time, &event.CreationTimestamp.Time,
	} {
		if t.Unix() > 0 {
			return t.Unix()
		}
	}
	return 0
}

// TimesSeen returns how often the Event has happened.
func TimesSeen(event *corev1.Event) int64 {
	if event.Series != nil {
		return max(int64(event.Series.Count), 1)
	}
	return max(int64(event.Count), 1)
}

// Text returns the message without the prefix that the recorder adds when it merges Events.
func Text(event *corev1.Event) string {
	return strings.TrimPrefix(event.Message, "(combined from similar events): ")
}

// IsAbout reports whether the Event's field path, such as spec.containers{main}, names that container.
func IsAbout(event *corev1.Event, container string) bool {
	return container != "" && Container(event) == container
}

// Container returns the container that the Event's field path names, or nothing.
func Container(event *corev1.Event) string {
	_, name, _ := strings.Cut(event.InvolvedObject.FieldPath, "{")
	return strings.TrimSuffix(name, "}")
}

// ByRecency puts the latest Event last.
// It breaks ties by content, so that the order of the sources makes no difference.
func ByRecency(a, b *corev1.Event) int {
	if order := cmp.Compare(LastSeen(a), LastSeen(b)); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Message, b.Message),
		cmp.Compare(FirstSeen(a), FirstSeen(b)),
		cmp.Compare(a.InvolvedObject.FieldPath, b.InvolvedObject.FieldPath),
		cmp.Compare(a.InvolvedObject.Name, b.InvolvedObject.Name))
}

// Filter picks Events.
type Filter func(*corev1.Event) bool

// WithReason picks the Events that have one of the reasons.
func WithReason(reasons ...string) Filter {
	return func(event *corev1.Event) bool { return slices.Contains(reasons, event.Reason) }
}

// Latest returns the most recent Event that the filter picks, or nil.
func Latest(events []*corev1.Event, picks Filter) (last *corev1.Event) {
	for _, event := range events {
		if picks(event) && (last == nil || ByRecency(event, last) > 0) {
			last = event
		}
	}
	return last
}

// LastSeenOf returns when any of the picked Events last happened, in Unix seconds, or zero.
// Unlike Latest, it has no ties to break.
func LastSeenOf(events []*corev1.Event, picks Filter) (last int64) {
	for _, event := range events {
		if picks(event) {
			last = max(last, LastSeen(event))
		}
	}
	return last
}
