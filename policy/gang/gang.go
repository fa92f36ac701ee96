// Package gang judges a gang: Pods that live and die together, such as the ranks of a training run.
//
// When one Pod of a gang fails, the others soon exit too. So the thing to judge is the attempt, and [Next] says
// whether to restart it, at whose cost, and away from which node. Like the rest of the library, it does no I/O.
//
// On each look, the caller does this:
//
//  1. It lists the Pods of State.Attempt and those of earlier attempts, gathers evidence about them, and calls [Next].
//  2. It stores the State of the [Verdict]. If that fails, it stops here.
//  3. It deletes the Pods in the verdict's Delete.
//  4. On [Start], it creates the Pods that this attempt lacks. It
//     applies State.Advice to their spec, and puts the attempt in their names.
//  5. It sleeps until a Pod, an Event or a Node changes, or until RecheckAt.
//
// The caller may crash between any two steps, and one attempt still costs at most one restart. Its cache may
// lag, but must not go back in time. The Pods should have the restartPolicy Never, because a container that the
// kubelet restarts in place ends the attempt only under a pending rule on CrashLoop. The example shows the whole loop.
//
// A gang is not elastic. If its Pods can be replaced one at a time, it is a Job.
package gang

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/retry"
)

// Input is all that [Next] goes by.
type Input struct {
	// Evaluator has the rules and the evidence. Its pending rules, failure rules, backoff and startSeconds apply, and
	// FailIndex acts as Count. These do not apply: maxIgnored, freeRetries, whenJobWouldFail, waitForProof, doomedSeconds,
	// terminatingSeconds, and a Memory that it was given. A gang has its own way for each of those.
	Evaluator policy.Evaluator
	// Size is how many Pods an attempt has. A change ends the attempt, at no cost.
	Size int
	// Pods are those of State.Attempt, in any order.
	Pods []*corev1.Pod
	// Earlier are the Pods of older attempts that still exist. The next attempt starts once they have ended.
	Earlier []*corev1.Pod
	// Leaders are names of Pods of this attempt, such as an MPI launcher. If there are any, the gang succeeds once they
	// have all finished their work. It does not if another Pod was stopped from outside before that, or had failed long
	// before, because the leaders may then have only written a checkpoint.
	Leaders []string
	// Suspended ends the attempt at no cost, and keeps the next one from starting.
	Suspended bool
	// Revision is any text that stands for the spec, such as a hash of the template. A change
	// ends the attempt, at no cost. An empty Revision is no change, and a State that has none adopts it.
	Revision string
	// MaxCounted is how many restarts may be at the workload's cost, and MaxFree how many may be free.
	// Past MaxFree, a restart is counted.
	MaxCounted, MaxFree int32
	// ForgiveAfter gives one counted restart back for each such span that the gang has run without one, so that
	// a long run does not fail of a few crashes that are far apart. Only time in which all the Pods had started counts.
	// Zero means never.
	ForgiveAfter time.Duration
	// Limits says how far State.Advice may go.
	Limits retry.Limits
	// State is the one that was last stored. It is zero at the start.
	State State
	// CacheBehind says that Pods may lack some that exist, so that a missing Pod proves nothing.
	// No attempt begins while it is set, because Earlier may lack some too.
	CacheBehind bool
	// Refusal is the API server's error, if the caller's last try to create a Pod of this attempt failed.
	// The diagnosis tells of it.
	Refusal string
	Now     time.Time
}

// State is what the caller stores between looks. It fits in the status of a CRD, and every later release reads it.
// Compare States with equality.Semantic.DeepEqual.
//
// +kubebuilder:object:generate=true
type State struct {
	// Attempt numbers the present attempt, from zero. A restart that costs nothing raises only this.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Attempt int32 `json:"attempt,omitempty"`
	// Counted is how many restarts were at the workload's cost, less those that have been forgiven.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Counted int32 `json:"counted,omitempty"`
	// Free is how many restarts were free.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Free int32 `json:"free,omitempty"`
	// Advice is how the Pods of this attempt should differ from the original spec.
	// +optional
	Advice retry.Advice `json:"advice,omitzero"`
	// Memory is all else that must be remembered. It is opaque, and begins with a format version.
	// It takes a few kilobytes, and up to 22 bytes for each Pod.
	// +optional
	Memory string `json:"memory,omitempty"`
}

// Action is what the caller is to do about the gang.
type Action string

const (
	// Start means create the Pods that this attempt lacks. It holds until all of them have been seen.
	Start Action = "Start"
	// Run means leave the Pods alone. Create none, so that a Pod which has vanished is never replaced alone.
	Run Action = "Run"
	// Wait means the attempt has failed and late proof of the cause may still arrive,
	// or the next attempt cannot start yet.
	Wait Action = "Wait"
	// Restart means the attempt is over. It comes once, with State.Attempt raised.
	Restart Action = "Restart"
	// Suspend means create nothing, because the gang is suspended.
	// An attempt that had begun is first ended by one Restart.
	Suspend Action = "Suspend"
	// Fail means the gang has failed for good.
	Fail Action = "Fail"
	// Succeed means every Pod, or every leader, has finished its work. It is final too.
	Succeed Action = "Succeed"
)

// Verdict is what to do about the gang, and why.
type Verdict struct {
	Action Action
	// State must be stored before anything is deleted or created.
	State State
	// Delete has the Pods of Earlier. On Restart, Fail and Succeed, and while the gang is suspended, it also has those of
	// Pods that have not ended. It is in the order of names, and leaves out the Pods that are being deleted already.
	Delete []*corev1.Pod
	// RecheckAt is when time alone changes the verdict. It is zero if that never happens, and is always set on Wait.
	RecheckAt time.Time
	// Diagnosis says what is going on. From a failure until the next Start, and after Fail, it tells of the culprit.
	Diagnosis diagnose.Diagnosis
}

// RequeueAfter returns the wait until RecheckAt, which is at least a second. It is zero if RecheckAt is.
func (v Verdict) RequeueAfter(now time.Time) time.Duration {
	return census.RequeueAfter(v.RecheckAt, now)
}
