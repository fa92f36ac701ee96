package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/policy"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// newStoredPolicy returns an empty PendingPolicy without a Go type. An older schema let numbers
// be stored that the type cannot hold, and one such policy would stop a typed informer for all.
func newStoredPolicy() *unstructured.Unstructured {
	stored := &unstructured.Unstructured{}
	stored.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("PendingPolicy"))
	return stored
}

type compiledPolicy struct {
	name       string
	uid        types.UID
	generation int64
	spec       v1alpha1.PendingPolicySpec
	// selector picks every Job if the policy's own cannot be read, because it may have been meant for any.
	selector  labels.Selector
	rules     policy.Rules
	evaluator policy.Evaluator
	// cautious has the same rules under HoldBack. The Pods that only it spares are those that would fail their Job.
	cautious policy.Evaluator
	invalid  error
}

func compile(stored *unstructured.Unstructured) *compiledPolicy {
	compilations.Inc()
	c := &compiledPolicy{name: stored.GetName(), uid: stored.GetUID(), generation: stored.GetGeneration()}
	// A number that is too large is skipped, and the other fields are still decoded.
	c.invalid = decodeField(stored, "spec", &c.spec)
	c.rules = input.PolicyRules(c.spec.Pending, c.spec.Timeouts, policy.WhenJobWouldFail(c.spec.WhenJobWouldFail))
	if c.invalid == nil {
		c.evaluator, c.invalid = policy.New(c.rules)
	}
	if c.invalid == nil {
		c.cautious, c.invalid = policy.New(input.PolicyRules(c.spec.Pending, c.spec.Timeouts, policy.HoldBack))
	}
	var err error
	c.selector, err = metav1.LabelSelectorAsSelector(&c.spec.JobSelector)
	if err != nil {
		c.selector, c.invalid = labels.Everything(), errors.Join(fmt.Errorf("jobSelector: %w", err), c.invalid)
	}
	return c
}

// decodeField goes through JSON, because the unstructured converter would cut a large number down without a word.
func decodeField[T v1alpha1.PendingPolicySpec | v1alpha1.PendingPolicyStatus](
	stored *unstructured.Unstructured, name string, into *T,
) error {
	text, err := json.Marshal(stored.Object[name])
	return errors.Join(err, json.Unmarshal(text, into))
}

// policies compiles each PendingPolicy once for each generation, and keeps its status.
type policies struct {
	client.Client
	cache client.Reader
	// mutex guards compiled, which the Job reconciler reads too.
	mutex    sync.Mutex
	compiled map[types.NamespacedName]*compiledPolicy
}

func (p *policies) compiledFor(stored *unstructured.Unstructured) *compiledPolicy {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	name := client.ObjectKeyFromObject(stored)
	if c := p.compiled[name]; c == nil || c.uid != stored.GetUID() || c.generation != stored.GetGeneration() {
		p.compiled[name] = compile(stored)
	}
	return p.compiled[name]
}

// in returns the policies of the namespace by name.
func (p *policies) in(ctx context.Context, namespace string) (all []*compiledPolicy, _ error) {
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("PendingPolicyList"))
	err := p.cache.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	for i := range list.Items {
		all = append(all, p.compiledFor(&list.Items[i]))
	}
	slices.SortFunc(all, func(a, b *compiledPolicy) int { return cmp.Compare(a.name, b.name) })
	return all, err
}

// forJob returns the first live policy that selects the Job, and every dry one.
// It returns none if the Job is not the stock controller's.
func (p *policies) forJob(ctx context.Context, job *batchv1.Job) (chosen []*compiledPolicy, _ error) {
	if ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName {
		return nil, nil
	}
	all, err := p.in(ctx, job.Namespace)
	hasLive := false
	for _, c := range all {
		if !c.selector.Matches(labels.Set(job.Labels)) || (hasLive && !c.spec.DryRun) {
			continue
		}
		// An invalid policy holds its place, because one further on may be stricter.
		hasLive = hasLive || !c.spec.DryRun
		if c.invalid == nil {
			chosen = append(chosen, c)
		}
	}
	return chosen, err
}
