package judge

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// WasReleasedUncounted reports whether the Job shows that it removed the Pod's finalizer before the Pod failed.
// A suspension does that to the Pods that it deletes.
// And a restarted kubelet can reject a Pod whose Job has long finished.
func (j *Judge) WasReleasedUncounted(job *batchv1.Job, s *Subject) bool {
	pod := s.Pod
	if job == nil || j.isStandIn || slices.Contains(pod.Finalizers, j.Rules.Finalizer) ||
		(len(pod.Finalizers) > 0 && job.Spec.ManagedBy != nil) {
		return false
	}
	uncounted := job.Status.UncountedTerminatedPods
	hasCountedNone := job.Status.Failed == 0 && (uncounted == nil || len(uncounted.Failed) == 0)
	if finished := finishtime.Job(job); finished.Source != "" {
		rejectedAt := event.LastSeenOf(j.eventsOf(pod), event.WithReason(pod.Status.Reason))
		if hasCountedNone || (s.Cause().Kind == cause.AdmissionRejected && rejectedAt > finished.Time.Unix()) {
			return true
		}
	}
	suspension, wasSuspended := condition.OfJob(job, batchv1.JobSuspended)
	if pod.DeletionTimestamp == nil || (!wasSuspended && !j.Spec.Suspended) {
		return false
	}
	if hasCountedNone {
		return true
	}
	// The Job has counted some Pod. It was not this one if only the present suspension can have ended it.
	c := s.Cause()
	isStoppedByOwner := c.Kind == cause.Deleted || c.Reason == signal.Stopped
	return j.Spec.Suspended && isStoppedByOwner && !c.Since.Before(suspension.LastTransitionTime.Add(-window.KubeletStep))
}
