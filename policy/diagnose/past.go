package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/note"
	"github.com/jobverdict/jobverdict/policy/internal/window"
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

// goneMembers returns the Pods that are gone and whose cause is known. anyRan says whether any Pod that is gone had started.
func (g *group) goneMembers() (members []*member, anyRan bool) {
	present := map[string]bool{}
	for _, m := range g.members {
		present[m.Name] = true
	}
	for _, f := range goneOf(g.Evidence, g.job, present) {
		anyRan = anyRan || f.Cause.Ran
		if f.Cause.Kind != "" {
			members = append(members, &member{podFinding: f, isGone: true, isPast: true})
		}
	}
	return members, anyRan
}

// goneOf returns, by name, the Pods that the Job's Events name and that are not present. A cause that is not known has no Kind.
func goneOf(evidence cause.Evidence, job *batchv1.Job, present map[string]bool) (gone []podFinding) {
	x, noted := finding.Open(evidence).Index, map[string]cause.Cause{}
	for _, ev := range slices.SortedFunc(slices.Values(x.Events(job.Namespace, job.UID)), event.ByRecency) {
		if name := note.PodIn(ev); name != "" && !present[name] { // Of the notes on one Pod, the last that has a cause counts.
			noted[name] = cmp.Or(note.Read(ev), noted[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(noted)) {
		f := findGone(evidence, job, name, noted[name])
		if failure, hasFailed := condition.OfJob(job, batchv1.JobFailureTarget); hasFailed && isLater(&f.Cause, failure.LastTransitionTime.Time) {
			f.Cause = cause.Cause{Ran: f.Cause.Ran} // What removed the Pod long after its Job had failed is not what failed it.
		}
		gone = append(gone, f)
	}
	return gone
}

func isLater(c *cause.Cause, than time.Time) bool {
	return !c.Kind.IsStall() && !than.IsZero() && c.Since.Sub(than) > window.SlowStop
}

// findGone believes a controller's note that has a blame. Otherwise the Pod's own Events come first.
func findGone(evidence cause.Evidence, job *batchv1.Job, name string, noted cause.Cause) podFinding {
	finder, spec := finding.Open(evidence), &job.Spec.Template.Spec
	events := finder.Index.EventsOfPodNamed(types.NamespacedName{Namespace: job.Namespace, Name: name})
	if noted.Blame == "" {
		if f, found := finder.FindGone(spec, events); found && (f.Cause.Kind != cause.Deleted || noted.Kind == "") {
			return f
		}
		noted.Blame = cause.Unknown
	}
	id := finding.Identity{Namespace: job.Namespace, Name: name, Spec: spec, Created: noted.Since}
	if len(events) > 0 {
		id, noted.Ran = event.IdentityIn(events, spec), noted.Ran || event.HasRun(events)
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
