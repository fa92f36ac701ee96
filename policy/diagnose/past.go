package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/mark"
)

// This file finds what Pods showed before they were deleted.

// beforeItsEnd returns the trouble that a Pod had when a deadline or its Job ended it, or nil.
func (g *group) beforeItsEnd(m *member) *member {
	before := &member{podFinding: m.podFinding, isPast: true}
	before.Cause = finding.Open(g.Evidence).StallBeforeEnd(m.Pod)
	if before.Cause.Kind == "" {
		return nil
	}
	return before
}

// goneMembers returns the Pods that the Job's Events name, that are not there, and whose cause is known. anyRan says whether any such Pod had started.
func (g *group) goneMembers() (members []*member, anyRan bool) {
	x, named := finding.Open(g.Evidence).Index, map[string]*corev1.Event{}
	for _, ev := range x.Events(g.job.Namespace, g.job.UID) {
		// Of a Pod's Events, the last one that has its cause is kept.
		if name := podNamedIn(ev); name != "" && (named[name] == nil || tellsCause(ev) && (!tellsCause(named[name]) || event.ByRecency(ev, named[name]) > 0)) {
			named[name] = ev
		}
	}
	for _, m := range g.members {
		delete(named, m.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		events := x.EventsOfPodNamed(types.NamespacedName{Namespace: g.job.Namespace, Name: name})
		m := &member{isGone: true, isPast: true}
		anyRan = anyRan || event.HasRun(events)
		if tellsCause(named[name]) {
			m.podFinding = g.givenUp(name, named[name], events)
		} else {
			m.podFinding, _ = finding.Open(g.Evidence).FindGone(&g.job.Spec.Template.Spec, events)
		}
		if m.Cause.Kind != "" {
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

func (g *group) givenUp(name string, ev *corev1.Event, events []*corev1.Event) podFinding {
	m, at, spec := mark.Parse(ev.Message), event.LastTime(ev).Time, &g.job.Spec.Template.Spec
	id := finding.Identity{Namespace: g.job.Namespace, Name: name, Spec: spec, Created: at}
	if len(events) > 0 {
		id = event.IdentityIn(events, spec)
	}
	_, message, _ := strings.Cut(ev.Message, beforeMessage+": ")
	return finding.Open(g.Evidence).Recall(id, cause.Cause{
		Kind: cause.Kind(m.Kind), Blame: cause.Blame(m.Blame), Scope: cause.Scope(m.Scope), Container: m.Container,
		Since: at, Reason: ev.Reason, Message: strings.TrimSuffix(message, "."),
	})
}

// latest returns the member whose cause came last. One that has a blame comes before one that has none.
func latest(members []*member) *member {
	if len(members) == 0 {
		return nil
	}
	return slices.MaxFunc(members, func(a, b *member) int { return cmp.Or(a.weight()-b.weight(), a.Cause.Since.Compare(b.Cause.Since)) })
}
