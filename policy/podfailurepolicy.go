package policy

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobverdict/jobverdict/policy/internal/matcher"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// maxPolicyListLength is the API server's limit on rules, and on the patterns in one.
const maxPolicyListLength = 20

// PodFailurePolicyOptions is what the validity of a podFailurePolicy depends on beyond the Pod spec.
type PodFailurePolicyOptions struct {
	// PerIndex says that failures are limited per index, as by backoffLimitPerIndex. FailIndex needs it.
	PerIndex bool
}

// ValidatePodFailurePolicy checks a podFailurePolicy against the spec of the Pods
// that it is for, as the API server would in a Job. It serves operators that put
// that type into their own CRD, where nothing else checks it.
//
// A nil policy is valid. With a nil spec, container names and restartPolicy are not checked.
func ValidatePodFailurePolicy(
	policy *batchv1.PodFailurePolicy, spec *corev1.PodSpec, options PodFailurePolicyOptions, path *field.Path,
) (errs field.ErrorList) {
	if policy == nil {
		return nil
	}
	if spec != nil && spec.RestartPolicy != corev1.RestartPolicyNever {
		errs = append(errs, field.Forbidden(path, `needs Pods whose restartPolicy is "Never"`))
	}
	if len(policy.Rules) > maxPolicyListLength {
		errs = append(errs, field.TooMany(path.Child("rules"), len(policy.Rules), maxPolicyListLength))
	}
	for i, rule := range policy.Rules {
		errs = append(errs, validatePolicyRule(path.Child("rules").Index(i), &rule, spec, options)...)
	}
	return errs
}

func validatePolicyRule(path *field.Path, rule *batchv1.PodFailurePolicyRule,
	spec *corev1.PodSpec, options PodFailurePolicyOptions) field.ErrorList {
	errs := validateAction(path.Child("action"), Action(rule.Action))
	if rule.Action == batchv1.PodFailurePolicyActionFailIndex && !options.PerIndex {
		errs = append(errs, field.Invalid(path.Child("action"), rule.Action, "needs backoffLimitPerIndex"))
	}
	if (rule.OnExitCodes == nil) == (len(rule.OnPodConditions) == 0) {
		errs = append(errs, field.Invalid(path, field.OmitValueType{},
			"must have exactly one of onExitCodes and onPodConditions"))
	}
	if rule.OnExitCodes != nil {
		errs = append(errs, validateOnExitCodes(path.Child("onExitCodes"), rule.OnExitCodes, spec)...)
	}
	if len(rule.OnPodConditions) > maxPolicyListLength {
		errs = append(errs, field.TooMany(path.Child("onPodConditions"), len(rule.OnPodConditions), maxPolicyListLength))
	}
	for i, pattern := range rule.OnPodConditions {
		errs = append(errs,
			PodConditionPattern{Type: pattern.Type, Status: pattern.Status}.validate(path.Child("onPodConditions").Index(i))...)
	}
	return errs
}

func validateOnExitCodes(
	path *field.Path, on *batchv1.PodFailurePolicyOnExitCodesRequirement, spec *corev1.PodSpec,
) field.ErrorList {
	errs := (&ExitCodeRequirement{Operator: on.Operator, Values: on.Values}).validate(path)
	if !slices.IsSorted(on.Values) {
		errs = append(errs, field.Invalid(path.Child("values"), on.Values, "must be in ascending order"))
	}
	for i := 1; i < len(on.Values); i++ {
		if on.Values[i] == on.Values[i-1] {
			errs = append(errs, field.Duplicate(path.Child("values").Index(i), on.Values[i]))
		}
	}
	if on.ContainerName != nil && spec != nil {
		var names []string
		for container := range podstate.Specs(spec) {
			names = append(names, container.Name)
		}
		errs = append(errs, matcher.ValidateOneOf(path.Child("containerName"), *on.ContainerName, names...)...)
	}
	return errs
}
