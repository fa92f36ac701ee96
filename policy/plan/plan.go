// Package plan is the whole Job controller as one pure function. It is for a
// controller that runs Jobs itself, under spec.managedBy. A controller that only
// gives up on stuck Pods, beside the stock Job controller, calls [Beside] instead.
//
// [Next] does no I/O. It returns a [Plan], and the caller has these duties, in this order:
//
//  1. Call Next with the Job, all its Pods and the Memory of the last Plan. Set
//     CacheBehind until your cache shows every Pod that you have created or deleted.
//  2. Keep the new Memory, whether or not the steps below succeed.
//  3. If there is a Status, write it, guarded by the Job's resourceVersion. Stop if that fails.
//  4. Set the conditions in Mark, guarded by each Pod's resourceVersion.
//  5. Remove the tracking finalizer from the Pods in Release.
//  6. Delete the Pods in Delete, except for any that you failed to release.
//  7. Create the Pods in Create.
//  8. If your rules have timeouts, carry out Stop and ForceFail.
//  9. Start again when the Job or one of its Pods changes, and at RecheckAt, even after an error.
//  10. When the Job is gone or replaced, release the Pods that [Orphans] returns.
//
// The caller may stop after any step, lose its Memory, or read from a cache that
// lags. No result is lost or counted twice, and the API server accepts every status.
//
// Next does not honour two newer parts of a Job's spec. It creates Pods without
// gang scheduling (spec.scheduling), and it ignores names on podFailurePolicy rules.
package plan

import (
	"time"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// Input is all that a plan depends on.
type Input struct {
	// Evaluator holds the rules and names the finalizer. With the zero value, Next does what the Job controller does.
	Evaluator policy.Evaluator
	// Job must be a stored Job, with a UID.
	Job *batchv1.Job
	// Pods must include all the Job's own. Others are left alone, and none is adopted.
	Pods []*corev1.Pod
	Now  time.Time
	// Memory is the last Plan's. It wins over one given to Evaluator.With.
	Memory policy.Memory
	// ManagedBy is the caller's name, which must be the Job's spec.managedBy.
	// Empty stands for the stock controller.
	ManagedBy string
	// CacheBehind says that Pods lacks creates or deletes that the caller has made.
	// The plan then goes on counting, but creates and deletes nothing and adds no
	// condition to the Job.
	CacheBehind bool
}

// Plan is what to do next, in the order of the fields. Compare Plans with cmp.Diff or reflect.DeepEqual.
type Plan struct {
	// Memory is for the next call. Keep it first, whether or not the steps below succeed.
	Memory policy.Memory
	// Status is to be written before all else, guarded by the Job's resourceVersion;
	// stop if that fails. Write it even if it is unchanged, as that is what catches
	// a stale Job. It is nil only if it is unchanged and Mark, Release, Delete and
	// Create are all empty.
	Status *batchv1.JobStatus
	// Mark has the conditions to set on Pods.
	Mark []Mark
	// Release has the Pods to remove the tracking finalizer from. If that fails,
	// other than with NotFound, do not delete that Pod.
	Release []*corev1.Pod
	// Delete has the Pods to delete, the most dispensable first. Guard the delete of
	// one that is not in Release by its resourceVersion, so that a Pod given up on
	// survives if it has just started.
	Delete []*corev1.Pod
	// Create has complete Pods, with generateName, ready to send.
	Create []*corev1.Pod
	// Stop has the Pods whose verdict is [policy.Stop]. Delete each, guarded by its
	// resourceVersion, and leave its finalizer. It can have Pods while Status is nil.
	Stop []*corev1.Pod
	// ForceFail has the Pods whose verdict is [policy.ForceFail]. For each, set the
	// conditions and the phase Failed, and then delete it with no grace period.
	// It can have Pods while Status is nil.
	ForceFail []Mark
	// RecheckAt is when to call Next again if nothing changes. It is zero if there is no need to.
	RecheckAt time.Time

	// Verdict is the verdict that the plan carries out.
	Verdict policy.JobVerdict
	// Metrics is what to add to the caller's counters once Status is written.
	Metrics Metrics
}

// RequeueAfter returns the wait until RecheckAt, which is at least a second. It is zero if RecheckAt is.
func (p Plan) RequeueAfter(now time.Time) time.Duration {
	return census.RequeueAfter(p.RecheckAt, now)
}

// Mark is the conditions to set on one Pod, each as by condition.SetForPod.
type Mark struct {
	Pod        *corev1.Pod
	Conditions []corev1.PodCondition
}

// Metrics are increments for the counters that the Job controller exports.
//
// An ignored failure and a release leave no trace in the status, so they are
// reported again for as long as the Pod is seen with its finalizer.
type Metrics struct {
	// FailuresHandled counts the failures that a rule matched, by that rule's action.
	FailuresHandled map[policy.Action]int
	// PodsSucceeded and PodsFailed count what Status newly counts.
	PodsSucceeded, PodsFailed int
	// TerminatedPodsReleased counts the Pods in Release that have finished or are being deleted.
	TerminatedPodsReleased int
}
