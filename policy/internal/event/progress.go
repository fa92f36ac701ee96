package event

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// This file reads how far the kubelet has got with a Pod's containers. It takes
// them one at a time, and writes no status while it waits for a pull.

// IsContainerStep picks the Events that the kubelet writes once the Pod's volumes and sandbox are ready.
func IsContainerStep(event *corev1.Event) bool {
	switch event.Reason {
	case podstate.Pulling, podstate.Pulled, "Created", podstate.Started:
		return true
	}
	return isContainerError(event)
}

func isContainerError(event *corev1.Event) bool {
	switch event.Reason {
	case "Failed", "BackOff", "FailedPostStartHook", "InspectFailed", "ErrImageNeverPull":
		return true
	}
	return false
}

// LastError returns when the kubelet last failed to start the container, in Unix seconds, or zero.
func LastError(events []*corev1.Event, container string) int64 {
	return LastSeenOf(events, func(event *corev1.Event) bool {
		return isContainerError(event) && IsAbout(event, container)
	})
}

// PullUnderWay returns the Event of a pull that has begun and not ended, or nil.
func PullUnderWay(events []*corev1.Event) *corev1.Event {
	last := LastSeenOf(events, func(event *corev1.Event) bool { return event.Reason == podstate.Pulling })
	return Latest(events, func(pulling *corev1.Event) bool {
		return pulling.Reason == podstate.Pulling && LastSeen(pulling) == last &&
			!slices.ContainsFunc(events, func(step *corev1.Event) bool { return endsPull(step, pulling) })
	})
}

// endsPull takes a step in the same second to have followed the pull, if it is about the same container or image.
func endsPull(step, pulling *corev1.Event) bool {
	if step.Reason == podstate.Pulling || !IsContainerStep(step) || LastSeen(step) < LastSeen(pulling) {
		return false
	}
	if path := pulling.InvolvedObject.FieldPath; path != "" {
		return step.InvolvedObject.FieldPath == path
	}
	// The Events of an image volume name no container, only the image.
	_, image, _ := strings.Cut(pulling.Message, `"`)
	return LastSeen(step) > LastSeen(pulling) || strings.Contains(step.Message, `"`+image)
}

// Progress returns the Event which shows that the container's error may be over, or nil. Its reason is Pulling,
// Pulled or Started. A pull of another image counts too, because the kubelet has not tried the container since.
func Progress(events []*corev1.Event, container string, errorIsOfPull bool) *corev1.Event {
	if pulling := PullUnderWay(events); pulling != nil {
		return pulling
	}
	failedAt := LastError(events, container)
	return Latest(events, func(event *corev1.Event) bool {
		switch {
		case event.Reason != podstate.Pulled && event.Reason != podstate.Started, LastSeen(event) <= failedAt:
			return false
		case IsAbout(event, container):
			return event.Reason == podstate.Started || errorIsOfPull
		}
		return failedAt > 0 && endedTheLastSync(event, events)
	})
}

// endedTheLastSync reports whether the Event tells of a real pull after which nothing has failed.
func endedTheLastSync(pulled *corev1.Event, events []*corev1.Event) bool {
	return pulled.Reason == podstate.Pulled && !strings.Contains(pulled.Message, "already present") &&
		LastSeenOf(events, isContainerError) < LastSeen(pulled)
}
