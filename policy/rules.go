package policy

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
)

// Rules say what a Job's own spec cannot. They are plain API types that can be a field of a CRD.
//
// Only pending, timeouts and whenJobWouldFail work beside the stock Job controller. The others take
// effect only if your controller runs the Job.
//
// +kubebuilder:object:generate=true
type Rules struct {
	// Pending says when to give up on a Pod that has not started. The first match wins.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Pending []PendingRule `json:"pending,omitempty"`

	// Failures are tried after the Job's own podFailurePolicy. The first match wins,
	// and a failure that none matches counts. If one of them has exitCodes, a deleted Pod
	// is not counted until it has ended, unless the Job has a backoffLimitPerIndex.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Failures []FailureRule `json:"failures,omitempty"`

	// MaxIgnored is how many failures may be ignored. One more fails the Job,
	// with the reason MaxIgnoredExceeded. If unset, there is no limit.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	MaxIgnored *int32 `json:"maxIgnored,omitempty"`

	// Backoff replaces Kubernetes' delay before a failed Pod is replaced.
	// +optional
	Backoff *Backoff `json:"backoff,omitempty"`

	// Timeouts limit how long a Pod may be in three states. They apply beside the pending rules.
	// +optional
	Timeouts *Timeouts `json:"timeouts,omitempty"`

	// FreeRetries limits how many failures the failure rules may ignore. Past that, such a
	// failure counts. What the Job's own podFailurePolicy ignores is left out. If unset, there is no limit.
	// +optional
	FreeRetries *FreeRetries `json:"freeRetries,omitempty"`

	// WaitForProof delays the verdict on a failed Pod that holds a device by up to 35 seconds, if a failure rule would
	// ignore the failure once a node's agent reported a fault. The Pod's action is Wait, and it is not replaced until
	// then. It needs evidence. Without it, the result depends on whether the controller or the agent is faster.
	// +optional
	WaitForProof bool `json:"waitForProof,omitempty"`

	// WhenJobWouldFail says how much giving up on Pods may cost their Job.
	//
	// If it is unset, then while the Job has running Pods, a stall is not given up on if that would take the
	// Job or the Pod's index past half of its retries. That does not apply if the workload is to blame,
	// if the Job's podFailurePolicy ignores the Pod, or if a rule on its conditions or its cause asks to fail on it.
	// +optional
	WhenJobWouldFail WhenJobWouldFail `json:"whenJobWouldFail,omitempty"`
}

// WhenJobWouldFail says whether pending rules and timeouts may fail a Job.
//
// +kubebuilder:validation:Enum=Proceed;HoldBack
type WhenJobWouldFail string

const (
	// Proceed gives up on every Pod whose time is up, even if the Job then fails and its running Pods are deleted.
	Proceed WhenJobWouldFail = "Proceed"
	// HoldBack spares what the default spares, and also any Pod whose failure would fail the Job or its index.
	HoldBack WhenJobWouldFail = "HoldBack"
)

// FreeRetries is a number that grows with the size of a Job: base, plus perPod times its parallelism.
//
// +kubebuilder:object:generate=true
type FreeRetries struct {
	// Base is what every Job gets.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Base int32 `json:"base,omitempty"`

	// PerPod is added for each Pod that the Job may run at once.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	PerPod int32 `json:"perPod,omitempty"`
}

// PendingRule gives up on a Pending Pod whose cause has lasted too long. All its
// matchers must hold. It spares a Pod whose main container is running or has succeeded,
// unless the workload is to blame or the rule names the stuck container.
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

	// AfterSeconds is how long the stall must last. In a rule that selects on
	// blame, reasons, messages or signatures, it is how long those must have matched.
	// +required
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	AfterSeconds int32 `json:"afterSeconds"`

	// Condition is set on the Pod along with PendingTimeout, for a podFailurePolicy
	// to match. It may not be one that Kubernetes owns.
	// +optional
	Condition corev1.PodConditionType `json:"condition,omitempty"`

	// Reasons, if set, must include the reason of the cause, such as FailedMount.
	// ErrImagePull and ImagePullBackOff stand for each other.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=1024
	Reasons []string `json:"reasons,omitempty"`

	// MessageRegex, if set, must match somewhere in the message of the cause. Its syntax is RE2.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	MessageRegex string `json:"messageRegex,omitempty"`

	// Signatures, if set, must include the name of the site's own signature that gave the blame.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	Signatures []string `json:"signatures,omitempty"`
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
	// +kubebuilder:validation:items:Enum=Unschedulable;NodeSilent;SandboxNotReady;Starting;InvalidImageName;ImagePull;ConfigError;RuntimeError;CrashLoop;ExitCode;OutOfMemory;StartError;StorageLimit;PodDeadline;AdmissionRejected;NodePressure;NodeShutdown;NodeLost;Preempted;Drained;TaintEviction;Disrupted;Deleted;Unexplained;ProbeFailed;HookFailed;NodeFault;Unresponsive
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
	// reads an exit code that the kubelet or the runtime invents. It reads a sidecar
	// only if that is at fault or is named in containers.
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

	// Reasons, if set, must include the reason of the cause, such as OutOfcpu.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=1024
	Reasons []string `json:"reasons,omitempty"`

	// Signatures, if set, must include the name of the site's own signature that gave the blame.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	Signatures []string `json:"signatures,omitempty"`

	// Symptoms, if set, must include the symptom that the program's last output shows.
	// A program can print anything, so ignore failures by their symptom only if you trust your programs.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:Enum=ProgramError;MissingFile;HostMemory;DeviceMemory;SharedMemory;DeviceFault;DeviceError;DiskFull;StorageError;NetworkError;Killed;PeerLost;AccessDenied;WrongPlatform
	Symptoms []cause.Symptom `json:"symptoms,omitempty"`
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
	// +kubebuilder:validation:items:Minimum=-2147483648
	// +kubebuilder:validation:items:Maximum=2147483647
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
	// +kubebuilder:validation:Maximum=2147483647
	BaseSeconds *int32 `json:"baseSeconds,omitempty"`

	// MaxSeconds is the longest delay. It is 600 if unset.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	MaxSeconds *int32 `json:"maxSeconds,omitempty"`

	// SkipIgnored keeps ignored failures from adding a delay. In Kubernetes they
	// do, so that draining three Pods costs 40 seconds.
	// +optional
	SkipIgnored bool `json:"skipIgnored,omitempty"`
}

// Timeouts limit how long a Pod may be in a state that Kubernetes would leave it in
// for ever. Each is off unless it is set.
//
// +kubebuilder:object:generate=true
type Timeouts struct {
	// StartSeconds is how long a Pod may stay Pending after it is bound to a node, whatever
	// the causes are. That includes its init containers. The verdict is then MarkPendingFailed.
	// It spares a Pod that has run before, and one whose main container is running or has succeeded.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	StartSeconds *int32 `json:"startSeconds,omitempty"`

	// DoomedSeconds is how long a Pod may keep running after one of its app containers has failed
	// for good. The verdict is then Stop. A Pod whose main container succeeded is never stopped,
	// and neither is one that a rule to restart all containers can still revive.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	DoomedSeconds *int32 `json:"doomedSeconds,omitempty"`

	// TerminatingSeconds is how long a Pod may stay past its grace period on a Node that has
	// stopped answering. The verdict is then ForceFail. It needs evidence that has the Node.
	// The program may still be running on that node when its replacement starts.
	// It is held back while most Nodes of that Node's zone are not ready.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	TerminatingSeconds *int32 `json:"terminatingSeconds,omitempty"`
}
