package policy

import (
	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// Rules say what a Job's own spec cannot. They are plain API types that drop
// into a CRD. All but pending bind only a caller that runs the Job itself; beside
// the stock Job controller, set pending alone.
//
// +kubebuilder:object:generate=true
type Rules struct {
	// Pending says when to give up on a Pod that has not started. The first match wins.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Pending []PendingRule `json:"pending,omitempty"`

	// Failures are tried after the Job's own podFailurePolicy. The first match wins,
	// and a failure that none matches counts. They need a result to judge, so
	// having any makes a deleted Pod wait for its terminal phase.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Failures []FailureRule `json:"failures,omitempty"`

	// MaxIgnored caps the free retries: one more ignored failure fails the Job
	// with reason MaxIgnoredExceeded. If unset, there is no cap.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MaxIgnored *int32 `json:"maxIgnored,omitempty"`

	// Backoff replaces Kubernetes' delay before a failed Pod is replaced.
	// +optional
	Backoff *Backoff `json:"backoff,omitempty"`
}

// PendingRule gives up on a Pending Pod whose cause has lasted too long. All its
// matchers must hold.
//
// +kubebuilder:object:generate=true
type PendingRule struct {
	// Name shows in verdicts and messages. It must be unique in the list.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	Name string `json:"name,omitempty"`

	// Causes are the kinds of stall that the rule times.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:Enum=Unschedulable;NodeSilent;SandboxNotReady;Starting;InvalidImageName;ImagePull;ConfigError;RuntimeError;CrashLoop
	Causes []cause.Kind `json:"causes"`

	// Blame, if set, must include the stall's blame.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:Enum=Workload;Infrastructure;Unknown
	Blame []cause.Blame `json:"blame,omitempty"`

	// Containers, if set, must include the container that is stuck.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=63
	Containers []string `json:"containers,omitempty"`

	// AfterSeconds is how long the cause must last.
	// +required
	// +kubebuilder:validation:Minimum=1
	AfterSeconds int32 `json:"afterSeconds"`

	// Condition is set on the Pod along with PendingTimeout, for a podFailurePolicy
	// to match. It may not be one that Kubernetes owns.
	// +optional
	Condition corev1.PodConditionType `json:"condition,omitempty"`
}

// FailureRule says what a failed Pod means for its Job. It needs at least one
// matcher, and all that it has must hold.
//
// +kubebuilder:object:generate=true
type FailureRule struct {
	// Name must be unique in the list. A Job that the rule fails gets the reason
	// PodFailurePolicy_<name>, or the rule's position if it has no name.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	Name string `json:"name,omitempty"`

	// Action is as in a podFailurePolicy. FailIndex acts as Count in a Job without backoffLimitPerIndex.
	// +required
	// +kubebuilder:validation:Enum=Count;Ignore;FailIndex;FailJob
	Action Action `json:"action"`

	// Causes must include the kind of the Pod's cause.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:Enum=Unschedulable;NodeSilent;SandboxNotReady;Starting;InvalidImageName;ImagePull;ConfigError;RuntimeError;CrashLoop;ExitCode;OutOfMemory;StartError;StorageLimit;PodDeadline;AdmissionRejected;NodePressure;NodeShutdown;NodeLost;Preempted;Drained;TaintEviction;Disrupted;Deleted;Unexplained
	Causes []cause.Kind `json:"causes,omitempty"`

	// Blame must include the blame of the Pod's cause.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:Enum=Workload;Infrastructure;Unknown
	Blame []cause.Blame `json:"blame,omitempty"`

	// Containers must include the container at fault or, if the rule has
	// exitCodes, one that exited so.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=63
	Containers []string `json:"containers,omitempty"`

	// ExitCodes must hold for some container. Unlike a podFailurePolicy, it never
	// reads the 137 that the kubelet invents, nor a sidecar that is neither at
	// fault nor named in containers.
	// +optional
	ExitCodes *ExitCodeRequirement `json:"exitCodes,omitempty"`

	// PodConditions must include a pattern that one of the Pod's conditions fits.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	PodConditions []PodConditionPattern `json:"podConditions,omitempty"`

	// MessageRegex, in RE2 syntax, must match somewhere in the cause's message or
	// in the termination message of the container that exitCodes holds for.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	MessageRegex string `json:"messageRegex,omitempty"`
}

// ExitCodeRequirement tests an exit code. Zero never passes.
//
// +kubebuilder:object:generate=true
type ExitCodeRequirement struct {
	// Operator is In or NotIn.
	// +required
	// +kubebuilder:validation:Enum=In;NotIn
	Operator batchv1.PodFailurePolicyOnExitCodesOperator `json:"operator"`

	// Values are the codes, in any order.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=255
	Values []int32 `json:"values"`
}

// PodConditionPattern describes a Pod condition.
//
// +kubebuilder:object:generate=true
type PodConditionPattern struct {
	// Type is the condition's type.
	// +required
	Type corev1.PodConditionType `json:"type"`

	// Status is True if unset.
	// +optional
	// +kubebuilder:validation:Enum="True";"False";Unknown
	Status corev1.ConditionStatus `json:"status,omitempty"`

	// Reason, if set, must be the condition's reason.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Reason string `json:"reason,omitempty"`
}

// Backoff is a delay that doubles with each failure in a row.
//
// +kubebuilder:object:generate=true
type Backoff struct {
	// BaseSeconds is the first delay. It is 10 if unset.
	// +optional
	// +kubebuilder:validation:Minimum=1
	BaseSeconds *int32 `json:"baseSeconds,omitempty"`

	// MaxSeconds is the longest delay. It is 600 if unset.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxSeconds *int32 `json:"maxSeconds,omitempty"`

	// SkipIgnored keeps ignored failures from adding a delay. In Kubernetes they
	// do, so that draining three Pods costs 40 seconds.
	// +optional
	SkipIgnored bool `json:"skipIgnored,omitempty"`
}

// DefaultPendingRules returns rules that give up only on a Pod that shows an
// error: a malformed image name after 1 minute; a failing pull or a missing
// Secret or key after 5 minutes if the workload is to blame; and those two
// otherwise, or a runtime error, after 15 minutes. The first three also set
// ConfigIssue. A Pod that is queued, unschedulable or merely slow never times out.
func DefaultPendingRules() []PendingRule {
	workload := func() []cause.Blame { return []cause.Blame{cause.Workload} }
	return []PendingRule{
		{Name: "invalid-image", Causes: []cause.Kind{cause.InvalidImageName}, AfterSeconds: 60, Condition: condition.ConfigIssue},
		{Name: "missing-image", Causes: []cause.Kind{cause.ImagePull}, Blame: workload(), AfterSeconds: 5 * 60, Condition: condition.ConfigIssue},
		{Name: "bad-config", Causes: []cause.Kind{cause.ConfigError}, Blame: workload(), AfterSeconds: 5 * 60, Condition: condition.ConfigIssue},
		{Name: "cannot-start", Causes: []cause.Kind{cause.ImagePull, cause.ConfigError, cause.RuntimeError}, AfterSeconds: 15 * 60},
	}
}
