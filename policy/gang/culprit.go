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
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/retry"
)

// culprit is what is remembered of the Pod that ended the attempt, or that may be about to. It outlasts the Pod.
type culprit struct {
	Pod    memory.Key `json:"pod,string"`
	Charge charge     `json:"charge"`
	// Advice is what the next attempt would get.
	Advice retry.Advice `json:"advice,omitzero"`
	SeenAt storedTime   `json:"seenAt"`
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
	k := &l.known
	suspects := slices.Concat(l.pods.troubled, l.vanishedPods())
	// A culprit that is gone stays among the suspects, so that a cause which was dated late can still take its place.
	isGone := k.Culprit != nil && l.pods.byKey[k.Culprit.Pod] == nil && (l.pods.isShort || l.CacheBehind || !k.EndedAt.IsZero())
	var recalled *podFinding
	if isGone {
		recalled = l.recall(k.Diagnosis.cause())
		suspects = append(suspects, recalled)
	} else if l.pods.isShort {
		suspects = append(suspects, l.recall(cause.Cause{Kind: cause.Deleted, Blame: cause.Unknown, Since: cmp.Or(k.EndedAt.Time, l.Now)}))
	}
	if len(suspects) > 0 && len(l.pods.finished) == 0 {
		suspects = append(suspects, l.pods.running...)
	}
	first := finding.Open(l.judge.Evidence).First(suspects)
	var d diagnose.Diagnosis
	switch {
	case isGone && (first == recalled || !recalled.IsPlain), first == nil && !k.EndedAt.IsZero():
		d = k.Diagnosis.diagnosis(l.Pods)
	case first == nil:
		k.Culprit, k.Diagnosis, d = nil, nil, l.diagnose(suspects)
	default:
		d = l.diagnose(suspects)
		if first.Name == "" && first.Cause.Kind == cause.Deleted {
			d.Summary = "A Pod has vanished and left no trace, and nothing proves whose fault that is."
			d.Advice = "Look in the audit log for who deleted it."
		}
		l.setCulprit(first, &d, l.chargeFor(first.Pod, &first.Cause, counted))
	}
	if k.EndedAt.IsZero() {
		nextDue = l.checkWhetherEnded(&d)
	}
	return d, nextDue
}

func (l *look) checkWhetherEnded(d *diagnose.Diagnosis) (nextDue time.Time) {
	hasFailed := slices.ContainsFunc(l.pods.troubled, func(f *podFinding) bool { return f.HasFailed() && !isOnlyOutOfReach(f) })
	givenUpAt := l.whenOutOfReachEnds()
	hasEnded := hasFailed || l.pods.isShort || !givenUpAt.IsZero() && !givenUpAt.After(l.Now)
	if !hasEnded {
		hasEnded, nextDue = l.runClocks(d)
	}
	if hasEnded {
		l.known.EndedAt, l.known.Clocks = storedTime{l.Now}, policy.Memory{}
	}
	return podstate.Earliest(nextDue, givenUpAt)
}

// setCulprit remembers that Pod as the culprit, with its diagnosis and the advice that follows from it.
func (l *look) setCulprit(f *podFinding, d *diagnose.Diagnosis, charge charge) {
	// Advice reads only the spec, which is known also of a Pod that is gone.
	placed := f.Pod
	if placed == nil {
		placed = &corev1.Pod{Spec: corev1.PodSpec{NodeName: f.Node}}
	}
	next := &culprit{Pod: memory.KeyOf(&f.Identity), Charge: charge, Advice: l.State.Advice.After(placed, f.Cause, l.Limits)}
	next.SeenAt = storedTime{l.Now}
	if before := l.known.Culprit; before != nil && before.Pod == next.Pod {
		next.SeenAt = before.SeenAt
	}
	d.Cause, d.Healthy = f.Cause, metav1.ConditionFalse
	d.Cause.Excerpt = diagnose.Mask(d.Cause.Excerpt)
	l.known.Culprit, l.known.Diagnosis = next, remember(d)
}

// diagnose tells of the suspects. If there is none, any one Pod stands for all.
func (l *look) diagnose(suspects []*podFinding) diagnose.Diagnosis {
	var present []*corev1.Pod
	var gone []podFinding
	for _, f := range suspects {
		if f.Pod != nil {
			present = append(present, f.Pod)
		} else {
			gone = append(gone, *f)
		}
	}
	if len(suspects) == 0 {
		present = append(present, l.pods.sample)
	}
	return diagnose.Pods(l.Evaluator.WithEvidence(finding.Open(l.judge.Evidence).WithGone(gone)), present, l.Now)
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
