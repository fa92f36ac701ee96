// Package signal reads what node agents and queues report. Its tables say which reports prove a fault.
package signal

import (
	"slices"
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
	// Poll is how late the agent can report a fault that it finds only by checking.
	// It is zero for an agent that reports at once.
	Poll time.Duration
}

// BuiltIn begins the name of each proof that is not a site's own.
const BuiltIn = "builtin/"

// IsOfSite reports whether the name of a proof is that of one of the site's own signatures.
func IsOfSite(proof string) bool { return proof != "" && !strings.HasPrefix(proof, BuiltIn) }

// agentCondition is what is known of a type of condition that proves a fault.
type agentCondition struct {
	harms Device
	poll  time.Duration
}

func agentConditionOf(conditionType corev1.NodeConditionType) (_ agentCondition, known bool) {
	switch conditionType {
	// node-problem-detector
	case "KernelDeadlock", "ReadonlyFilesystem", "XfsShutdown", "CperHardwareErrorFatal", "DiskBadBlock",
		"KubeletUnhealthy", "ContainerRuntimeUnhealthy", "CorruptDockerOverlay2",
		"KernelReady", "NetworkingReady", "StorageReady", "ContainerRuntimeReady", // EKS
		"FilesystemCorruptionProblem", "KubeletProblem", "ContainerRuntimeProblem": // AKS
		return agentCondition{}, true
	case "AcceleratedHardwareReady": // EKS
		return agentCondition{GPU, window.PollOfEKS}, true
	case "GPUMissing", "NVLinkStatusInactive", "NVLinkDown", "XIDError", "XIDErrors", "GPUXIDErrors": // AKS
		return agentCondition{GPU, window.PollOfAKS}, true
	case "IBLinkFlapping": // AKS
		return agentCondition{rdma, window.PollOfAKS}, true
	case "XidCriticalError", // GKE
		"SysLogsXIDError", "SysLogsSXIDError", "SysLogsGPUFallenOff", // NVSentinel
		"GpuMemWatch", "GpuNvlinkWatch", "GpuPcieWatch", "GpuDriverWatch", "GpuNvswitchFatalWatch":
		return agentCondition{harms: GPU}, true
	}
	return agentCondition{}, false
}

