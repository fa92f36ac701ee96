package workload

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
)

// Books is the record of one workload's incidents, which outlives its Pods. It fits in the status of a CRD, takes at
// most 30 KiB as JSON, and every later release reads it. It has no text that a program has written.
// Compare Books with equality.Semantic.DeepEqual.
//
// +kubebuilder:object:generate=true
type Books struct {
	// Workload is the highest owner, such as a Job, a JobSet or a CronJob.
	// +optional
	Workload corev1.ObjectReference `json:"workload,omitzero"`
	// MaxCounted is the budget that the workload had when the books were last changed. It is unset if there was none.
	// Each run of a CronJob has that budget to itself.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	MaxCounted *int32 `json:"maxCounted,omitempty"`
	// Counted is how many incidents were at the workload's cost. For a CronJob it is the sum of all runs.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Counted int32 `json:"counted"`
	// Free is how many incidents cost the workload nothing.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Free int32 `json:"free"`
	// ByBlame is how many incidents there were with each blame: Workload, Infrastructure or Unknown.
	// +optional
	// +kubebuilder:validation:MaxProperties=16
	ByBlame map[cause.Blame]int32 `json:"byBlame,omitempty"`
	// LostDeviceSeconds is what all the incidents cost, for each resource such as nvidia.com/gpu.
	// +optional
	// +kubebuilder:validation:MaxProperties=8
	LostDeviceSeconds map[corev1.ResourceName]int64 `json:"lostDeviceSeconds,omitempty"`
	// Incidents are the last 20, with the newest first. There are fewer only if 20 would not fit.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Incidents []Entry `json:"incidents,omitempty"`
	// Memory is all else that must be remembered. It is opaque, and begins with a format version.
	// +optional
	// +kubebuilder:validation:MaxLength=30720
	Memory string `json:"memory,omitempty"`
}

// Entry is one incident in the books.
//
// +kubebuilder:object:generate=true
type Entry struct {
	// At is when the first Pod failed.
	At metav1.Time `json:"at"`
	// Run names the Job of a CronJob that had the incident. It is empty for other workloads.
	// +optional
	Run string `json:"run,omitempty"`
	// Charge is what the incident cost the workload.
	Charge Charge `json:"charge"`
	// Culprit names the Pod whose trouble came first.
	// +optional
	Culprit string `json:"culprit,omitempty"`
	// Node is where the culprit ran.
	// +optional
	Node string `json:"node,omitempty"`
	// Cause is the kind of the culprit's trouble, such as ExitCode or Preempted.
	Cause cause.Kind `json:"cause"`
	// Blame says whose fault that was.
	Blame cause.Blame `json:"blame"`
	// Scope is how far a fault of the infrastructure reached.
	// +optional
	Scope cause.Scope `json:"scope,omitempty"`
	// Symptom is what the culprit's last output said went wrong.
	// +optional
	Symptom cause.Symptom `json:"symptom,omitempty"`
	// ExitCode is that of the culprit's container.
	// +optional
	// +kubebuilder:validation:Minimum=-2147483648
	// +kubebuilder:validation:Maximum=2147483647
	ExitCode int32 `json:"exitCode,omitempty"`
	// Followers is how many other Pods the incident brought down.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Followers int32 `json:"followers,omitempty"`
	// LostDeviceSeconds is what this incident cost.
	// +optional
	// +kubebuilder:validation:MaxProperties=8
	LostDeviceSeconds map[corev1.ResourceName]int64 `json:"lostDeviceSeconds,omitempty"`
	// Summary says what happened in a sentence or two.
	Summary string `json:"summary"`
}

// Charge is what an incident cost its workload. Later releases may add values.
type Charge string

const (
	// Free means that the cluster was at fault, that a queue stopped the workload, or that a rule ignores the failure.
	// An incident is also free if its culprit was gone before it could be seen.
	Free Charge = "Free"
	// Counted means that the incident used up one of the budget's retries. An unproved blame is counted too.
	Counted Charge = "Counted"
	// Final means that the incident was counted, and that it passed the budget or matched a FailJob rule.
	Final Charge = "Final"
)
