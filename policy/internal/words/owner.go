package words

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// Part is an owner below the one that is told of, with what has been said of it.
type Part struct {
	*owner.Owner
	Outcome   policy.Outcome
	Diagnosis Diagnosis
}

// Owner tells of an owner of any kind but Job. The members are its own Pods and those of its parts.
func Owner(e policy.Evaluator, o Part, parts []Part, members []*incident.Member, now time.Time) Diagnosis {
	g := newGroup(ptr.To(judge.Evaluator(e).For(nil, now)), members)
	switch {
	case o.Shape() == owner.Schedule:
		return g.schedule(o, parts)
	case o.Outcome == policy.Succeeded:
		return Diagnosis{Summary: g.stateOf(o), Healthy: metav1.ConditionTrue, Warnings: g.warnings()}
	case o.Outcome == policy.Undecided && o.IsSuspended():
		return g.suspension(o.Owner)
	}
	d := g.troubleOf(o, parts)
	switch {
	case o.Outcome == policy.Failed:
		d.Healthy = metav1.ConditionFalse
	case d.Pod == nil && d.Healthy != metav1.ConditionFalse && g.saysItIsUnwell(o.Owner):
		d = Diagnosis{Summary: "It says that it is not ready, and no Pod shows why.", Healthy: metav1.ConditionFalse}
	}
	d.Summary, d.Warnings = sentences(g.stateOf(o), d.Summary, g.ownWords(o, &d)), g.warnings()
	return d
}

// saysItIsUnwell believes a condition once a Warning bears it out, or once it has lasted longer than a start does.
func (g *group) saysItIsUnwell(o *owner.Owner) bool {
	c := cmp.Or(o.Condition("Ready", metav1.ConditionFalse), o.Condition("Healthy", metav1.ConditionFalse),
		o.Condition("Available", metav1.ConditionFalse))
	return c != nil && (g.latestWarning(o) != nil || g.Now.Sub(c.LastTransitionTime.Time) > window.GoodRun)
}

// troubleOf tells of what holds the owner up now, or else of its last failure,
// or else of the trouble of one of its parts.
func (g *group) troubleOf(o Part, parts []Part) Diagnosis {
	failure, stuck := g.lastFailure(o), mostTelling(g.members)
	isStuck := stuck != nil && !stuck.isOnItsWay() && !stuck.hasIncident()
	troubled := slices.IndexFunc(parts, func(p Part) bool { return p.Diagnosis.Healthy == metav1.ConditionFalse })
	switch {
	case failure != nil && (!isStuck || o.Outcome == policy.Failed || stuck.is(failure.Culprit.Pod)):
		return g.tell(g.storyOf(failure))
	case isStuck:
		return g.tell(story{lead: stuck})
	case troubled >= 0:
		return adopt(&parts[troubled])
	case o.Outcome == policy.Failed:
		return Diagnosis{}
	case stuck != nil:
		return g.tell(story{lead: stuck})
	case len(g.members) == 0:
		return Diagnosis{Summary: "It has no Pod at the moment.", Healthy: metav1.ConditionUnknown}
	}
	return Diagnosis{Summary: "Nothing is wrong with the Pods.", Healthy: metav1.ConditionTrue}
}

// lastFailure returns the last incident, or nil. Of several that came together, it returns the first.
func (g *group) lastFailure(o Part) (last *incident.Incident) {
	incidents := incident.Among(g.all)
	isTheClusters := func(i *incident.Incident) bool { return i.Culprit.Cause.Blame == cause.Infrastructure }
	if o.Shape() == owner.Independent { // A workflow usually retries the steps that the cluster has failed.
		if own := slices.DeleteFunc(slices.Clone(incidents), isTheClusters); len(own) > 0 {
			incidents = own
		}
	}
	for _, earlier := range slices.Backward(incidents) {
		if last != nil && (last.At.Sub(earlier.At) > window.Settling || last.Culprit.Created.After(earlier.At)) {
			break
		}
		last = earlier
	}
	return last
}

func adopt(p *Part) Diagnosis {
	d := p.Diagnosis
	d.Summary, d.Verdict = sentences("In the", p.Kind, p.Name+":", d.Summary), policy.JobVerdict{}
	return d
}

// stateOf gives what the owner's status says of it.
func (g *group) stateOf(o Part) string {
	outcome, because := o.Owner.Outcome()
	state := "has not finished"
	switch {
	case o.Kind == "JobSet":
		return g.stateOfJobSet(o.Owner)
	case outcome == policy.Failed:
		state = "has failed"
	case outcome == policy.Succeeded:
		state = "has succeeded"
	case o.Outcome == policy.Succeeded:
		return "Its work has succeeded."
	case because == "":
		return ""
	}
	return sentences("The", o.Kind, state, "("+because+").")
}

// ownWords quotes the owner's own message and its latest warning, unless a Pod already shows why.
// An operator may have removed the Pods, or the failure may be one that no Pod shows.
func (g *group) ownWords(o Part, d *Diagnosis) string {
	if d.Pod != nil && (d.Cause.Blame != cause.Unknown || o.Outcome != policy.Failed) {
		return ""
	}
	message, warning := o.Message(), g.latestWarning(o.Owner)
	if warning == nil || warning.Message == message || d.Healthy == metav1.ConditionTrue {
		return quoted("Its status says", message)
	}
	return sentences(quoted("Its status says", message), quoted("Its Event "+warning.Reason+" says", event.Text(warning)))
}

// latestWarning returns nil if the owner has none. Kubeflow writes the exit of a Pod as a normal Event.
func (g *group) latestWarning(o *owner.Owner) *corev1.Event {
	events := g.facts.Index.Events(o.Namespace, o.UID)
	return cmp.Or(event.Latest(events, event.WithReason("ExitedWithCode")),
		event.Latest(events, func(ev *corev1.Event) bool { return ev.Type == corev1.EventTypeWarning }))
}
