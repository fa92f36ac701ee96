package policytest

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// Rules generates rules that [policy.New] accepts, and that often match what [Pod] generates.
func Rules() *rapid.Generator[policy.Rules] {
	return rapid.Custom(func(t *rapid.T) (rules policy.Rules) {
		// A rule that an earlier one shadows is left out.
		for i := range rapid.IntRange(0, 3).Draw(t, "pending rules") {
			longer := append(slices.Clone(rules.Pending), pendingRule(t, fmt.Sprint("pending-", i)))
			if len((policy.Rules{Pending: longer}).Validate(nil)) == 0 {
				rules.Pending = longer
			}
		}
		for i := range rapid.IntRange(0, 3).Draw(t, "failure rules") {
			longer := append(slices.Clone(rules.Failures), failureRule(t, fmt.Sprint("failure-", i)))
			if len((policy.Rules{Failures: longer}).Validate(nil)) == 0 {
				rules.Failures = longer
			}
		}
		rules.MaxIgnored = sometimes(t, "maxIgnored", rapid.Int32Range(0, 4))
		if rarely(t, "freeRetries") {
			rules.FreeRetries = &policy.FreeRetries{
				Base: rapid.Int32Range(0, 2).Draw(t, "base"), PerPod: rapid.Int32Range(0, 1).Draw(t, "perPod"),
			}
		}
		rules.WaitForProof = rarely(t, "waitForProof")
		rules.WhenJobWouldFail = oneOf(t, "whenJobWouldFail", "", policy.Proceed, "", policy.HoldBack)
		if rapid.Bool().Draw(t, "timeouts") {
			limit := rapid.Int32Range(1, 900)
			rules.Timeouts = &policy.Timeouts{
				StartSeconds: sometimes(t, "startSeconds", limit), DoomedSeconds: sometimes(t, "doomedSeconds", limit),
				TerminatingSeconds: sometimes(t, "terminatingSeconds", limit),
			}
		}
		if rarely(t, "backoff") {
			rules.Backoff = &policy.Backoff{
				BaseSeconds: sometimes(t, "baseSeconds", rapid.Int32Range(1, 20)),
				MaxSeconds:  sometimes(t, "maxSeconds", rapid.Int32Range(20, 120)),
				SkipIgnored: rapid.Bool().Draw(t, "skipIgnored"),
			}
		}
		return rules
	})
}

func pendingRule(t *rapid.T, name string) policy.PendingRule {
	rule := policy.PendingRule{
		Name: name,
		Causes: someOf(t, "causes", 1, cause.ImagePull, cause.Unschedulable, cause.SandboxNotReady,
			cause.ConfigError, cause.InvalidImageName, cause.RuntimeError, cause.Starting),
		Blame:        someOf(t, "blame", 0, cause.Workload, cause.Unknown, cause.Infrastructure),
		AfterSeconds: rapid.Int32Range(1, 900).Draw(t, "afterSeconds"),
		Condition:    oneOf(t, "condition", "", condition.ConfigIssue),
	}
	if rarely(t, "reasons") {
		rule.Reasons = someOf(t, "reasons", 1, "FailedMount", "ErrImagePull", "Unschedulable")
	}
	if rarely(t, "messageRegex") {
		rule.MessageRegex = oneOf(t, "messageRegex", "not found", "^$")
	}
	if len(rule.Reasons) == 0 && rarely(t, "signatures") {
		rule.Signatures = someOf(t, "signatures", 1, "throttled", "bad-dimm")
	}
	return rule
}

func failureRule(t *rapid.T, name string) policy.FailureRule {
	rule := policy.FailureRule{
		Name: name, Action: oneOf(t, "action", policy.Ignore, policy.FailJob, policy.Count, policy.FailIndex),
	}
	matchers := []string{
		"causes", "blame", "exitCodes", "containers", "podConditions", "messageRegex", "reasons", "signatures", "symptoms",
	}
	for _, matcher := range someOf(t, "matchers", 1, matchers...) {
		switch matcher {
		case "symptoms":
			rule.Symptoms = someOf(t, matcher, 1, cause.ProgramError, cause.PeerLost, cause.DeviceFault)
		case "causes":
			rule.Causes = someOf(t, matcher, 1, cause.ExitCode, cause.OutOfMemory, cause.Preempted,
				cause.AdmissionRejected, cause.ImagePull, cause.Deleted, cause.NodePressure)
		case "blame":
			rule.Blame = someOf(t, matcher, 1, cause.Infrastructure, cause.Workload, cause.Unknown)
		case "exitCodes":
			rule.ExitCodes = exitCodes(t)
		case "containers":
			rule.Containers = someOf(t, matcher, 1, "main", "proxy")
		case "podConditions":
			rule.PodConditions = []policy.PodConditionPattern{
				{Type: corev1.DisruptionTarget, Reason: oneOf(t, "reason", "", condition.PreemptionByScheduler)},
			}
		case "reasons":
			rule.Reasons = someOf(t, matcher, 1, "Error", "OutOfcpu", "OOMKilled")
		case "signatures":
			rule.Signatures = someOf(t, matcher, 1, "bad-dimm", "throttled")
		case "messageRegex":
			rule.MessageRegex = oneOf(t, matcher, "rejected", "^$")
		}
	}
	return rule
}

func exitCodes(t *rapid.T) *policy.ExitCodeRequirement {
	return &policy.ExitCodeRequirement{
		Operator: oneOf[batchv1.PodFailurePolicyOnExitCodesOperator](t, "operator", "In", "In", "NotIn"),
		Values:   slices.Sorted(slices.Values(someOf[int32](t, "values", 1, 42, 1, 137, 143))),
	}
}

func someOf[T comparable](t *rapid.T, label string, atLeast int, choices ...T) []T {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(choices), atLeast, 2, rapid.ID).Draw(t, label)
}
