package words

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// group is the Pods that one diagnosis is about.
type group struct {
	*judge.Judge
	// job is nil for the Pods of any other owner.
	job   *batchv1.Job
	facts incident.Facts
	// all is split into the members that exist, and those that are gone.
	all           []*incident.Member
	members, gone []*member
}

// member is one Pod, with what matters for telling of it.
type member struct {
	*incident.Member
	// isNew is true of a Pod that shows no error, and has not yet had the time to get further.
	isNew bool
	// isGone means that the Pod is known only from Events or from memory. Even its name may then be missing.
	isGone bool
	// doubt is set on a member that is told of.
	doubt incident.Doubt
}

func newGroup(j *judge.Judge, all []*incident.Member) *group {
	g := &group{Judge: j, facts: incident.Open(j.Evidence), all: all}
	for _, m := range all {
		if m.Pod == nil {
			g.gone = append(g.gone, g.memberOf(m))
		} else {
			g.members = append(g.members, g.memberOf(m))
		}
	}
	return g
}

func (g *group) memberOf(read *incident.Member) *member {
	m := &member{Member: read, isGone: read.Pod == nil}
	m.isNew = !m.IsPast && m.isWaiting() && m.showsNoError() && g.Now.Sub(m.Cause.Since) < window.Settling
	return m
}

// stallsBeforeEnd returns the members that were stuck when a deadline or their owner ended them, as they were then.
func (g *group) stallsBeforeEnd(members []*member) (stalls []*member) {
	for _, m := range members {
		if before := g.facts.BeforeItsEnd(m.Member); before != nil {
			stalls = append(stalls, g.memberOf(before))
		}
	}
	return stalls
}

func isServer(pod *corev1.Pod) bool { return pod.Spec.RestartPolicy == corev1.RestartPolicyAlways }

// is reports whether the member is about that Pod, which may be nil.
func (m *member) is(pod *corev1.Pod) bool { return pod != nil && m.Pod == pod }

func (m *member) hasIncident() bool { return m.Incident != nil }

func (m *member) isOnlySlow() bool {
	return m.IsPast && m.showsNoError() && m.Cause.Kind == cause.Starting
}

// isWaiting reports whether the Pod has not started, and nobody has given up on it.
func (m *member) isWaiting() bool {
	return m.State == finding.Stalled || (m.Cause.Kind == cause.SchedulingGated && podstate.IsWaitingToStart(m.Pod))
}

// isBeingDeleted reports whether the Pod has been deleted and has yet to end.
func (m *member) isBeingDeleted() bool {
	return m.Pod != nil && m.Pod.DeletionTimestamp != nil && !condition.HasEnded(m.Pod)
}

// showsNoError is true of the steps that every Pod goes through.
func (m *member) showsNoError() bool {
	switch c := &m.Cause; c.Kind {
	case cause.Starting, cause.SandboxNotReady, cause.Unschedulable, cause.NodeSilent:
		return c.Message == "" || (c.Blame == cause.Unknown && podstate.IsProgress(c.Reason)) || waitsForUnknownReason(c)
	default:
		return false
	}
}

// isOnItsWay is true of a Pod that is queued or starting.
// Only a node or a scheduler that stays silent is sure to be a fault.
func (m *member) isOnItsWay() bool {
	isOnlySlow := m.showsNoError() && (m.Cause.Kind == cause.Starting || m.Cause.Kind == cause.SandboxNotReady)
	return !m.IsPast && m.isWaiting() && (m.isNew || isOnlySlow || m.Cause.Kind == cause.SchedulingGated)
}

// goesOn is true of a Pod that has not ended, and has a trouble now.
func (m *member) goesOn() bool {
	if m.Pod == nil {
		return m.State == finding.Stalled
	}
	return m.Cause.Kind != "" && m.Cause.Kind != cause.OutOfMemory && !condition.HasEnded(m.Pod) && !m.isBeingDeleted()
}

// mostTelling returns the member whose present trouble says the most, or nil.
// Of equals it takes the one that has waited longest.
func mostTelling(members []*member) (best *member) {
	for _, m := range members {
		if (m.goesOn() || m.IsPast) &&
			(best == nil || cmp.Or(m.weight()-best.weight(), best.Cause.Since.Compare(m.Cause.Since)) > 0) {
			best = m
		}
	}
	return best
}

func (m *member) weight() int {
	switch {
	case m.isNew:
		return 0
	case m.isOnItsWay():
		return 1
	case m.Cause.Blame != cause.Unknown:
		return 4
	case m.Cause.Message != "":
		return 3
	}
	return 2
}

func only(members []*member, keep func(*member) bool) []*member {
	return slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !keep(m) })
}
