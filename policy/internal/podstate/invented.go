package podstate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
)

const (
	// OOMKilled is the reason of a container that the kernel killed for lack of memory.
	OOMKilled = "OOMKilled"
	// RestartingAll is the reason of a container that the kubelet removed in order to restart all of them.
	RestartingAll = "RestartingAllContainers"
	// statusUnknown is the reason of a container that never started, or that the kubelet has lost track of.
	statusUnknown = "ContainerStatusUnknown"
)

// IsPlaceholder reports whether the exit is the code 137 that the kubelet invents when it has no real one.
func IsPlaceholder(end *corev1.ContainerStateTerminated) bool {
	return end.Reason == statusUnknown || end.Reason == RestartingAll
}

// IsLostWithNode reports whether the runtime or a virtual kubelet invented the exit,
// because it found the container gone.
func IsLostWithNode(end *corev1.ContainerStateTerminated) bool {
	return (end.Reason == "Unknown" && end.ExitCode == 255) || (end.Reason == "NotFound" && end.ExitCode < 0)
}

// IsSignal reports whether the exit code is that of SIGKILL or SIGTERM. A shell adds 128
// to the signal's number. A wrapper such as Python's subprocess subtracts it from 256.
func IsSignal(exitCode int32) bool {
	return exitCode == 137 || exitCode == 143 || exitCode == 247 || exitCode == 241
}

// IsStopSignal reports whether the exit code is that of the signal with which the kubelet stops this container.
// The signal may be nil.
func IsStopSignal(stop *corev1.Signal, exitCode int32) bool {
	if stop == nil {
		return false
	}
	// These are the numbers on Linux. A signal that a bug can raise too, such as SIGABRT, is left out.
	number := map[corev1.Signal]int32{
		corev1.SIGHUP: 1, corev1.SIGINT: 2, corev1.SIGQUIT: 3, corev1.SIGUSR1: 10,
		corev1.SIGUSR2: 12, corev1.SIGALRM: 14, corev1.SIGPWR: 30,
	}[*stop]
	return number > 0 && (exitCode == 128+number || exitCode == 256-number)
}

// Fail changes the Pod's status to what the kubelet reports once it has stopped the Pod.
//
// The kubelet invents an exit for each init container up to the last one that has
// run, or for the first if none has. It does so for the app containers only if the
// Pod is initialized. The other containers stay waiting.
func Fail(pod *corev1.Pod) {
	inits, apps := pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses
	if len(inits) > 0 && !condition.PodHas(pod, corev1.PodInitialized) {
		apps = nil
	}
	for len(inits) > 1 && !hasLeftWaiting(&inits[len(inits)-1]) {
		inits = inits[:len(inits)-1]
	}
	for _, statuses := range [][]corev1.ContainerStatus{inits, apps} {
		for i := range statuses {
			if statuses[i].State.Terminated == nil {
				statuses[i].State = corev1.ContainerState{
					Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: statusUnknown},
				}
			}
		}
	}
	pod.Status.Phase = corev1.PodFailed
}

func hasLeftWaiting(status *corev1.ContainerStatus) bool {
	return status.State.Waiting == nil || status.LastTerminationState.Terminated != nil
}

// IsRestarting reports whether an app container has run before. Such a Pod can be
// Pending again, after a reboot or while the kubelet restarts all its containers.
func IsRestarting(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		if status.RestartCount > 0 || status.LastTerminationState.Terminated != nil {
			return true
		}
		// Its restart waits for the init containers, so its exit can still be its state.
		end := status.State.Terminated
		return end != nil && (IsPlaceholder(end) || IsLostWithNode(end) ||
			(end.ExitCode != 0 && WillRestart(pod, status.Name, end.ExitCode)))
	})
}
