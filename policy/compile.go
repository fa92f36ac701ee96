package policy

import (
	"regexp"
	"time"

	"github.com/jobverdict/jobverdict/backoff"
	"github.com/jobverdict/jobverdict/policy/internal/judge"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"
)

// compile takes over rules that are valid.
func compile(rules *Rules) judge.Rules {
	compiled := judge.Rules{MaxIgnored: rules.MaxIgnored}
	if rules.Backoff != nil {
		compiled.Curve, compiled.SkipIgnored = rules.Backoff.curve(), rules.Backoff.SkipIgnored
	}
	for _, rule := range rules.Pending {
		compiled.Pending = append(compiled.Pending, judge.PendingRule{
			Match:     judge.Match{Name: rule.Name, Causes: rule.Causes, Blame: rule.Blame, Containers: rule.Containers},
			After:     seconds(rule.AfterSeconds),
			Condition: rule.Condition,
		})
	}
	for _, rule := range rules.Failures {
		compiled.Failures = append(compiled.Failures, rule.compile())
	}
	return compiled
}

func (r *FailureRule) compile() judge.FailureRule {
	compiled := judge.FailureRule{
		Match:  judge.Match{Name: r.Name, Causes: r.Causes, Blame: r.Blame, Containers: r.Containers},
		Action: judge.Action(r.Action),
	}
	if r.ExitCodes != nil {
		compiled.ExitCodes = &batchv1.PodFailurePolicyOnExitCodesRequirement{Operator: r.ExitCodes.Operator, Values: r.ExitCodes.Values}
	}
	for _, pattern := range r.PodConditions {
		compiled.Conditions = append(compiled.Conditions, judge.ConditionPattern(pattern))
	}
	if r.MessageRegex != "" {
		compiled.Message = regexp.MustCompile(r.MessageRegex)
	}
	return compiled
}

func (b *Backoff) curve() backoff.Curve {
	return backoff.Curve{Base: seconds(ptr.Deref(b.BaseSeconds, 0)), Max: seconds(ptr.Deref(b.MaxSeconds, 0))}
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }
