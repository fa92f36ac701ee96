package cause

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// This file deals with a Pod that got its node only as its peers failed, often because they freed that node.
// What such a Pod shows now began too late to explain their failure.

// asTheyWere returns the findings, with a new one for each such Pod that tells how it stood before.
func asTheyWere(findings []*podFinding) []*podFinding {
	failure := earliestOf(findings, (*podFinding).HasFailed)
	if failure == nil || !failure.IsPlain || !isKnown(failure.ShowedAt) {
		return findings
	}
	findings = slices.Clone(findings)
	for i, f := range findings {
		if f != failure && f.Pod != nil && !f.Created.After(failure.ShowedAt) {
			findings[i] = cmp.Or(beforeItsNode(f, failure), f)
		}
	}
	return findings
}

// beforeItsNode returns nil if the Pod had its node well before the failure.
func beforeItsNode(f, failure *podFinding) *podFinding {
	bound := trueSince(f.Pod, corev1.PodScheduled)
	if bound.Before(failure.ShowedAt.Add(-window.ErrorHarmsPeers)) || f.State == finding.Finished {
		return nil
	}
	failedAtOnce := f.HasFailed() && !f.Cause.hasOnlyLostAPeer() && f.ShowedAt.Sub(failure.ShowedAt) <= window.ClockSkew
	wasAwaited := f.State == finding.Stalled || (failure.Cause.hasOnlyLostAPeer() && !failedAtOnce)
	before := *f
	switch {
	case wasAwaited && bound.Sub(f.Created) >= window.Settling:
		before.Cause = Cause{Kind: Unschedulable, Blame: Unknown, Since: f.Created}
		before.State, before.IsPlain, before.AwaitsProof, before.Node = finding.Stalled, false, false, ""
		before.ShowedAt, before.Earliest = f.Created, f.Created.Add(window.SlowStartHarmsPeers)
	case f.Cause.Kind == NodeSilent && f.Cause.Proof == "": // Its kubelet had had no time to report.
		before.Cause.Blame, before.Cause.Scope = Unknown, ""
	default:
		return nil
	}
	return &before
}
