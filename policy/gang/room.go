package gang

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/oneline"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
	"github.com/jobverdict/jobverdict/policy/retry"
)

// This file deals with a gang that holds some nodes while its other Pods get none.

// adviceAfter returns the advice for the next attempt, if that Pod is the culprit.
func (l *look) adviceAfter(f *incident.Finding) retry.Advice {
	// Advice reads only the spec, which is known also of a Pod that is gone.
	before, placed := l.State.Advice, cmp.Or(f.Pod, &corev1.Pod{Spec: corev1.PodSpec{NodeName: f.Node}})
	if incident.FoundNoRoom(&f.Cause) && l.avoidsOnlyFaultyNodes() {
		placed = nil
	}
	// A Pod that has yet to be created may have any spec.
	if areAllAlike := len(l.known.Roll.Roles) == 1 && len(before.Roles) == 0; !areAllAlike {
		return before.AfterRole(placed, f.Cause, l.Limits)
	}
	return before.After(placed, f.Cause, l.Limits)
}

func (l *look) avoidsOnlyFaultyNodes() bool {
	return !slices.ContainsFunc(l.State.Advice.AvoidNodes, func(node string) bool {
		return l.judge.Evidence.OfNode(node).Kind == ""
	})
}

// timeAdvice ends the attempt once a Pod has been unschedulable for long under advice that can be relaxed.
func (l *look) timeAdvice(d *diagnose.Diagnosis) (hasEnded bool, due time.Time) {
	if advice := &l.State.Advice; len(advice.AvoidNodes) == 0 || advice.SoftAvoidance {
		return false, time.Time{}
	}
	dueOf := func(f *incident.Finding) time.Time { return f.Cause.Since.Add(window.RoomElsewhere) }
	isWaiting := func(f *incident.Finding) bool {
		return f.Cause.Kind == cause.Unschedulable && incident.FoundNoRoom(&f.Cause) && !f.Cause.Since.IsZero()
	}
	for _, f := range l.pods.troubled {
		if isWaiting(f) {
			due = podstate.Earliest(due, dueOf(f))
		}
	}
	f := l.firstByName(func(f *incident.Finding) bool { return isWaiting(f) && !dueOf(f).After(l.Now) })
	switch {
	case f == nil:
		return false, due
	case l.avoidsOnlyFaultyNodes():
		add(d, "The gang stays away from "+strings.Join(l.State.Advice.AvoidNodes,
			", ")+" for as long as each of those nodes reports a fault.")
		return false, l.Now.Add(window.Recheck)
	}
	*d = l.diagnose([]*incident.Finding{f})
	l.setCulprit(f, d, incident.NoCharge)
	l.known.Culprit.Advice.SoftAvoidance = true // A scheduler for gangs may leave a Pod waiting without a word.
	return true, time.Time{}
}

// uncreated returns one finding for all the Pods that have not been created while others have.
// It is empty if there are none.
func (l *look) uncreated() []*incident.Finding {
	if l.known.Roll.Seen >= l.known.Spec.Size || l.CacheBehind {
		return nil
	}
	var since time.Time
	for _, pod := range l.pods.byKey {
		since = podstate.Earliest(since, pod.CreationTimestamp.Time)
	}
	if since.IsZero() {
		return nil
	}
	return []*incident.Finding{{
		Cause: cause.Cause{Kind: cause.CreateRefused, Blame: cause.Unknown, Since: since},
		State: finding.Stalled, ShowedAt: since, Earliest: since.Add(window.SlowStartHarmsPeers),
	}}
}

// timeCreation applies startSeconds to the Pods that have not been created, from when the first Pod was.
func (l *look) timeCreation(d *diagnose.Diagnosis) (hasEnded bool, due time.Time) {
	lacking := l.uncreated()
	if len(lacking) == 0 || l.judge.Rules.Timeouts.Start == 0 {
		return false, time.Time{}
	}
	due = lacking[0].ShowedAt.Add(l.judge.Rules.Timeouts.Start)
	if due.After(l.Now) {
		return false, due
	}
	*d = l.blameUncreated(lacking[0])
	return true, time.Time{}
}

func (l *look) blameUncreated(f *incident.Finding) diagnose.Diagnosis {
	d := diagnose.Diagnosis{
		Summary: fmt.Sprintf("Only %d of the %d Pods could be created in time.", len(l.pods.byKey), l.known.Spec.Size),
		Advice:  "Check whether a quota or an admission policy refuses the other Pods.",
	}
	l.tellOfRefusal(&d)
	l.setCulprit(f, &d, incident.NoCharge)
	return d
}

// tellOfRefusal adds why the API server refuses the Pods, if it does.
func (l *look) tellOfRefusal(d *diagnose.Diagnosis) {
	if l.Refusal == "" {
		return
	}
	if d.Cause.Kind == "" {
		d.Cause = l.facts.OfRefusal(l.Refusal)
		d.Advice = "Correct the Pod template, or see to the quota or the policy that the message names."
	}
	d.Healthy = metav1.ConditionFalse
	add(d, "The API server refuses to create a Pod"+strings.TrimRight(oneline.Detail(l.Refusal), ". ")+".")
}
