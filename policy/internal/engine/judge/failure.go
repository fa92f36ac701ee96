package judge

import (
	"cmp"
	"math"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
)

// Failure decides what the Pod's present status means if it is taken as a failure.
func (j *Judge) Failure(s *Subject) Decision {
	pod := s.Pod
	d := matchPolicy(j.Spec.FailurePolicy, pod)
	if d.RuleAction == "" && len(j.Rules.Failures) > 0 {
		d = j.MatchFailureRules(pod, s.Cause())
	}
	// Evidence comes and goes, but a result must not. A stored Job's own policy is Kubernetes' to apply, each time.
	if j.Memory.HasResults() && (j.isStandIn || (len(j.Rules.Failures) > 0 && d.Rule.Source != PodFailurePolicy)) {
		d = j.asFirstJudged(pod, d)
	}
	if d.IsFreeRetry() && !d.IsRemembered && j.FreeRetriesLeft() <= 0 {
		d = Decision{}
	}
	d.Action = cmp.Or(d.RuleAction, Count)
	switch {
	case d.Action == FailIndex && !j.Spec.PerIndex:
		d.Action = Count
	case d.Action == Count && j.LastAttempt(pod):
		d.Action = FailIndex
	}
	if d.RuleAction == "" {
		d.Rule.Source = BackoffLimit
		if j.Spec.PerIndex {
			d.Rule.Source = BackoffLimitPerIndex
		}
	}
	return d
}

// asFirstJudged replaces a decision that disagrees with the result that Memory holds.
func (j *Judge) asFirstJudged(pod *corev1.Pod, d Decision) Decision {
	key := memory.PodKey(pod)
	result, seen := j.Memory.Result(key)
	switch {
	case !seen:
		return d
	case result == memory.Ignored && d.RuleAction != Ignore:
		d = Decision{RuleAction: Ignore}
	case result != memory.Ignored && d.RuleAction == Ignore, d.IsEscalation() && !memory.Lists(j.Memory.Escalated, key):
		d = Decision{}
	}
	d.IsRemembered = true
	return d
}

// ResultsRestOnEvidence reports whether a failed Pod could be judged differently later, although it has not changed.
func (j *Judge) ResultsRestOnEvidence() bool {
	return len(j.Rules.Failures) > 0 && !finding.Open(j.Evidence).Index.IsZero()
}

// FreeRetriesLeft returns how many failures beyond those in Memory the failure rules may still ignore.
func (j *Judge) FreeRetriesLeft() int64 {
	free := j.Rules.FreeRetries
	if free == nil {
		return math.MaxInt64
	}
	return int64(free.Base) + int64(free.PerPod)*int64(j.Spec.Parallelism) - j.Memory.Free
}

// LastAttempt reports whether counting the Pod's failure uses up backoffLimitPerIndex.
func (j *Judge) LastAttempt(pod *corev1.Pod) bool {
	return j.Spec.PerIndex && jobspec.CountedBefore(pod) >= j.Spec.LimitPerIndex
}

func matchPolicy(rules []batchv1.PodFailurePolicyRule, pod *corev1.Pod) (d Decision) {
	for i := range rules {
		rule := &rules[i]
		if action := Action(rule.Action); action != FailJob && action != Ignore && action != Count && action != FailIndex {
			continue
		}
		if rule.OnExitCodes != nil {
			status := matchExitCodes(rule.OnExitCodes, pod)
			if status == nil {
				continue
			}
			d.container, d.exitCode = status.Name, status.State.Terminated.ExitCode
		} else {
			c := matchConditions(rule.OnPodConditions, pod)
			if c == nil {
				continue
			}
			d.condition = c.Type
		}
		d.RuleAction, d.Rule = Action(rule.Action), Rule{Source: PodFailurePolicy, Index: i}
		break
	}
	return d
}

func matchExitCodes(want *batchv1.PodFailurePolicyOnExitCodesRequirement, pod *corev1.Pod) *corev1.ContainerStatus {
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses} {
		for i := range statuses {
			status := &statuses[i]
			if end := status.State.Terminated; end != nil && Admits(want, end.ExitCode) &&
				(want.ContainerName == nil || *want.ContainerName == status.Name) {
				return status
			}
		}
	}
	return nil
}

// Admits reports whether the exit code meets the requirement. Zero never does, not even under NotIn.
func Admits(want *batchv1.PodFailurePolicyOnExitCodesRequirement, code int32) bool {
	operator := batchv1.PodFailurePolicyOnExitCodesOpNotIn
	if slices.Contains(want.Values, code) {
		operator = batchv1.PodFailurePolicyOnExitCodesOpIn
	}
	return code != 0 && want.Operator == operator
}

func matchConditions(patterns []batchv1.PodFailurePolicyOnPodConditionsPattern, pod *corev1.Pod) *corev1.PodCondition {
	for i := range pod.Status.Conditions {
		c := &pod.Status.Conditions[i]
		for _, pattern := range patterns {
			if c.Type == pattern.Type && c.Status == cmp.Or(pattern.Status, corev1.ConditionTrue) {
				return c
			}
		}
	}
	return nil
}
