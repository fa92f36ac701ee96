package incident

import (
	"cmp"
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/note"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// This file finds the Pods that only Events still show.

// Gone returns, by name, the Pods that the Job's Events name and that the Job does not have.
// A cause that is not known has no Kind. It returns nil for an owner that is no Job.
func (f Facts) Gone(o *owner.Owner) (gone []*Member) {
	job, events := o.Job(), f.Index.Events(o.Namespace, o.UID)
	if job == nil || len(events) == 0 {
		return nil
	}
	isPresent, noted := map[string]bool{"": true}, map[string]cause.Cause{}
	for _, pod := range o.Pods {
		isPresent[pod.Name] = true
	}
	for _, ev := range slices.SortedFunc(slices.Values(events), event.ByRecency) {
		if name := note.PodIn(ev); !isPresent[name] { // Of the notes on one Pod, the last that has a cause counts.
			noted[name] = cmp.Or(note.Read(ev), noted[name])
		}
	}
	failure, _ := condition.OfJob(job, batchv1.JobFailureTarget)
	for _, name := range slices.Sorted(maps.Keys(noted)) {
		m := &Member{Finding: f.findGone(job, name, noted[name]), IsPast: true, attempt: owner.AttemptOf(job.Labels)}
		if isLongAfter(&m.Cause, failure.LastTransitionTime.Time) {
			m.Cause = cause.Cause{Ran: m.Cause.Ran} // What removed the Pod long after its Job had failed is not what failed it.
		}
		gone = append(gone, m)
	}
	return gone
}

func (f Facts) goneWithCause(o *owner.Owner) []*Member {
	return slices.DeleteFunc(f.Gone(o), func(m *Member) bool { return m.Cause.Kind == "" })
}

func isLongAfter(c *cause.Cause, at time.Time) bool {
	return !c.Kind.IsStall() && !at.IsZero() && c.Since.Sub(at) > window.SlowStop
}

// findGone believes a controller's note that has a blame. Otherwise the Pod's own Events come first.
func (f Facts) findGone(job *batchv1.Job, name string, noted cause.Cause) Finding {
	spec := &job.Spec.Template.Spec
	events := f.Index.EventsOfPodNamed(types.NamespacedName{Namespace: job.Namespace, Name: name})
	if noted.Blame == "" {
		if told, isTold := f.FromEvents(spec, events); isTold && (told.Cause.Kind != cause.Deleted || noted.Kind == "") {
			return told
		}
		noted.Blame = cause.Unknown
	}
	id := finding.Identity{Namespace: job.Namespace, Name: name, Spec: spec, Created: noted.Since}
	if len(events) > 0 {
		id, noted.Ran = event.IdentityIn(events, spec), noted.Ran || event.HasRun(events)
	}
	return Recall(id, noted)
}

// FromEvents returns the finding on a Pod that is gone, if its Events tell a cause. The Pod was made from that spec.
func (f Facts) FromEvents(spec *corev1.PodSpec, events []*corev1.Event) (_ Finding, isTold bool) {
	return finding.Open(f.Evidence).FindGone(spec, events)
}

// addOutcomeOfDeletedJob reads it from the Job's Events.
// With a TTL of zero, a Job is gone as soon as it has an outcome.
func (f Facts) addOutcomeOfDeletedJob(o *owner.Owner) {
	if o.Job() == nil || o.DeletionTimestamp == nil {
		return
	}
	ev := event.Latest(f.Index.Events(o.Namespace, o.UID), func(ev *corev1.Event) bool {
		_, isOutcome := condition.InJobEvent(ev)
		return isOutcome
	})
	if c, isOutcome := condition.InJobEvent(ev); isOutcome && !condition.JobHas(o.Job(), c.Type) {
		job := o.Job().DeepCopy()
		job.Status.Active = 0
		job.Status.Conditions, _ = condition.SetForJob(job.Status.Conditions, c, finishtime.Event(ev))
		o.SetObject(job)
	}
}

// FirstFailedJob returns the Job that caused a JobSet's last restart or its failure. That Job may be gone.
// It is empty if neither the JobSet's conditions nor its Events say.
func (f Facts) FirstFailedJob(set *owner.Owner) string {
	namedIn := func(message string) string { return phrase.Between(message, "(first failed job: ", ")") }
	for _, c := range set.Status.Conditions {
		if c.Status == string(metav1.ConditionTrue) && namedIn(c.Message) != "" {
			return namedIn(c.Message)
		}
	}
	ev := event.Latest(f.Index.Events(set.Namespace, set.UID), func(ev *corev1.Event) bool {
		return namedIn(ev.Message) != ""
	})
	return namedIn(cmp.Or(ev, &corev1.Event{}).Message)
}
