package cause

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// This file reads the Events of a Pod that is gone. The kubelet writes into its Events what it writes into the
// Pod's status, so each reader here restores that part of the status, and the usual stages read it. The restored
// status never leaves this file: the result is a finding that has no Pod.

// FindGone returns the finding on a Pod that is gone, if its Events tell a cause.
// The spec is the one that the Pod was made from.
func (r finder) FindGone(spec *corev1.PodSpec, events []*corev1.Event) (_ podFinding, found bool) {
	if len(events) == 0 {
		return podFinding{}, false
	}
	id := event.IdentityIn(events, spec)
	events = slices.Concat(events, r.Index.Naming(id.Namespace, id.Name, id.Created))
	var deleted podFinding
	for _, restore := range [...]func(*corev1.Pod, []*corev1.Event) bool{
		restoreRefusal, restoreRemoval, restoreKill, restoreStall, restoreSilence, restoreDelete,
	} {
		pod := &corev1.Pod{Spec: *spec}
		pod.Namespace, pod.Name, pod.UID, pod.CreationTimestamp.Time = id.Namespace, id.Name, id.UID, id.Created
		pod.Spec.SchedulingGates, pod.Spec.NodeName = nil, id.Node
		if !restore(pod, events) {
			continue
		}
		f := r.Find(pod)
		f.Pod, f.Identity = nil, id
		f.Cause.ExitCode, f.Cause.Ran = 0, event.HasRun(events) // No Event tells an exit code.
		switch f.Cause.Kind {
		case "", ExitCode, Unexplained:
		case Deleted: // Another reader may yet find out why.
			deleted = f
		default:
			return f, true
		}
	}
	return deleted, deleted.Cause.Kind != ""
}

// restoreRefusal reads the Event that the kubelet writes with the same reason as the status of a Pod that it fails.
func restoreRefusal(pod *corev1.Pod, events []*corev1.Event) bool {
	ev := event.Latest(events, func(ev *corev1.Event) bool {
		kind, _ := ofPodReason(ev.Reason, event.Text(ev))
		// Karpenter says Evicted too.
		return kind != "" && (kind != NodePressure || strings.Contains(ev.Message, "node was low"))
	})
	if ev != nil {
		pod.Status = corev1.PodStatus{Phase: corev1.PodFailed, Reason: ev.Reason, Message: event.Text(ev)}
		setState(pod, "", corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{FinishedAt: event.LastTime(ev)}})
	}
	return ev != nil
}

// restoreRemoval reads the Event of whoever deleted the Pod.
func restoreRemoval(pod *corev1.Pod, events []*corev1.Event) bool {
	ev := event.Latest(events, func(ev *corev1.Event) bool {
		return tellsOfRemoval(ev) || ev.Reason == "Evict" ||
			(ev.Reason == "TaintManagerEviction" && strings.HasPrefix(ev.Message, "Marking"))
	})
	if ev == nil {
		return false
	}
	at := event.LastTime(ev)
	pod.DeletionTimestamp, pod.Status.Phase = &at, corev1.PodFailed
	if ev.Reason == "TaintManagerEviction" {
		pod.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue,
			Reason: condition.DeletionByTaintManager, LastTransitionTime: at,
		}}
	}
	return true
}

// restoreKill makes up an exit at the time of the last kill,
// so that the evidence can tell whether a probe or a hook caused it.
func restoreKill(pod *corev1.Pod, events []*corev1.Event) bool {
	ev := event.Latest(events, event.WithReason("Killing"))
	if ev == nil || !slices.ContainsFunc(events, event.WithReason("Unhealthy", "FailedPostStartHook")) {
		return false
	}
	const terminated = 143
	pod.Status.Phase = corev1.PodFailed
	end := &corev1.ContainerStateTerminated{ExitCode: terminated, FinishedAt: event.LastTime(ev)}
	setState(pod, event.Container(ev), corev1.ContainerState{Terminated: end})
	return true
}

// restoreSilence leaves the Pod running if its last news is that its Node stopped answering.
// The Node then shows whether that lasted.
func restoreSilence(pod *corev1.Pod, events []*corev1.Event) bool {
	last := slices.MaxFunc(events, event.ByRecency)
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning,
		StartTime: &pod.CreationTimestamp, Conditions: []corev1.PodCondition{
			{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: event.LastTime(last)},
		}}
	return last.Reason == "NodeNotReady"
}

// restoreDelete reads the Event with which the kubelet stops a main container that still runs.
// An eviction through the API leaves no other.
func restoreDelete(pod *corev1.Pod, events []*corev1.Event) bool {
	ev := event.Latest(events, func(ev *corev1.Event) bool {
		isMain := len(pod.Spec.Containers) == 0 || event.IsAbout(ev, podstate.MainInSpec(&pod.Spec))
		return ev.Reason == "Killing" && strings.HasPrefix(ev.Message, "Stopping container") && isMain
	})
	if ev != nil {
		pod.DeletionTimestamp, pod.Status.Phase = ptr.To(event.LastTime(ev)), corev1.PodFailed
	}
	return ev != nil
}

func setState(pod *corev1.Pod, container string, state corev1.ContainerState) {
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: container, State: state}}
}

// StallBeforeEnd returns the finding on the stall that a Pod had when a deadline or its owner ended it.
func (r finder) StallBeforeEnd(ended *corev1.Pod) (_ podFinding, wasStalled bool) {
	pod := ended.DeepCopy()
	pod.DeletionTimestamp, pod.Status.Reason = nil, ""
	for status := range podstate.Containers(pod) {
		if last := status.LastTerminationState.Terminated; status.RestartCount > 0 && last != nil && last.ExitCode != 0 {
			pod.Status.Phase = corev1.PodRunning
			status.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: crashLoopBackOff}}
		}
	}
	f := r.Find(pod)
	if !f.Cause.Kind.IsStall() { // The kubelet has wiped the waiting states, so only the Events are left.
		events := slices.DeleteFunc(slices.Clone(r.evidence().eventsOf(pod)), event.WithReason("DeadlineExceeded"))
		f, _ = r.FindGone(&pod.Spec, events)
	}
	f.Identity, f.Pod = finding.IdentityOf(ended), ended
	return f, f.Cause.Kind.IsStall()
}
