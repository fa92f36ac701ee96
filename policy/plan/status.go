package plan

import (
	"slices"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func (p *pass) updateCounters() {
	s, verdict, metrics := p.status, &p.plan.Verdict, &p.plan.Metrics
	s.Active, s.Ready, s.Terminating = p.census.Active, ptr.To(p.census.Ready), ptr.To(p.census.Terminating)
	s.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{
		Succeeded: p.census.Uncounted.Succeeded.Tracked, Failed: p.census.Uncounted.Failed.Tracked,
	}
	s.Failed = jobspec.Saturate(int64(s.Failed) + p.census.Uncounted.Failed.Released)
	metrics.PodsFailed = int(p.census.Uncounted.Failed.Released)

	switch {
	case !p.spec.Indexed:
		s.Succeeded = jobspec.Saturate(int64(s.Succeeded) + p.census.Uncounted.Succeeded.Released)
		metrics.PodsSucceeded = int(p.census.Uncounted.Succeeded.Released)
	case p.spec.Completions == p.spec.Parallelism:
		s.Succeeded = p.census.Succeeded
	default: // only an elastic Job's counter may fall
		s.Succeeded = max(s.Succeeded, p.census.Succeeded)
	}
	metrics.PodsSucceeded += int(p.census.CompletedIndexes.Len() - p.census.RecordedIndexes.Len())
	s.CompletedIndexes, s.FailedIndexes = verdict.CompletedIndexes, nil
	if p.spec.PerIndex {
		s.FailedIndexes = ptr.To(verdict.FailedIndexes)
	}
}

func (p *pass) updateConditions() {
	// A resume that has to wait sets no startTime yet: older API servers would not let it be reset.
	if p.status.StartTime == nil && !p.spec.Suspended &&
		(!p.cacheBehind || !condition.JobHas(p.job, batchv1.JobSuspended)) {
		p.status.StartTime = p.timestamp()
	}
	switch {
	case p.actsOn == census.Success:
		p.conclude(batchv1.JobSuccessCriteriaMet, batchv1.JobComplete)
	case p.actsOn == census.Failure:
		p.conclude(batchv1.JobFailureTarget, batchv1.JobFailed)
	case p.cacheBehind, p.job.DeletionTimestamp != nil:
	case p.spec.Suspended:
		if p.set(batchv1.JobSuspended, corev1.ConditionTrue, "JobSuspended", "Job suspended") {
			p.status.StartTime = nil
		}
	case condition.JobHas(p.job, batchv1.JobSuspended):
		p.set(batchv1.JobSuspended, corev1.ConditionFalse, "JobResumed", "Job resumed")
		p.status.StartTime = p.timestamp()
	}
}

// conclude stores the outcome at once, and finishes the Job when no Pod is left to stop or to count.
func (p *pass) conclude(interim, terminal batchv1.JobConditionType) {
	p.set(interim, corev1.ConditionTrue, p.census.Outcome.Reason, p.census.Outcome.Message)
	if slices.ContainsFunc(p.census.Pods, func(pod census.Pod) bool {
		return pod.IsAny(census.Active | census.Terminating | census.Tracked)
	}) {
		return
	}
	p.set(terminal, corev1.ConditionTrue, p.census.Outcome.Reason, p.census.Outcome.Message)
	if p.status.StartTime == nil { // a suspended Job: the API server wants one of every finished Job
		p.status.StartTime = p.timestamp()
	}
	if terminal == batchv1.JobComplete {
		p.status.CompletionTime = p.timestamp()
		if p.status.CompletionTime.Before(p.status.StartTime) { // another clock wrote the start
			p.status.CompletionTime = p.status.StartTime.DeepCopy()
		}
	}
}

func (p *pass) set(
	conditionType batchv1.JobConditionType, status corev1.ConditionStatus, reason, message string,
) (changed bool) {
	c := batchv1.JobCondition{Type: conditionType, Status: status, Reason: reason, Message: message}
	p.status.Conditions, changed = condition.SetForJob(p.status.Conditions, c, p.now)
	return changed
}

func (p *pass) timestamp() *metav1.Time { return &metav1.Time{Time: p.now} }
