// Package plan is the whole Job controller as one pure function, for a
// controller that runs Jobs itself under spec.managedBy.
//
// Give [Next] a Job and its Pods, carry out the [Plan] in the order of its
// fields, and call Next again whenever one of them changes or RecheckAt comes.
// The caller may stop after any step, lose its Memory, or read from a cache that
// lags: no result is lost or counted twice, and the API server accepts every status.
package plan

import (
	"time"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/census"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// Input is all that a plan depends on.
type Input struct {
	// Evaluator holds the rules and names the finalizer. The zero value is Kubernetes.
	Evaluator policy.Evaluator
	// Job must be a stored Job, with a UID.
	Job *batchv1.Job
	// Pods must include all the Job's own. Others are left alone; nothing is adopted.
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

// Plan is what to do next, in the order of the fields.
type Plan struct {
	// Memory is for the next call. Keep it first, whether or not the steps below succeed.
	Memory policy.Memory
	// Status is to be written before all else, guarded by the Job's resourceVersion;
	// stop if that fails. Write it even if it is unchanged, as that is what catches
	// a stale Job. It is nil only if there is nothing at all to do.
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
	// RecheckAt is when to call Next again if nothing changes; zero for never.
	RecheckAt time.Time

	// Verdict is the verdict that the plan carries out.
	Verdict policy.JobVerdict
	// Metrics is what to add to the caller's counters once Status is written.
	Metrics Metrics
}

// RequeueAfter returns the wait until RecheckAt: at least a second, and zero for never.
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
