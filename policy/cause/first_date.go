package cause

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
)

// How long before its date each kind of trouble may have begun.
const (
	// The cloud takes a while to delete a Node, and Pod GC waits for about a minute more.
	collectingPods = 3 * time.Minute
	// The runtime dates a container that died with its node at its own next start.
	rebooting = 5 * time.Minute
)

// patienceWith is how long a Pod must have been stalled before its peers' exits are put down to that. It is longer if no error shows.
func patienceWith(c *Cause) time.Duration {
	isOnlySlow := c.Blame == Unknown && (c.Kind == Unschedulable || c.Kind == SandboxNotReady || c.Kind == Starting)
	if isOnlySlow || c.Kind == NodeSilent && c.Proof == "" {
		return 5 * time.Minute
	}
	return 30 * time.Second
}

// date sets the two times of a failure.
func (e Evidence) date(f *failure) {
	pod, c := f.pod, &f.cause
	at, lead := c.Since, time.Duration(0)
	switch {
	case c.Kind.IsStall() && (!f.hasFailed || c.isFromMark()):
		if c.isFromMark() {
			at = startTime(pod)
		}
		f.earliest = at.Add(patienceWith(c))
		if f.hasFailed {
			at = c.Since
		}
		f.at = at.Truncate(time.Second)
		return
	case c.Kind == NodeLost, c.Reason == condition.DeletionByTaintManager:
		at, lead = e.dateLoss(pod, c)
	case c.Reason == evicted, c.Kind == NodeShutdown, c.Kind == NodePressure, c.Reason == "Preempting", c.Reason == condition.TerminationByKubelet:
		at, lead = e.dateStop(pod, c)
	case c.Scope == NodeScope && c.Proof != "": // The program may have hung on the fault for a while.
		lead = signal.DefaultWithin
	case c.Blame == Infrastructure, c.Kind == OutOfMemory:
		lead = podstate.ClockSkew
	}
	f.at = at.Truncate(time.Second)
	if isKnown(at) {
		f.earliest = f.at.Add(-lead)
	} else if c.Kind != NodeLost && c.Kind != NodeFault {
		f.earliest = endOfTime()
	}
}

// dateLoss goes back to when the control plane noticed that the node was silent. It evicts the Pod only minutes later.
func (e Evidence) dateLoss(pod *corev1.Pod, c *Cause) (at time.Time, lead time.Duration) {
	noticed, silent := e.Unreachable(pod.Spec.NodeName)
	// The node controller also marks the Pods as not ready, and that outlasts the Node. The kubelet would have given a reason.
	if ready, _ := condition.OfPod(pod, corev1.PodReady); !silent && ready.Status == corev1.ConditionFalse && ready.Reason == "" {
		noticed = ready.LastTransitionTime.Time
	}
	at = c.Since
	switch {
	case precedes(noticed, at.Add(-noticingSilence)), silent && !noticed.After(at), isKnown(noticed) && !isKnown(at):
		return noticed, noticingSilence
	case c.Reason == condition.DeletionByPodGC:
		return at, collectingPods
	case c.Container != "":
		return at, rebooting
	case c.Kind == NodeLost:
		return at, noticingSilence
	}
	return at, podstate.ClockSkew
}

// dateStop finds when the kubelet began to stop the Pod. Without an Event, that is up to a grace period before its first exit.
func (e Evidence) dateStop(pod *corev1.Pod, c *Cause) (at time.Time, lead time.Duration) {
	at, grace := c.Since, time.Duration(min(max(podstate.GraceSeconds(pod), 0), 24*60*60))*time.Second
	for status, role := range podstate.Containers(pod) {
		if end := status.State.Terminated; end != nil && role == podstate.App && precedes(end.FinishedAt.Time, at) && c.Since.Sub(end.FinishedAt.Time) <= grace+time.Minute {
			at = end.FinishedAt.Time
		}
	}
	lead, notBefore := grace+podstate.ClockSkew, at.Add(-grace-time.Minute)
	for _, ev := range e.eventsOf(pod) {
		if seen := time.Unix(event.LastSeen(ev), 0); (ev.Reason == evicted || ev.Reason == "Killing") && !seen.Before(notBefore) && !seen.After(at) {
			at, lead = seen, podstate.ClockSkew
		}
	}
	return at, lead
}
