package policy

import "github.com/jobverdict/jobverdict/policy/internal/engine/judge"

// Action is what is to be done about a Pod.
type Action string

const (
	// None means there is nothing to decide: the Pod runs, has succeeded, or waits under no rule.
	None = Action(judge.None)
	// Wait means the Pod is being deleted and its result is not in yet, the clock of a rule is running,
	// or the Pod has failed and a node's agent may still prove that it was not the workload's fault.
	Wait = Action(judge.Wait)
	// Count means the failure counts toward the Job's backoff limits.
	Count = Action(judge.Count)
	// Ignore means the failure does not count. It still delays the replacement, unless [Backoff] says otherwise.
	Ignore = Action(judge.Ignore)
	// FailIndex means the failure counts and the Pod's index is not retried.
	FailIndex = Action(judge.FailIndex)
	// FailJob means the failure counts and the whole Job fails.
	FailJob = Action(judge.FailJob)
	// MarkPendingFailed means give up on the Pending Pod. While the verdict has
	// Conditions, set them. Once it has none, delete the Pod, guarded by its
	// resourceVersion, and keep its finalizer.
	MarkPendingFailed = Action(judge.MarkPendingFailed)
	// Unmark means a marked Pod is no longer to be given up on, usually because
	// its stall has passed. Set the verdict's Conditions.
	Unmark = Action(judge.Unmark)
	// Stop means a container has failed for good, but others keep the Pod running. Delete
	// the Pod, guarded by its resourceVersion, and keep its finalizer. It keeps its cause,
	// unless it was stopped so soon after the failure that it cannot prove which came first.
	Stop = Action(judge.Stop)
	// ForceFail means the Pod cannot finish terminating, because its Node has stopped
	// answering. Set the verdict's Conditions and the phase Failed, and then delete the
	// Pod with no grace period. Its program may still be running on that node.
	ForceFail = Action(judge.ForceFail)
)

// RuleRef names the rule that decided a verdict. It is zero if no rule had to decide.
type RuleRef struct {
	Source RuleSource
	// Index is the rule's position, from zero, if Source is a list.
	Index int
	// Name is the rule's name, if it has one.
	Name string
}

// String names the rule by its key in YAML: "backoffLimit", "podFailurePolicy[0]", "pending[1] no-room".
func (r RuleRef) String() string {
	return judge.Rule{Source: judge.Source(r.Source), Index: r.Index, Name: r.Name}.String()
}

// RuleSource is where a rule is written.
type RuleSource string

const (
	// PodFailurePolicy is the list in the Job's spec.podFailurePolicy.
	PodFailurePolicy = RuleSource(judge.PodFailurePolicy)
	// PodReplacementPolicy is the Job's wait for a terminating Pod's result.
	PodReplacementPolicy = RuleSource(judge.PodReplacementPolicy)
	// BackoffLimit decides every failure that no rule matches.
	BackoffLimit = RuleSource(judge.BackoffLimit)
	// BackoffLimitPerIndex decides those failures instead, in a Job that sets it.
	BackoffLimitPerIndex = RuleSource(judge.BackoffLimitPerIndex)
	// FailureRules is the list in Rules.Failures. Kubernetes does not know these rules.
	FailureRules = RuleSource(judge.FailureRules)
	// PendingRules is the list in Rules.Pending. Kubernetes does not know these rules.
	PendingRules = RuleSource(judge.PendingRules)
	// TimeoutRules is Rules.Timeouts. The rule's name is the key, such as startSeconds.
	TimeoutRules = RuleSource(judge.TimeoutRules)
)
