package signal

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestXidsInEvents(t *testing.T) {
	for message, want := range map[string]string{
		"Caught XID error, XID=79":                        "xid-79",
		"Caught XID error, XID=13":                        "",
		"NvidiaXID119Error: detected XID-119":             "xid-119",
		"NvidiaXID13Warning: detected unknown XID-13":     "",
		"NVRM: Xid (PCI:0000:48:00): 31, pid=79, page":    "",
		"NVRM: Xid (PCI:0000:9c:00): 95, pid=41233":       "xid-95",
		"ErrorCode:48 PCI:0000:01 Recommended Action=A;":  "xid-48",
		`{"63":true,"120":true}`:                          "xid-120",
		`{"79":false}`:                                    "",
		"XID errors found: 13, 64":                        "xid-64",
		"Xid 94, then Xid 45":                             "xid-94",
		"Xid 94, then xid=74":                             "xid-74",
		"Xid 109, Xid 63, Xid 92, Xid 43, Xid 790":        "",
		"SXid (PCI:0000:c1:00): 79":                       "",
		"Pod xid-79 blocks the drain":                     "",
		"Xid 99999999999999999999999":                     "",
		"Node condition KernelDeadlock is now: True, x":   "KernelDeadlock",
		"Node condition GpuXid is now: False, m: Xid 79":  "",
		"Node condition GPUHealthy is now: False, Xid 79": "xid-79",
	} {
		kind, isFault := OfEvent(&corev1.Event{InvolvedObject: corev1.ObjectReference{Kind: "Node"}, Message: message})
		if got := strings.TrimPrefix(kind.Name, BuiltIn); isFault != (want != "") || isFault && got != want || kind.IsContained != (want == "xid-94") {
			t.Errorf("%s: %+v, want %q", message, kind, want)
		}
	}
}

func TestAWorkloadCannotQuoteAnXid(t *testing.T) {
	for _, reason := range []string{"Unhealthy", "Failed", "FailedPostStartHook", "SystemOOM", "TaskHung", "SysLogsXIDErrorIsHealthy"} {
		if _, isFault := OfEvent(&corev1.Event{Reason: reason, Message: "Xid 79"}); isFault {
			t.Error(reason)
		}
	}
}

func TestConditions(t *testing.T) {
	const none = "none"
	for text, want := range map[string]Device{
		"KernelDeadlock True": "", "KernelDeadlock False": none, "KernelDeadlock Unknown": none, "KubeletUnhealthy True": "",
		"StorageReady False": "", "StorageReady True": none, "Ready False Xid 79": none, "MemoryPressure True": none,
		"AcceleratedHardwareReady False DCGMError": GPU, "AcceleratedHardwareReady False NvidiaXID109Error": none,
		`XidCriticalError True {"63":true}`: none, "GPUMissing True": GPU, "IBLinkFlapping True": rdma,
		"GPUHealthy True Xid 79": none, "GpuHealth False Xid 79": GPU, "GpuNotReady True Xid 79": GPU,
	} {
		words := append(strings.SplitN(text, " ", 3), "")
		kind, isFault := OfCondition(&corev1.NodeCondition{Type: corev1.NodeConditionType(words[0]), Status: corev1.ConditionStatus(words[1]), Reason: words[2]})
		if isFault != (want != none) || isFault && kind.Device != want {
			t.Errorf("%s: %+v, %v", text, kind, isFault)
		}
	}
}
