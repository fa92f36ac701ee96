// Package cost says what a Pod has used of a cluster's devices.
package cost

import (
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/finishtime"
)

// Cost is the devices that a Pod holds, and for how long it has held them.
type Cost struct {
	// Devices has the amount of each extended resource, such as nvidia.com/gpu. It counts a Pod's resource
	// claims under "claims", because only the claim says what it is for. A share of a GPU comes under "gpu-fraction".
	Devices map[string]float64 `json:"devices,omitempty"`
	// RunSeconds is the time from when a kubelet took the Pod until the Pod ended.
	RunSeconds int64 `json:"runSeconds,omitempty"`
}

// Of counts until that time for a Pod that had not ended by then.
func Of(pod *corev1.Pod, until time.Time) Cost {
	c := Cost{Devices: map[string]float64{}}
	for i, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		runsBesideOthers := i < len(pod.Spec.Containers) || ptr.Deref(container.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
		for name, limit := range container.Resources.Limits {
			switch resource, amount := string(name), limit.AsApproximateFloat64(); {
			case !strings.Contains(resource, "/"), amount <= 0, amount > mostDevices:
			case runsBesideOthers:
				c.Devices[resource] += amount
			default:
				c.Devices[resource] = max(c.Devices[resource], amount)
			}
		}
	}
	if claims := len(pod.Spec.ResourceClaims); claims > 0 {
		c.Devices["claims"] = float64(claims)
	}
	if share, err := strconv.ParseFloat(pod.Annotations["gpu-fraction"], 64); err == nil && share > 0 && share <= 1 {
		c.Devices["gpu-fraction"] = share
	}
	if ended := finishtime.Pod(pod).Time; !ended.IsZero() && ended.Before(until) {
		until = ended
	}
	if !pod.Status.StartTime.IsZero() {
		c.RunSeconds = max(int64(until.Sub(pod.Status.StartTime.Time)/time.Second), 0)
	}
	return c
}

// mostDevices keeps an absurd spec from becoming infinity, which JSON cannot hold.
const mostDevices = 1e15
