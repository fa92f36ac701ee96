package policy

import (
	"fmt"
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/oneline"
)

// Message explains the verdict in one printable line that fits an Event. For
// FailJob it is the message that the Job gets; the wording of the others may change.
func (v PodVerdict) Message() string {
	if v.decision.RuleAction != "" {
		message := v.decision.MatchMessage(v.namespace, v.name, v.Cause)
		if v.Action == FailIndex && v.decision.RuleAction == judge.Count {
			message += ", which uses up backoffLimitPerIndex"
		}
		return message
	}
	return fmt.Sprintf("Pod %s/%s %s%s", v.namespace, v.name, v.predicate(), oneline.Detail(v.Cause.Message))
}

func (v PodVerdict) predicate() string {
	switch {
	case v.Action == Count:
		return fmt.Sprintf("failed with %s, which counts toward %s", v.Cause, v.Rule)
	case v.Action == FailIndex:
		return fmt.Sprintf("failed with %s, which uses up %s", v.Cause, v.Rule)
	case v.Action == MarkPendingFailed:
		return fmt.Sprintf("is stuck on %s past the limit of rule %s", v.Cause, v.Rule)
	case v.Action == Stop:
		return fmt.Sprintf("has failed with %s, but is still running past the limit of rule %s", v.Cause, v.Rule)
	case v.Action == ForceFail:
		return fmt.Sprintf("is terminating (%s) on a node that has stopped answering, past the limit of rule %s",
			v.Cause, v.Rule)
	case v.isHeldBack:
		return fmt.Sprintf("is stuck on %s past the limit of rule %s, but is left alone to spare its Job", v.Cause, v.Rule)
	case v.Action == Unmark:
		return "is no longer given up on"
	case v.Rule.Source == PendingRules && v.RecheckAt.IsZero():
		return fmt.Sprintf("is past the limit of rule %s, but may be about to start", v.Rule)
	case v.Rule.Source == PendingRules, v.Rule.Source == TimeoutRules:
		return fmt.Sprintf("is waiting on %s, which rule %s allows until %s",
			v.Cause, v.Rule, v.RecheckAt.UTC().Format(time.RFC3339))
	case v.Action == Wait && !v.FinishedAt.IsZero():
		return fmt.Sprintf("failed with %s, and is not counted before %s, in case its node reports a fault",
			v.Cause, v.RecheckAt.UTC().Format(time.RFC3339))
	case v.Action == Wait:
		return fmt.Sprintf("is terminating (%s) and has no result yet", v.Cause)
	case v.whyUncounted != "":
		return fmt.Sprintf("failed with %s, but %s and is not counted", v.Cause, v.whyUncounted)
	case v.Cause.Kind != "":
		return fmt.Sprintf("shows %s, which no rule acts on", v.Cause)
	case v.succeeded:
		return "succeeded"
	}
	return "is running"
}

// String sums up the verdict in one line that fits an Event, also while the Job is undecided.
func (v JobVerdict) String() string {
	if v.Decided() {
		return fmt.Sprintf("%s (%s): %s: %s", v.Outcome, v.Stage, v.Reason, v.Message)
	}
	return fmt.Sprintf("%s: %d active, %d succeeded, %d failed", Undecided, v.Active, v.Succeeded, v.Failed)
}
