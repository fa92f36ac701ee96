package policy

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobverdict/jobverdict/policy/internal/matcher"
)

// The checks in this file serve both Rules and a batchv1.PodFailurePolicy.

const maxExitCodes = 255

func (r *ExitCodeRequirement) validate(path *field.Path) field.ErrorList {
	errs := matcher.ValidateOneOf(path.Child("operator"), r.Operator,
		batchv1.PodFailurePolicyOnExitCodesOpIn, batchv1.PodFailurePolicyOnExitCodesOpNotIn)
	values := path.Child("values")
	switch {
	case len(r.Values) == 0:
		errs = append(errs, field.Required(values, "list at least one exit code"))
	case len(r.Values) > maxExitCodes:
		errs = append(errs, field.TooMany(values, len(r.Values), maxExitCodes))
	}
	if i := slices.Index(r.Values, 0); i >= 0 && r.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn {
		errs = append(errs, field.Invalid(values.Index(i), 0, "must not be 0 for the In operator, as 0 never matches"))
	}
	return errs
}

func (p PodConditionPattern) validate(path *field.Path) field.ErrorList {
	errs := slices.Concat(
		validateConditionType(path.Child("type"), p.Type),
		matcher.ValidateOneOf(path.Child("status"), p.status(),
			corev1.ConditionTrue, corev1.ConditionFalse, corev1.ConditionUnknown),
	)
	if len(p.Reason) > maxTextLength {
		errs = append(errs, field.TooLong(path.Child("reason"), "", maxTextLength))
	}
	return errs
}

func (p PodConditionPattern) status() corev1.ConditionStatus {
	return cmp.Or(p.Status, corev1.ConditionTrue)
}

func validateAction(path *field.Path, action Action) field.ErrorList {
	return matcher.ValidateOneOf(path, action, Count, Ignore, FailIndex, FailJob)
}

func validateConditionType(path *field.Path, conditionType corev1.PodConditionType) field.ErrorList {
	return invalid(path, string(conditionType), validation.IsQualifiedName(string(conditionType)))
}

func validateEach[T ~string | PodConditionPattern](
	path *field.Path, list []T, validate func(T, *field.Path) field.ErrorList,
) (errs field.ErrorList) {
	if len(list) > maxListLength {
		return field.ErrorList{field.TooMany(path, len(list), maxListLength)}
	}
	for i, item := range list {
		errs = append(errs, validate(item, path.Index(i))...)
	}
	return errs
}

func invalid(path *field.Path, value string, complaints []string) (errs field.ErrorList) {
	for _, complaint := range complaints {
		errs = append(errs, field.Invalid(path, value, complaint))
	}
	return errs
}
