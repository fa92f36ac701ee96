package incident

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// queueStopsOf returns the Events in which a queue stops that owner.
// A Workload's condition outlasts those, and counts as one.
func (f Facts) queueStopsOf(o *owner.Owner) []*corev1.Event {
	stops := slices.Concat(f.Index.Stops(o.Namespace, o.UID), f.Index.StopsOfOwners(o))
	if c := o.Queue.Condition("Evicted", metav1.ConditionTrue); c != nil {
		at := metav1.NewTime(c.LastTransitionTime.Time)
		stops = append(stops, &corev1.Event{Reason: signal.Stopped, Message: c.Message, LastTimestamp: at})
	}
	return slices.DeleteFunc(stops, func(ev *corev1.Event) bool { return signal.OfStop(ev) == signal.NoStop })
}

// applyQueueStop explains a deleted Pod by a stop of any owner above it.
// Kueue writes that on the highest one that it manages.
func (f Facts) applyQueueStop(stops []*corev1.Event, m *Member) {
	causeOf := func(stop *corev1.Event) cause.Cause {
		// On a TrainJob, Kueue writes its Event only once the Pods have ended.
		deleted, written := m.Cause.Since, event.LastTime(stop).Time
		if m.Stop != NotStopped && written.After(deleted) && written.Sub(deleted) <= window.AnnouncingDelete {
			deleted = written
		}
		return finding.Open(f.Evidence).OfQueueStop(stop, deleted)
	}
	stop := event.Latest(stops, func(ev *corev1.Event) bool {
		return event.LastSeen(ev) >= m.Created.Unix() && causeOf(ev).Kind != ""
	})
	if stop != nil {
		c := causeOf(stop)
		c.Since, c.Ran = m.Cause.Since, m.Cause.Ran
		m.Cause, m.Stop, m.IsPlain, m.AwaitsProof = c, NotStopped, false, false
	}
}

// QueueStop returns why a queue has suspended the owner.
// It is zero if no queue did, or if the owner has been resumed since.
func (f Facts) QueueStop(o *owner.Owner) cause.Cause {
	var stops []*corev1.Event
	for above := o; above != nil; above = above.Parent {
		stops = append(stops, f.queueStopsOf(above)...)
	}
	stop := event.Latest(stops, func(ev *corev1.Event) bool { return ev.Message != "Not admitted by cluster queue" })
	resumedAt := event.LastSeenOf(f.Index.Events(o.Namespace, o.UID), event.WithReason("Started", "Resumed", "ResumeJobs"))
	if stop == nil || resumedAt > event.LastSeen(stop) {
		return cause.Cause{}
	}
	at := event.LastTime(stop).Time
	if suspended := o.Condition("Suspended", metav1.ConditionTrue); suspended != nil {
		at = podstate.Later(at, suspended.LastTransitionTime.Time)
	}
	return finding.Open(f.Evidence).OfQueueStop(stop, at)
}
