package gang

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/words"
	"github.com/jobverdict/jobverdict/policy/retry"
)

// culprit is what is remembered of the Pod that ended the attempt, or that may be about to. It outlasts the Pod.
type culprit struct {
	Pod memory.Key `json:"pod,string"`
	// Name is empty if the Pod vanished and left no Event.
	Name   string          `json:"name,omitempty"`
	Charge incident.Charge `json:"charge"`
	// Advice is what the next attempt would get.
	Advice retry.Advice `json:"advice,omitzero"`
	// SeenAt is when the Pod became the culprit. It is zero while the Pod's zone is down.
	SeenAt storedTime `json:"seenAt,omitzero"`
}

// findCulprit brings the culprit up to date, and returns the diagnosis.
func (l *look) findCulprit() diagnose.Diagnosis {
	k := &l.known
	gone, recalled := l.gonePods()
	candidates := l.withRunningPeers(slices.Concat(l.pods.troubled, gone))
	first := l.facts.Culprit(append(l.uncreated(), candidates...))
	switch {
	case l.keepsItsCulprit(first, recalled):
		return k.Diagnosis.diagnosis(l.Pods)
	case first == nil:
		k.Culprit, k.Diagnosis = nil, nil
		return l.diagnose(candidates)
	case first.Cause.Kind == cause.CreateRefused:
		return l.blameUncreated(first)
	}

	if ruled := l.decidedByRule(first); ruled != first {
		first, candidates = ruled, []*incident.Finding{ruled}
	}
	if recalled != nil && memory.KeyOf(&first.Identity) == k.Culprit.Pod { // The same Pod's Events tell more.
		candidates = slices.DeleteFunc(candidates, func(f *incident.Finding) bool { return f == recalled })
	}
	d := l.diagnose(candidates)
	l.setCulprit(first, &d, incident.ChargeFor(&l.judge, first.Pod, &first.Cause, incident.Counted))
	return d
}

// withRunningPeers adds the Pods that run, because the others may have failed for one that hangs or that came late.
func (l *look) withRunningPeers(candidates []*incident.Finding) []*incident.Finding {
	if len(candidates) == 0 || len(l.pods.finished) > 0 {
		return candidates
	}
	for _, pod := range l.pods.running {
		candidates = append(candidates, ptr.To(l.facts.Find(pod)))
	}
	return candidates
}

// keepsItsCulprit reports whether an earlier look knew more than this one.
// first is this look's culprit, and recalled is the earlier one if its Pod is gone. Each may be nil.
func (l *look) keepsItsCulprit(first, recalled *incident.Finding) bool {
	switch {
	case first == nil:
		return !l.known.EndedAt.IsZero()
	case recalled == nil:
		return first.IsPlain && l.hasLostTheCulpritsLog()
	case first == recalled, !recalled.IsPlain:
		return true
	}
	// A rule has decided on the culprit that is gone, and another plain exit does not overrule that.
	return first.IsPlain && l.known.Culprit.Charge != incident.Counted
}

// hasLostTheCulpritsLog is true if an earlier look read the culprit's own error in a log that this look lacks.
func (l *look) hasLostTheCulpritsLog() bool {
	k := &l.known
	if k.Culprit == nil || k.EndedAt.IsZero() || k.Diagnosis.Symptom == "" || k.Diagnosis.Symptom == cause.PeerLost {
		return false
	}
	pod := l.pods.byKey[k.Culprit.Pod]
	return pod != nil && l.judge.Evidence.Of(pod).Symptom == ""
}

// setCulprit remembers that Pod as the culprit, with its diagnosis and the advice that follows from it.
func (l *look) setCulprit(f *incident.Finding, d *diagnose.Diagnosis, charge incident.Charge) {
	next := &culprit{
		Pod: memory.KeyOf(&f.Identity), Name: f.Name, Charge: charge, Advice: l.adviceAfter(f), SeenAt: storedTime{l.Now},
	}
	if before := l.known.Culprit; before != nil && before.Pod == next.Pod && !before.SeenAt.IsZero() {
		next.SeenAt = before.SeenAt
	}
	d.Cause, d.Healthy = f.Cause, metav1.ConditionFalse
	l.known.Culprit, l.known.Diagnosis = next, remember(d)
}

// diagnose tells of the candidates for the culprit. If there is none, any one Pod stands for all.
func (l *look) diagnose(candidates []*incident.Finding) diagnose.Diagnosis {
	var members []*incident.Member
	if len(candidates) == 0 && l.pods.sample != nil {
		members = l.facts.Members([]*corev1.Pod{l.pods.sample})
	}
	for _, f := range candidates {
		members = append(members, &incident.Member{Finding: *f})
	}
	slices.SortFunc(members, incident.ByName)
	return diagnose.Diagnosis(words.Attempt(l.Evaluator, members, owner.Gang, l.Now))
}

// firstByName returns the first of the troubled Pods that are picked, or nil.
func (l *look) firstByName(picks func(*incident.Finding) bool) (first *incident.Finding) {
	for _, f := range l.pods.troubled {
		if (first == nil || f.Compare(&first.Identity) < 0) && picks(f) {
			first = f
		}
	}
	return first
}
