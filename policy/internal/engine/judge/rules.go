package judge

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// MatchFailureRules returns what the first failure rule that matches says. The decision is zero if none does.
// The Pod is nil if it is gone. Only its cause can then match.
func (j *Judge) MatchFailureRules(pod *corev1.Pod, c *cause.Cause) Decision {
	for i := range j.Rules.Failures {
		if rule := &j.Rules.Failures[i]; rule.matches(pod, c) {
			return Decision{RuleAction: rule.Action, Rule: Rule{FailureRules, i, rule.Name}}
		}
	}
	return Decision{}
}

// HasRuleThatNames reports whether a failure rule that lists the kind of the cause matches.
func (j *Judge) HasRuleThatNames(pod *corev1.Pod, c *cause.Cause) bool {
	return slices.ContainsFunc(j.Rules.Failures, func(rule FailureRule) bool {
		return len(rule.Causes) > 0 && rule.matches(pod, c)
	})
}

func (r *FailureRule) matches(pod *corev1.Pod, c *cause.Cause) bool {
	return allows(r.Causes, c.Kind) && allows(r.Blame, c.Blame) &&
		r.allowsReason(c.Reason) && allows(r.Signatures, c.Proof) &&
		allows(r.Symptoms, c.Symptom) && r.matchesConditions(pod) &&
		(r.matchesExit(c.Container, c.ExitCode, c.Message) || (pod != nil && r.matchesAnotherExit(pod, c)))
}

// dependsOnOutput is true of a rule on symptoms, and of one that tells Workload from Unknown,
// which the output can change.
func (r FailureRule) dependsOnOutput() bool {
	return len(r.Symptoms) > 0 || allows(r.Blame, cause.Workload) != allows(r.Blame, cause.Unknown)
}

func (r *FailureRule) matchesConditions(pod *corev1.Pod) bool {
	return len(r.Conditions) == 0 || slices.ContainsFunc(r.Conditions, func(want ConditionPattern) bool {
		c, _ := condition.OfPod(pod, want.Type)
		if c.Status != cmp.Or(want.Status, corev1.ConditionTrue) {
			return false
		}
		if want.Reason == "" || want.Reason == c.Reason {
			return true
		}
		respelled, _ := condition.Disruption(pod)
		return want.Type == respelled.Type && want.Reason == respelled.Reason
	})
}

func (r *FailureRule) matchesExit(container string, code int32, message string) bool {
	return allows(r.Containers, container) && (r.ExitCodes == nil || Admits(r.ExitCodes, code)) && r.allowsMessage(message)
}

// matchesAnotherExit looks past the one container that the cause names, but only
// at what the rule asks for outright: an exit code, or a second OOM kill. Else a
// sidecar stopped at the end would pass for the failure.
func (r *FailureRule) matchesAnotherExit(pod *corev1.Pod, c *cause.Cause) bool {
	wantsOOM := len(r.Causes) > 0 && c.Kind == cause.OutOfMemory
	if r.ExitCodes == nil && !wantsOOM {
		return false
	}
	matches := func(status corev1.ContainerStatus) bool {
		end := status.State.Terminated
		return end != nil && !podstate.IsPlaceholder(end) && !podstate.IsLostWithNode(end) &&
			(!wantsOOM || end.Reason == podstate.OOMKilled) &&
			r.matchesExit(status.Name, end.ExitCode, cmp.Or(end.Message, podMessage(c)))
	}
	return slices.ContainsFunc(pod.Status.ContainerStatuses, matches) ||
		slices.ContainsFunc(pod.Status.InitContainerStatuses, func(status corev1.ContainerStatus) bool {
			return matches(status) && (len(r.Containers) > 0 || !condition.IsSidecar(pod, status.Name))
		})
}

// podMessage is the cause's message unless that is one container's own.
func podMessage(c *cause.Cause) string {
	if c.Container != "" {
		return ""
	}
	return c.Message
}

func allows[T ~string](list []T, value T) bool {
	return len(list) == 0 || slices.Contains(list, value)
}

// allowsReason takes the two reasons that a failing pull moves between for one,
// as a rule on either would miss half the time.
func (m *Match) allowsReason(reason string) bool {
	if reason == podstate.ErrImagePull || reason == podstate.ImagePullBackOff {
		return allows(m.Reasons, podstate.ErrImagePull) || allows(m.Reasons, podstate.ImagePullBackOff)
	}
	return allows(m.Reasons, reason)
}

func (m *Match) allowsMessage(message string) bool {
	return m.Message == nil || m.Message.MatchString(message)
}
