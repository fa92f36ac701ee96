package cause

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// This file tells whether a container failed before its Pod was stopped from
// outside, or because of it. Where the Pod does not prove the first, it is the second.

// byTime puts a time that is not known last.
func byTime(a, b time.Time) int {
	switch {
	case isKnown(a) && isKnown(b):
		return a.Compare(b)
	case isKnown(a):
		return -1
	case isKnown(b):
		return 1
	}
	return 0
}

// precedes is false within one second, where an exit is most likely the answer to SIGTERM.
func precedes(a, b time.Time) bool { return isKnown(a) && a.Before(b) }

// precedesDisruption reports whether the Pod had failed by the time that the control plane began to stop it.
func precedesDisruption(pod *corev1.Pod, failure *Cause, disrupted time.Time) bool {
	if failure.Kind == ExitCode { // An OOM kill is never the answer to SIGTERM.
		disrupted = disrupted.Add(-skewOfStop(pod))
	}
	return precedes(failure.Since, disrupted) || endedBefore(pod, disrupted)
}

// skewOfStop is how long before a stop its answer can be dated.
// The control plane's clock dates the stop, and the node's the exit.
// It is zero if the kubelet never saw the delete.
// A deletion raises the generation, and the kubelet stops reporting once the Pod has ended.
func skewOfStop(pod *corev1.Pod) time.Duration {
	if seen := pod.Status.ObservedGeneration; seen > 0 && seen < pod.Generation && condition.HasEnded(pod) {
		return 0
	}
	return window.ClockSkew
}

// precedesDeletion reports whether the exit came before the Pod was deleted.
//
// When the kubelet has stopped a deleted Pod, it deletes the Pod once more, with no
// grace period. That moves the deletionTimestamp past every exit. A Pod that was
// deleted after it had failed looks the same, so other signs have to decide.
func precedesDeletion(pod *corev1.Pod, exit *Cause) bool {
	requested := finishtime.DeletionRequestedAt(pod)
	if !precedes(exit.Since, requested) {
		return false
	}
	answersASignal := exit.Kind == ExitCode && podstate.IsSignal(exit.ExitCode)
	if answersASignal && requested.Sub(exit.Since) <= skewOfStop(pod) {
		return false
	}
	if pod.Status.Phase != corev1.PodFailed ||
		ptr.Deref(pod.DeletionGracePeriodSeconds, 1) != 0 || podOutlived(pod, exit) {
		return true
	}
	// A deletion raises the generation, and the kubelet stops reporting once the Pod has failed.
	if seen := pod.Status.ObservedGeneration; seen > 0 {
		return seen < pod.Generation
	}
	// Kubelets before 1.34 do not report it. Their final delete follows their last report at once.
	atOnce := window.FinalDelete
	if podstate.IsSignal(exit.ExitCode) {
		atOnce = window.SlowStop
	}
	return requested.Sub(podstate.Later(lastSignOfLife(pod), falseSince(pod, corev1.PodReady))) > atOnce
}

// podOutlived reports whether the Pod went on after the exit, so that the exit was no part of stopping it.
func podOutlived(pod *corev1.Pod, exit *Cause) bool {
	if !isKnown(exit.Since) {
		return false
	}
	// While the kubelet stops a Pod, it reports nothing until all its containers have ended.
	// So an earlier report that the Pod is not ready, which no probe can have caused, was made of this exit.
	reported, end := falseSince(pod, corev1.PodReady), lastSignOfLife(pod)
	if !reported.Before(exit.Since) && end.Sub(reported) > time.Second && !hasReadinessProbe(pod) {
		return true
	}
	// And stopping a Pod takes its grace period, or not much longer.
	grace := podstate.GraceSeconds(pod)
	return !podstate.IsSignal(exit.ExitCode) && (end.Sub(exit.Since)-window.SlowStop).Seconds() > float64(grace)
}

// lastSignOfLife returns when the last container ended or the sandbox was removed, whichever is later.
func lastSignOfLife(pod *corev1.Pod) time.Time {
	last := falseSince(pod, corev1.PodReadyToStartContainers)
	for status := range podstate.Containers(pod) {
		if end := status.State.Terminated; end != nil {
			last = podstate.Later(last, end.FinishedAt.Time)
		}
	}
	return last
}

// endedBefore reports whether the kubelet had already reported the Pod as failed at that time.
// A drain sets DisruptionTarget on such a Pod too.
func endedBefore(pod *corev1.Pod, t time.Time) bool {
	removed := falseSince(pod, corev1.PodReadyToStartContainers)
	return pod.Status.Phase == corev1.PodFailed && precedes(removed, t) && removed.After(startTime(pod))
}

func hasReadinessProbe(pod *corev1.Pod) bool {
	has := func(c corev1.Container) bool { return c.ReadinessProbe != nil }
	return slices.ContainsFunc(pod.Spec.Containers, has) || slices.ContainsFunc(pod.Spec.InitContainers, has)
}

func falseSince(pod *corev1.Pod, conditionType corev1.PodConditionType) time.Time {
	if c, _ := condition.OfPod(pod, conditionType); c.Status == corev1.ConditionFalse {
		return c.LastTransitionTime.Time
	}
	return time.Time{}
}
