package words

import (
	"fmt"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// whatNext says how the Job has ended, or what happens to it if nobody acts. The lead may be nil.
func (j *jobGroup) whatNext(lead *member) string {
	switch v := &j.verdict; {
	case v.Outcome == policy.Succeeded && v.Stage == policy.Finished:
		return "The Job has succeeded."
	case v.Outcome == policy.Succeeded:
		return "The Job will be complete once all its Pods have ended."
	case v.Outcome == policy.Failed && v.Stage == policy.Finished:
		return "The Job has failed because " + whyFailed(v) + "."
	case v.Outcome == policy.Failed:
		return "The Job will fail because " + whyFailed(v) + "."
	case j.job.DeletionTimestamp != nil:
		return "The Job is being deleted."
	case ptr.Deref(j.job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName:
		return "Kubernetes leaves this Job to the controller " + *j.job.Spec.ManagedBy + "."
	case lead == nil && v.Active > 0:
		return "The Job is running, with " + count(v.Active, "active Pod") + "."
	case lead == nil:
		return "The Job has no active Pod at the moment."
	case lead.isNew:
		return ""
	case lead.IsPast || !lead.goesOn() || lead.Cause.Kind == cause.Unresponsive:
		return j.retriesUsed()
	case lead.Cause.Kind == cause.CrashLoop && j.job.Spec.Template.Spec.RestartPolicy != corev1.RestartPolicyNever:
		return "Kubernetes will keep restarting it until the Job has no retries left."
	case lead.Cause.Kind == cause.CrashLoop: // Only under OnFailure do restarts use up a Job's retries.
		return "Kubernetes will keep restarting it" + j.until()
	case lead.Cause.Kind == cause.NodeLost:
		return "Kubernetes cannot tell that the Pod has ended until the node comes back or is removed."
	}
	return "Kubernetes will keep waiting for it" + j.until()
}

func whyFailed(v *policy.JobVerdict) string {
	if strings.Contains(v.Message, " has condition "+string(condition.RetriesExhausted)+" ") {
		return "it has used up its budget"
	}
	reason := v.Reason
	switch reason {
	case batchv1.JobReasonBackoffLimitExceeded:
		return "it has no retries left"
	case batchv1.JobReasonDeadlineExceeded:
		return "it ran past its deadline"
	case batchv1.JobReasonPodFailurePolicy:
		return "a rule of its podFailurePolicy says so"
	case batchv1.JobReasonFailedIndexes:
		return "an index has no retries left"
	case batchv1.JobReasonMaxFailedIndexesExceeded:
		return "too many of its indexes have failed"
	case policy.MaxIgnoredExceeded:
		return "more of its failures were ignored than the rules allow"
	}
	if name, isOfRule := strings.CutPrefix(reason, batchv1.JobReasonPodFailurePolicy+"_"); isOfRule {
		return "the failure rule " + name + " says so"
	}
	return fmt.Sprintf("of the reason %q", reason)
}

func (j *jobGroup) retriesUsed() string {
	if b := BudgetOf(j.owner); b.CanEnd {
		return sentences("The Job goes on. Its budget allows", count(*b.MaxCounted, "counted incident")+",",
			"and its Ledger says how many it has had.")
	}
	text := "The Job goes on, and has counted " + count(j.verdict.Failed, "failure")
	if !j.Spec.PerIndex {
		text += fmt.Sprintf(" of the %d that are allowed", j.Spec.BackoffLimit)
	}
	return text + "."
}

func (j *jobGroup) until() string {
	limit, start := j.job.Spec.ActiveDeadlineSeconds, j.job.Status.StartTime
	if (limit == nil || start == nil) && queueName(j.owner) != "" {
		return ", unless the queue stops the Job for being slow to start."
	}
	if limit == nil || start == nil {
		return ", with no time limit."
	}
	const longerThanAnyClock = 1 << 40
	return " until the Job's deadline at " + clockTime(time.Unix(start.Unix()+min(*limit, longerThanAnyClock), 0)) + "."
}
