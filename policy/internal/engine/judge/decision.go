package judge

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/oneline"
)

// Action is a policy.Action.
type Action string

// The actions, documented in package policy.
const (
	None              Action = "None"
	Wait              Action = "Wait"
	Count             Action = "Count"
	Ignore            Action = "Ignore"
	FailIndex         Action = "FailIndex"
	FailJob           Action = "FailJob"
	MarkPendingFailed Action = "MarkPendingFailed"
	Unmark            Action = "Unmark"
	Stop              Action = "Stop"
	ForceFail         Action = "ForceFail"
)

// Source is a policy.RuleSource.
type Source string

// The sources, documented in package policy.
const (
	PodFailurePolicy     Source = "PodFailurePolicy"
	PodReplacementPolicy Source = "PodReplacementPolicy"
	BackoffLimit         Source = "BackoffLimit"
	BackoffLimitPerIndex Source = "BackoffLimitPerIndex"
	FailureRules         Source = "FailureRules"
	PendingRules         Source = "PendingRules"
	TimeoutRules         Source = "TimeoutRules"
)

// Rule is a policy.RuleRef.
type Rule struct {
	Source Source
	Index  int
	Name   string
}

// String names the rule by its key in YAML.
func (r Rule) String() string {
	var list string
	switch r.Source {
	case "":
		return ""
	case TimeoutRules:
		return "timeouts." + r.Name
	case PodFailurePolicy:
		list = "podFailurePolicy"
	case FailureRules:
		list = "failures"
	case PendingRules:
		list = "pending"
	default:
		return strings.ToLower(string(r.Source[:1])) + string(r.Source[1:])
	}
	return strings.TrimSpace(fmt.Sprintf("%s[%d] %s", list, r.Index, r.Name))
}

// Decision is an action and the grounds for it.
type Decision struct {
	Action Action
	Rule   Rule
	// RuleAction is what the matching rule says, before limits turn Count into
	// FailIndex or back. It is empty if no rule matched.
	RuleAction Action
	// IsRemembered means that Memory holds the Pod's result, which is final.
	IsRemembered bool

	// What a podFailurePolicy rule matched: an exit, or else a condition.
	container string
	exitCode  int32
	condition corev1.PodConditionType
}

// IsFreeRetry reports whether a failure rule ignores the failure, and not the Job's own policy.
func (d *Decision) IsFreeRetry() bool { return d.RuleAction == Ignore && d.Rule.Source == FailureRules }

// IsEscalation reports whether a failure rule makes more of the failure than a count.
func (d *Decision) IsEscalation() bool {
	return d.Rule.Source == FailureRules && (d.RuleAction == FailJob || d.RuleAction == FailIndex)
}

// AsksToFail reports whether a rule was written to fail the Job or the index on a Pod that was given up on.
// A podFailurePolicy rule on exit codes was not: it matches only the code that the kubelet invents for such a Pod.
func (d *Decision) AsksToFail() bool {
	return (d.RuleAction == FailJob || d.RuleAction == FailIndex) && d.exitCode == 0
}

// JobReason is the reason of a Job that the decision fails.
func (d *Decision) JobReason() string {
	if d.Rule.Source == FailureRules {
		return batchv1.JobReasonPodFailurePolicy + "_" + cmp.Or(d.Rule.Name, strconv.Itoa(d.Rule.Index))
	}
	return batchv1.JobReasonPodFailurePolicy
}

// MatchMessage says which rule matched a failure. For FailJob in a
// podFailurePolicy it is the Job controller's message, to the letter.
func (d *Decision) MatchMessage(namespace, name string, c cause.Cause) string {
	switch {
	case d.Rule.Source == "":
		return fmt.Sprintf("Pod %s/%s failed with %s, and was ignored when it was first judged%s",
			namespace, name, c, oneline.Detail(c.Message))
	case d.Rule.Source == FailureRules:
		return fmt.Sprintf("Pod %s/%s failed with %s matching %s rule %s%s",
			namespace, name, c, d.RuleAction, d.Rule, oneline.Detail(c.Message))
	case d.exitCode == 0:
		return fmt.Sprintf("Pod %s/%s has condition %s matching %s rule at index %d",
			namespace, name, d.condition, d.RuleAction, d.Rule.Index)
	}
	return fmt.Sprintf("Container %s for pod %s/%s failed with exit code %d matching %s rule at index %d",
		d.container, namespace, name, d.exitCode, d.RuleAction, d.Rule.Index)
}
