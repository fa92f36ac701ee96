package words

import (
	"cmp"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
)

type (
	policyRule = batchv1.PodFailurePolicyRule
	pattern    = batchv1.PodFailurePolicyOnPodConditionsPattern
)

// Lint is diagnose.Lint.
func Lint(job *batchv1.Job) []string {
	if job == nil {
		return nil
	}
	return append(lintPolicy(job), BudgetOf(owner.OfJob(job, nil)).Mistakes...)
}

func lintPolicy(job *batchv1.Job) (mistakes []string) {
	if job.Spec.PodFailurePolicy == nil {
		return nil
	}
	const mostThatAreValid = 20
	rules, spec := job.Spec.PodFailurePolicy.Rules, &job.Spec.Template.Spec
	rules = rules[:min(len(rules), mostThatAreValid)]
	ignoring := firstRuleOnDisruptions(rules)
	for i, rule := range rules {
		say := func(format string) {
			mistakes = append(mistakes, sentences(fmt.Sprintf("podFailurePolicy[%d]", i), format))
		}
		switch {
		case isShadowed(&rule, rules[:i], len(spec.Containers)+len(spec.InitContainers) == 1):
			say("can never match, because earlier rules take every Pod that it would. Move it up, or remove it.")
		case i < ignoring && rules[ignoring].Action == batchv1.PodFailurePolicyActionIgnore &&
			rule.Action != batchv1.PodFailurePolicyActionIgnore:
			if code := takesSignal(&rule, rules[:i]); code != 0 {
				say(fmt.Sprintf("matches the exit code %d of a preempted or evicted Pod "+
					"before podFailurePolicy[%d] can ignore it. Put that rule first.", code, ignoring))
			}
		}
		for _, p := range rule.OnPodConditions {
			if meant := meantFor(string(p.Type)); meant != "" {
				say(fmt.Sprintf("waits for the condition %s, which Kubernetes does not set on Pods. %s", p.Type, meant))
			}
		}
	}
	return mistakes
}

// firstRuleOnDisruptions returns the position of the first rule that matches DisruptionTarget, or -1.
func firstRuleOnDisruptions(rules []policyRule) int {
	return slices.IndexFunc(rules, func(rule policyRule) bool {
		return hasPattern(&rule, pattern{Type: corev1.DisruptionTarget})
	})
}

func hasPattern(rule *policyRule, want pattern) bool {
	return slices.ContainsFunc(rule.OnPodConditions, func(p pattern) bool {
		return p.Type == want.Type && cmp.Or(p.Status, corev1.ConditionTrue) == cmp.Or(want.Status, corev1.ConditionTrue)
	})
}

// takesSignal returns the exit code of SIGTERM or SIGKILL if the rule is the first to match it, and otherwise zero.
func takesSignal(rule *policyRule, earlier []policyRule) int32 {
	for _, code := range [...]int32{143, 137} {
		if rule.OnExitCodes != nil && judge.Admits(rule.OnExitCodes, code) && !isTaken(rule, earlier, code, false) {
			return code
		}
	}
	return 0
}

func isShadowed(rule *policyRule, earlier []policyRule, hasOneContainer bool) bool {
	if rule.OnExitCodes == nil {
		return len(rule.OnPodConditions) > 0 && !slices.ContainsFunc(rule.OnPodConditions, func(p pattern) bool {
			return !slices.ContainsFunc(earlier, func(other policyRule) bool { return hasPattern(&other, p) })
		})
	}
	// The codes that no rule names all behave alike, so one of them stands for the rest.
	const unnamed = 1<<31 - 2
	codes := append([]int32{unnamed}, rule.OnExitCodes.Values...)
	for _, other := range earlier {
		if other.OnExitCodes != nil {
			codes = append(codes, other.OnExitCodes.Values...)
		}
	}
	return !slices.ContainsFunc(codes, func(code int32) bool {
		return judge.Admits(rule.OnExitCodes, code) && !isTaken(rule, earlier, code, hasOneContainer)
	})
}

// isTaken reports whether an earlier rule matches that exit code in every container that this rule reads.
func isTaken(rule *policyRule, earlier []policyRule, code int32, hasOneContainer bool) bool {
	container := rule.OnExitCodes.ContainerName
	return slices.ContainsFunc(earlier, func(other policyRule) bool {
		on := other.OnExitCodes
		return on != nil && judge.Admits(on, code) && (on.ContainerName == nil ||
			hasOneContainer || (container != nil && *container == *on.ContainerName))
	})
}
