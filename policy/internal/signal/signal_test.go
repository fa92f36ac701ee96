package signal

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestXidsInEvents(t *testing.T) {
	for message, want := range map[string]string{
		"Caught XID error, XID=79":                          "xid-79",
		"Caught XID error, XID=13":                          "",
		"NvidiaXID119Error: detected XID-119":               "xid-119",
		"NvidiaXID13Warning: detected unknown XID-13":       "",
		"NVRM: Xid (PCI:0000:48:00): 31, pid=79, page":      "",
		"NVRM: Xid (PCI:0000:9c:00): 95, pid=41233":         "xid-95",
		"ErrorCode:48 PCI:0000:01 Recommended Action=A;":    "xid-48",
		`{"63":true,"120":true}`:                            "xid-120",
		`{"79":false}`:                                      "",
		"XID errors found: 13, 64":                          "xid-64",
		"Xid 94, then Xid 45":                               "xid-94",
		"Xid 94, then xid=74":                               "xid-74",
		"Xid 109, Xid 63, Xid 92, Xid 43, Xid 790":          "",
		"SXid (PCI:0000:c1:00): 79":                         "",
		"Pod xid-79 blocks the drain":                       "",
		"Xid 99999999999999999999999":                       "",
		"XID error-codes found: 68, 62. FaultCode: NHC2001": "xid-62",
		"Xid 140": "xid-140",
		"ErrorCode:31 Xid (PCI:0:9c): 31, name=repro_XID79, Ch 8;":       "",
		"ErrorCode:31 Xid 31, name=; ErrorCode:79, Ch 8 Action=NONE;":    "",
		"Xid 31, name=longest-of-name; ErrorCode:79 PCI":                 "xid-79",
		"Xid 31, name=python, Ch 8 Action=NONE; ErrorCode:79 PCI":        "xid-79",
		"ErrorCode:79 kernel: SXid (PCI:0000:c3:00.0): 79, Non-fatal":    "",
		"Xid (PCI:0:0): 149, NETIR_LINK_EVT Fatal XC0":                   "xid-149",
		"Xid (PCI:0:0): 145, RLW_SRC_TRACK Nonfatal XC0":                 "",
		"Xid 154, changed from 0x0 (None) to 0x2 (Node Reboot Required)": "xid-154",
		"Xid 154, changed from 0x1 (GPU Reset Required) to 0x0 (None)":   "",
		"Node condition KernelDeadlock is now: True, x":                  "KernelDeadlock",
		"Node condition GpuXid is now: False, m: Xid 79":                 "",
		"Node condition GPUHealthy is now: False, Xid 79":                "xid-79",
	} {
		kind, isFault := OfEvent(&corev1.Event{InvolvedObject: corev1.ObjectReference{Kind: "Node"}, Message: message})
		if got := strings.TrimPrefix(kind.Name, BuiltIn); isFault != (want != "") ||
			(isFault && got != want) || kind.IsContained != (want == "xid-94") {
			t.Errorf("%s: %+v, want %q", message, kind, want)
		}
	}
}

func TestAWorkloadCannotQuoteAnXid(t *testing.T) {
	for _, reason := range []string{
		"Unhealthy", "Failed", "FailedPostStartHook", "SystemOOM", "TaskHung", "SysLogsXIDErrorIsHealthy",
	} {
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
		"NVLinkDown True": GPU, "SysLogsSXIDError True ErrorCode:24007": GPU, "SysLogsXIDError True ErrorCode:145.RLW": GPU,
		"GpuNvlinkWatch True ErrorCode:DCGM_FR_IMEX_UNHEALTHY":               none,
		"GpuNvlinkWatch True ErrorCode:DCGM_FR_NVLINK_DOWN":                  GPU,
		"AcceleratedHardwareReady False XID-63; detected 1 Double Bit error": GPU,
		"AcceleratedHardwareReady False XID-63; failed to initialize DCGM":   none,
		"AcceleratedHardwareReady False DCGMError":                           none,
		"AcceleratedHardwareReady False NvidiaXID109Error":                   none,
		`XidCriticalError True {"63":true}`:                                  none,
		"GPUMissing True":                                                    GPU, "IBLinkFlapping True": rdma,
		"GPUHealthy True Xid 79": none, "GpuHealth False Xid 79": GPU, "GpuNotReady True Xid 79": GPU,
	} {
		words := append(strings.SplitN(text, " ", 3), "")
		kind, _, isFault := OfCondition(&corev1.NodeCondition{
			Type: corev1.NodeConditionType(words[0]), Status: corev1.ConditionStatus(words[1]), Message: words[2],
		})
		if isFault != (want != none) || (isFault && kind.Device != want) {
			t.Errorf("%s: %+v, %v", text, kind, isFault)
		}
	}
}

func TestOnlyAConditionsFirstFaultHasItsTime(t *testing.T) {
	for message, want := range map[string]bool{
		"ErrorCode:79 PCI": true, "Xid 13, then Xid 79": false, "ErrorCode:13 Action=NONE; ErrorCode:79 PCI": false,
	} {
		c := corev1.NodeCondition{Type: "SysLogsXIDError", Status: corev1.ConditionTrue, Message: message}
		if _, isFirst, isFault := OfCondition(&c); !isFault || isFirst != want {
			t.Errorf("%s: a fault: %t, the first: %t, want %t", message, isFault, isFirst, want)
		}
	}
}

func TestOnlyAConditionOfTheGPUsHealsAnXid(t *testing.T) {
	for name, want := range map[corev1.NodeConditionType]bool{"AcceleratedHardwareReady": true, "StorageReady": false} {
		if got := ofXid(79).IsHealedBy(&corev1.NodeCondition{Type: name, Status: corev1.ConditionTrue}); got != want {
			t.Errorf("%s heals it: %t, want %t", name, got, want)
		}
	}
}
