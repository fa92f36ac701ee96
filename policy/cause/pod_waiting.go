package cause

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

const crashLoopBackOff = "CrashLoopBackOff"

// containerError returns the most lasting error that keeps any container from
// running. Among equals the first wins, so that the answer holds while reasons change.
func containerError(pod *corev1.Pod) (worst Cause) {
	leastLastingFirst := []Kind{"", CrashLoop, RuntimeError, ImagePull, ConfigError, InvalidImageName}
	for status, role := range podstate.Containers(pod) {
		c := ofWaiting(pod, status, role)
		if c.Kind != "" && slices.Index(leastLastingFirst, c.Kind) > slices.Index(leastLastingFirst, worst.Kind) {
			worst = c
			worst.Since = turn(pod, status, role)
		}
	}
	return worst
}

// ofWaiting returns the error that keeps this container from running, if there is one.
func ofWaiting(pod *corev1.Pod, status *corev1.ContainerStatus, role podstate.Role) Cause {
	waiting := status.State.Waiting
	if waiting == nil {
		if awaitsRestart(pod, status, role) {
			return crashLoop(status, status.State.Terminated, "")
		}
		return Cause{}
	}
	c := Cause{Container: status.Name, Reason: waiting.Reason, Message: waiting.Message}
	if podstate.IsOrdinaryWait(waiting.Reason) {
		return Cause{}
	}
	switch waiting.Reason {
	case podstate.ErrImagePull, podstate.ImagePullBackOff, "ImageInspectError", "SignatureValidationFailed":
		c.Kind = ImagePull
		c.blameOn(phrase.Read(c.Message, phrase.Pull))
	case "ErrImageNeverPull":
		c.Kind, c.Blame = ImagePull, Workload
	case "RegistryUnavailable":
		c.Kind, c.Blame, c.Scope = ImagePull, Infrastructure, SharedScope
	case "InvalidImageName":
		c.Kind, c.Blame = InvalidImageName, Workload
	case "CreateContainerConfigError":
		c.Kind = ConfigError
		c.blameOn(phrase.Read(c.Message, phrase.Config))
	case crashLoopBackOff:
		return crashLoop(status, status.LastTerminationState.Terminated, c.Message)
	case "PostStartHookError": // The message can hold the hook's own output, which proves nothing.
		c.Kind = RuntimeError
	default:
		c.Kind = RuntimeError
		c.blameOn(phrase.Read(c.Message, phrase.Start))
		// A virtual kubelet has reasons of its own for the ordinary steps of a start.
		if c.Blame == Unknown && !strings.HasSuffix(c.Reason, "Error") && !strings.HasPrefix(c.Reason, "Err") {
			return Cause{}
		}
	}
	return c
}

// awaitsRestart is true between a crash and the kubelet's CrashLoopBackOff.
// A sidecar that ends in a Running Pod is more likely being stopped for good.
func awaitsRestart(pod *corev1.Pod, status *corev1.ContainerStatus, role podstate.Role) bool {
	end := status.State.Terminated
	switch {
	case end == nil, end.ExitCode == 0, podstate.IsPlaceholder(end):
		return false
	case podstate.IsPending(pod):
		return podstate.WillRestart(pod, status.Name, end.ExitCode)
	}
	return pod.Status.Phase == corev1.PodRunning && role != podstate.Sidecar &&
		podstate.WillRestart(pod, status.Name, end.ExitCode)
}

// crashLoop takes its blame from the container's last end. A program that keeps exiting 0 is at fault too.
func crashLoop(status *corev1.ContainerStatus, last *corev1.ContainerStateTerminated, message string) Cause {
	exit := ofExit(status, last)
	c := Cause{
		Kind: CrashLoop, Blame: cmp.Or(exit.Blame, Workload), Scope: exit.Scope, Container: status.Name,
		ExitCode: exit.ExitCode, Reason: crashLoopBackOff, Message: cmp.Or(message, exit.Message),
	}
	if exit.Kind == OutOfMemory {
		c.Reason = podstate.OOMKilled
	} else if last != nil && podstate.IsPlaceholder(last) {
		c.Blame = Unknown
	}
	return c
}
