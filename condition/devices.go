package condition

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// LostDevices names the extended resources, such as nvidia.com/gpu, of which the Node offers fewer than its capacity.
// The kubelet does that for devices that their plugin calls unhealthy, and while that plugin is down.
// The names are in order. It returns nil for a nil Node.
func LostDevices(node *corev1.Node) (names []corev1.ResourceName) {
	if node == nil {
		return nil
	}
	for name, capacity := range node.Status.Capacity {
		if strings.Contains(string(name), "/") && capacity.Cmp(node.Status.Allocatable[name]) > 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
