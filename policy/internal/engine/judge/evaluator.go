// Package judge applies rules to one Pod: the Job's podFailurePolicy, the
// caller's failure rules, its pending rules and its timeouts.
package judge

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/backoff"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
)

// Evaluator is what a policy.Evaluator is made of. The two convert to each
// other, which lets package plan look inside one and nobody else.
type Evaluator struct {
	rules     Rules
	memory    memory.Memory
	remembers bool
	evidence  cause.Evidence
}

// Rules are a policy.Rules that has been validated, copied and compiled.
type Rules struct {
	Pending      []PendingRule
	Failures     []FailureRule
	Timeouts     Timeouts
	MaxIgnored   *int32
	FreeRetries  *FreeRetries
	Guard        Guard
	Curve        backoff.Curve
	SkipIgnored  bool
	WaitForProof bool
	Finalizer    string
	// IsBeside means that the stock controller counts the Pods, so that the Job's status can lag behind them.
	IsBeside bool
}

// FreeRetries is a policy.FreeRetries.
type FreeRetries struct{ Base, PerPod int32 }

// Guard is a policy.WhenJobWouldFail.
type Guard string

// The guards beside the default, documented in package policy.
const (
	Proceed  Guard = "Proceed"
	HoldBack Guard = "HoldBack"
)

// HasClocks reports whether any rule can act on a Pod that has not finished.
func (r *Rules) HasClocks() bool { return len(r.Pending) > 0 || r.Timeouts != Timeouts{} }

// Match holds the matchers that both kinds of rule have. An empty list matches all.
type Match struct {
	Name       string
	Causes     []cause.Kind
	Blame      []cause.Blame
	Containers []string
	Reasons    []string
	Signatures []string
	Message    *regexp.Regexp
}

// PendingRule is a compiled policy.PendingRule.
type PendingRule struct {
	Match
	After     time.Duration
	Condition corev1.PodConditionType
}

// FailureRule is a compiled policy.FailureRule.
type FailureRule struct {
	Match
	Action     Action
	ExitCodes  *batchv1.PodFailurePolicyOnExitCodesRequirement
	Conditions []ConditionPattern
	Symptoms   []cause.Symptom
}

// Timeouts is a compiled policy.Timeouts. A limit of zero is off.
type Timeouts struct{ Start, Doomed, Terminating time.Duration }

// ConditionPattern is a policy.PodConditionPattern.
type ConditionPattern struct {
	Type   corev1.PodConditionType
	Status corev1.ConditionStatus
	Reason string
}

// New returns an Evaluator that takes over the rules.
func New(rules Rules) Evaluator { return Evaluator{rules: rules} }

// With returns the Evaluator with a Memory, and with pending clocks that start at first sightings.
func (e Evaluator) With(m memory.Memory) Evaluator {
	e.memory, e.remembers = m, true
	return e
}

// WithEvidence returns the Evaluator with that evidence.
func (e Evaluator) WithEvidence(evidence cause.Evidence) Evaluator {
	e.evidence = evidence
	return e
}

// Evidence returns what WithEvidence was given.
func (e Evaluator) Evidence() cause.Evidence { return e.evidence }

// WithOnlyClocks drops the rules that only the controller which runs a Job can enforce.
func (e Evaluator) WithOnlyClocks() Evaluator {
	e.rules = Rules{Pending: e.rules.Pending, Timeouts: e.rules.Timeouts, Guard: e.rules.Guard, IsBeside: true}
	return e
}

// Finalizer returns the finalizer that marks a Pod as not yet counted.
func (e Evaluator) Finalizer() string {
	return cmp.Or(e.rules.Finalizer, batchv1.JobTrackingFinalizer)
}

// Judge is an Evaluator applied to one Job at one time.
type Judge struct {
	Rules Rules
	Spec  jobspec.Spec
	// Memory is empty unless it is this Job's.
	Memory memory.State
	// Remembers is whether the caller keeps a Memory at all.
	Remembers bool
	Evidence  cause.Evidence
	Now       time.Time

	// jobEndsItsPods is true of a Job that deletes its Pods anyway. Giving up on one first could only add a failure.
	jobEndsItsPods bool
	// isDecided is true of a Job whose status holds an outcome.
	isDecided bool
	isStandIn bool
	// awaitsResult is true if a deleted Pod is not judged until it has ended.
	awaitsResult bool
	// countsByOutput is true if a program's output can change what its failure comes to.
	countsByOutput bool
}

// For applies the Evaluator to a Job, which may be nil.
func (e Evaluator) For(job *batchv1.Job, now time.Time) Judge {
	owner := e.memory.Job() // with no Job there is no other Job
	if job != nil {
		owner = job.UID
	}
	j := Judge{Rules: e.rules, Spec: jobspec.Of(job), Memory: e.memory.Of(
		owner), Remembers: e.remembers, Evidence: e.evidence, Now: now}
	if j.Rules.HasClocks() || j.Rules.WaitForProof {
		_, j.isDecided = jobspec.StoredOutcome(job)
		j.jobEndsItsPods = j.isDecided || j.Spec.Suspended
	}
	j.Rules.Finalizer = e.Finalizer()
	j.isStandIn = owner == ""
	j.countsByOutput = slices.ContainsFunc(e.rules.Failures, FailureRule.dependsOnOutput)
	// The cause of a deleted Pod is known at once, and only its exit code is not. Under a limit
	// for each index the replacement inherits the counts, so it could not be made without the result.
	j.awaitsResult = j.Spec.AwaitsResult || (!j.Spec.PerIndex && j.firstRuleOnExitCodes() >= 0)
	return j
}

func (j *Judge) firstRuleOnExitCodes() int {
	return slices.IndexFunc(j.Rules.Failures, func(rule FailureRule) bool { return rule.ExitCodes != nil })
}

// AwaitingRule returns the rule that makes the Job wait for the result of an Awaited Pod.
func (j *Judge) AwaitingRule() Rule {
	if i := j.firstRuleOnExitCodes(); i >= 0 && !j.Spec.AwaitsResult {
		return Rule{FailureRules, i, j.Rules.Failures[i].Name}
	}
	return Rule{Source: PodReplacementPolicy}
}
