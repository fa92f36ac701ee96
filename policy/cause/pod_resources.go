package cause

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
)

// weighResources corrects a blame by what the Pod asked for, used and held.
func (c *Cause) weighResources(pod *corev1.Pod) {
	switch {
	case c.Reason == podstate.OOMKilled:
		if hasNoMemoryLimit(pod, c.Container) { // The node ran out, and a neighbour may have taken the memory.
			c.Blame = Unknown
		}
	case c.Kind == NodePressure:
		const muchForAnyNode = 4 << 30
		if _, excess := excessUse(c.Message); excess >= muchForAnyNode {
			c.Blame = Unknown
		}
	case c.Kind == AdmissionRejected:
		if asksForMoreThanThereIs(c.Reason, c.Message) {
			c.Blame = Workload
		}
	case c.Kind == ExitCode, c.Kind == CrashLoop:
		if container, _ := podstate.Spec(&pod.Spec, c.Container); container != nil && container.Lifecycle != nil &&
			podstate.IsStopSignal(container.Lifecycle.StopSignal, c.ExitCode) {
			c.Blame = Unknown
		}
		for status := range podstate.Containers(pod) {
			if status.Name == c.Container && hasUnhealthyDevice(status) {
				c.Blame, c.Scope, c.Proof, c.Message = Infrastructure, NodeScope, deviceHealth, cmp.Or(c.Message, unhealthyDevice)
			}
		}
	}
}

// hasNoMemoryLimit is false if the spec does not show the container,
// or if the QoS class shows that the limit was cut from it.
func hasNoMemoryLimit(pod *corev1.Pod, name string) bool {
	container, _ := podstate.Spec(&pod.Spec, name)
	if container == nil || pod.Status.QOSClass == corev1.PodQOSGuaranteed {
		return false
	}
	limit := podstate.MemoryLimit(pod, container)
	return limit.IsZero()
}

// excessUse reads an eviction's message: what ran short,
// and how many bytes of it the containers used beyond their requests.
func excessUse(message string) (short corev1.ResourceName, bytes float64) {
	for clause := range strings.SplitSeq(message, " was using ") {
		used, rest, _ := strings.Cut(clause, ", ")
		request, isNamed := strings.CutPrefix(rest, "request is ")
		if !isNamed {
			request, isNamed = strings.CutPrefix(rest, "which exceeds its request of ") // before Kubernetes 1.26
		}
		request, _, _ = strings.Cut(request, " ")
		if isNamed {
			bytes += amount(used) - amount(strings.TrimRight(request, ",."))
		}
	}
	return corev1.ResourceName(phrase.Between(message, "low on resource: ", ".")), bytes
}

// amount is zero for text that is no quantity. An exponent is refused, because a huge one takes very long to parse.
func amount(text string) float64 {
	if text == "" || len(text) > 30 || strings.ContainsAny(text, "eE") {
		return 0
	}
	quantity, _ := resource.ParseQuantity(text)
	return quantity.AsApproximateFloat64()
}

// asksForMoreThanThereIs leaves out devices, because a node that has lost its device plugin reports that it has none.
func asksForMoreThanThereIs(reason, message string) bool {
	if reason != "OutOfcpu" && reason != "OutOfmemory" && reason != "OutOfephemeral-storage" {
		return false
	}
	capacity := amount(phrase.Between(message, "capacity: ", " "))
	return capacity > 0 && amount(phrase.Between(message, "requested: ", ",")) > capacity
}

// exceedsWholeQuota reports whether a refused Pod alone asks for more than its quota allows, so that no wait can help.
func exceedsWholeQuota(message string) bool {
	_, amounts, _ := strings.Cut(message, "exceeded quota: ")
	limits := "," + phrase.Between(amounts, " limited: ", " ")
	for request := range strings.SplitSeq(phrase.Between(amounts, " requested: ", ", "), ",") {
		name, wanted, _ := strings.Cut(request, "=")
		// A quota of zero is how an administrator or a queue closes a namespace for a while.
		if limit := amount(phrase.Between(limits, ","+name+"=", ",")); limit > 0 && amount(wanted) > limit {
			return true
		}
	}
	return false
}

const (
	deviceHealth    = signal.BuiltIn + "device-health"
	unhealthyDevice = "The kubelet reports that a device of this container is unhealthy"
)

// failedDevice finds a running container whose own status shows that one of its devices has failed.
// That status has no time.
func failedDevice(pod *corev1.Pod) Cause {
	for status := range podstate.Containers(pod) {
		if status.State.Running != nil && hasUnhealthyDevice(status) {
			return Cause{
				Kind: NodeFault, Blame: Infrastructure, Container: status.Name, Message: unhealthyDevice, Proof: deviceHealth,
			}
		}
	}
	return Cause{}
}

func hasUnhealthyDevice(status *corev1.ContainerStatus) bool {
	return slices.ContainsFunc(status.AllocatedResourcesStatus, func(held corev1.ResourceStatus) bool {
		return slices.ContainsFunc(held.Resources, func(r corev1.ResourceHealth) bool {
			return r.Health == corev1.ResourceHealthStatusUnhealthy
		})
	})
}
