package policy

import (
	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// DefaultPendingRules returns rules that give up only on a Pod that shows an error:
//
//   - a malformed image name, after 1 minute
//   - a failing pull or a missing Secret or key, after 5 minutes if the workload is to blame
//   - any other failing pull, configuration error or runtime error, after 15 minutes
//
// The first two also set ConfigIssue. A Pod that is queued, unschedulable or only
// slow never times out. This list will never change, so it is safe to append to your own.
func DefaultPendingRules() []PendingRule {
	return []PendingRule{
		{Name: "invalid-image", Causes: []cause.Kind{
			cause.InvalidImageName,
		}, AfterSeconds: 60, Condition: condition.ConfigIssue},
		configIssue("missing-image", cause.ImagePull),
		configIssue("bad-config", cause.ConfigError),
		{Name: "cannot-start", Causes: []cause.Kind{
			cause.ImagePull, cause.ConfigError, cause.RuntimeError,
		}, AfterSeconds: 15 * 60},
	}
}

// RecommendedRules returns the rules to start from if you have evidence. Later
// releases may change them, so use them whole and do not append them to your own.
//
// The pending rules are [DefaultPendingRules] and two more. A Pod that cannot get its
// volumes, its sandbox or a node is given up on after 5 minutes if the workload is to
// blame, with ConfigIssue. A Pod that cannot get its volumes or its sandbox is given up on
// after 15 minutes if infrastructure is to blame. Failures that infrastructure is to blame for are
// ignored: 100 of them, and 10 more for each Pod that the Job runs at once. Further ones count.
// WaitForProof is set, so that a late report of a failed GPU still makes a failure free. No timeouts are set.
func RecommendedRules() Rules {
	return Rules{
		Pending: append(DefaultPendingRules(),
			configIssue("bad-spec", cause.SandboxNotReady, cause.Unschedulable),
			PendingRule{Name: "no-sandbox", Causes: []cause.Kind{cause.SandboxNotReady}, Blame: []cause.Blame{
				cause.Infrastructure,
			}, AfterSeconds: 15 * 60},
		),
		Failures:     []FailureRule{{Name: "infrastructure", Blame: []cause.Blame{cause.Infrastructure}, Action: Ignore}},
		FreeRetries:  &FreeRetries{Base: 100, PerPod: 10},
		WaitForProof: true,
	}
}

func configIssue(name string, kinds ...cause.Kind) PendingRule {
	return PendingRule{Name: name, Causes: kinds, Blame: []cause.Blame{
		cause.Workload,
	}, AfterSeconds: 5 * 60, Condition: condition.ConfigIssue}
}
