package census

import (
	"fmt"
	"math"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/indexset"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Outcome is how the Job ends, and how far that has been written down.
type Outcome struct {
	Kind            OutcomeKind
	Stage           Stage
	Reason, Message string
}

func (o Outcome) isFromIndexes() bool {
	return o.Reason == batchv1.JobReasonFailedIndexes || o.Reason == batchv1.JobReasonMaxFailedIndexesExceeded
}

type (
	// OutcomeKind is a policy.Outcome.
	OutcomeKind string
	// Stage is a policy.Stage.
	Stage string
)

// The outcomes and stages, documented in package policy.
const (
	Undecided OutcomeKind = "Undecided"
	Success   OutcomeKind = "Succeeded"
	Failure   OutcomeKind = "Failed"

	Predicted Stage = "Predicted"
	Recorded  Stage = "Recorded"
	Finished  Stage = "Finished"
)

// MaxIgnoredExceeded is the reason that Kubernetes has no counterpart of.
const MaxIgnoredExceeded = "MaxIgnoredExceeded"

// decide is the precedence of outcomes: the first true row wins.
func (c *Census) decide() Outcome {
	fail := func(reason, message string) Outcome { return Outcome{Failure, Predicted, reason, message} }
	succeed := func(reason, message string) Outcome { return Outcome{Success, Predicted, reason, message} }
	failedIndexes, successRule := c.FailedIndexes.Len(), c.successRule()

	switch stored := storedOutcome(c.Job); {
	case stored.Kind != Undecided:
		return stored
	case c.fatal != nil || c.Memory.FatalReason != "":
		return fail(c.fatalVerdict())
	case c.Failed > c.Spec.BackoffLimit || c.restartsUsedUp():
		return fail(batchv1.JobReasonBackoffLimitExceeded, "Job has reached the specified backoff limit")
	case c.Ignored > ptr.Deref(c.Rules.MaxIgnored, math.MaxInt32):
		return fail(MaxIgnoredExceeded, fmt.Sprintf("Job has exceeded the limit of %d ignored Pod failures", *c.Rules.MaxIgnored))
	case c.pastDeadline():
		return fail(batchv1.JobReasonDeadlineExceeded, "Job was active longer than specified deadline")
	case c.Spec.PerIndex && failedIndexes > ptr.Deref(c.Job.Spec.MaxFailedIndexes, math.MaxInt32):
		return fail(batchv1.JobReasonMaxFailedIndexesExceeded, "Job has exceeded the specified maximal number of failed indexes")
	case failedIndexes > 0 && failedIndexes+c.Succeeded >= c.Spec.Completions:
		return fail(batchv1.JobReasonFailedIndexes, "Job has failed indexes")
	case successRule >= 0:
		return succeed(batchv1.JobReasonSuccessPolicy, fmt.Sprintf("Matched rules at index %d", successRule))
	case c.completionsReached():
		return succeed(batchv1.JobReasonCompletionsReached, "Reached expected number of succeeded pods")
	}
	return Outcome{Kind: Undecided}
}

// IsFinished reports whether the Job has Complete or Failed.
func IsFinished(job *batchv1.Job) bool { return storedOutcome(job).Stage == Finished }

func storedOutcome(job *batchv1.Job) Outcome {
	for _, row := range []struct {
		condition batchv1.JobConditionType
		kind      OutcomeKind
		stage     Stage
	}{
		{batchv1.JobComplete, Success, Finished},
		{batchv1.JobFailed, Failure, Finished},
		{batchv1.JobSuccessCriteriaMet, Success, Recorded},
		{batchv1.JobFailureTarget, Failure, Recorded},
	} {
		if c, _ := condition.OfJob(job, row.condition); c.Status == corev1.ConditionTrue {
			return Outcome{row.kind, row.stage, c.Reason, c.Message}
		}
	}
	return Outcome{Kind: Undecided}
}

// fatalVerdict prefers what a stand-in Job remembers, so that its message does not change.
func (c *Census) fatalVerdict() (reason, message string) {
	if c.Memory.FatalReason != "" || c.fatal == nil {
		return c.Memory.FatalReason, c.Memory.FatalMessage
	}
	d := c.Failure(c.fatal)
	return d.JobReason(), d.MatchMessage(c.fatal.Namespace, c.fatal.Name, cause.Of(c.fatal))
}

// restartsUsedUp allows one retry fewer than failed Pods get, as in Kubernetes.
func (c *Census) restartsUsedUp() bool {
	if c.Job.Spec.Template.Spec.RestartPolicy != corev1.RestartPolicyOnFailure {
		return false
	}
	var sum int64
	for _, p := range c.Pods {
		sum += restarts(p.Pod)
	}
	return sum >= int64(max(c.Spec.BackoffLimit, 1))
}

func restarts(pod *corev1.Pod) (sum int64) {
	if pod.Status.Phase != corev1.PodPending && pod.Status.Phase != corev1.PodRunning {
		return 0
	}
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for i := range statuses {
			sum += int64(statuses[i].RestartCount)
		}
	}
	return sum
}

func (c *Census) pastDeadline() bool {
	deadline, set := c.deadline(c.Job.Status.StartTime)
	return set && !c.Now.Before(deadline)
}

// deadline takes a Job that has not started to start now. One beyond what a Duration holds never comes.
func (c *Census) deadline(start *metav1.Time) (_ time.Time, set bool) {
	seconds := ptr.Deref(c.Job.Spec.ActiveDeadlineSeconds, math.MaxInt64)
	if c.Spec.Suspended || seconds > int64(math.MaxInt64/time.Second) {
		return time.Time{}, false
	}
	from := c.Now
	if !start.IsZero() {
		from = start.Time
	}
	return from.Add(time.Duration(max(seconds, 0)) * time.Second), true
}

// successRule returns the position of the first successPolicy rule that is met, or -1.
func (c *Census) successRule() int {
	if c.Job.Spec.SuccessPolicy == nil || len(c.CompletedIndexes) == 0 {
		return -1
	}
	for i, rule := range c.Job.Spec.SuccessPolicy.Rules {
		have := c.Succeeded
		if rule.SucceededIndexes != nil {
			// Kubernetes goes by the items it can read; the API server has refused any others.
			listed, _ := indexset.Parse(*rule.SucceededIndexes, c.Spec.Completions)
			if len(listed) == 0 {
				continue
			}
			open := listed.Without(c.CompletedIndexes).Len()
			if open == 0 {
				return i
			}
			have = listed.Len() - open
		}
		if rule.SucceededCount != nil && have >= *rule.SucceededCount {
			return i
		}
	}
	return -1
}

// completionsReached also needs every active Pod gone by the end of this pass.
func (c *Census) completionsReached() bool {
	enough := c.Succeeded >= c.Spec.Completions || c.Spec.WorkQueue && c.Succeeded > 0
	var removable int32
	switch {
	case c.Job.DeletionTimestamp != nil:
	case c.Spec.Suspended:
		removable = c.Active
	case !c.Spec.WorkQueue:
		removable = PassLimit
	}
	return enough && c.Active <= removable
}
