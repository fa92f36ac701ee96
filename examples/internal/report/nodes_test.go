package report

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/examples/internal/dump"
)

func TestWhichConditionsAreListedAsSignals(t *testing.T) {
	for name, want := range map[corev1.NodeConditionType][]corev1.ConditionStatus{
		"Ready":            {"False", "Unknown"},
		"GpuHealthy":       {"False", "Unknown"},
		"GpuHealth":        {"False", "Unknown"},
		"DiskPressure":     {"True", "Unknown"},
		"DriverNotReady":   {"True", "Unknown"},
		"KubeletUnhealthy": {"True", "Unknown"},
	} {
		var listed []corev1.ConditionStatus
		for _, status := range []corev1.ConditionStatus{"True", "False", "Unknown"} {
			node := &corev1.Node{Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: name, Status: status}}}}
			if len((&judge{objects: &dump.Objects{}}).signalsOf(node)) > 0 {
				listed = append(listed, status)
			}
		}
		if diff := cmp.Diff(want, listed); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
