package cause

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// harmsPeersAfter is how long a Pod must have been stalled before its peers' exits are put down to that.
func harmsPeersAfter(c *Cause) time.Duration {
	isOnlySlow := c.Blame == Unknown && (c.Kind == Unschedulable || c.Kind == SandboxNotReady || c.Kind == Starting)
	if isOnlySlow || (c.Kind == NodeSilent && c.Proof == "") {
		return window.SlowStartHarmsPeers
	}
	return window.ErrorHarmsPeers
}

// date sets when the trouble showed, and how early it may have begun.
func (e Evidence) date(f *podFinding) {
	pod, c := f.Pod, &f.Cause
	at, lead := c.Since, time.Duration(0)
	switch {
	case c.Kind.IsStall() && (!f.HasFailed() || c.isFromMark()):
		began := c.Since
		if c.isFromMark() { // The cause has the time of the mark.
			began = startTime(pod)
		}
		f.ShowedAt, f.Earliest = at.Truncate(time.Second), began.Add(harmsPeersAfter(c))
		return
	case c.Kind == NodeLost, c.Reason == condition.DeletionByTaintManager:
		at, lead = e.dateLoss(pod, c)
	case c.Kind == NodeShutdown, c.Kind == NodePressure,
		c.Reason == evicted, c.Reason == "Preempting", c.Reason == condition.TerminationByKubelet:
		at, lead = e.dateStop(pod, c)
	case c.Scope == NodeScope && c.Proof != "": // The program may have hung on the fault for a while.
		lead = window.BlockedOnDevice
	case c.Blame == Infrastructure, c.Kind == OutOfMemory:
		lead = window.ClockSkew
	}
	if c.Kind == NodeFault && isKnown(at) {
		f.Latest = outlivedAt(pod, at)
	}
	f.ShowedAt = at.Truncate(time.Second)
	if isKnown(at) {
		f.Earliest = f.ShowedAt.Add(-lead)
	} else if c.Kind != NodeLost && c.Kind != NodeFault {
		f.Earliest = endOfTime()
	}
}

// dateLoss goes back to when the control plane noticed that the node was silent. It evicts the Pod only minutes later.
func (e Evidence) dateLoss(pod *corev1.Pod, c *Cause) (at time.Time, lead time.Duration) {
	noticed, silent := e.Unreachable(pod.Spec.NodeName)
	// The node controller also marks the Pods as not ready, and that outlasts the Node.
	// The kubelet would have given a reason.
	if ready, _ := condition.OfPod(pod, corev1.PodReady); !silent &&
		ready.Status == corev1.ConditionFalse && ready.Reason == "" {
		noticed = ready.LastTransitionTime.Time
	}
	at = c.Since
	switch {
	case precedes(noticed, at.Add(-window.NoticingSilence)),
		silent && !noticed.After(at), isKnown(noticed) && !isKnown(at):
		return noticed, window.NoticingSilence
	case c.Reason == condition.DeletionByPodGC:
		return at, window.CollectingPods
	case c.Container != "":
		return at, window.Reboot
	case c.Kind == NodeLost:
		return at, window.NoticingSilence
	}
	return at, window.ClockSkew
}

// dateStop finds when the kubelet began to stop the Pod.
// Without an Event, that is up to a grace period before its first exit.
func (e Evidence) dateStop(pod *corev1.Pod, c *Cause) (at time.Time, lead time.Duration) {
	at, grace := c.Since, window.OfSeconds(podstate.GraceSeconds(pod), window.LongestStop)
	for status, role := range podstate.Containers(pod) {
		end := status.State.Terminated
		if end != nil && role == podstate.App && precedes(end.FinishedAt.Time, at) &&
			c.Since.Sub(end.FinishedAt.Time) <= grace+window.SlowStop {
			at = end.FinishedAt.Time
		}
	}
	lead, notBefore := grace+window.ClockSkew, at.Add(-grace-window.SlowStop)
	for _, ev := range e.eventsOf(pod) {
		seen := time.Unix(event.LastSeen(ev), 0)
		if (ev.Reason == evicted || ev.Reason == "Killing") && !seen.Before(notBefore) && !seen.After(at) {
			at, lead = seen, window.ClockSkew
		}
	}
	return at, lead
}
