package policy

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
)

// Outcome is how a Job ends.
type Outcome string

const (
	// Undecided means the Job goes on.
	Undecided Outcome = "Undecided"
	// Succeeded means the Job has, or will get, the condition Complete.
	Succeeded Outcome = "Succeeded"
	// Failed means the Job has, or will get, the condition Failed.
	Failed Outcome = "Failed"
)

// Stage is how far an outcome has been written down.
type Stage string

const (
	// Predicted means the outcome follows from the Pods. A stale cache can withdraw it.
	// A stand-in Job has no conditions, so its outcome stays at this stage.
	Predicted Stage = "Predicted"
	// Recorded means the Job has SuccessCriteriaMet or FailureTarget. The outcome
	// is certain, but Pods may still be running.
	Recorded Stage = "Recorded"
	// Finished means the Job has Complete or Failed.
	Finished Stage = "Finished"
)

// MaxIgnoredExceeded is the reason of a Job that fails by Rules.MaxIgnored.
const MaxIgnoredExceeded = "MaxIgnoredExceeded"

// JobVerdict is what happens to a Job, and why. Compare JobVerdicts with cmp.Diff or reflect.DeepEqual.
type JobVerdict struct {
	Outcome Outcome
	// Stage is empty while the Job is undecided.
	Stage Stage
	// Reason and Message are those of the Job's condition, and empty while it is
	// undecided. The reason names what decided: one of the batchv1.JobReason
	// constants, MaxIgnoredExceeded, or PodFailurePolicy_<name> for a [FailureRule].
	Reason, Message string
	// RecheckAt is when time alone changes the verdict, through the deadline, a retry,
	// a pending rule or a timeout. It is zero if that never happens. While a Pod is held back for a zone
	// that is down, it is a few seconds ahead, because no change to the Job's own objects tells of the end of that.
	RecheckAt time.Time
	// RetryAt is when the next delayed replacement is due. It is zero if none is being
	// delayed. Without Memory it rests only on failures that are not yet counted.
	RetryAt time.Time

	// Active, Ready and Terminating count the Pods seen.
	Active, Ready, Terminating int32
	// Succeeded and Failed add up the counters in the status and the Pods that it has
	// yet to count. Ignored counts the failures that a rule ignores. The status has no
	// counter for those, so only a Memory can keep the earlier ones.
	Succeeded, Failed, Ignored int32
	// Foreign counts the Pods given that are not the Job's.
	Foreign int32
	// CompletedIndexes and FailedIndexes also include the Pods that are not yet counted.
	// They are written as in the status: "0,1,3-5".
	CompletedIndexes, FailedIndexes string

	// Culprit is the Pod whose failure failed the Job: the one that matched FailJob, or
	// the one that crossed the limit. It is nil if that Pod is not among those given.
	Culprit *corev1.Pod
	// Overdue are the Pods of an undecided Job whose verdict is MarkPendingFailed, by name.
	Overdue []*corev1.Pod
	// Stop and ForceFail are the Pods with those verdicts, by name. ForceFail also keeps
	// a Pod that has been failed by force until it has been deleted with no grace period.
	Stop, ForceFail []*corev1.Pod
	// Cause is the cause of the Culprit. For an undecided Job it is CreateRefused while
	// the evidence shows that its Pods are being refused. Otherwise it is zero.
	Cause cause.Cause
	// HeldBack are the Pods whose time is up, but that are spared for now, by name. They are in none of the
	// lists above. Giving up on them would cost the Job too many retries, as [Rules].WhenJobWouldFail
	// describes, or they are terminating in a zone where most Nodes have stopped answering.
	HeldBack []*corev1.Pod
}

// Decided reports whether the Job succeeds or fails, at whatever stage.
func (v JobVerdict) Decided() bool { return v.Outcome == Succeeded || v.Outcome == Failed }

// RequeueAfter returns the wait until RecheckAt, which is at least a second. It is zero if RecheckAt is.
func (v JobVerdict) RequeueAfter(now time.Time) time.Duration {
	return census.RequeueAfter(v.RecheckAt, now)
}

// EvaluateJob returns Kubernetes' verdict on the Job. See [Evaluator.Job] for its errors.
func EvaluateJob(job *batchv1.Job, pods []*corev1.Pod, now time.Time) (JobVerdict, error) {
	return Evaluator{}.Job(job, pods, now)
}

// Job returns the verdict on the Job, whoever manages it.
//
// It returns an error only where no answer is safe: for a nil Job, an unknown
// completion mode, an Indexed Job without completions, or an index set in the
// status that cannot be read.
func (e Evaluator) Job(job *batchv1.Job, pods []*corev1.Pod, now time.Time) (JobVerdict, error) {
	c, err := census.Take(judge.Evaluator(e), job, pods, now)
	if err != nil {
		return JobVerdict{}, err
	}
	return JobVerdict(census.VerdictOf[Outcome, Stage](c)), nil
}