// isNoFinding is true of what an agent says when it cannot do its work, and of an alarm that stands on healthy nodes.
func isNoFinding(text string) bool {
	return slices.ContainsFunc([]string{
		"DCGMError", "failed to initialize DCGM", "nv-hostengine",
		"DCGM_CONNECTIVITY_ERROR", "failed to call DCGM", "failed to get DCGM",
		"DCGM_FR_IMEX_UNHEALTHY",
	}, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// OfCondition returns the fault that a condition of a Node reports, if it reports one.
//
// An agent keeps the time of a condition when it adds an entry.
// isFirst is false if the fault may have come after that time.
func OfCondition(c *corev1.NodeCondition) (kind Kind, isFirst, isFault bool) {
	if c.Type == corev1.NodeReady || !condition.IsBadForNode(*c) {
		return Kind{}, false, false
	}
	agent, known := agentConditionOf(c.Type)
	texts := remarksIn(c.Message)
	if len(texts) == 0 {
		texts = []string{""}
	}
	texts[len(texts)-1] = c.Reason + " " + texts[len(texts)-1] // The reason is that of the latest entry.
	for i, text := range texts {
		var codes []int
		if !strings.Contains(string(c.Type), "SXID") && !strings.Contains(text, "SXid") { // A switch has codes of its own.
			codes = xidsIn(text)
		}
		// Some agents set their condition for codes that prove nothing, so a quoted code decides.
		found, proves := worstOf(codes, remark{text: text, isFatalToAgent: strings.Contains(text, "ErrorCode:")})
		if len(codes) == 0 && known && !isNoFinding(text) {
			found, proves = Kind{Name: BuiltIn + string(c.Type), Device: agent.harms, Within: window.BlockedOnDevice}, true
		}
		if len(codes) == 0 || agent.poll != window.PollOfEKS { // EKS is told of an Xid at once.
			found.Poll = agent.poll
		}
		if proves && (!isFault || (kind.IsContained && !found.IsContained)) {
			kind, isFirst, isFault = found, i == 0 && len(slices.Compact(codes)) <= 1, true
		}
	}
	return kind, isFirst, isFault
}

// worstOf returns the most telling fault among the codes of one remark.
func worstOf(codes []int, r remark) (worst Kind, isFault bool) {
	for _, code := range codes {
		if r.provesFault(code) && (!isFault || worst.IsContained) {
			worst, isFault = ofXid(code), true
		}
	}
	return worst, isFault
}

// OfEvent returns the fault that an Event on a Node or a Pod reports, if it reports one.
func OfEvent(ev *corev1.Event) (kind Kind, isFault bool) {
	if quotesTheWorkload(ev.Reason) || strings.HasSuffix(ev.Reason, "IsHealthy") {
		return Kind{}, false
	}
	if c, isChange := ConditionIn(ev); isChange {
		kind, _, isFault = OfCondition(&c)
		return kind, isFault
	}
	for _, text := range remarksIn(ev.Message) {
		if strings.Contains(ev.Reason, "SXID") || strings.Contains(text, "SXid") {
			continue
		}
		if found, proves := worstOf(xidsIn(text), remark{text: text}); proves && (!isFault || kind.IsContained) {
			kind, isFault = found, true
		}
	}
	return kind, isFault
}

// ConditionIn reads the Event in which node-problem-detector says that a condition of a Node has changed.
func ConditionIn(ev *corev1.Event) (_ corev1.NodeCondition, isChange bool) {
	change, isChange := strings.CutPrefix(event.Text(ev), "Node condition ")
	if !isChange || ev.InvolvedObject.Kind != "Node" {
		return corev1.NodeCondition{}, false
	}
	name, rest, _ := strings.Cut(change, " is now: ")
	status, rest, _ := strings.Cut(rest, ",")
	return corev1.NodeCondition{
		Type: corev1.NodeConditionType(name), Status: corev1.ConditionStatus(status),
		Message: rest, LastTransitionTime: event.LastTime(ev),
	}, true
}

// IsHealedBy reports whether the condition says that a fault of this kind is over.
func (k Kind) IsHealedBy(c *corev1.NodeCondition) bool {
	if c.Status == corev1.ConditionUnknown || condition.IsBadForNode(*c) {
		return false
	}
	if !strings.HasPrefix(k.Name, BuiltIn+"xid-") {
		return k.Name == BuiltIn+string(c.Type)
	}
	return c.Type == "AcceleratedHardwareReady" || strings.Contains(strings.ToLower(string(c.Type)), "xid") ||
		strings.HasPrefix(strings.ToLower(string(c.Type)), "gpuhealth")
}

// quotesTheWorkload is true of the Events that hold text which a workload chooses, such as a
// probe's output or the name of a process. Otherwise any program could claim that its GPU had failed.
func quotesTheWorkload(reason string) bool {
	switch reason {
	case "Scheduled", "FailedScheduling", "NotTriggerScaleUp", "FailedMount",
		"FailedAttachVolume", "FailedMapVolume", "FailedCreatePodSandBox",
		"Pulling", "Pulled", "InspectFailed", "ErrImageNeverPull", "Created", "Started", "Failed", "BackOff", "Killing",
		"Unhealthy", "ProbeWarning", "FailedPostStartHook", "FailedPreStopHook",
		"InvalidEnvironmentVariableNames", "DNSConfigForming",
		"Evicted", "Preempted", "Informational", "Evict", "SystemOOM", "OOMKilling", "TaskHung", "KernelOops":
		return true
	}
	return false
}
