package cause

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// explainStart finds the step that holds up a Pod which shows no error itself.
func (e Evidence) explainStart(pod *corev1.Pod, c *Cause) {
	if !podstate.IsWaitingToStart(pod) {
		return
	}
	events := e.eventsOf(pod)
	// A pull goes on even if the kubelet meanwhile fails to refresh a volume.
	if pulling := event.PullUnderWay(events); pulling != nil {
		c.tell(pulling, phrase.Unproven)
		return
	}
	if reboot := e.rebootBeforeStart(pod); reboot != nil {
		c.tell(reboot, phrase.Node)
		return
	}
	if c.Kind == Starting && (c.Ran || condition.PodHas(pod, corev1.PodReadyToStartContainers)) {
		return
	}
	// Any Event about a container shows that the volumes and the sandbox were ready by then.
	progress := event.Latest(events, event.IsContainerStep)
	isCurrent := func(ev *corev1.Event) bool { return isAfter(ev, progress) }
	isSandboxError := event.WithReason(sandboxFailed, "FailedPrepareDynamicResources")

	if volume, fault := volumeError(events, isCurrent, event.Latest(events, isSandboxError)); volume != nil {
		c.tell(volume, fault)
	} else if sandbox, fault := mostTelling(events, phrase.Sandbox, func(ev *corev1.Event) bool {
		return isSandboxError(ev) && isCurrent(ev)
	}); sandbox != nil {
		c.tell(sandbox, fault)
	}
}

// rebootBeforeStart returns the Event of a reboot that came after a container was created and before it
// was started, or nil. The kubelet makes no new sandbox for a Pod that never restarts, so it stays Pending.
func (e Evidence) rebootBeforeStart(pod *corev1.Pod) *corev1.Event {
	lost := falseSince(pod, corev1.PodReadyToStartContainers)
	for status := range podstate.Containers(pod) {
		if status.ContainerID != "" && status.State.Waiting != nil &&
			pod.Spec.RestartPolicy == corev1.RestartPolicyNever && isKnown(lost) {
			return e.index().NodeEvent(pod.Spec.NodeName, "Rebooted", startTime(pod), lost.Add(window.ReportingReboot))
		}
	}
	return nil
}

const sandboxFailed = "FailedCreatePodSandBox"

// isAfter is true if there is no other Event.
func isAfter(ev, other *corev1.Event) bool {
	return other == nil || event.LastSeen(ev) > event.LastSeen(other)
}

// volumeError returns the error that still keeps a volume from being mounted, or nil.
// An attempt at the sandbox ends them all.
func volumeError(
	events []*corev1.Event, isCurrent event.Filter, sandboxTried *corev1.Event,
) (*corev1.Event, phrase.Fault) {
	attached := event.Latest(events, event.WithReason("SuccessfulAttachVolume"))
	isError := func(ev *corev1.Event) bool {
		failed := event.WithReason("FailedMount", "FailedMapVolume", "NetworkNotReady")(ev) ||
			(ev.Reason == "FailedAttachVolume" && isAfter(ev, attached))
		return failed && isCurrent(ev) && isAfter(ev, sandboxTried)
	}
	best, fault := mostTelling(events, phrase.Volumes, isError)
	if fault != phrase.Workload {
		return best, fault
	}
	if outdating := event.Latest(events, func(ev *corev1.Event) bool {
		return isError(ev) && outdates(ev, best)
	}); outdating != nil {
		return mostTelling(events, phrase.Volumes, func(ev *corev1.Event) bool { return isError(ev) && isAfter(ev, best) })
	}
	return best, fault
}

// outdates reports whether a later Event shows that the volume of an error no longer has that
// error. Either the volume is not among those that are still unmounted, or it fails in another way.
func outdates(later, earlier *corev1.Event) bool {
	volume := phrase.Between(earlier.Message, `for volume "`, `"`)
	if volume == "" || !isAfter(later, earlier) {
		return false
	}
	if unmounted := phrase.Between(later.Message, "unmounted volumes=[", "]"); unmounted != "" {
		return !slices.Contains(strings.Fields(unmounted), volume)
	}
	return phrase.Between(later.Message, `for volume "`, `"`) == volume
}

// mostTelling returns the latest of the picked errors that proves a blame, or else
// simply the latest. An error is often followed by others that only say that it lasts.
func mostTelling(
	events []*corev1.Event, step phrase.Step, picks event.Filter,
) (best *corev1.Event, fault phrase.Fault) {
	for _, ev := range events {
		if !picks(ev) {
			continue
		}
		isLater := best == nil || event.ByRecency(ev, best) > 0
		if !isLater && fault != phrase.Unproven {
			continue
		}
		if proven := phrase.Read(ev.Message, step); proven != phrase.Unproven || (isLater && fault == phrase.Unproven) {
			best, fault = ev, proven
		}
	}
	return best, fault
}
