// Package workload says what happened to workloads of any kind: Jobs, CronJobs, JobSets, Deployments, and the kinds
// of Kubeflow, Ray, Argo and others.
// [Read] sorts Pods and their owners into workloads, and finds the incidents of each.
//
// An incident is one failure with all that it brought down. For example, if one rank of a training run is preempted and
// the other seven then exit, that is one incident with seven followers, and it is the cluster's fault.
//
//   - A stop by the user, or by the owner's own logic, is no incident. A queue's preemption is one.
//   - One attempt of a gang has at most one incident. A JobSet and Kubeflow's kinds are known to be gangs.
//   - A Job that runs all its Pods at once is taken for a gang if most of them went down and none went on to succeed.
//     There, a Pod that shows an error of its own is no follower.
//   - The Pods of any other Job fail one by one. Those of a Deployment or another server have no incidents.
//
// [Enter] keeps the books of a workload's incidents, and ends a stock Job or JobSet that has used up its budget.
//
// Like the rest of the library, it does no I/O.
package workload

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
)

// Input is all that [Read] goes by.
type Input struct {
	// Evaluator has the rules and the evidence.
	Evaluator policy.Evaluator
	// Owners are typed objects or *unstructured.Unstructured, of any kind, with Kueue's Workloads.
	// An owner that is left out is known only by its name, and goes by its Pods.
	Owners []runtime.Object
	// Pods may belong to any number of workloads.
	Pods []*corev1.Pod
	// Gone has the last copies of Pods that a watch has seen go. They are read like the others.
	// Such a copy should have ended, and should have no finalizer.
	Gone []*corev1.Pod
	Now  time.Time
}

// Workload is an owner with all that it owns. A Pod that has no owner is a workload by itself.
type Workload struct {
	Owner corev1.ObjectReference
	// Outcome is the one in the owner's own status, and is Undecided while the owner goes on. An owner whose status has
	// no say goes by its parts and Pods, a CronJob by its latest run, and a server by its rollout.
	Outcome policy.Outcome
	// EndedAt is when the owner's status got that outcome, or that of a CronJob's latest run.
	// It is zero if that is not known.
	EndedAt time.Time
	// Incidents are in the order of time. A part has those that any of its Pods was in.
	Incidents []Incident
	// Diagnosis says in words what a person needs to know first.
	Diagnosis diagnose.Diagnosis
	// Blame is that of the workload's trouble as a whole. It is Unknown if the diagnosis has a doubt, or if the
	// failures that were counted against the workload disagree. It is empty if nothing is wrong.
	Blame cause.Blame

	// Parts are the owners below this one, with the oldest first, such as the Jobs of a JobSet or the runs of a CronJob.
	// If Kueue has a Workload for this owner, that comes first.
	Parts []Workload
	// Pods are those that the owner owns directly, by name.
	Pods []Pod

	// IsAssumed means that the library does not know how this kind finishes, and has assumed the usual words.
	IsAssumed bool
	// Queue is the part of the summary that says why Kueue does not let the workload run.
	Queue string
	// Restarts and FirstFailedJob are a JobSet's. That Job caused its last restart, or its failure.
	Restarts       int32
	FirstFailedJob string
	// Rollout is set for a Deployment, a StatefulSet and a DaemonSet.
	Rollout *condition.RolloutStatus
}

// Incident is one failure with all that it brought down.
type Incident struct {
	// Culprit names the Pod whose trouble came first, and Node is where it ran. That Pod may be gone, or may still hang.
	Culprit, Node string
	Cause         cause.Cause
	// Followers names the other Pods that the incident brought down. Each is charged
	// to the culprit's cause, and is never said to be at fault itself.
	Followers []string
	// At is when the first Pod failed. Until SettlesAt, late proof can still change the cause. Followers can come later.
	At, SettlesAt time.Time
	// LostDeviceSeconds is the sum of that of its Pods.
	LostDeviceSeconds map[corev1.ResourceName]int64
	// Pods are those that lost their work in it, if Input has them.
	Pods []Pod
}

// Pod is one of the caller's Pods, with its part in what happened.
type Pod struct {
	*corev1.Pod
	// IsFollower means that the Pod probably failed only because another one did.
	IsFollower bool
	// IsStopped means that its owner ended it, so it has not failed by itself.
	IsStopped bool
	// Devices has the amount of each extended resource, such as nvidia.com/gpu. Resource claims come under "claims",
	// because only a claim says what it is for. A share of a GPU comes under "gpu-fraction".
	Devices map[corev1.ResourceName]float64
	// RunSeconds is the time from when a kubelet took the Pod until it ended, or until now.
	RunSeconds int64
	// LostDeviceSeconds is Devices times RunSeconds if the Pod was in an incident.
	// It takes all of the Pod's work to be lost.
	LostDeviceSeconds map[corev1.ResourceName]int64
}

// Read returns one Workload for each highest owner, in the order of namespace, name and kind.
// The time that it takes grows in step with the number of Pods, Events and owners, apart from sorting them.
func Read(in Input) (workloads []Workload) {
	for _, root := range in.forest() {
		w, _ := newReader(&in, root).read(root)
		workloads = append(workloads, w)
	}
	return workloads
}

func (in *Input) forest() []*owner.Owner {
	return owner.Forest(in.Owners, slices.Concat(in.Pods, in.Gone))
}
