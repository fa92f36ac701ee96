package cause

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobverdict/jobverdict/policy/internal/matcher"
)

const maxSignatures = 256

func (s *Signatures) validate() (errs field.ErrorList) {
	messages, nodes := field.NewPath("messages"), field.NewPath("nodes")
	if len(s.Messages) > maxSignatures {
		return field.ErrorList{field.TooMany(messages, len(s.Messages), maxSignatures)}
	}
	if len(s.Nodes) > maxSignatures {
		return field.ErrorList{field.TooMany(nodes, len(s.Nodes), maxSignatures)}
	}
	taken := map[string]bool{}
	validateName := func(path *field.Path, name string) field.ErrorList {
		switch {
		case name == "":
			return field.ErrorList{field.Required(path, "the name shows in causes, and rules select on it")}
		case taken[name]:
			return field.ErrorList{field.Duplicate(path, name)}
		}
		taken[name] = true
		return matcher.ValidateName(path, name)
	}
	for i, m := range s.Messages {
		errs = slices.Concat(errs, validateName(messages.Index(i).Child("name"), m.Name), m.validate(messages.Index(i)))
	}
	for i, n := range s.Nodes {
		errs = slices.Concat(errs, validateName(nodes.Index(i).Child("name"), n.Name), n.validate(nodes.Index(i)))
	}
	return errs
}

func (m *MessageSignature) validate(path *field.Path) field.ErrorList {
	errs := slices.Concat(matcher.ValidateRegex(path.Child("messageRegex"), m.MessageRegex),
		matcher.ValidateOneOf(path.Child("blame"), m.Blame, Workload, Infrastructure, Unknown))
	for i, symptom := range m.Symptoms {
		errs = append(errs, matcher.ValidateOneOf(path.Child("symptoms").Index(i), symptom, Symptoms()...)...)
	}
	if m.MessageRegex == "" && len(m.Symptoms) == 0 {
		errs = append(errs, field.Required(path.Child("messageRegex"),
			"without it or symptoms, the signature would match every message"))
	}
	// Editors put one in when text is pasted, and it would never match.
	// Rules cannot refuse it, because stored ones may have it.
	if strings.ContainsRune(m.MessageRegex, '\u00a0') {
		errs = append(errs, field.Invalid(path.Child("messageRegex"), m.MessageRegex,
			`has a no-break space; write a plain one, or \xA0 if it is meant`))
	}
	for i, kind := range m.Causes {
		errs = append(errs, matcher.ValidateOneOf(path.Child("causes").Index(i), kind, Kinds()...)...)
	}
	switch {
	case m.Scope == "":
	case m.Blame != Infrastructure:
		errs = append(errs, field.Forbidden(path.Child("scope"), "only a fault of the infrastructure has a scope"))
	default:
		errs = append(errs, matcher.ValidateOneOf(path.Child("scope"), m.Scope, NodeScope, SharedScope)...)
	}
	return errs
}

func (n *NodeSignature) validate(path *field.Path) (errs field.ErrorList) {
	if len(slices.DeleteFunc([]string{string(n.ConditionType), n.EventReason, n.TaintKey}, func(text string) bool {
		return text == ""
	})) != 1 {
		errs = append(errs, field.Invalid(path, field.OmitValueType{},
			"must have exactly one of conditionType, eventReason and taintKey"))
	}
	switch {
	case n.Status == "":
	case n.ConditionType == "":
		errs = append(errs, field.Forbidden(path.Child("status"), "needs a conditionType"))
	default:
		errs = append(errs, matcher.ValidateOneOf(path.Child("status"), n.Status,
			corev1.ConditionTrue, corev1.ConditionFalse, corev1.ConditionUnknown)...)
	}
	if complaints := validation.IsQualifiedName(string(n.Resource)); n.Resource != "" && len(complaints) > 0 {
		errs = append(errs, field.Invalid(path.Child("resource"), n.Resource, complaints[0]))
	}
	if n.WithinSeconds < 0 {
		errs = append(errs, field.Invalid(path.Child("withinSeconds"), n.WithinSeconds, "must not be negative"))
	}
	return errs
}
