package finishtime

import (
	"time"

	"github.com/jobverdict/jobverdict/condition"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// Job returns when the Job became Complete or Failed, and zero if it is neither.
// Unlike status.completionTime, it has an answer for a failed Job.
func Job(job *batchv1.Job) Finish {
	end, _ := condition.OfJob(job, batchv1.JobComplete)
	if end.Status != corev1.ConditionTrue {
		end, _ = condition.OfJob(job, batchv1.JobFailed)
	}
	switch {
	case end.Status != corev1.ConditionTrue:
		return Finish{}
	case !end.LastTransitionTime.IsZero():
		return Finish{end.LastTransitionTime.Time, JobCondition}
	case !job.Status.CompletionTime.IsZero():
		return Finish{job.Status.CompletionTime.Time, CompletionTime}
	}
	return Finish{job.CreationTimestamp.Time, Creation}
}

// JobExpiry returns when the Job's ttlSecondsAfterFinished runs out. It is zero
// if the Job has no TTL, has not finished, or does not record when it did.
func JobExpiry(job *batchv1.Job) time.Time {
	finish := Job(job)
	if finish.Time.IsZero() || finish.Source == Creation || job.Spec.TTLSecondsAfterFinished == nil {
		return time.Time{}
	}
	return finish.Time.Add(time.Duration(*job.Spec.TTLSecondsAfterFinished) * time.Second)
}
