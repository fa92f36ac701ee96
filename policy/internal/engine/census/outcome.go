package census

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/indexset"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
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
	// Settled means that the outcome is stored or remembered, so that it no longer changes.
	// At is since when, if that is known.
	Settled bool
	At      time.Time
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
	fail := func(reason, message string) Outcome {
		return Outcome{Kind: Failure, Stage: Predicted, Reason: reason, Message: message}
	}
	succeed := func(reason, message string) Outcome {
		return Outcome{Kind: Success, Stage: Predicted, Reason: reason, Message: message}
	}
	failedIndexes, successRule := c.FailedIndexes.Len(), c.successRule()

	switch settled := c.settledOutcome(); {
	case settled.Settled:
		return settled
	case slices.ContainsFunc(c.Pods, func(p Pod) bool { return p.Is(Fatal) }):
		return fail(c.fatalVerdict())
	case c.Failed > c.Judge.Spec.BackoffLimit || c.restartsUsedUp():
		return fail(batchv1.JobReasonBackoffLimitExceeded, "Job has reached the specified backoff limit")
	case c.Ignored > ptr.Deref(c.Judge.Rules.MaxIgnored, math.MaxInt32):
		return fail(MaxIgnoredExceeded,
			fmt.Sprintf("Job has exceeded the limit of %d ignored Pod failures", *c.Judge.Rules.MaxIgnored))
	case c.pastDeadline():
		return fail(batchv1.JobReasonDeadlineExceeded, "Job was active longer than specified deadline")
	case c.Judge.Spec.PerIndex && failedIndexes > ptr.Deref(c.Job.Spec.MaxFailedIndexes, math.MaxInt32):
		return fail(batchv1.JobReasonMaxFailedIndexesExceeded,
			"Job has exceeded the specified maximal number of failed indexes")
	case failedIndexes > 0 && failedIndexes+c.Succeeded >= c.Judge.Spec.Completions:
		return fail(batchv1.JobReasonFailedIndexes, "Job has failed indexes")
	case successRule >= 0:
		return succeed(batchv1.JobReasonSuccessPolicy, fmt.Sprintf("Matched rules at index %d", successRule))
	case c.completionsReached():
		return succeed(batchv1.JobReasonCompletionsReached, "Reached expected number of succeeded pods")
	}
	return Outcome{Kind: Undecided}
}

// settledOutcome returns the outcome that the Job's status holds or, for a stand-in, its Memory.
func (c *Census) settledOutcome() Outcome {
	if stored := storedOutcome(c.Job); stored.Kind != Undecided || c.standIn == nil {
		return stored
	}
	return c.standIn.outcome
}

func storedOutcome(job *batchv1.Job) Outcome {
	stored, decided := jobspec.StoredOutcome(job)
	if !decided {
		return Outcome{Kind: Undecided}
	}
	o := Outcome{
		Kind: Failure, Stage: Recorded, Reason: stored.Reason, Message: stored.Message,
		Settled: true, At: stored.LastTransitionTime.Time,
	}
	if stored.Type == batchv1.JobComplete || stored.Type == batchv1.JobSuccessCriteriaMet {
		o.Kind = Success
	}
	if stored.Type == batchv1.JobComplete || stored.Type == batchv1.JobFailed {
		o.Stage = Finished
	}
	if target, _ := condition.OfJob(job, batchv1.JobFailureTarget); target.Status == corev1.ConditionTrue {
		o.At = target.LastTransitionTime.Time
	}
	return o
}

// fatalVerdict returns the Job's reason and message for the first Pod that matched FailJob.
// Like Kubernetes, it searches even the Pods that were counted long ago, or never.
func (c *Census) fatalVerdict() (reason, message string) {
	s := c.Judge.Subject(c.failuresInOrder(Fatal, 0)[0].pod)
	d := c.Judge.Failure(&s)
	return d.JobReason(), d.MatchMessage(s.Pod.Namespace, s.Pod.Name, *s.Cause())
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
	return sum >= int64(max(c.Judge.Spec.BackoffLimit, 1))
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
	return set && !c.Judge.Now.Before(deadline)
}

// deadline takes a Job that has not started to start now. One beyond what a Duration holds never comes.
func (c *Census) deadline(start *metav1.Time) (_ time.Time, set bool) {
	seconds := ptr.Deref(c.Job.Spec.ActiveDeadlineSeconds, math.MaxInt64)
	if c.Judge.Spec.Suspended || seconds > int64(math.MaxInt64/time.Second) {
		return time.Time{}, false
	}
	from := c.Judge.Now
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
			listed, _ := indexset.Parse(*rule.SucceededIndexes, c.Judge.Spec.Completions)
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
	enough := c.Succeeded >= c.Judge.Spec.Completions || (c.Judge.Spec.WorkQueue && c.Succeeded > 0)
	var removable int32
	switch {
	case c.Job.DeletionTimestamp != nil:
	case c.Judge.Spec.Suspended:
		removable = c.Active
	case !c.Judge.Spec.WorkQueue:
		removable = PassLimit
	}
	return enough && c.Active <= removable && c.awaitingProof == 0
}
