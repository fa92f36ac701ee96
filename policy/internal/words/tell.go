package words

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// tell puts the story into words.
func (g *group) tell(s story) Diagnosis {
	m := s.lead
	if m.isNew {
		return Diagnosis{
			Summary: sentences("Pod", m.Name, "is starting, and shows nothing wrong so far."), Healthy: metav1.ConditionUnknown,
		}
	}
	f := g.fitOf(m)
	m.doubt = g.facts.DoubtAbout(&m.Finding)
	d := Diagnosis{
		Pod: m.Pod, Cause: m.Cause, Doubt: m.describeDoubt(), Healthy: metav1.ConditionFalse,
		Summary: sentences(describe(m), f.why, g.traceOf(m), quoteOutput(m), s.aboutTheOthers()), Advice: g.advise(m, f),
	}
	if m.isOnItsWay() {
		d.Healthy = metav1.ConditionUnknown
	}
	for _, follower := range s.followers {
		if follower.Pod != nil {
			d.Followers = append(d.Followers, follower.Pod)
		}
	}
	slices.SortFunc(d.Followers, podstate.ByName)
	return d
}

// describe says in one sentence what is wrong with the Pod, and whose fault that is.
func describe(m *member) string {
	state, name := "failed", m.Name
	if m.isGone {
		name += ", which is gone,"
	}
	switch {
	case m.Name == "" && m.isGone && m.Cause.Kind == cause.Deleted:
		return "A Pod has vanished and left no trace, " + whoseFault(m.Cause.Blame)
	case m.IsPast && m.Cause.Kind.IsStall():
		state = "was stuck"
	case m.IsPast:
	case m.Cause.Kind == cause.Unresponsive:
		state = "is probably the culprit,"
	case m.isOnItsWay() && m.Cause.Kind == cause.SandboxNotReady && m.Cause.Message == "":
		// Without Events, a missing volume looks the same.
		state = "has not started"
	case m.isOnItsWay():
		return sentences("Pod", name, "has not started because", fill(whatHappened(&m.Cause), m)+".")
	case m.isWaiting():
		state = "is stuck"
	case m.State == finding.Interrupted:
		state = "exited with 0 before its work was done,"
	case m.isBeingDeleted():
		state = "is ending"
	case m.goesOn() && m.Cause.Kind != cause.ExitCode:
		state = "is in trouble"
	}
	fault := whoseFault(m.Cause.Blame)
	if m.doubt != incident.NoDoubt {
		fault = "which looks like the workload's fault, but " + m.describeDoubt() + "."
	}
	return sentences("Pod", name, state, "because", fill(whatHappened(&m.Cause), m)+",", fault)
}

func (m *member) describeDoubt() string {
	switch m.doubt {
	case incident.NodeIsSuspect:
		return sentences("the node", m.Node, "is a suspect, because it fails far more Pods than other nodes do")
	case incident.NodeIsUnchecked:
		return sentences("the node", m.Node, "could not be checked for a fault")
	default:
		return ""
	}
}

func whoseFault(blame cause.Blame) string {
	switch blame {
	case cause.Workload:
		return "which is the workload's fault."
	case cause.Infrastructure:
		return "which is the cluster's fault."
	default:
		return "and nothing proves whose fault that is."
	}
}

// quote gives the cause's message. It shortens a long one, except that it keeps every reason of a scheduler.
func quote(c *cause.Cause) string {
	if c.Kind == cause.Unschedulable && strings.TrimSpace(c.Message) != "" {
		return "The message is: " + strings.TrimRight(withoutPreemption(c.Message), ". ") + "."
	}
	return quoted("The message is", c.Message)
}

// fill replaces the words in braces.
func fill(text string, m *member) string {
	name := m.Name
	if m.Namespace != "" {
		name += " -n " + m.Namespace
	}
	node := "its node"
	if m.Node != "" {
		node = "the node " + m.Node
	}
	container := "a container"
	if m.Cause.Container != "" {
		container = "the container " + m.Cause.Container
	}
	logs := "kubectl logs " + name + " -c " + cmp.Or(m.Cause.Container, m.mainContainer())
	code := fmt.Sprint(m.Cause.ExitCode)
	return strings.NewReplacer("{pod}", name, "{node}", node, "{container}",
		container, "{logs}", logs, "{code}", code).Replace(text)
}

func (m *member) mainContainer() string {
	if m.Pod != nil {
		return podstate.MainContainer(m.Pod)
	}
	return podstate.MainInSpec(cmp.Or(m.Spec, &corev1.PodSpec{}))
}

func count[N int | int32](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
