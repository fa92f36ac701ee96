package policy

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/matcher"
)

// The markers in rules.go repeat these.
const (
	maxListLength = 32
	maxTextLength = matcher.MaxTextLength
)

// Validate reports everything that [New] would refuse. Each error names its field
// under path, which may be nil. A list may have 32 items, or 255 if they are exit codes.
func (r Rules) Validate(path *field.Path) field.ErrorList {
	errs := slices.Concat(
		validateRuleList(path.Child("pending"), r.Pending),
		validateRuleList(path.Child("failures"), r.Failures),
	)
	if r.MaxIgnored != nil && *r.MaxIgnored < 0 {
		errs = append(errs, field.Invalid(path.Child("maxIgnored"),
			*r.MaxIgnored, "must be 0 or more; leave it out for no cap"))
	}
	if free := r.FreeRetries; free != nil && min(free.Base, free.PerPod) < 0 {
		errs = append(errs, field.Invalid(path.Child("freeRetries"), *free,
			"base and perPod must be 0 or more; leave it out for no limit"))
	}
	if r.WhenJobWouldFail != "" {
		errs = append(errs, matcher.ValidateOneOf(path.Child("whenJobWouldFail"), r.WhenJobWouldFail, Proceed, HoldBack)...)
	}
	if t := r.Timeouts; t != nil {
		at := path.Child("timeouts")
		const hint = "leave it out for no limit"
		errs = slices.Concat(errs, validatePositive(at.Child("startSeconds"), t.StartSeconds, hint),
			validatePositive(at.Child("doomedSeconds"), t.DoomedSeconds, hint),
			validatePositive(at.Child("terminatingSeconds"), t.TerminatingSeconds, hint))
	}
	if r.Backoff != nil {
		errs = append(errs, r.Backoff.validate(path.Child("backoff"))...)
	}
	return errs
}

type listedRule[R PendingRule | FailureRule] interface {
	validate(*field.Path) field.ErrorList
	name() string
	// shadows reports whether the rule matches all that the later one does.
	shadows(later R) bool
}

func validateRuleList[R interface {
	PendingRule | FailureRule
	listedRule[R]
}](path *field.Path, rules []R) (errs field.ErrorList) {
	if len(rules) > maxListLength {
		return field.ErrorList{field.TooMany(path, len(rules), maxListLength)}
	}
	sound := make([]bool, len(rules))
	for i, rule := range rules {
		at, name := path.Index(i), rule.name()
		own := rule.validate(at)
		errs, sound[i] = slices.Concat(errs, matcher.ValidateName(at.Child("name"), name), own), len(own) == 0
		if first := slices.IndexFunc(rules, func(other R) bool { return other.name() == name }); name != "" && first < i {
			duplicate := field.Duplicate(at.Child("name"), name)
			duplicate.Detail = fmt.Sprintf("%s has this name too; rename one of them", path.Index(first))
			errs = append(errs, duplicate)
		}
		for earlier := range i {
			if sound[earlier] && sound[i] && rules[earlier].shadows(rule) {
				errs = append(errs, field.Forbidden(at,
					fmt.Sprintf("can never match, because %s shadows it; move it before that rule or remove it", path.Index(earlier))))
				break
			}
		}
	}
	return errs
}

func (r PendingRule) name() string { return r.Name }
func (r FailureRule) name() string { return r.Name }

func (r PendingRule) validate(path *field.Path) field.ErrorList {
	stalls := slices.DeleteFunc(cause.Kinds(), func(kind cause.Kind) bool { return !kind.IsStall() })
	errs := slices.Concat(validateCauseMatchers(path, r.Causes, stalls, r.Blame, r.Containers),
		validateTextMatchers(path, r.Reasons, r.Signatures, r.MessageRegex))
	if len(r.Causes) == 0 {
		errs = append(errs, field.Required(path.Child("causes"), fmt.Sprintf("name the stalls to time, from %v", stalls)))
	}
	if r.AfterSeconds <= 0 {
		errs = append(errs, field.Invalid(path.Child("afterSeconds"), r.AfterSeconds, "must be 1 or more"))
	}
	switch {
	case isReserved(r.Condition):
		errs = append(errs, field.Invalid(path.Child("condition"), r.Condition,
			"is reserved; use a type of your own, such as ConfigIssue"))
	case r.Condition != "":
		errs = append(errs, validateConditionType(path.Child("condition"), r.Condition)...)
	}
	return errs
}

