package plan_test

import (
	"math"
	"slices"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/indexset"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"
)

// refused is the API server's validation of a status.
func refused(old *batchv1.Job, s *batchv1.JobStatus) string {
	spec, updated := &old.Spec, &batchv1.Job{Status: *s}
	has := func(t batchv1.JobConditionType) bool { return condition.JobHas(updated, t) }
	lost := func(t batchv1.JobConditionType) bool { return condition.JobHas(old, t) && !has(t) }
	complete, failed := has(batchv1.JobComplete), has(batchv1.JobFailed)
	lists := ptr.Deref(s.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	uids := slices.Sorted(slices.Values(slices.Concat(lists.Succeeded, lists.Failed)))
	indexed := ptr.Deref(spec.CompletionMode, "") == batchv1.IndexedCompletion
	elastic := indexed && *spec.Completions == ptr.Deref(spec.Parallelism, 1)
	completedSet, completedErr := indexset.Parse(s.CompletedIndexes, math.MaxInt32)
	failedSet, failedErr := indexset.Parse(ptr.Deref(s.FailedIndexes, ""), math.MaxInt32)
	both := completedSet.Union(failedSet)
	switch {
	case min(s.Active, s.Succeeded, s.Failed, ptr.Deref(s.Ready, 0), ptr.Deref(s.Terminating, 0)) < 0:
		return "a counter is negative"
	case slices.Contains(uids, ""), len(slices.Compact(slices.Clone(uids))) != len(uids):
		return "a UID is empty or listed twice"
	case s.Failed < old.Status.Failed, s.Succeeded < old.Status.Succeeded && !elastic:
		return "a counter fell"
	case lost(batchv1.JobComplete), lost(batchv1.JobFailed),
		lost(batchv1.JobFailureTarget), lost(batchv1.JobSuccessCriteriaMet):
		return "an outcome was taken back"
	case has(batchv1.JobSuccessCriteriaMet) && has(batchv1.JobFailureTarget):
		return "there are two outcomes"
	case complete && !has(batchv1.JobSuccessCriteriaMet), failed && !has(batchv1.JobFailureTarget):
		return "a terminal condition lacks its interim one"
	case complete != (s.CompletionTime != nil), s.CompletionTime.Before(s.StartTime),
		old.Status.CompletionTime != nil && !old.Status.CompletionTime.Equal(s.CompletionTime):
		return "completionTime is wrong"
	case (complete || failed) && (s.Active > 0 || ptr.Deref(s.Terminating, 0) > 0 || len(uids) > 0 || s.StartTime == nil):
		return "it finished too soon, or without startTime"
	case old.Status.StartTime != nil && !old.Status.StartTime.Equal(s.StartTime) &&
		!ptr.Deref(spec.Suspend, false) && !lost(batchv1.JobSuspended):
		return "startTime changed"
	case ptr.Deref(s.Ready, 0) > s.Active:
		return "ready exceeds active"
	case completedErr != nil, failedErr != nil, len(both) > 0 && (!indexed || both[len(both)-1].Last >= *spec.Completions):
		return "an index set is invalid"
	case s.FailedIndexes != nil && spec.BackoffLimitPerIndex == nil:
		return "failedIndexes needs backoffLimitPerIndex"
	case both.Len() != completedSet.Len()+failedSet.Len():
		return "the index sets overlap"
	}
	return ""
}
