package incident

import (
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// Devices returns the amount of each extended resource that the Pod holds, such as nvidia.com/gpu. It counts resource
// claims under "claims", because only the claim says what it is for. A share of a GPU comes under "gpu-fraction".
func Devices(pod *corev1.Pod) (devices map[corev1.ResourceName]float64) {
	const mostDevices = 1e6 // This keeps an absurd spec from overflowing a sum.
	set := func(name corev1.ResourceName, amount float64) {
		if amount > 0 && amount <= mostDevices {
			if devices == nil {
				devices = map[corev1.ResourceName]float64{}
			}
			devices[name] = amount
		}
	}
	for container := range podstate.Specs(&pod.Spec) {
		for name := range container.Resources.Limits {
			if signal.IsDeviceName(name) {
				total := podstate.Total(&pod.Spec, func(r *corev1.ResourceRequirements) resource.Quantity { return r.Limits[name] })
				set(name, total.AsApproximateFloat64())
			}
		}
	}
	set("claims", float64(len(pod.Spec.ResourceClaims)))
	if text := pod.Annotations["gpu-fraction"]; text != "" {
		share, _ := strconv.ParseFloat(text, 64)
		set("gpu-fraction", min(share, 1))
	}
	return devices
}

// RunSeconds returns the time from when a kubelet took the Pod until the Pod ended, or until now.
// A Pod that outlasts its grace period, as on a lost node, is taken to have ended with that.
func RunSeconds(pod *corev1.Pod, now time.Time) int64 {
	if pod.Status.StartTime.IsZero() {
		return 0
	}
	until := finishtime.Pod(pod).Time
	if disruption, isDisrupted := condition.Disruption(pod); isDisrupted && condition.HasEnded(pod) {
		// If its Node was deleted, no kubelet has reported the Pod's end.
		until = podstate.Later(until, disruption.LastTransitionTime.Time)
	}
	if until.IsZero() && pod.DeletionTimestamp != nil {
		until = pod.DeletionTimestamp.Time
	}
	return max(window.Seconds(podstate.Earliest(until, now).Sub(pod.Status.StartTime.Time)), 0)
}
