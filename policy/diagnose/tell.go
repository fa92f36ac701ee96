package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/oneline"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// tell puts the story into words.
func (g *group) tell(s story) Diagnosis {
	m := s.lead
	if m.isNew {
		return Diagnosis{Summary: sentences("Pod", m.pod.Name, "is starting, and shows nothing wrong so far."), Healthy: metav1.ConditionUnknown}
	}
	f := g.fitOf(m)
	d := Diagnosis{Cause: m.cause, Summary: sentences(describe(m), f.why, quote(&m.cause), s.aboutTheOthers()), Advice: g.advise(m, f), Healthy: metav1.ConditionFalse}
	if !m.isGone {
		d.Pod = m.pod
	}
	if m.isOnItsWay() && !m.isPast {
		d.Healthy = metav1.ConditionUnknown
	}
	for _, follower := range s.followers {
		if !follower.isGone {
			d.Followers = append(d.Followers, follower.pod)
		}
	}
	return d
}

// describe says in one sentence what is wrong with the Pod, and whose fault that is.
func describe(m *member) string {
	state, name := "failed", m.pod.Name
	if m.isGone {
		name += ", which is gone,"
	}
	switch {
	case m.isPast && m.cause.Kind.IsStall():
		state = "was stuck"
	case m.isPast:
	case m.isOnItsWay() && m.cause.Kind == cause.SandboxNotReady && m.cause.Message == "": // Without Events, a missing volume looks the same.
		state = "has not started"
	case m.isOnItsWay():
		return sentences("Pod", name, "has not started because", fill(whatHappened(&m.cause), m)+".")
	case m.isWaiting():
		state = "is stuck"
	case m.pod.Status.Phase == corev1.PodSucceeded:
		state = "exited with 0 before its work was done,"
	case !podstate.HasEnded(m.pod) && m.pod.DeletionTimestamp != nil:
		state = "is ending"
	case m.goesOn() && m.cause.Kind != cause.ExitCode:
		state = "is in trouble"
	}
	return sentences("Pod", name, state, "because", fill(whatHappened(&m.cause), m)+",", whoseFault(m.cause.Blame))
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

const beforeMessage = "The message is"

// quote gives the cause's message. It shortens a long one, except that it keeps every reason of a scheduler.
func quote(c *cause.Cause) string {
	text := oneline.Detail(c.Message)
	if c.Kind == cause.Unschedulable && text != "" {
		text = ": " + withoutPreemption(c.Message)
	}
	if text == "" {
		return ""
	}
	return beforeMessage + strings.TrimRight(text, ". ") + "."
}

// fill replaces the words in braces.
func fill(text string, m *member) string {
	name := m.pod.Name
	if m.pod.Namespace != "" {
		name += " -n " + m.pod.Namespace
	}
	node := "its node"
	if m.pod.Spec.NodeName != "" {
		node = "the node " + m.pod.Spec.NodeName
	}
	container := "a container"
	if m.cause.Container != "" {
		container = "the container " + m.cause.Container
	}
	logs := "kubectl logs " + name + " -c " + cmp.Or(m.cause.Container, podstate.MainContainer(m.pod))
	return strings.NewReplacer("{pod}", name, "{node}", node, "{container}", container, "{logs}", logs, "{code}", fmt.Sprint(m.cause.ExitCode)).Replace(text)
}

func count[N int | int32](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
