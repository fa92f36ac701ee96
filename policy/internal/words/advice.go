package words

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
	"github.com/jobverdict/jobverdict/policy/retry"
)

func (g *group) advise(m *member, f fit) string {
	c, w := &m.Cause, wordingOf(m.Cause.Kind)
	advice := w.adviceFor(c.Blame)
	switch {
	case signal.IsOfSite(c.Proof):
		advice = "Follow what your site prescribes for its signature " + c.Proof + "."
	case (c.Symptom != "" || c.Excerpt != "") && c.Blame != cause.Infrastructure:
		advice = g.adviceOnSymptom(m)
	case c.Kind == cause.ExitCode && m.Pod != nil && g.logOf(m).IsFetched && strings.TrimSpace(g.logOf(m).Tail) == "":
		advice = "Its log is empty, so look up what the program means by the exit code {code}."
	case c.Blame != cause.Workload && isConflict(c.Message):
		advice = "This is a passing conflict, and Kubernetes tries again by itself."
	case c.Kind == cause.CreateRefused && strings.Contains(c.Message, "exceeded quota"):
		advice = "Wait until other Pods have freed the quota, or ask for a larger one."
		if c.Blame == cause.Workload {
			advice = "One Pod asks for more than the whole quota, " +
				"so waiting will not help. Request less, or ask for a larger quota."
		}
	case c.Kind == cause.Unschedulable && c.Blame == cause.Unknown:
		advice = cmp.Or(f.advice, advice)
	case c.Kind == cause.PodDeadline && m.Pod != nil && !podstate.HasAppRun(m.Pod):
		advice = g.adviseOnWastedTime(m)
	case c.Reason == podstate.OOMKilled && c.Blame == cause.Workload:
		advice = wordingOf(cause.OutOfMemory).ifWorkload
		next := retry.Advice{}.After(m.Pod, *c, retry.Limits{MaxMemory: resource.MustParse("1Pi")})
		if memory, advised := next.Memory[c.Container]; advised {
			advice = "Give {container} more memory, such as " + memory.String() + ", or make it use less."
		}
	case g.mayHaveBeenDrained(m):
		advice = "Ask whoever cordoned {node}. If it was drained, nothing is wrong with the workload."
	case m.isGone && c.Kind == cause.Deleted:
		advice = "No Event says who deleted it, and a drain leaves none. " +
			"Find out whether {node} was drained, or look in the audit log."
	case m.isGone && (strings.Contains(advice, "{logs}") || strings.Contains(advice, "{pod}")):
		advice = "The Pod is gone, so look for its log wherever your cluster collects logs."
	}
	if m.doubt == incident.NodeIsSuspect {
		advice = "Run it again on another node first. " + advice
	}
	return sentences(fill(advice, m), g.howToGetOutput(m), g.adviseOnPolicy(m))
}

func (g *group) adviseOnRefusal(c cause.Cause) string {
	return g.advise(&member{Member: &incident.Member{Finding: incident.Finding{Cause: c}}}, fit{})
}

func isConflict(message string) bool {
	return strings.Contains(message, "the object has been modified") || strings.Contains(message, "is reserved for") ||
		strings.Contains(message, "status unknown for quota") || strings.Contains(message, "is already in use by")
}

// adviseOnWastedTime is for a Pod whose deadline ran out before its work began. More time would not have helped.
func (g *group) adviseOnWastedTime(m *member) string {
	stall := latest(g.stallsBeforeEnd([]*member{m}))
	if stall == nil {
		return "The Pod's work never began, so find out what held it up."
	}
	return sentences("The Pod's work never began, because",
		fill(whatHappened(&stall.Cause), stall)+".", g.advise(stall, g.fitOf(stall)))
}

// adviseOnPolicy says how to keep a disruption from counting, unless the Job has that rule and it worked.
func (g *group) adviseOnPolicy(m *member) string {
	_, isDisrupted := condition.Disruption(m.Pod)
	if g.job == nil || !isDisrupted || m.Cause.Blame != cause.Infrastructure || m.State == finding.Interrupted {
		return ""
	}
	s := g.Subject(m.Pod)
	d, ignoring := g.Failure(&s), firstRuleOnDisruptions(g.Spec.FailurePolicy)
	switch {
	case d.Action == judge.Ignore:
		return ""
	case ignoring < 0 && m.Pod.Spec.RestartPolicy != corev1.RestartPolicyNever:
		return "To keep such failures from counting, set restartPolicy to Never, " +
			"and ignore DisruptionTarget in the Job's podFailurePolicy."
	case ignoring < 0:
		return "To keep such failures from counting, " +
			"begin the Job's podFailurePolicy with a rule that ignores DisruptionTarget."
	case d.Rule.Source == judge.PodFailurePolicy && d.Rule.Index < ignoring:
		return fmt.Sprintf("Move podFailurePolicy[%d] before podFailurePolicy[%d], which matched this Pod first.",
			ignoring, d.Rule.Index)
	}
	return ""
}
