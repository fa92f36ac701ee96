// Package signal reads what node agents and queues report. Its tables say which reports prove a fault.
package signal

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// Kind is one sort of fault that is reported of a node.
type Kind struct {
	// Name becomes the proof of a cause.
	Name string
	// Device is what a Pod must hold to be harmed. It is empty if the fault harms every Pod.
	Device Device
	// Within is how soon after the report a failure must come to be explained by it.
	Within time.Duration
	// IsContained is true of a fault that ends one program and leaves the device usable.
	IsContained bool
}

// BuiltIn begins the name of each proof that is not a site's own.
const BuiltIn = "builtin/"

// IsOfSite reports whether the name of a proof is that of one of the site's own signatures.
func IsOfSite(proof string) bool { return proof != "" && !strings.HasPrefix(proof, BuiltIn) }

// faultyConditions has the types of the conditions that prove a fault, and what each one harms.
func faultyConditions(conditionType corev1.NodeConditionType) (harms Device, known bool) {
	switch conditionType {
	case "KernelDeadlock", "ReadonlyFilesystem", "XfsShutdown", "CperHardwareErrorFatal", "DiskBadBlock", // node-problem-detector
		"KubeletUnhealthy", "ContainerRuntimeUnhealthy", "CorruptDockerOverlay2",
		"KernelReady", "NetworkingReady", "StorageReady", "ContainerRuntimeReady", // EKS
		"FilesystemCorruptionProblem", "KubeletProblem", "ContainerRuntimeProblem": // AKS
		return "", true
	case "AcceleratedHardwareReady", // EKS
		"XidCriticalError",                                // GKE
		"GPUMissing", "NVLinkStatusInactive", "XIDErrors", // AKS
		"SysLogsXIDError", "SysLogsGPUFallenOff", "GpuMemWatch", "GpuNvlinkWatch", "GpuPcieWatch", "GpuDriverWatch": // NVSentinel
		return GPU, true
	case "IBLinkFlapping": // AKS
		return rdma, true
	}
	return "", false
}

// OfCondition returns the fault that a condition of a Node reports, if it reports one.
func OfCondition(c *corev1.NodeCondition) (Kind, bool) {
	if c.Type == corev1.NodeReady || !condition.IsBadForNode(*c) {
		return Kind{}, false
	}
	// Some agents set their condition for codes that prove nothing, so a quoted code decides.
	if code, quoted := worstXid(c.Reason + " " + c.Message); quoted {
		return ofXid(code)
	}
	harms, known := faultyConditions(c.Type)
	return Kind{Name: BuiltIn + string(c.Type), Device: harms, Within: window.BlockedOnDevice}, known
}

// OfEvent returns the fault that an Event on a Node or a Pod reports, if it reports one.
func OfEvent(ev *corev1.Event) (Kind, bool) {
	if quotesTheWorkload(ev.Reason) || strings.HasSuffix(ev.Reason, "IsHealthy") {
		return Kind{}, false
	}
	if change, isChange := strings.CutPrefix(event.Text(ev), "Node condition "); isChange && ev.InvolvedObject.Kind == "Node" {
		name, rest, _ := strings.Cut(change, " is now: ")
		status, rest, _ := strings.Cut(rest, ",")
		return OfCondition(&corev1.NodeCondition{Type: corev1.NodeConditionType(name), Status: corev1.ConditionStatus(status), Message: rest})
	}
	code, _ := worstXid(ev.Message)
	return ofXid(code)
}

// quotesTheWorkload is true of the Events that hold text which a workload chooses, such as a
// probe's output or the name of a process. Otherwise any program could claim that its GPU had failed.
func quotesTheWorkload(reason string) bool {
	switch reason {
	case "Scheduled", "FailedScheduling", "NotTriggerScaleUp", "FailedMount", "FailedAttachVolume", "FailedMapVolume", "FailedCreatePodSandBox",
		"Pulling", "Pulled", "InspectFailed", "ErrImageNeverPull", "Created", "Started", "Failed", "BackOff", "Killing",
		"Unhealthy", "ProbeWarning", "FailedPostStartHook", "FailedPreStopHook", "InvalidEnvironmentVariableNames", "DNSConfigForming",
		"SystemOOM", "OOMKilling", "TaskHung", "KernelOops":
		return true
	}
	return false
}
