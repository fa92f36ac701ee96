package condition

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// OfJob returns a copy of the Job's condition of that type, whatever its status.
func OfJob(job *batchv1.Job, conditionType batchv1.JobConditionType) (c batchv1.JobCondition, found bool) {
	if job == nil {
		return c, false
	}
	if i := indexInJob(job.Status.Conditions, conditionType); i >= 0 {
		return job.Status.Conditions[i], true
	}
	return c, false
}

// JobHas reports whether the Job's condition of that type is True. A resumed
// Job keeps a Suspended condition that is False, so presence alone says nothing.
func JobHas(job *batchv1.Job, conditionType batchv1.JobConditionType) bool {
	c, _ := OfJob(job, conditionType)
	return c.Status == corev1.ConditionTrue
}

// SetForJob is [SetForPod] for a Job's conditions. Like the Job controller, it also
// stamps the probe time with now on every change.
func SetForJob(conditions []batchv1.JobCondition, c batchv1.JobCondition,
	now time.Time) (updated []batchv1.JobCondition, changed bool) {
	updated = slices.Clone(conditions)
	c.LastProbeTime, c.LastTransitionTime = metav1.NewTime(now), metav1.NewTime(now)
	i := indexInJob(updated, c.Type)
	switch {
	case i < 0:
		return append(updated, c), true
	case updated[i].Status != c.Status:
	case updated[i].Reason == c.Reason && updated[i].Message == c.Message:
		return updated, false
	default:
		c.LastTransitionTime = updated[i].LastTransitionTime
	}
	updated[i] = c
	return updated, true
}

func indexInJob(conditions []batchv1.JobCondition, conditionType batchv1.JobConditionType) int {
	return slices.IndexFunc(conditions, func(c batchv1.JobCondition) bool { return c.Type == conditionType })
}

// InJobEvent returns the condition Complete or Failed that an Event of the Job controller announces.
// A Job with a TTL of zero is deleted as soon as it finishes, so its Event may be all that tells its outcome.
// The caller supplies the transition time.
func InJobEvent(event *corev1.Event) (c batchv1.JobCondition, found bool) {
	if event == nil {
		return c, false
	}
	c = batchv1.JobCondition{
		Type: batchv1.JobFailed, Status: corev1.ConditionTrue, Reason: event.Reason, Message: event.Message,
	}
	switch event.Reason {
	case "Completed":
		c.Type, c.Reason = batchv1.JobComplete, batchv1.JobReasonCompletionsReached
	case batchv1.JobReasonBackoffLimitExceeded, batchv1.JobReasonDeadlineExceeded, batchv1.JobReasonPodFailurePolicy,
		batchv1.JobReasonFailedIndexes, batchv1.JobReasonMaxFailedIndexesExceeded:
	default:
		return batchv1.JobCondition{}, false
	}
	return c, true
}
