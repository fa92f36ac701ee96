// Package gone rebuilds from its Events what a Pod last showed, once the Pod itself has been deleted.
// The result is only for telling a cause. It is never counted, and never handed to a caller.
package gone

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Pod returns a Pod for which the evidence gives the cause that the Events tell, and that cause. It is nil if they tell none.
// The spec is the one that the Pod was made from.
func Pod(evidence cause.Evidence, spec *corev1.PodSpec, events []*corev1.Event) (*corev1.Pod, cause.Cause) {
	if len(events) == 0 {
		return nil, cause.Cause{}
	}
	blank := Blank(spec, events)
	for _, rebuild := range [...]func(*corev1.Pod, []*corev1.Event) bool{refused, removed, killed, stalled} {
		pod := *blank
		if !rebuild(&pod, events) {
			continue
		}
		switch c := evidence.Of(&pod); c.Kind {
		case "", cause.Deleted, cause.ExitCode, cause.Unexplained:
		default:
			c.ExitCode, c.Ran = 0, HasRun(events) // No Event tells an exit code.
			return &pod, c
		}
	}
	return nil, cause.Cause{}
}

// Blank returns the Pod that the Events are about, with no status. There must be an Event.
func Blank(spec *corev1.PodSpec, events []*corev1.Event) *corev1.Pod {
	last := slices.MaxFunc(events, event.ByRecency)
	first := slices.MinFunc(events, func(a, b *corev1.Event) int { return cmp.Compare(event.FirstSeen(a), event.FirstSeen(b)) })
	pod := &corev1.Pod{Spec: *spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: cmp.Or(last.Namespace, last.InvolvedObject.Namespace), Name: last.InvolvedObject.Name, UID: last.InvolvedObject.UID,
		CreationTimestamp: metav1.NewTime(time.Unix(event.FirstSeen(first), 0).UTC()),
	}}
	pod.Spec.SchedulingGates, pod.Spec.NodeName = nil, ""
	if scheduled := event.Latest(events, event.WithReason("Scheduled")); scheduled != nil {
		_, pod.Spec.NodeName, _ = strings.Cut(scheduled.Message, " to ")
	} else if kubelets := event.Latest(events, func(ev *corev1.Event) bool { return ev.Source.Host != "" }); kubelets != nil {
		pod.Spec.NodeName = kubelets.Source.Host
	}
	return pod
}

// HasRun reports whether the Events show that a container was started.
func HasRun(events []*corev1.Event) bool {
	return slices.ContainsFunc(events, event.WithReason(podstate.Started))
}

// refused reads the Event that the kubelet writes with the same reason as the status of a Pod that it fails.
func refused(pod *corev1.Pod, events []*corev1.Event) bool {
	asStatus := func(ev *corev1.Event) corev1.PodStatus {
		return corev1.PodStatus{Phase: corev1.PodFailed, Reason: ev.Reason, Message: event.Text(ev)}
	}
	ev := event.Latest(events, func(ev *corev1.Event) bool {
		c := cause.Of(&corev1.Pod{Status: asStatus(ev)})
		return c.Kind != cause.Unexplained && (c.Kind != cause.NodePressure || strings.Contains(ev.Message, "node was low")) // Karpenter says Evicted too.
	})
	if ev != nil {
		pod.Status = asStatus(ev)
		setState(pod, "", corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{FinishedAt: event.LastTime(ev)}})
	}
	return ev != nil
}

// removed reads the Event of whoever deleted the Pod.
func removed(pod *corev1.Pod, events []*corev1.Event) bool {
	ev := event.Latest(events, func(ev *corev1.Event) bool {
		return event.WithReason("Preempted", "Evict", "ScaleDown", "Disrupted")(ev) ||
			ev.Reason == "TaintManagerEviction" && strings.HasPrefix(ev.Message, "Marking")
	})
	if ev == nil {
		return false
	}
	at := event.LastTime(ev)
	pod.DeletionTimestamp, pod.Status.Phase = &at, corev1.PodFailed
	if ev.Reason == "TaintManagerEviction" {
		pod.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: condition.DeletionByTaintManager, LastTransitionTime: at,
		}}
	}
	return true
}

// killed makes up an exit at the time of the last kill, so that the evidence can tell whether a probe or a hook caused it.
func killed(pod *corev1.Pod, events []*corev1.Event) bool {
	ev := event.Latest(events, event.WithReason("Killing"))
	if ev == nil || !slices.ContainsFunc(events, event.WithReason("Unhealthy", "FailedPostStartHook")) {
		return false
	}
	const terminated = 143
	pod.Status.Phase = corev1.PodFailed
	setState(pod, event.Container(ev), corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: terminated, FinishedAt: event.LastTime(ev)}})
	return true
}

func setState(pod *corev1.Pod, container string, state corev1.ContainerState) {
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: container, State: state}}
}
