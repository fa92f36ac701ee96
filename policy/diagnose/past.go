package diagnose

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/note"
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

// goneMembers returns the Pods that the Job's Events name, that are not there, and whose cause is known.
// anyRan says whether any such Pod had started.
func (g *group) goneMembers() (members []*member, anyRan bool) {
	x, noted := finding.Open(g.Evidence).Index, map[string]cause.Cause{}
	for _, ev := range slices.SortedFunc(slices.Values(x.Events(g.job.Namespace, g.job.UID)), event.ByRecency) {
		if name := note.PodIn(ev); name != "" { // Of the notes on one Pod, the last that has a cause counts.
			noted[name] = cmp.Or(note.Read(ev), noted[name])
		}
	}
	for _, m := range g.members {
		delete(noted, m.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(noted)) {
		events := x.EventsOfPodNamed(types.NamespacedName{Namespace: g.job.Namespace, Name: name})
		anyRan = anyRan || event.HasRun(events)
		if f := g.findGone(name, noted[name], events); f.Cause.Kind != "" {
			members = append(members, &member{podFinding: f, isGone: true, isPast: true})
		}
	}
	return members, anyRan
}

// findGone believes a controller's note that has a blame. Otherwise the Pod's own Events come first.
func (g *group) findGone(name string, noted cause.Cause, events []*corev1.Event) podFinding {
	finder, spec := finding.Open(g.Evidence), &g.job.Spec.Template.Spec
	if noted.Blame == "" {
		if f, found := finder.FindGone(spec, events); found && (f.Cause.Kind != cause.Deleted || noted.Kind == "") {
			return f
		}
		noted.Blame = cause.Unknown
	}
	id := finding.Identity{Namespace: g.job.Namespace, Name: name, Spec: spec, Created: noted.Since}
	if len(events) > 0 {
		id = event.IdentityIn(events, spec)
	}
	return finder.Recall(id, noted)
}

// latest returns the member whose cause came last. One that has a blame comes before one that has none.
func latest(members []*member) *member {
	if len(members) == 0 {
		return nil
	}
	return slices.MaxFunc(members, func(a, b *member) int { return cmp.Or(a.weight()-b.weight(), a.Cause.Since.Compare(b.Cause.Since)) })
}
