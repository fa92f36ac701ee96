// Package jobspec reads a Job: its spec with the API server's defaults filled in, its
// stored outcome, and the annotations in which an Indexed Job keeps counts on its Pods.
package jobspec

import (
	"math"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"
)

// Spec is the part of a Job's spec that has defaults.
type Spec struct {
	Parallelism int32
	// Completions is math.MaxInt32 for a WorkQueue, which sets none.
	Completions int32
	WorkQueue   bool
	Indexed     bool
	Suspended   bool

	BackoffLimit int32
	// LimitPerIndex binds only if PerIndex is set.
	PerIndex      bool
	LimitPerIndex int32

	FailurePolicy []batchv1.PodFailurePolicyRule
	// AwaitsResult is true if a terminating Pod is neither counted nor replaced until it ends.
	AwaitsResult bool
}

// Of reads the Job's spec. A nil Job has every default.
func Of(job *batchv1.Job) Spec {
	if job == nil {
		return Spec{Parallelism: 1, Completions: 1, BackoffLimit: defaultBackoffLimit}
	}
	in := &job.Spec
	s := Spec{
		Parallelism:   max(ptr.Deref(in.Parallelism, 1), 0),
		Completions:   max(ptr.Deref(in.Completions, 1), 0),
		Indexed:       ptr.Deref(in.CompletionMode, "") == batchv1.IndexedCompletion,
		Suspended:     ptr.Deref(in.Suspend, false),
		BackoffLimit:  ptr.Deref(in.BackoffLimit, defaultBackoffLimit),
		LimitPerIndex: ptr.Deref(in.BackoffLimitPerIndex, 0),
		AwaitsResult:  in.PodFailurePolicy != nil || ptr.Deref(in.PodReplacementPolicy, "") == batchv1.Failed,
	}
	if in.Completions == nil && in.Parallelism != nil {
		s.WorkQueue, s.Completions = true, math.MaxInt32
	}
	if in.BackoffLimitPerIndex != nil {
		s.PerIndex, s.BackoffLimit = s.Indexed, ptr.Deref(in.BackoffLimit, math.MaxInt32)
	}
	if in.PodFailurePolicy != nil {
		s.FailurePolicy = in.PodFailurePolicy.Rules
	}
	return s
}

const defaultBackoffLimit = 6

// Target returns how many active Pods a Job with these counts wants.
func (s *Spec) Target(active, succeeded int32) int32 {
	switch {
	case s.Suspended:
		return 0
	case !s.WorkQueue:
		return min(s.Parallelism, max(s.Completions-succeeded, 0))
	case succeeded > 0: // The queue is empty, and the other workers end by themselves.
		return active
	}
	return s.Parallelism
}
