package cause

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// restoreStall rebuilds a Pod that was still Pending, from the last step that its Events show.
func restoreStall(pod *corev1.Pod, events []*corev1.Event) bool {
	pod.Status.Phase = corev1.PodPending
	if failure := event.Latest(events, func(ev *corev1.Event) bool {
		return waitingFor(ev) != nil
	}); failure != nil && !startedSince(events, failure) {
		waiting := waitingFor(failure)
		setState(pod, event.Container(failure), corev1.ContainerState{Waiting: waiting})
		if waiting.Reason == "CrashLoopBackOff" { // No Event says how it ended.
			pod.Status.ContainerStatuses[0].LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
				ExitCode: 137, Reason: "ContainerStatusUnknown",
			}
		}
		return true
	}
	switch {
	case event.HasRun(events):
		return false
	case pod.Spec.NodeName == "" && event.Latest(events, event.WithReason("FailedScheduling")) != nil:
		return true
	}
	pod.Status.StartTime = &pod.CreationTimestamp
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReadyToStartContainers, Status: corev1.ConditionFalse}}
	return (event.Latest(events, event.WithReason(
		"FailedMount", "FailedMapVolume", "FailedAttachVolume", "NetworkNotReady",
		"FailedCreatePodSandBox", "FailedPrepareDynamicResources",
	)) != nil && event.Latest(events, event.IsContainerStep) == nil) || event.PullUnderWay(events) != nil
}

func startedSince(events []*corev1.Event, failure *corev1.Event) bool {
	return event.Latest(events, func(ev *corev1.Event) bool {
		return ev.Reason == podstate.Started && event.IsAbout(ev, event.Container(failure)) &&
			event.LastSeen(ev) > event.LastSeen(failure)
	}) != nil
}

// waitingFor returns the waiting state that goes with the Event of an error, or nil.
func waitingFor(ev *corev1.Event) *corev1.ContainerStateWaiting {
	text := event.Text(ev)
	waiting := &corev1.ContainerStateWaiting{Message: strings.TrimPrefix(text, "Error: ")}
	switch {
	case ev.Reason == "InspectFailed":
		waiting.Reason = "InvalidImageName"
		if !strings.Contains(text, "image tag") && !strings.Contains(text, "image name") {
			waiting.Reason = "ImageInspectError"
		}
	case ev.Reason == "ErrImageNeverPull":
		waiting.Reason = ev.Reason
	case ev.Reason == "BackOff" && strings.HasPrefix(text, "Back-off restarting"):
		waiting.Reason = "CrashLoopBackOff"
	case ev.Reason != "Failed", !strings.Contains(waiting.Message, " "):
		// The kubelet follows each error with an Event that has only the reason.
		return nil
	case strings.HasPrefix(text, "Failed to pull image"):
		waiting.Reason = podstate.ErrImagePull
	case containsAny(text, "failed to create container", "failed to generate", "failed to start", "failed to reserve",
		"container create failed", "Error response from daemon"):
		waiting.Reason = "CreateContainerError"
	default:
		waiting.Reason = "CreateContainerConfigError"
	}
	return waiting
}
