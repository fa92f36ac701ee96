package diagnose

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// group is the Pods that one diagnosis is about.
type group struct {
	*judge.Judge
	// job is nil for the Pods of any other owner.
	job *batchv1.Job
	// members has each Pod once, by name.
	members []*member
}

type podFinding = finding.Of[cause.Cause]

// member is the finding on one Pod, with what matters for telling of it. Its Pod is nil if that is gone.
type member struct {
	podFinding
	// isNew is true of a Pod that shows no error, and has not yet had the time to get further.
	isNew bool
	// isGone means that the Pod is known only from Events or from memory. Even its name may then be missing.
	isGone bool
	// isPast means that the cause is what the Pod showed before it was deleted.
	isPast bool
	// doubt is set on a member that is told of.
	doubt string
}

func readGroup(e policy.Evaluator, job *batchv1.Job, pods []*corev1.Pod, now time.Time) (*group, *census.Census, error) {
	c, err := census.Take(judge.Evaluator(e), job, pods, now)
	if err != nil {
		return nil, nil, err
	}
	g, finder := &group{Judge: &c.Judge, job: job}, finding.Open(c.Judge.Evidence)
	all := make([]member, 0, len(c.Pods)+len(finder.Gone()))
	for _, p := range c.Pods {
		all = append(all, g.memberOf(finder.Find(p.Pod)))
	}
	for _, f := range finder.Gone() {
		all = append(all, member{podFinding: f, isGone: f.Pod == nil})
	}
	g.members = make([]*member, len(all))
	for i := range all {
		g.members[i] = &all[i]
	}
	slices.SortFunc(g.members, func(a, b *member) int { return a.Compare(&b.Identity) })
	return g, c, nil
}

func (g *group) memberOf(f podFinding) member {
	m := member{podFinding: f}
	if m.State == finding.Interrupted && isServer(m.Pod) { // A server has no work to finish, so it is meant to stop when told to.
		m.Cause, m.State = g.Evidence.Of(m.Pod), finding.Finished
	}
	m.isNew = m.isWaiting() && m.showsNoError() && g.Now.Sub(m.Cause.Since) < window.Settling
	return m
}

func isServer(pod *corev1.Pod) bool { return pod.Spec.RestartPolicy == corev1.RestartPolicyAlways }

// isWaiting reports whether the Pod has not started, and nobody has given up on it.
func (m *member) isWaiting() bool {
	return m.State == finding.Stalled || m.Cause.Kind == cause.SchedulingGated && podstate.IsWaitingToStart(m.Pod)
}

// isBeingDeleted reports whether the Pod has been deleted and has yet to end.
func (m *member) isBeingDeleted() bool {
	return m.Pod != nil && m.Pod.DeletionTimestamp != nil && !condition.HasEnded(m.Pod)
}

// showsNoError is true of the steps that every Pod goes through.
func (m *member) showsNoError() bool {
	switch c := &m.Cause; c.Kind {
	case cause.Starting, cause.SandboxNotReady, cause.Unschedulable, cause.NodeSilent:
		return c.Message == "" || c.Blame == cause.Unknown && podstate.IsProgress(c.Reason) || waitsForUnknownReason(c)
	default:
		return false
	}
}

// isOnItsWay is true of a Pod that is queued or starting. Only a node or a scheduler that stays silent is sure to be a fault.
func (m *member) isOnItsWay() bool {
	isOnlySlow := m.showsNoError() && (m.Cause.Kind == cause.Starting || m.Cause.Kind == cause.SandboxNotReady)
	return m.isWaiting() && (m.isNew || isOnlySlow || m.Cause.Kind == cause.SchedulingGated)
}

// goesOn is true of a Pod that has not ended, and has a trouble now.
func (m *member) goesOn() bool {
	if m.Pod == nil {
		return m.State == finding.Stalled
	}
	return m.Cause.Kind != "" && m.Cause.Kind != cause.OutOfMemory && !condition.HasEnded(m.Pod) && !m.isBeingDeleted()
}

// first returns the member that failed first, or nil.
func (g *group) first(members []*member) *member {
	findings := make([]*podFinding, len(members))
	for i, m := range members {
		findings[i] = &m.podFinding
	}
	first := finding.Open(g.Evidence).First(findings)
	if i := slices.Index(findings, first); i >= 0 {
		return members[i]
	}
	if first == nil {
		return nil
	}
	// Only the comparison with its peers shows this cause.
	return &member{podFinding: *first, isPast: first.Cause.Kind == cause.Unschedulable}
}

// mostTelling returns the member whose present trouble says the most, or nil. Of equals it takes the one that has waited longest.
func mostTelling(members []*member) (best *member) {
	for _, m := range members {
		if (m.goesOn() || m.isPast) && (best == nil || cmp.Or(m.weight()-best.weight(), best.Cause.Since.Compare(m.Cause.Since)) > 0) {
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
