package policy

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
)

// A rule is shadowed if an earlier one matches everything that it matches. Validation
// refuses such a rule. So these tests may miss one, but must never report one wrongly.

func (r PendingRule) shadows(later PendingRule) bool {
	return covers(r.Causes, later.Causes) && coversBlame(r.Blame, later.Blame) && covers(r.Containers, later.Containers) &&
		covers(r.Reasons, later.Reasons) && covers(r.Signatures, later.Signatures) &&
		(r.MessageRegex == "" || r.MessageRegex == later.MessageRegex)
}

func (r FailureRule) shadows(later FailureRule) bool {
	if !covers(r.Causes, later.Causes) || !coversBlame(r.Blame, later.Blame) || !covers(r.Reasons, later.Reasons) ||
		!covers(r.Signatures, later.Signatures) || !covers(r.Symptoms, later.Symptoms) ||
		!coversConditions(r.PodConditions, later.PodConditions) {
		return false
	}
	if len(r.Containers) == 0 && r.ExitCodes == nil && r.MessageRegex == "" {
		return true
	}
	// These three are tested together, on containers that depend on what else the rule names.
	readsSameContainers := (len(r.Containers) == 0) == (len(later.Containers) == 0) &&
		(r.ExitCodes == nil) == (later.ExitCodes == nil) &&
		(len(r.Causes) > 0 || r.ExitCodes != nil || !slices.Contains(later.Causes, cause.OutOfMemory))
	return readsSameContainers && covers(r.Containers, later.Containers) &&
		(r.ExitCodes == nil || r.ExitCodes.covers(later.ExitCodes)) &&
		(r.MessageRegex == "" || r.MessageRegex == later.MessageRegex)
}

// covers takes an empty list to match everything.
func covers[T ~string](earlier, later []T) bool {
	return len(earlier) == 0 || (len(later) > 0 && isSubset(later, earlier))
}

// coversBlame does not infer blame from a kind: a later release may place it
// elsewhere, and rules that were stored as valid must stay so.
func coversBlame(earlier, later []cause.Blame) bool {
	return covers(earlier, later) || isSubset(everyBlame(), earlier)
}

func coversConditions(earlier, later []PodConditionPattern) bool {
	uncovered := func(l PodConditionPattern) bool {
		return !slices.ContainsFunc(earlier, func(e PodConditionPattern) bool {
			return e.Type == l.Type && e.status() == l.status() && (e.Reason == "" || e.Reason == l.Reason)
		})
	}
	return len(earlier) == 0 || (len(later) > 0 && !slices.ContainsFunc(later, uncovered))
}

func (r *ExitCodeRequirement) covers(later *ExitCodeRequirement) bool {
	const in = batchv1.PodFailurePolicyOnExitCodesOpIn
	switch {
	case r.Operator == in:
		return later.Operator == in && isSubset(later.Values, r.Values)
	case later.Operator == in:
		return !slices.ContainsFunc(later.Values, func(code int32) bool { return slices.Contains(r.Values, code) })
	}
	return isSubset(r.Values, later.Values)
}

func isSubset[T comparable](items, of []T) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !slices.Contains(of, item) })
}
