package cause

// Kind is a class of causes. Later releases may add kinds.
type Kind string

// The kinds of a Pod that has not started.
const (
	// SchedulingGated means the Pod is queued on purpose. It has no clock.
	SchedulingGated Kind = "SchedulingGated"
	// Unschedulable means no node fits, or no scheduler acts.
	Unschedulable Kind = "Unschedulable"
	// NodeSilent means the Pod is bound, but its kubelet has reported nothing.
	NodeSilent Kind = "NodeSilent"
	// SandboxNotReady means volumes or network are not ready. Before Kubernetes
	// 1.36 a slow image pull looks the same.
	SandboxNotReady Kind = "SandboxNotReady"
	// Starting means no error shows: an image is being pulled, or an init container runs. A container
	// that waits for a reason which this package does not know is Starting too, and keeps its message.
	Starting Kind = "Starting"
	// InvalidImageName means an image reference is malformed.
	InvalidImageName Kind = "InvalidImageName"
	// ImagePull stands for all the reasons that a failing pull flaps between.
	ImagePull Kind = "ImagePull"
	// ConfigError means a container cannot be configured, as when a Secret or key is missing.
	ConfigError Kind = "ConfigError"
	// RuntimeError means the runtime cannot create or start a container. It also takes a waiting
	// reason that this package does not know, if that reason or its message reads as an error.
	RuntimeError Kind = "RuntimeError"
	// CrashLoop means a container is being restarted in place. A Running Pod can show it too.
	CrashLoop Kind = "CrashLoop"
)

// The kinds of a Pod that has ended or is being deleted.
const (
	// ExitCode means a container exited with a code other than zero.
	ExitCode Kind = "ExitCode"
	// OutOfMemory means a container was OOM-killed, whatever its exit code.
	OutOfMemory Kind = "OutOfMemory"
	// StartError means a container's command could not be run.
	StartError Kind = "StartError"
	// StorageLimit means the Pod exceeded its own ephemeral storage limit.
	StorageLimit Kind = "StorageLimit"
	// PodDeadline means the Pod's own activeDeadlineSeconds ran out.
	PodDeadline Kind = "PodDeadline"
	// AdmissionRejected means the kubelet refused the Pod.
	AdmissionRejected Kind = "AdmissionRejected"
	// NodePressure means the kubelet evicted the Pod because the node ran short.
	NodePressure Kind = "NodePressure"
	// NodeShutdown means the node was shutting down.
	NodeShutdown Kind = "NodeShutdown"
	// NodeLost means the node is gone, is out of reach, or lost power while the Pod ran.
	NodeLost Kind = "NodeLost"
	// Preempted means the scheduler, the kubelet or a queue made room for another Pod.
	Preempted Kind = "Preempted"
	// Drained means the Pod was evicted through the API, or deleted from a node that is being removed.
	Drained Kind = "Drained"
	// TaintEviction means a NoExecute taint on the node or on a device removed the Pod.
	TaintEviction Kind = "TaintEviction"
	// Disrupted means the cluster or a queue stopped the Pod, for a reason that has no kind of its own.
	Disrupted Kind = "Disrupted"
	// Deleted means someone deleted the Pod and left no reason.
	Deleted Kind = "Deleted"
	// Unexplained means the Pod failed and shows no reason.
	Unexplained Kind = "Unexplained"
)

// NodeFault means a device that the Pod holds has failed, and the Pod still runs or ran on until it was deleted.
// No built-in rule acts on a Pod that still runs.
const NodeFault Kind = "NodeFault"

// Unresponsive means the Pod still runs, but all its peers have failed because it did not answer. Its blame is Unknown.
// One Pod alone cannot show that, so only [Evidence.First] returns it.
const Unresponsive Kind = "Unresponsive"

// The kinds that only [Evidence] can tell.
const (
	// ProbeFailed means the kubelet killed a container because its liveness or startup probe failed.
	ProbeFailed Kind = "ProbeFailed"
	// HookFailed means the kubelet killed a container because its postStart hook failed.
	HookFailed Kind = "HookFailed"
	// CreateRefused means the API server refuses to create a Job's Pods. It is never a Pod's cause.
	CreateRefused Kind = "CreateRefused"
)

// Kinds returns every kind, in a new slice.
func Kinds() []Kind {
	return []Kind{
		SchedulingGated, Unschedulable, NodeSilent, SandboxNotReady, Starting,
		InvalidImageName, ImagePull, ConfigError, RuntimeError, CrashLoop,
		ExitCode, OutOfMemory, StartError, StorageLimit, PodDeadline, AdmissionRejected,
		NodePressure, NodeShutdown, NodeLost, Preempted, Drained, TaintEviction, Disrupted,
		Deleted, Unexplained, ProbeFailed, HookFailed, CreateRefused, NodeFault, Unresponsive,
	}
}

// IsStall reports whether a Pending Pod can be stuck on this kind, so that a
// pending rule may time it. SchedulingGated is a queue, not a stall.
func (k Kind) IsStall() bool {
	switch k {
	case Unschedulable, NodeSilent, SandboxNotReady, Starting,
		InvalidImageName, ImagePull, ConfigError, RuntimeError, CrashLoop:
		return true
	default:
		return false
	}
}
