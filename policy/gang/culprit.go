package gang

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/retry"
)

// culprit is what is remembered of the Pod that ended the attempt, or that may be about to. It outlasts the Pod.
type culprit struct {
	Pod memory.Key `json:"pod,string"`
	// Name is empty if the Pod vanished and left no Event.
	Name   string `json:"name,omitempty"`
	Charge charge `json:"charge"`
	// Advice is what the next attempt would get.
	Advice retry.Advice `json:"advice,omitzero"`
	// SeenAt is when the Pod became the culprit. It is zero while the Pod's zone is down.
	SeenAt storedTime `json:"seenAt,omitzero"`
}

// findCulprit brings the culprit up to date, and returns the diagnosis.
func (l *look) findCulprit() diagnose.Diagnosis {
	k := &l.known
	gone, recalled := l.gonePods()
	suspects := slices.Concat(l.pods.troubled, gone)
	if len(suspects) > 0 && len(l.pods.finished) == 0 {
		for _, pod := range l.pods.running { // Its peers may have failed because it hangs, or because it came late.
			suspects = append(suspects, ptr.To(finding.Open(l.judge.Evidence).Find(pod)))
		}
	}
	first := finding.Open(l.judge.Evidence).First(append(l.uncreated(), suspects...))
	switch {
	case recalled != nil && (first == recalled || !recalled.IsPlain || first.IsPlain && k.Culprit.Charge != counted):
		return k.Diagnosis.diagnosis(l.Pods)
	case first == nil && !k.EndedAt.IsZero():
		return k.Diagnosis.diagnosis(l.Pods)
	case first != nil && first.IsPlain && l.hasLostTheCulpritsLog():
		return k.Diagnosis.diagnosis(l.Pods)
	case first == nil:
		k.Culprit, k.Diagnosis = nil, nil
		return l.diagnose(suspects)
	case first.Cause.Kind == cause.CreateRefused:
		return l.blameUncreated(first)
	}
	if ruled := l.decidedByRule(first); ruled != first {
		first, suspects = ruled, []*podFinding{ruled}
	}
	if recalled != nil && memory.KeyOf(&first.Identity) == k.Culprit.Pod { // The same Pod's Events tell more.
		suspects = slices.DeleteFunc(suspects, func(f *podFinding) bool { return f == recalled })
	}
	d := l.diagnose(suspects)
	l.setCulprit(first, &d, l.chargeFor(first.Pod, &first.Cause, counted))
	return d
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
func (l *look) setCulprit(f *podFinding, d *diagnose.Diagnosis, charge charge) {
	next := &culprit{Pod: memory.KeyOf(&f.Identity), Name: f.Name, Charge: charge, Advice: l.adviceAfter(f), SeenAt: storedTime{l.Now}}
	if before := l.known.Culprit; before != nil && before.Pod == next.Pod && !before.SeenAt.IsZero() {
		next.SeenAt = before.SeenAt
	}
	d.Cause, d.Healthy = f.Cause, metav1.ConditionFalse
	l.known.Culprit, l.known.Diagnosis = next, remember(d)
}

// diagnose tells of the suspects. If there is none, any one Pod stands for all.
func (l *look) diagnose(suspects []*podFinding) diagnose.Diagnosis {
	var present []*corev1.Pod
	var gone []podFinding
	for _, f := range suspects {
		if f.Pod != nil && f.State != finding.Interrupted {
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

// firstByName returns the first of the troubled Pods that are picked, or nil.
func (l *look) firstByName(picks func(*podFinding) bool) (first *podFinding) {
	for _, f := range l.pods.troubled {
		if (first == nil || f.Compare(&first.Identity) < 0) && picks(f) {
			first = f
		}
	}
	return first
}
