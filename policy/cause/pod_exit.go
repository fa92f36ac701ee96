package cause

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// ofExit returns the cause that one end of a container shows, if it shows any.
func ofExit(status *corev1.ContainerStatus, end *corev1.ContainerStateTerminated) Cause {
	if end == nil || podstate.IsPlaceholder(end) || (end.ExitCode == 0 && end.Reason != podstate.OOMKilled) {
		return Cause{}
	}
	c := Cause{
		Kind: ExitCode, Blame: Workload, Container: status.Name, Since: end.FinishedAt.Time,
		ExitCode: end.ExitCode, Reason: end.Reason, Message: end.Message,
	}
	switch {
	case end.Reason == podstate.OOMKilled:
		c.Kind = OutOfMemory
	case podstate.CouldNotStart(end):
		c.Kind = StartError
		c.blameOn(phrase.Read(end.Message, phrase.Start))
		// Like a shell, Docker gives 126 for a command that cannot be run, and 127 for one that is not found.
		if c.Blame == Unknown && end.Message == "" && (end.ExitCode == 126 || end.ExitCode == 127) {
			c.Blame = Workload
		}
	case podstate.IsLostWithNode(end):
		c.Kind, c.Blame, c.Scope, c.ExitCode = NodeLost, Infrastructure, NodeScope, 0
	case podstate.IsSignal(end.ExitCode), podstate.IsStopSignal(status.StopSignal, end.ExitCode),
		mayBeInvented(status, end.ExitCode):
		c.Blame = Unknown
	}
	return c
}

// mayBeInvented is true of the codes that CRI-O and Docker report, as a plain error,
// for a container that they have lost.
func mayBeInvented(status *corev1.ContainerStatus, exitCode int32) bool {
	return exitCode == -1 || (exitCode == 255 &&
		(strings.HasPrefix(status.ContainerID, "cri-o:") || strings.HasPrefix(status.ContainerID, "docker:")))
}

// earliestExit returns the first failure among the containers that pass the filter.
func earliestExit(pod *corev1.Pod, include func(*corev1.ContainerStatus, podstate.Role) bool) (first Cause) {
	for status, role := range podstate.Containers(pod) {
		if status.State.Terminated == nil || !include(status, role) {
			continue
		}
		if c := ofExit(status, status.State.Terminated); c.Kind != "" && (first.Kind == "" || exitedBefore(pod, &c, &first)) {
			first = c
		}
	}
	return first
}

// exitedBefore puts an exit with no time last. Ties go by the spec, because the status is sorted by name.
func exitedBefore(pod *corev1.Pod, a, b *Cause) bool {
	if order := byTime(a.Since, b.Since); order != 0 {
		return order < 0
	}
	_, positionOfA := podstate.Spec(&pod.Spec, a.Container)
	_, positionOfB := podstate.Spec(&pod.Spec, b.Container)
	return positionOfA < positionOfB
}

// ownFailure returns the first failure of the Pod's own work. A sidecar's exit is
// mostly its answer to the Pod's end, so it counts only as an OOM kill that came earlier.
func ownFailure(pod *corev1.Pod) Cause {
	first := earliestExit(pod, func(status *corev1.ContainerStatus, role podstate.Role) bool {
		// An init container that exited 0 has done its work, even if one of its processes was OOM-killed.
		return role == podstate.App || (role == podstate.Init && status.State.Terminated.ExitCode != 0)
	})
	sidecar := earliestExit(pod, func(status *corev1.ContainerStatus, role podstate.Role) bool {
		return role == podstate.Sidecar && status.State.Terminated.Reason == podstate.OOMKilled
	})
	if sidecar.Kind != "" && (first.Kind == "" || byTime(sidecar.Since, first.Since) < 0) {
		return sidecar
	}
	return first
}

// afterSidecarsOOMKill replaces an exit with the OOM kill of a sidecar that came just before it. The kubelet
// has restarted that sidecar, but the program has lost what it served, such as a mount or a proxy.
func afterSidecarsOOMKill(pod *corev1.Pod, exit Cause) Cause {
	for status, role := range podstate.Containers(pod) {
		if role != podstate.Sidecar {
			continue
		}
		if kill := earlierOOMKill(status); isKnown(kill.Since) && !kill.Since.After(exit.Since) &&
			exit.Since.Sub(kill.Since) <= window.LostSidecar {
			return kill
		}
	}
	return exit
}

// finalFailure returns the first failure that no restart will follow.
func finalFailure(pod *corev1.Pod) Cause {
	return earliestExit(pod, func(status *corev1.ContainerStatus, _ podstate.Role) bool {
		return podstate.HasFailedForGood(pod, status)
	})
}

func anyExit(pod *corev1.Pod) Cause {
	return earliestExit(pod, func(*corev1.ContainerStatus, podstate.Role) bool { return true })
}

// anyOOMKill also reads the attempt before a restart. That cannot explain a
// failure, but it is worth telling of a Pod that looks well.
func anyOOMKill(pod *corev1.Pod) Cause {
	c := earliestExit(pod, func(status *corev1.ContainerStatus, _ podstate.Role) bool {
		return status.State.Terminated.Reason == podstate.OOMKilled
	})
	for status := range podstate.Containers(pod) {
		if c.Kind == "" {
			c = earlierOOMKill(status)
		}
	}
	return c
}

func earlierOOMKill(status *corev1.ContainerStatus) Cause {
	if last := status.LastTerminationState.Terminated; last != nil && last.Reason == podstate.OOMKilled {
		return ofExit(status, last)
	}
	return Cause{}
}

func anyHasRun(pod *corev1.Pod) bool {
	for status := range podstate.Containers(pod) {
		if podstate.HasRun(status) {
			return true
		}
	}
	return false
}
