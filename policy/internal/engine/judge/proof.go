package judge

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// RuleOnLateProof returns a Wait for a failure that an agent's report could still make free, and None otherwise.
// The decision is what the failure would come to now.
func (j *Judge) RuleOnLateProof(s *Subject, d *Decision) Ruling {
	none := Ruling{Action: None}
	isOpen := !d.IsRemembered && d.RuleAction != Ignore &&
		d.Rule.Source != PodFailurePolicy && s.Pod.Status.Phase == corev1.PodFailed
	if !j.Rules.WaitForProof || !isOpen || j.isDecided || !j.ResultsRestOnEvidence() || j.FreeRetriesLeft() <= 0 {
		return none
	}
	// A node's clock dates the failure. If it is far ahead, the wait would be as long.
	if since := s.Cause().Since; since.Before(j.Now.Add(-window.LateProof)) || since.After(j.Now.Add(window.ClockSkew)) {
		return none
	}
	isReleased := !j.isStandIn && !slices.Contains(s.Pod.Finalizers, j.Rules.Finalizer)
	if isReleased || !signal.HoldsAnyDevice(s.Pod) {
		return none
	}
	due := s.evidence.SettlesAt(s.Pod)
	if !due.After(j.Now) {
		return none
	}
	for _, proved := range finding.Open(j.Evidence).IfProved(s.Pod, *s.Cause()) {
		if match := j.MatchFailureRules(s.Pod, &proved); match.RuleAction == Ignore {
			return Ruling{Action: Wait, Rule: match.Rule, Due: due}
		}
	}
	return none
}
