package jobspec

import (
	"github.com/jobverdict/jobverdict/condition"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// StoredOutcome returns the condition that holds the Job's outcome, if it has one.
// Complete and Failed come before the interim conditions that lead to them.
func StoredOutcome(job *batchv1.Job) (_ batchv1.JobCondition, decided bool) {
	for _, conditionType := range [...]batchv1.JobConditionType{
		batchv1.JobComplete, batchv1.JobFailed, batchv1.JobSuccessCriteriaMet, batchv1.JobFailureTarget,
	} {
		if c, _ := condition.OfJob(job, conditionType); c.Status == corev1.ConditionTrue {
			return c, true
		}
	}
	return batchv1.JobCondition{}, false
}

// EndsItsPods is true of a Job that is suspended or decided. It creates no Pods, and deletes those that it has.
func EndsItsPods(job *batchv1.Job) bool {
	_, decided := StoredOutcome(job)
	return decided || (job != nil && ptr.Deref(job.Spec.Suspend, false))
}
