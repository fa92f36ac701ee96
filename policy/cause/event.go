package cause

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	corev1 "k8s.io/api/core/v1"
)

// This file reads both styles of Event: those with a count, and those with a series.

// lastSeen returns when the Event last happened, in Unix seconds, as most times have no more. It is zero for nil.
func lastSeen(event *corev1.Event) int64 {
	if event == nil {
		return 0
	}
	last := event.LastTimestamp.Unix()
	if event.Series != nil {
		last = max(last, event.Series.LastObservedTime.Unix())
	}
	if last > 0 {
		return last
	}
	return firstSeen(event)
}

func firstSeen(event *corev1.Event) int64 {
	for _, t := range [...]*time.Time{&event.FirstTimestamp.Time, &event.EventTime.Time, &event.LastTimestamp.Time, &event.CreationTimestamp.Time} {
		if isKnown(*t) {
			return t.Unix()
		}
	}
	return 0
}

func timesSeen(event *corev1.Event) int64 {
	if event.Series != nil {
		return max(int64(event.Series.Count), 1)
	}
	return max(int64(event.Count), 1)
}

// textOf returns the message without the prefix that the recorder adds when it merges Events.
func textOf(event *corev1.Event) string {
	return strings.TrimPrefix(event.Message, "(combined from similar events): ")
}

// isAbout reports whether the Event's field path, such as spec.containers{main}, names that container.
func isAbout(event *corev1.Event, container string) bool {
	path, isPath := strings.CutSuffix(event.InvolvedObject.FieldPath, "}")
	path, isNamed := strings.CutSuffix(path, container)
	return isPath && isNamed && strings.HasSuffix(path, "{")
}

// byRecency breaks ties by content, so that the order of the sources makes no difference.
func byRecency(a, b *corev1.Event) int {
	if order := cmp.Compare(lastSeen(a), lastSeen(b)); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Message, b.Message), cmp.Compare(firstSeen(a), firstSeen(b)),
		cmp.Compare(a.InvolvedObject.FieldPath, b.InvolvedObject.FieldPath))
}

// filter picks Events.
type filter func(*corev1.Event) bool

func withReason(reasons ...string) filter {
	return func(event *corev1.Event) bool { return slices.Contains(reasons, event.Reason) }
}

// latest returns the most recent Event that the filter picks, or nil.
func latest(events []*corev1.Event, picks filter) (last *corev1.Event) {
	for _, event := range events {
		if picks(event) && (last == nil || byRecency(event, last) > 0) {
			last = event
		}
	}
	return last
}

// mostTelling returns the latest of the picked errors that proves a blame, or else
// simply the latest. An error is often followed by others that only say that it lasts.
func mostTelling(events []*corev1.Event, step phrase.Step, picks filter) (best *corev1.Event, blame Blame) {
	blame = Unknown
	for _, event := range events {
		if !picks(event) {
			continue
		}
		isLater := best == nil || byRecency(event, best) > 0
		if !isLater && blame != Unknown {
			continue
		}
		if proven := blameIn(event.Message, step); proven != Unknown || isLater && blame == Unknown {
			best, blame = event, proven
		}
	}
	return best, blame
}

// tell makes the Event the account of the cause.
func (c *Cause) tell(event *corev1.Event, blame Blame) {
	c.Blame, c.Reason, c.Message = blame, event.Reason, textOf(event)
}