// isReserved is true of Kubernetes' own conditions, and of the mark that every rule sets anyway.
func isReserved(conditionType corev1.PodConditionType) bool {
	domain, _, prefixed := strings.Cut(string(conditionType), "/")
	return (prefixed && (strings.HasSuffix("."+domain, ".kubernetes.io") || strings.HasSuffix("."+domain, ".k8s.io"))) ||
		slices.Contains([]corev1.PodConditionType{
			corev1.PodScheduled, corev1.PodReadyToStartContainers,
			corev1.PodInitialized, corev1.ContainersReady, corev1.PodReady,
			corev1.DisruptionTarget, corev1.PodResizePending, corev1.PodResizeInProgress, "AllContainersRestarting",
			condition.PendingTimeout,
		}, conditionType)
}

func (r FailureRule) validate(path *field.Path) field.ErrorList {
	ofFailures := slices.DeleteFunc(cause.Kinds(), func(kind cause.Kind) bool {
		return kind == cause.SchedulingGated || kind == cause.CreateRefused
	})
	errs := slices.Concat(
		validateAction(path.Child("action"), r.Action),
		validateCauseMatchers(path, r.Causes, ofFailures, r.Blame, r.Containers),
		validateEach(path.Child("symptoms"), r.Symptoms, func(symptom cause.Symptom, at *field.Path) field.ErrorList {
			return matcher.ValidateOneOf(at, symptom, cause.Symptoms()...)
		}),
		validateEach(path.Child("podConditions"), r.PodConditions, PodConditionPattern.validate),
		validateTextMatchers(path, r.Reasons, r.Signatures, r.MessageRegex),
	)
	if r.ExitCodes != nil {
		errs = append(errs, r.ExitCodes.validate(path.Child("exitCodes"))...)
	}
	if len(r.Causes)+len(r.Symptoms)+len(r.Reasons)+len(r.Signatures)+len(r.Blame)+len(r.Containers)+len(r.PodConditions)+
		len(r.MessageRegex) == 0 && r.ExitCodes == nil {
		errs = append(errs, field.Required(path,
			"has no matcher; set one of causes, symptoms, reasons, blame, "+
				"containers, exitCodes, podConditions, signatures and messageRegex"))
	}
	return errs
}

func validateCauseMatchers(
	path *field.Path, causes, valid []cause.Kind, blame []cause.Blame, containers []string,
) field.ErrorList {
	return slices.Concat(
		validateEach(path.Child("causes"), causes, func(kind cause.Kind, at *field.Path) field.ErrorList {
			return matcher.ValidateOneOf(at, kind, valid...)
		}),
		validateEach(path.Child("blame"), blame, func(blame cause.Blame, at *field.Path) field.ErrorList {
			return matcher.ValidateOneOf(at, blame, everyBlame()...)
		}),
		validateEach(path.Child("containers"), containers, func(name string, at *field.Path) field.ErrorList {
			return invalid(at, name, validation.IsDNS1123Label(name))
		}),
	)
}

func validateTextMatchers(path *field.Path, reasons, signatures []string, messageRegex string) field.ErrorList {
	errs := validateEach(path.Child("reasons"), reasons, func(reason string, at *field.Path) field.ErrorList {
		switch {
		case reason == "":
			return field.ErrorList{field.Required(at, "name a reason, such as FailedMount, or remove this item")}
		case len(reason) > maxTextLength:
			return field.ErrorList{field.TooLong(at, "", maxTextLength)}
		}
		return nil
	})
	return slices.Concat(errs, matcher.ValidateRegex(path.Child("messageRegex"), messageRegex),
		validateEach(path.Child("signatures"), signatures, func(name string, at *field.Path) field.ErrorList {
			if name == "" {
				return field.ErrorList{field.Required(at, "name a signature, or remove this item")}
			}
			return matcher.ValidateName(at, name)
		}))
}

func everyBlame() []cause.Blame {
	return []cause.Blame{cause.Workload, cause.Infrastructure, cause.Unknown}
}

func validatePositive(path *field.Path, value *int32, hint string) field.ErrorList {
	if value != nil && *value <= 0 {
		return field.ErrorList{field.Invalid(path, *value, "must be 1 or more; "+hint)}
	}
	return nil
}

func (b *Backoff) validate(path *field.Path) field.ErrorList {
	const hint = "leave it out for Kubernetes' value"
	errs := slices.Concat(validatePositive(path.Child("baseSeconds"), b.BaseSeconds, hint),
		validatePositive(path.Child("maxSeconds"), b.MaxSeconds, hint))
	curve := b.curve()
	if longest := curve.Delay(1); len(errs) == 0 && curve.Base > longest {
		errs = append(errs, field.Invalid(path.Child("baseSeconds"), *b.BaseSeconds,
			fmt.Sprintf("must not exceed maxSeconds, which is %.0f", longest.Seconds())))
	}
	return errs
}
