package event_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// A writer that counts in Unix seconds turns a missing time into the start of 1970.
func TestTheStartOf1970IsNoTime(t *testing.T) {
	var ev corev1.Event
	ev.FirstTimestamp.Time, ev.LastTimestamp.Time, ev.EventTime.Time = time.Unix(0, 0), time.Time{}, fixture.Now
	ev.Series = &corev1.EventSeries{}
	ev.Series.LastObservedTime.Time = time.Unix(0, 0)
	if first, last := event.FirstSeen(&ev), event.LastSeen(&ev); first != fixture.Now.Unix() || last != first {
		t.Errorf("it was seen from %d to %d, want %d", first, last, fixture.Now.Unix())
	}
}

func TestAnotherContainersPullIsProgressOnlyIfNothingHasFailedSince(t *testing.T) {
	const pulled = "Failed in=main at=-60; Pulled in=other at=-30"
	for events, want := range map[string]bool{
		pulled: true, pulled + "; Failed in=other at=-31": true, pulled + "; Failed in=other at=-30": false,
	} {
		if got := event.Progress(fixture.Events(events), "main", false) != nil; got != want {
			t.Errorf("%s shows progress: %t, want %t", events, got, want)
		}
	}
}
