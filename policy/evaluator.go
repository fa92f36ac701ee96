package policy

import (
	"fmt"
	"strings"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Evaluator gives verdicts under a set of [Rules]. The zero Evaluator has no rules
// and gives the same verdicts as the Job controller.
//
// An Evaluator never changes, so you may copy it or share one among goroutines. It cannot be compared.
type Evaluator judge.Evaluator

// New validates and compiles the rules, and keeps no reference to them. If the rules
// are not valid, the error holds all that [Rules.Validate] reports.
func New(rules Rules, options ...Option) (Evaluator, error) {
	if errs := rules.Validate(nil); len(errs) > 0 {
		return Evaluator{}, errs.ToAggregate()
	}
	compiled := compile(rules.DeepCopy())
	for _, option := range options {
		if option.apply == nil {
			continue
		}
		if err := option.apply(&compiled); err != nil {
			return Evaluator{}, err
		}
	}
	return Evaluator(judge.New(compiled)), nil
}

// Option is a setting that the program chooses. Rules, in contrast, usually come from its users.
type Option struct{ apply func(*judge.Rules) error }

// WithFinalizer names the finalizer that keeps a Pod until it is counted. The
// default is Kubernetes' own, batch.kubernetes.io/job-tracking.
func WithFinalizer(name string) Option {
	return Option{func(rules *judge.Rules) error {
		if len(validation.IsQualifiedName(name)) > 0 || !strings.Contains(name, "/") {
			return fmt.Errorf("finalizer %q must be a domain-prefixed name, such as example.com/job-tracking", name)
		}
		rules.Finalizer = name
		return nil
	}}
}

// With returns the Evaluator with a Memory, in place of any that it had.
//
// The clock of a pending rule then starts when the stall was first seen. A stall that
// the Memory has not seen starts now. A controller that acts on MarkPendingFailed
// should always use it, with the result of [Evaluator.Observe].
func (e Evaluator) With(m Memory) Evaluator {
	return Evaluator(judge.Evaluator(e).With(m.sealed()))
}

// WithEvidence returns the Evaluator with that evidence, in place of any that it had.
//
// Every cause is then read with [cause.Evidence.Of]: in Pod, Job, Observe and plan.Next.
// Gather the evidence again for each look, and pass the same to Observe and to the verdicts.
func (e Evaluator) WithEvidence(evidence cause.Evidence) Evaluator {
	return Evaluator(judge.Evaluator(e).WithEvidence(evidence))
}

// PodPointers returns pointers to the items of a PodList, without copying a Pod.
func PodPointers(items []corev1.Pod) []*corev1.Pod {
	pods := make([]*corev1.Pod, len(items))
	for i := range items {
		pods[i] = &items[i]
	}
	return pods
}
