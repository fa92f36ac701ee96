package cause

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// beforeKubelet explains a Pod on which no kubelet has reported.
func beforeKubelet(pod *corev1.Pod) Cause {
	if pod.Status.StartTime != nil || len(pod.Status.InitContainerStatuses) > 0 || len(pod.Status.ContainerStatuses) > 0 {
		return Cause{}
	}
	scheduled, _ := condition.OfPod(pod, corev1.PodScheduled)
	since := podstate.Later(pod.CreationTimestamp.Time, scheduled.LastTransitionTime.Time)
	switch {
	case len(pod.Spec.SchedulingGates) > 0:
		return Cause{Kind: SchedulingGated, Reason: scheduled.Reason, Message: scheduled.Message}
	case pod.Spec.NodeName != "":
		return Cause{Kind: NodeSilent, Blame: Infrastructure, Since: since}
	case scheduled.Reason == corev1.PodReasonSchedulingGated: // left over: the gates are gone
		return Cause{Kind: Unschedulable, Since: since}
	}
	c := Cause{Kind: Unschedulable, Since: since, Reason: scheduled.Reason, Message: scheduled.Message}
	if pod.Status.NominatedNodeName == "" { // A scheduler that has chosen a node leaves its old refusal on the Pod.
		c.blameOn(phrase.Read(c.Message, phrase.Scheduling))
	}
	return c
}

// starting explains a Pod that shows no error, by the container that it waits for.
func starting(pod *corev1.Pod) Cause {
	if sandbox, _ := condition.OfPod(pod, corev1.PodReadyToStartContainers); sandbox.Status == corev1.ConditionFalse {
		return Cause{Kind: SandboxNotReady, Since: startTime(
			pod), Reason: sandbox.Reason, Message: cmp.Or(sandbox.Message, waitingMessage(pod))}
	}
	for status, role := range podstate.Containers(pod) {
		running := status.State.Running
		if status.State.Terminated != nil ||
			(running != nil && (role == podstate.App || (role == podstate.Sidecar && ptr.Deref(status.Started, true)))) {
			continue
		}
		c := Cause{Kind: Starting, Container: status.Name, Since: turn(pod, status, role)}
		if running != nil {
			c.Since = podstate.Later(c.Since, running.StartedAt.Time)
		} else if waiting := status.State.Waiting; waiting != nil {
			c.Reason, c.Message = waiting.Reason, waitingMessage(pod)
		}
		return c
	}
	return Cause{Kind: Starting, Since: startTime(pod)}
}

// waitingMessage returns what a container says that waits for a reason which this package does not know.
func waitingMessage(pod *corev1.Pod) string {
	for status := range podstate.Containers(pod) {
		if waiting := status.State.Waiting; waiting != nil &&
			waiting.Message != "" && !podstate.IsOrdinaryWait(waiting.Reason) {
			return waiting.Message
		}
	}
	return ""
}

// turn is when nothing before the container held it back any longer. Counting
// from there keeps a wait for volumes or for an init container off its clock.
func turn(pod *corev1.Pod, container *corev1.ContainerStatus, itsRole podstate.Role) time.Time {
	since := podstate.Later(startTime(pod), trueSince(pod, corev1.PodReadyToStartContainers))
	if itsRole == podstate.App {
		since = podstate.Later(since, trueSince(pod, corev1.PodInitialized))
	}
	for before, role := range podstate.Containers(pod) {
		if before == container || role == podstate.App {
			break
		}
		if end := before.State.Terminated; role == podstate.Init && end != nil {
			since = podstate.Later(since, end.FinishedAt.Time)
		}
		// A sidecar's restarts hold back nothing that comes after it.
		if running := before.State.Running; role == podstate.Sidecar && running != nil && before.RestartCount == 0 {
			since = podstate.Later(since, running.StartedAt.Time)
		}
	}
	return since
}

func startTime(pod *corev1.Pod) time.Time {
	if pod.Status.StartTime.IsZero() {
		return podstate.Later(pod.CreationTimestamp.Time, trueSince(pod, corev1.PodScheduled))
	}
	// A kubelet whose clock is behind must not make the stall look older than the Pod.
	return podstate.Later(pod.CreationTimestamp.Time, pod.Status.StartTime.Time)
}

func trueSince(pod *corev1.Pod, conditionType corev1.PodConditionType) time.Time {
	if c, _ := condition.OfPod(pod, conditionType); c.Status == corev1.ConditionTrue {
		return c.LastTransitionTime.Time
	}
	return time.Time{}
}
