package condition

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// SilentSince reports whether the Node has stopped answering, and when the control plane noticed.
// A Node that reports itself as not ready is still answering. It is false for nil.
func SilentSince(node *corev1.Node) (since time.Time, silent bool) {
	if node == nil {
		return time.Time{}, false
	}
	for i := range node.Status.Conditions {
		if c := &node.Status.Conditions[i]; c.Type == corev1.NodeReady {
			if c.Status != corev1.ConditionUnknown {
				return time.Time{}, false // The taint is removed a moment after the node is back.
			}
			return c.LastTransitionTime.Time, true
		}
	}
	for _, taint := range node.Spec.Taints {
		if taint.Key == corev1.TaintNodeUnreachable {
			return ptr.Deref(taint.TimeAdded, metav1.Time{}).Time, true
		}
	}
	return time.Time{}, false
}

// IsBadForNode reports whether the condition says that something is wrong with its Node. It goes by the condition's
// name, because DiskPressure is bad when it is True, and KernelReady is bad when it is False.
// The status Unknown is neither.
func IsBadForNode(c corev1.NodeCondition) bool {
	endsIn := func(suffix string) bool { return strings.HasSuffix(string(c.Type), suffix) }
	if (endsIn("Ready") && !endsIn("NotReady")) || endsIn("Healthy") || endsIn("Health") {
		return c.Status == corev1.ConditionFalse
	}
	return c.Status == corev1.ConditionTrue
}
