package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/gone"
	"github.com/jobverdict/jobverdict/policy/internal/index"
	"github.com/jobverdict/jobverdict/policy/internal/mark"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// This file finds what Pods showed before they were deleted.

// beforeItsEnd returns the trouble that a Pod had when a deadline or its Job ended it, or nil.
func (g *group) beforeItsEnd(m *member) *member {
	pod := m.pod.DeepCopy()
	pod.DeletionTimestamp, pod.Status.Reason = nil, ""
	for status := range podstate.Containers(pod) {
		if last := status.LastTerminationState.Terminated; status.RestartCount > 0 && last != nil && last.ExitCode != 0 {
			pod.Status.Phase, status.State = corev1.PodRunning, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
		}
	}
	c := g.Evidence.Of(pod)
	if !c.Kind.IsStall() { // The kubelet has wiped the waiting states.
		events := slices.DeleteFunc(slices.Clone(index.Index(g.Evidence).Events(pod.Namespace, pod.UID)), event.WithReason("DeadlineExceeded"))
		_, c = gone.Pod(g.Evidence, &pod.Spec, events)
		if !c.Kind.IsStall() {
			return nil
		}
	}
	return &member{pod: m.pod, cause: c, isGone: m.isGone, isPast: true}
}

// goneMembers returns the Pods that the Job's Events name, that are not there, and whose cause is known. anyRan says whether any such Pod had started.
func (g *group) goneMembers() (members []*member, anyRan bool) {
	x, named := index.Index(g.Evidence), map[string]*corev1.Event{}
	for _, ev := range x.Events(g.job.Namespace, g.job.UID) {
		// Of a Pod's Events, the last one that has its cause is kept.
		if name := podNamedIn(ev); name != "" && (named[name] == nil || tellsCause(ev) && (!tellsCause(named[name]) || event.ByRecency(ev, named[name]) > 0)) {
			named[name] = ev
		}
	}
	for _, m := range g.members {
		delete(named, m.pod.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		events := x.EventsOfPodNamed(types.NamespacedName{Namespace: g.job.Namespace, Name: name})
		m := &member{isGone: true, isPast: true}
		anyRan = anyRan || gone.HasRun(events)
		if tellsCause(named[name]) {
			m.pod, m.cause = g.givenUp(name, named[name], events)
		} else {
			m.pod, m.cause = gone.Pod(g.Evidence, &g.job.Spec.Template.Spec, events)
		}
		if m.pod != nil {
			members = append(members, m)
		}
	}
	return members, anyRan
}

// podNamedIn returns the Pod that an Event of a Job is about, or nothing. Only ten or so of a wide Job's Pods are named.
func podNamedIn(ev *corev1.Event) string {
	if tellsCause(ev) {
		return ev.Related.Name
	}
	if _, name, isNamed := strings.Cut(event.Text(ev), "ed pod: "); isNamed && (ev.Reason == "SuccessfulCreate" || ev.Reason == "SuccessfulDelete") {
		return name
	}
	return ""
}

// tellsCause picks the Events in which a controller says that it has deleted a Pod. Their note begins as a mark does.
func tellsCause(ev *corev1.Event) bool {
	if ev.Related == nil || ev.Reason != "DeletedStuckPod" && ev.Reason != "StoppedPod" && ev.Reason != "ForceFailedPod" {
		return false
	}
	m := mark.Parse(ev.Message)
	return m.Blame != "" && slices.Contains(cause.Kinds(), cause.Kind(m.Kind))
}

func (g *group) givenUp(name string, ev *corev1.Event, events []*corev1.Event) (*corev1.Pod, cause.Cause) {
	m, at := mark.Parse(ev.Message), event.LastTime(ev)
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: g.job.Namespace, Name: name, CreationTimestamp: at}}
	if len(events) > 0 {
		pod = gone.Blank(&g.job.Spec.Template.Spec, events)
	}
	pod.DeletionTimestamp, pod.Status.Phase = &at, corev1.PodFailed
	_, message, _ := strings.Cut(ev.Message, beforeMessage+": ")
	return pod, cause.Cause{
		Kind: cause.Kind(m.Kind), Blame: cause.Blame(m.Blame), Scope: cause.Scope(m.Scope), Container: m.Container,
		Since: at.Time, Reason: ev.Reason, Message: strings.TrimSuffix(message, "."),
	}
}

// latest returns the member whose cause came last. One that has a blame comes before one that has none.
func latest(members []*member) *member {
	if len(members) == 0 {
		return nil
	}
	return slices.MaxFunc(members, func(a, b *member) int { return cmp.Or(a.weight()-b.weight(), a.cause.Since.Compare(b.cause.Since)) })
}
