package cause

import (
	"slices"

	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// This file orders failures by what the programs printed.

// clearestBeside returns an exit that came within the skew of clocks after the first one, and whose output tells more.
// Otherwise it returns the first.
func clearestBeside(first *podFinding, findings []*podFinding) *podFinding {
	for clarity := clearest; clarity > first.Cause.Symptom.clarity() && first.Cause.Kind == ExitCode; clarity-- {
		if clearer := earliestOf(findings, func(f *podFinding) bool {
			return f.HasFailed() && f.Cause.Symptom.clarity() == clarity &&
				isKnown(f.ShowedAt) && f.ShowedAt.Sub(first.ShowedAt) <= window.ClockSkew
		}); clearer != nil {
			return clearer
		}
	}
	return first
}

const clearest = 2

// clarity is how surely the symptom is a Pod's own trouble.
// A Pod that loses a peer can print an error of the network, or nothing.
func (s Symptom) clarity() int {
	switch s {
	case "", PeerLost, NetworkError:
		return 0
	case DeviceFault:
		return clearest
	default:
		return 1
	}
}

// wasDeletedAfter is true of a Pod that still ran when the follower failed, and was then deleted,
// as its owner does to end an attempt.
func wasDeletedAfter(f, follower *podFinding) bool {
	return follower != nil && f.Pod != nil && f.Cause.Kind == Deleted &&
		f.Cause.Ran && precedes(follower.ShowedAt.Add(window.ClockSkew), f.ShowedAt)
}

// mayFollowUnread picks the exits whose log was not fetched, once a log has shown that Pods of this gang lost a peer.
// It leaves out an exit that the clocks prove to have come before theirs.
func (e Evidence) mayFollowUnread(follower *podFinding, findings []*podFinding) func(*podFinding) bool {
	wasRead := follower != nil && slices.ContainsFunc(findings, func(f *podFinding) bool {
		return f.Cause.hasOnlyLostAPeer() && e.hasLog(f)
	})
	return func(f *podFinding) bool {
		return wasRead && f.HasFailed() && f.Cause.Symptom == "" && f.Cause.Proof == "" && e.lacksLog(f) &&
			!precedes(f.ShowedAt.Add(window.ClockSkew), follower.ShowedAt)
	}
}

// inDoubt returns a copy of the finding that blames nobody, or nil for nil.
func inDoubt(f *podFinding) *podFinding {
	if f == nil {
		return nil
	}
	doubted := *f
	doubted.Cause.Blame = Unknown
	return &doubted
}

func wasThereFor(follower, f *podFinding) bool {
	return !isKnown(follower.ShowedAt) || !f.Created.After(follower.ShowedAt)
}

// stuckPeerOf returns a Pod that the follower has lost because it never started or hangs, or nil.
func stuckPeerOf(follower *podFinding, findings []*podFinding) *podFinding {
	return earliestOf(findings, func(f *podFinding) bool {
		isWaiting := f.State == finding.Stalled || f.Cause.Kind == SchedulingGated
		hangs := f.State == finding.Hung && !wasOutlivedBy(f, follower)
		crashes := f.Cause.Kind == CrashLoop && !f.Cause.hasOnlyLostAPeer()
		return (isWaiting || hangs || crashes) && wasThereFor(follower, f)
	})
}

// unresponsivePeerOf returns the only Pod that has not lost a peer, or nil.
func unresponsivePeerOf(follower *podFinding, findings []*podFinding) *podFinding {
	isOther := func(f *podFinding) bool { return !f.Cause.hasOnlyLostAPeer() && wasThereFor(follower, f) }
	silent := earliestOf(findings, isOther)
	if silent == nil || slices.ContainsFunc(findings, func(f *podFinding) bool {
		return isOther(f) && (f.State == finding.Finished || f.Compare(&silent.Identity) != 0)
	}) {
		return nil
	}
	unresponsive := *silent
	unresponsive.State, unresponsive.IsPlain, unresponsive.ShowedAt = finding.Hung, true, follower.ShowedAt
	unresponsive.Cause = Cause{Kind: Unresponsive, Blame: Unknown, Since: follower.Cause.Since, Ran: true}
	return &unresponsive
}
