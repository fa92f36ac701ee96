package cause

import (
	"iter"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

const (
	oomKilled = "OOMKilled"
	// lostTrack is the reason of the exit code 137 that the kubelet invents.
	lostTrack = "ContainerStatusUnknown"
)

type role int

const (
	initRole role = iota
	sidecarRole
	appRole
)

// containers yields the init containers' statuses in start order, then the app containers'.
func containers(pod *corev1.Pod) iter.Seq2[*corev1.ContainerStatus, role] {
	return func(yield func(*corev1.ContainerStatus, role) bool) {
		for i := range pod.Status.InitContainerStatuses {
			if status := &pod.Status.InitContainerStatuses[i]; !yield(status, roleOfInit(pod, status.Name)) {
				return
			}
		}
		for i := range pod.Status.ContainerStatuses {
			if !yield(&pod.Status.ContainerStatuses[i], appRole) {
				return
			}
		}
	}
}

func roleOfInit(pod *corev1.Pod, name string) role {
	for i := range pod.Spec.InitContainers {
		if c := &pod.Spec.InitContainers[i]; c.Name == name && ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			return sidecarRole
		}
	}
	return initRole
}

// ofExit is the cause that one container's end shows, if any.
func ofExit(container string, end *corev1.ContainerStateTerminated) Cause {
	if end == nil || end.Reason == lostTrack || end.ExitCode == 0 && end.Reason != oomKilled {
		return Cause{}
	}
	c := Cause{Kind: ExitCode, Container: container, Since: end.FinishedAt.Time, ExitCode: end.ExitCode, Message: end.Message}
	switch end.Reason {
	case oomKilled:
		c.Kind = OutOfMemory
	case "StartError", "ContainerCannotRun":
		c.Kind = StartError
	}
	return c
}

// earliestExit is the first failure among the containers that pass the filter. One with no time comes last.
func earliestExit(pod *corev1.Pod, include func(Kind, role) bool) (first Cause) {
	for status, role := range containers(pod) {
		c := ofExit(status.Name, status.State.Terminated)
		if c.Kind == "" || !include(c.Kind, role) {
			continue
		}
		if first.Kind == "" || c.Since.Unix() > 0 && (first.Since.Unix() <= 0 || c.Since.Before(first.Since)) {
			first = c
		}
	}
	return first
}

func firstExit(pod *corev1.Pod) Cause {
	return earliestExit(pod, func(_ Kind, r role) bool { return r != sidecarRole })
}

func sidecarExit(pod *corev1.Pod) Cause {
	return earliestExit(pod, func(_ Kind, r role) bool { return r == sidecarRole })
}

func oomKill(pod *corev1.Pod) Cause {
	return earliestExit(pod, func(k Kind, _ role) bool { return k == OutOfMemory })
}

// anyOOMKill also reads the attempt before a restart. That cannot explain a
// failure, but it is worth telling of a Pod that looks well.
func anyOOMKill(pod *corev1.Pod) Cause {
	if c := oomKill(pod); c.Kind != "" {
		return c
	}
	for status := range containers(pod) {
		if c := ofExit(status.Name, status.LastTerminationState.Terminated); c.Kind == OutOfMemory {
			return c
		}
	}
	return Cause{}
}

func ran(pod *corev1.Pod) bool {
	for status := range containers(pod) {
		end := status.State.Terminated
		if status.State.Running != nil || status.LastTerminationState.Terminated != nil ||
			end != nil && end.Reason != lostTrack && ofExit(status.Name, end).Kind != StartError {
			return true
		}
	}
	return false
}
