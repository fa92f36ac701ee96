package words

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
)

// This file says why no node takes a Pod that asks for devices.

// fitOfDevices is for Nodes of which none offers what the Pod requests. It is zero if the request is simply too large.
func fitOfDevices(requests corev1.ResourceList, nodes []*corev1.Node) fit {
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		wanted := requests[name]
		isOffered := slices.ContainsFunc(nodes, func(n *corev1.Node) bool {
			return wanted.Cmp(n.Status.Allocatable[name]) <= 0
		})
		if isOffered || !signal.IsDeviceName(name) {
			continue
		}
		opening := "It requests " + wanted.String() + " of " + string(name)
		if at := slices.IndexFunc(nodes, func(n *corev1.Node) bool {
			return wanted.Cmp(n.Status.Capacity[name]) <= 0 && slices.Contains(condition.LostDevices(n), name)
		}); at >= 0 {
			has, capacity := nodes[at].Status.Allocatable[name], nodes[at].Status.Capacity[name]
			return fit{
				fmt.Sprintf("%s, and each Node that should have that many has lost some. The node %s offers %s of its %s.",
					opening, nodes[at].Name, has.String(), capacity.String()),
				"Check the devices and the device plugin on those Nodes. The request is not too large.",
			}
		}
		if !slices.ContainsFunc(nodes, func(n *corev1.Node) bool { return !n.Status.Allocatable.Name(name, "").IsZero() }) {
			return fit{
				opening + ", which no Node that it may run on offers.",
				"Check the name of that resource, the Pod's selector and the device plugin" + orAddNodes,
			}
		}
	}
	return fit{}
}

// withoutClaimedDevices leaves out the devices that a DeviceClass may serve. No Node lists those,
// and the scheduler speaks of claims for them.
func withoutClaimedDevices(requests corev1.ResourceList, message string) corev1.ResourceList {
	maps.DeleteFunc(requests, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return signal.IsDeviceName(name) && lacksClaimedDevices(message)
	})
	return requests
}

func lacksClaimedDevices(message string) bool {
	return strings.Contains(message, "cannot allocate all claims")
}
