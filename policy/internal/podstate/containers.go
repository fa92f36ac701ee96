// Package podstate holds what the kubelet does with a Pod's containers: the roles
// that they have, which of them it restarts, and which exits it invents.
package podstate

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
)

// Role is the part that a container plays in its Pod.
type Role int

// The roles of a container.
const (
	Init Role = iota
	Sidecar
	App
)

// Containers yields the statuses of the init containers in the order that they start,
// and then those of the app containers.
func Containers(pod *corev1.Pod) iter.Seq2[*corev1.ContainerStatus, Role] {
	return func(yield func(*corev1.ContainerStatus, Role) bool) {
		for i := range pod.Status.InitContainerStatuses {
			status, role := &pod.Status.InitContainerStatuses[i], Init
			if condition.IsSidecar(pod, status.Name) {
				role = Sidecar
			}
			if !yield(status, role) {
				return
			}
		}
		for i := range pod.Status.ContainerStatuses {
			if !yield(&pod.Status.ContainerStatuses[i], App) {
				return
			}
		}
	}
}

// Specs yields the init containers of the spec, and then its app containers.
func Specs(spec *corev1.PodSpec) iter.Seq[*corev1.Container] {
	return func(yield func(*corev1.Container) bool) {
		for _, list := range [...][]corev1.Container{spec.InitContainers, spec.Containers} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// Spec returns the container's entry in the spec and its position there, counting
// init containers first. If the spec lacks it, the entry is nil and the position is the last.
func Spec(spec *corev1.PodSpec, name string) (_ *corev1.Container, position int) {
	for container := range Specs(spec) {
		if container.Name == name {
			return container, position
		}
		position++
	}
	return nil, position
}

// MainContainer names the container that does the Pod's work: the one that
// kubectl picks by annotation, or else the one called main, or else the first.
func MainContainer(pod *corev1.Pod) string {
	if container, _ := Spec(&pod.Spec, pod.Annotations["kubectl.kubernetes.io/default-container"]); container != nil {
		return container.Name
	}
	return MainInSpec(&pod.Spec)
}

// MainInSpec is MainContainer for a Pod of which only the spec is known.
func MainInSpec(spec *corev1.PodSpec) string {
	if container, _ := Spec(spec, "main"); container != nil || len(spec.Containers) == 0 {
		return "main"
	}
	return spec.Containers[0].Name
}

// MainStatus returns the status of the main container, or nil.
func MainStatus(pod *corev1.Pod) *corev1.ContainerStatus {
	main := MainContainer(pod)
	for i := range pod.Status.ContainerStatuses {
		if status := &pod.Status.ContainerStatuses[i]; status.Name == main {
			return status
		}
	}
	return nil
}

// MainHasWorked reports whether the main container is running or has succeeded.
func MainHasWorked(pod *corev1.Pod) bool {
	status := MainStatus(pod)
	return status != nil && (status.State.Running != nil ||
		(status.State.Terminated != nil && status.State.Terminated.ExitCode == 0))
}

// MayRestartAll reports whether a container that has yet to end has a rule that restarts all the others with it.
func MayRestartAll(pod *corev1.Pod) bool {
	for status := range Containers(pod) {
		container, _ := Spec(&pod.Spec, status.Name)
		end := status.State.Terminated
		if container != nil && (end == nil || WillRestart(pod, status.Name, end.ExitCode)) &&
			slices.ContainsFunc(container.RestartPolicyRules, func(rule corev1.ContainerRestartRule) bool {
				return rule.Action == "RestartAllContainers"
			}) {
			return true
		}
	}
	return false
}

// WillRestart reports whether the kubelet starts the container again after it has failed with that exit code.
func WillRestart(pod *corev1.Pod, name string, exitCode int32) bool {
	if condition.PodHas(pod, "AllContainersRestarting") {
		return true
	}
	container, _ := Spec(&pod.Spec, name)
	if container == nil || container.RestartPolicy == nil {
		return pod.Spec.RestartPolicy != corev1.RestartPolicyNever
	}
	// Every action that a rule can have restarts this container, alone or with the others.
	return *container.RestartPolicy != corev1.ContainerRestartPolicyNever ||
		slices.ContainsFunc(container.RestartPolicyRules, func(rule corev1.ContainerRestartRule) bool {
			codes := rule.ExitCodes
			return codes != nil && slices.Contains(codes.Values,
				exitCode) == (codes.Operator == corev1.ContainerRestartRuleOnExitCodesOpIn)
		})
}

// HasFailedForGood reports whether the container has really exited with an error, and will not be restarted.
func HasFailedForGood(pod *corev1.Pod, status *corev1.ContainerStatus) bool {
	end := status.State.Terminated
	return end != nil && end.ExitCode != 0 && !IsPlaceholder(end) && !WillRestart(pod, status.Name, end.ExitCode)
}

// CouldNotStart reports whether the runtime could not run the container's command.
func CouldNotStart(end *corev1.ContainerStateTerminated) bool {
	return end.Reason == "StartError" || end.Reason == "ContainerCannotRun"
}

// HasRun reports whether the container was ever started.
func HasRun(status *corev1.ContainerStatus) bool {
	end, last := status.State.Terminated, status.LastTerminationState.Terminated
	return status.State.Running != nil || (last != nil && !CouldNotStart(last)) ||
		(end != nil && !IsPlaceholder(end) && !CouldNotStart(end))
}

// HasAppRun reports whether any app container was ever started.
func HasAppRun(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return HasRun(&status)
	})
}
