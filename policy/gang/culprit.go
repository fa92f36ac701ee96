package gang

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/retry"
)

// culprit is what is remembered of the Pod that ended the attempt, or that may be about to. It outlasts the Pod.
type culprit struct {
	Pod    memory.Key `json:"pod,string"`
	Charge charge     `json:"charge"`
	// Advice is what the next attempt would get.
	Advice retry.Advice `json:"advice,omitzero"`
	SeenAt moment       `json:"seenAt"`
}

// charge is what a failure costs. Its values are stored.
type charge string

const (
	free    charge = "free"
	counted charge = "counted"
	fatal   charge = "fatal"
)

// findCulprit brings the culprit up to date, and notes when the attempt has ended. It returns the diagnosis, and when a clock runs out.
func (l *look) findCulprit() (_ diagnose.Diagnosis, nextDue time.Time) {
	k, evidence := &l.known, l.judge.Evidence
	suspects := slices.Concat(l.pods.troubled, l.vanishedPods())
	// The stand-in lets a cause that was dated late take the place of a culprit that is gone, by the same rules as ever.
	isGone := k.Culprit != nil && l.pods.byKey[k.Culprit.Pod] == nil && (l.pods.isShort || l.CacheBehind || !k.EndedAt.IsZero())
	var standIn *corev1.Pod
	if isGone {
		standIn = l.standInFor(k.Told.cause())
		suspects = append(suspects, standIn)
	} else if l.pods.isShort {
		suspects = append(suspects, l.standInFor(cause.Cause{Kind: cause.Deleted, Since: cmp.Or(k.EndedAt.Time, l.Now)}))
	}
	first, c := evidence.First(suspects)
	var d diagnose.Diagnosis
	switch {
	case isGone && (first == standIn || !isPlain(k.Told.cause())), first == nil && !k.EndedAt.IsZero():
		d = k.Told.diagnosis(l.Pods)
	case first == nil:
		k.Culprit, k.Told, d = nil, nil, l.diagnose(suspects)
	default:
		d = l.diagnose(suspects)
		if first.Name == "" && c.Kind == cause.Deleted {
			d.Summary, d.Advice = "A Pod has vanished and left no trace, and nothing proves whose fault that is.", "Look in the audit log for who deleted it."
		}
		l.accuse(first, &c, &d, l.chargeFor(first, &c, counted))
	}
	if k.EndedAt.IsZero() {
		nextDue = l.checkWhetherEnded(&d)
	}
	return d, nextDue
}

func (l *look) checkWhetherEnded(d *diagnose.Diagnosis) (nextDue time.Time) {
	failed, _ := l.judge.Evidence.First(slices.DeleteFunc(slices.Clone(l.pods.troubled), l.isOnlyOutOfReach))
	givenUpAt := l.whenOutOfReachEnds()
	hasEnded := failed != nil || l.pods.isShort || !givenUpAt.IsZero() && !givenUpAt.After(l.Now)
	if !hasEnded {
		hasEnded, nextDue = l.runClocks(d)
	}
	if hasEnded {
		l.known.EndedAt, l.known.Clocks = moment{l.Now}, policy.Memory{}
	}
	return podstate.Earliest(nextDue, givenUpAt)
}

// accuse makes the Pod the culprit.
func (l *look) accuse(pod *corev1.Pod, c *cause.Cause, d *diagnose.Diagnosis, charge charge) {
	next := &culprit{Pod: memory.PodKey(pod), Charge: charge, Advice: l.State.Advice.After(pod, *c, l.Limits), SeenAt: moment{l.Now}}
	if before := l.known.Culprit; before != nil && before.Pod == next.Pod {
		next.SeenAt = before.SeenAt
	}
	d.Cause, d.Healthy = *c, metav1.ConditionFalse
	l.known.Culprit, l.known.Told = next, remember(d)
}

// chargeFor lets a failure rule decide, and otherwise goes by the blame.
func (l *look) chargeFor(pod *corev1.Pod, c *cause.Cause, ifWorkloads charge) charge {
	switch action := l.judge.MatchFailureRules(pod, c).RuleAction; {
	case action == judge.FailJob:
		return fatal
	case action == judge.Ignore, action == "" && c.Blame == cause.Infrastructure:
		return free
	case action == "" && c.Blame == cause.Workload:
		return ifWorkloads
	}
	return counted
}

// diagnose tells of the suspects, and names only Pods that the caller has given. With no suspect, any one Pod stands for all.
func (l *look) diagnose(suspects []*corev1.Pod) diagnose.Diagnosis {
	if len(suspects) == 0 {
		suspects = []*corev1.Pod{l.pods.sample}
	}
	d := diagnose.Pods(l.Evaluator, suspects, l.Now)
	isMadeUp := func(pod *corev1.Pod) bool { return pod != nil && l.pods.byKey[memory.PodKey(pod)] != pod }
	d.Followers = slices.DeleteFunc(d.Followers, isMadeUp)
	if isMadeUp(d.Pod) {
		d.Pod = nil
	}
	return d
}

// isPlain is true of a failure that may be no more than the answer to another one.
func isPlain(c cause.Cause) bool {
	return (c.Kind == cause.ExitCode || c.Kind == cause.Deleted || c.Kind == cause.Unexplained) && c.Blame != cause.Infrastructure
}
