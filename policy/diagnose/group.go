package diagnose

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// group is the Pods that one diagnosis is about.
type group struct {
	*judge.Judge
	// job is nil for the Pods of any other owner.
	job *batchv1.Job
	// members has each Pod once, by name.
	members []*member
}

// member is a Pod with its cause.
type member struct {
	pod   *corev1.Pod
	cause cause.Cause
	// isNew is true of a Pod that shows no error, and has not yet had the time to get further.
	isNew bool
	// isGone means that the Pod was rebuilt from its Events.
	isGone bool
	// isPast means that the cause is what the Pod showed before it was deleted.
	isPast bool
}

// settling is how long a Pod may show no progress before that is worth a word.
const settling = time.Minute

func readGroup(e policy.Evaluator, job *batchv1.Job, pods []*corev1.Pod, now time.Time) (*group, *census.Census, error) {
	c, err := census.Take(judge.Evaluator(e), job, pods, now)
	if err != nil {
		return nil, nil, err
	}
	g, all := &group{Judge: &c.Judge, job: job, members: make([]*member, len(c.Pods))}, make([]member, len(c.Pods))
	for i, p := range c.Pods {
		all[i], g.members[i] = g.read(p.Pod), &all[i]
	}
	slices.SortFunc(g.members, func(a, b *member) int { return podstate.ByName(a.pod, b.pod) })
	return g, c, nil
}

func (g *group) read(pod *corev1.Pod) member {
	m := member{pod: pod, cause: g.Evidence.Of(pod)}
	if pod.Status.Phase == corev1.PodSucceeded && !isServer(pod) {
		_, interruption := g.Evidence.First([]*corev1.Pod{pod})
		m.cause = cmp.Or(interruption, m.cause)
	}
	m.isNew = m.isWaiting() && m.showsNoError() && g.Now.Sub(m.cause.Since) < settling
	return m
}

func isServer(pod *corev1.Pod) bool { return pod.Spec.RestartPolicy == corev1.RestartPolicyAlways }

// isWaiting reports whether the Pod has not started, and nobody has given up on it.
func (m *member) isWaiting() bool {
	return podstate.IsWaitingToStart(m.pod) && (m.cause.Kind.IsStall() || m.cause.Kind == cause.SchedulingGated)
}

// showsNoError is true of the steps that every Pod goes through.
func (m *member) showsNoError() bool {
	switch c := &m.cause; c.Kind {
	case cause.Starting, cause.SandboxNotReady, cause.Unschedulable, cause.NodeSilent:
		return c.Message == "" || c.Blame == cause.Unknown && podstate.IsProgress(c.Reason)
	default:
		return false
	}
}

// isOnItsWay is true of a Pod that is queued or starting. Only a node or a scheduler that stays silent is sure to be a fault.
func (m *member) isOnItsWay() bool {
	isOnlySlow := m.showsNoError() && (m.cause.Kind == cause.Starting || m.cause.Kind == cause.SandboxNotReady)
	return m.isWaiting() && (m.isNew || isOnlySlow || m.cause.Kind == cause.SchedulingGated)
}

// goesOn is true of a Pod that has not ended, and has a trouble now.
func (m *member) goesOn() bool {
	return m.cause.Kind != "" && m.cause.Kind != cause.OutOfMemory && !podstate.HasEnded(m.pod) && m.pod.DeletionTimestamp == nil
}

// hasFinished is true of a Pod that succeeded by itself.
func (m *member) hasFinished() bool {
	return m.pod.Status.Phase == corev1.PodSucceeded && (m.cause.Kind == "" || m.cause.Kind == cause.OutOfMemory)
}

// first returns the member that failed first, or nil.
func (g *group) first(members []*member) *member {
	var pods []*corev1.Pod
	for _, m := range members {
		if m.cause.Kind != "" {
			pods = append(pods, m.pod)
		}
	}
	pod, _ := g.Evidence.First(pods)
	if i := slices.IndexFunc(members, func(m *member) bool { return m.pod == pod }); i >= 0 {
		return members[i]
	}
	return nil
}

// mostTelling returns the member whose present trouble says the most, or nil. Of equals it takes the one that has waited longest.
func mostTelling(members []*member) (best *member) {
	for _, m := range members {
		if (m.goesOn() || m.isPast) && (best == nil || cmp.Or(m.weight()-best.weight(), best.cause.Since.Compare(m.cause.Since)) > 0) {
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
	case m.cause.Blame != cause.Unknown:
		return 4
	case m.cause.Message != "":
		return 3
	}
	return 2
}

func only(members []*member, keep func(*member) bool) []*member {
	return slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !keep(m) })
}
