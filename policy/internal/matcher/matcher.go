// Package matcher checks the names and regular expressions that users write, both in rules and in signatures.
package matcher

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// MaxTextLength is the limit on a reason or a regular expression.
const MaxTextLength = 1024

// The markers in policy/rules.go repeat the limits on a name.
const (
	maxNameLength        = 63
	namePattern          = `^[A-Za-z]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	maxRegexInstructions = 5000
)

// ValidateName accepts an empty name. No valid name has a slash, so none equals a built-in one.
func ValidateName(path *field.Path, name string) field.ErrorList {
	if name != "" && (len(name) > maxNameLength || !regexp.MustCompile(namePattern).MatchString(name)) {
		return field.ErrorList{field.Invalid(path, name, fmt.Sprintf(
			"must be at most %d letters, digits, '-', '_' or '.', begin with a letter and end with a letter or digit",
			maxNameLength))}
	}
	return nil
}

// ValidateRegex limits the compiled size too, because the time that a match takes grows with it.
func ValidateRegex(path *field.Path, expression string) field.ErrorList {
	if len(expression) > MaxTextLength {
		return field.ErrorList{field.TooLong(path, "", MaxTextLength)}
	}
	var program *syntax.Prog
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err == nil {
		program, err = syntax.Compile(parsed.Simplify())
	}
	switch {
	case err != nil:
		return field.ErrorList{field.Invalid(path, expression, "must be a regular expression in RE2 syntax: "+err.Error())}
	case len(program.Inst) > maxRegexInstructions:
		return field.ErrorList{field.Invalid(path, expression, fmt.Sprintf(
			"compiles to %d instructions, and the limit is %d; use * or + in place of large counts such as {0,1000}",
			len(program.Inst), maxRegexInstructions))}
	}
	return nil
}

// ValidateOneOf accepts only the valid values.
func ValidateOneOf[T ~string](path *field.Path, value T, valid ...T) field.ErrorList {
	if slices.Contains(valid, value) {
		return nil
	}
	return field.ErrorList{field.NotSupported(path, value, valid)}
}

// Compile takes a valid expression, and returns nil for an empty one. It drops the line
// break that YAML's block styles put at the end, which would otherwise have to match too.
func Compile(expression string) *regexp.Regexp {
	if expression == "" {
		return nil
	}
	if trimmed := strings.TrimRight(expression, "\n"); trimmed != "" && !strings.HasSuffix(trimmed, `\`) {
		expression = trimmed
	}
	return regexp.MustCompile(expression)
}
