package diagnose

import (
	batchv1 "k8s.io/api/batch/v1"

	"github.com/jobverdict/jobverdict/policy/internal/words"
)

// Lint finds mistakes in a podFailurePolicy that the API server accepts.
// Each is a sentence or two, fit for an admission warning.
//
// It finds a rule that can never match, a rule on exit codes that takes disruptions before the rule
// that would ignore them, and a near miss of a known condition's name. It returns nil for a nil Job.
//
// If the Job has the annotation [condition.MaxCounted], it also finds what keeps that budget from working.
func Lint(job *batchv1.Job) (mistakes []string) { return words.Lint(job) }
