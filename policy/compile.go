package policy

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/backoff"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/matcher"
)

// compile takes over rules that are valid.
func compile(rules *Rules) judge.Rules {
	compiled := judge.Rules{MaxIgnored: rules.MaxIgnored, FreeRetries: (*judge.FreeRetries)(
		rules.FreeRetries), Guard: judge.Guard(rules.WhenJobWouldFail)}
	compiled.WaitForProof = rules.WaitForProof
	if rules.Backoff != nil {
		compiled.Curve, compiled.SkipIgnored = rules.Backoff.curve(), rules.Backoff.SkipIgnored
	}
	if t := rules.Timeouts; t != nil {
		compiled.Timeouts = judge.Timeouts{
			Start: seconds(t.StartSeconds), Doomed: seconds(t.DoomedSeconds), Terminating: seconds(t.TerminatingSeconds),
		}
	}
	for _, r := range rules.Pending {
		compiled.Pending = append(compiled.Pending, judge.PendingRule{
			Match: judge.Match{
				Name: r.Name, Causes: r.Causes, Blame: r.Blame, Containers: r.Containers, Reasons: r.Reasons,
				Signatures: r.Signatures, Message: matcher.Compile(r.MessageRegex),
			},
			After: seconds(&r.AfterSeconds), Condition: r.Condition,
		})
	}
	for _, rule := range rules.Failures {
		compiled.Failures = append(compiled.Failures, rule.compile())
	}
	return compiled
}

func (r *FailureRule) compile() judge.FailureRule {
	compiled := judge.FailureRule{
		Match: judge.Match{
			Name: r.Name, Causes: r.Causes, Blame: r.Blame, Containers: r.Containers, Reasons: r.Reasons,
			Signatures: r.Signatures, Message: matcher.Compile(r.MessageRegex),
		},
		Action: judge.Action(r.Action), Symptoms: r.Symptoms,
	}
	if r.ExitCodes != nil {
		compiled.ExitCodes = &batchv1.PodFailurePolicyOnExitCodesRequirement{
			Operator: r.ExitCodes.Operator, Values: r.ExitCodes.Values,
		}
	}
	for _, pattern := range r.PodConditions {
		compiled.Conditions = append(compiled.Conditions, judge.ConditionPattern(pattern))
	}
	return compiled
}

func (b *Backoff) curve() backoff.Curve {
	return backoff.Curve{Base: seconds(b.BaseSeconds), Max: seconds(b.MaxSeconds)}
}

func seconds(n *int32) time.Duration { return time.Duration(ptr.Deref(n, 0)) * time.Second }
