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
	// Starting means no error shows: an image is being pulled, or an init container runs.
	Starting Kind = "Starting"
	// InvalidImageName means an image reference is malformed.
	InvalidImageName Kind = "InvalidImageName"
	// ImagePull stands for all the reasons that a failing pull flaps between.
	ImagePull Kind = "ImagePull"
	// ConfigError means a container cannot be configured, as when a Secret or key is missing.
	ConfigError Kind = "ConfigError"
	// RuntimeError means the runtime cannot create or start a container.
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
	// NodeLost means the node is gone or out of reach.
	NodeLost Kind = "NodeLost"
	// Preempted means the scheduler or the kubelet made room for another Pod.
	Preempted Kind = "Preempted"
	// Drained means the Pod was evicted through the API.
	Drained Kind = "Drained"
	// TaintEviction means a NoExecute taint on the node or on a device removed the Pod.
	TaintEviction Kind = "TaintEviction"
	// Disrupted means DisruptionTarget is set, with none of the known reasons.
	Disrupted Kind = "Disrupted"
	// Deleted means someone deleted the Pod and left no reason.
	Deleted Kind = "Deleted"
	// Unexplained means the Pod failed and shows no evidence.
	Unexplained Kind = "Unexplained"
)

// Kinds returns every kind, in a new slice.
func Kinds() []Kind {
	return []Kind{
		SchedulingGated, Unschedulable, NodeSilent, SandboxNotReady, Starting,
		InvalidImageName, ImagePull, ConfigError, RuntimeError, CrashLoop,
		ExitCode, OutOfMemory, StartError, StorageLimit, PodDeadline, AdmissionRejected,
		NodePressure, NodeShutdown, NodeLost, Preempted, Drained, TaintEviction, Disrupted,
		Deleted, Unexplained,
	}
}

// IsStall reports whether a Pending Pod can be stuck on this kind, so that a
// pending rule may time it. SchedulingGated is a queue, not a stall.
func (k Kind) IsStall() bool {
	switch k {
	case Unschedulable, NodeSilent, SandboxNotReady, Starting, InvalidImageName, ImagePull, ConfigError, RuntimeError, CrashLoop:
		return true
	default:
		return false
	}
}

// Blame is whose fault a cause is. Later releases may be able to place a blame
// that is Unknown today.
type Blame string

const (
	// Workload means the Pod's own code or spec is at fault: a retry will likely fail again.
	Workload Blame = "Workload"
	// Infrastructure means the cluster is at fault: a retry may well succeed.
	Infrastructure Blame = "Infrastructure"
	// Unknown means the Pod does not tell.
	Unknown Blame = "Unknown"
)

// usualBlame holds unless the evidence's message says otherwise.
func (k Kind) usualBlame() Blame {
	switch k {
	case ExitCode, OutOfMemory, StartError, StorageLimit, PodDeadline, CrashLoop, InvalidImageName, ConfigError:
		return Workload
	case NodePressure, NodeShutdown, NodeLost, NodeSilent, Preempted, Drained, TaintEviction, Disrupted, AdmissionRejected:
		return Infrastructure
	default:
		return Unknown
	}
}
