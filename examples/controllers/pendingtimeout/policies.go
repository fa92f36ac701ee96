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
	"github.com/jobverdict/jobverdict/policy"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var compilations = promauto.With(metrics.Registry).NewCounter(prometheus.CounterOpts{
	Name: "pendingtimeout_policy_compilations_total", Help: "How often a PendingPolicy was compiled. That happens once for each change to its spec.",
})

// newStoredPolicy returns an empty PendingPolicy without a Go type. An older schema let numbers
// be stored that the type cannot hold, and one such policy would stop a typed informer for all.
func newStoredPolicy() *unstructured.Unstructured {
	stored := &unstructured.Unstructured{}
	stored.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("PendingPolicy"))
	return stored
}

type compiledPolicy struct {
	uid        types.UID
	generation int64
	spec       v1alpha1.PendingPolicySpec
	// selector picks every Job if the policy's own cannot be read, because it may have been meant for any.
	selector  labels.Selector
	evaluator policy.Evaluator
	invalid   error
}

func compile(stored *unstructured.Unstructured) *compiledPolicy {
	compilations.Inc()
	c := &compiledPolicy{uid: stored.GetUID(), generation: stored.GetGeneration()}
	// A number that is too large is skipped, and the other fields are still decoded.
	c.invalid = decodeField(stored, "spec", &c.spec)
	rules := policy.Rules{Pending: c.spec.Pending, Timeouts: c.spec.Timeouts}
	if len(rules.Pending) == 0 {
		rules.Pending = policy.DefaultPendingRules()
	}
	if c.invalid == nil {
		c.evaluator, c.invalid = policy.New(rules)
	}
	var err error
	if c.selector, err = metav1.LabelSelectorAsSelector(&c.spec.JobSelector); err != nil {
		c.selector, c.invalid = labels.Everything(), errors.Join(fmt.Errorf("jobSelector: %w", err), c.invalid)
	}
	return c
}

// decodeField goes through JSON, because the unstructured converter would cut a large number down without a word.
func decodeField[T v1alpha1.PendingPolicySpec | v1alpha1.PendingPolicyStatus](stored *unstructured.Unstructured, name string, into *T) error {
	text, err := json.Marshal(stored.Object[name])
	return errors.Join(err, json.Unmarshal(text, into))
}

// policies compiles each PendingPolicy once for each generation, and reports in its status whether it is valid.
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

// forJob returns nil if no valid policy applies to the Job, or if the Job is not the stock controller's.
func (p *policies) forJob(ctx context.Context, job *batchv1.Job) (*compiledPolicy, error) {
	if ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName {
		return nil, nil
	}
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("PendingPolicyList"))
	if err := p.cache.List(ctx, &list, client.InNamespace(job.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	slices.SortFunc(list.Items, func(a, b unstructured.Unstructured) int { return cmp.Compare(a.GetName(), b.GetName()) })
	for i := range list.Items {
		c := p.compiledFor(&list.Items[i])
		if !c.selector.Matches(labels.Set(job.Labels)) {
			continue
		}
		if c.invalid == nil {
			return c, nil
		}
		break // Its status says why. A stricter policy further on must not take its place.
	}
	return nil, nil
}

// Reconcile reports what the schema cannot check, such as a rule that another shadows.
func (p *policies) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	stored := newStoredPolicy()
	if err := p.cache.Get(ctx, request.NamespacedName, stored); err != nil {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		delete(p.compiled, request.NamespacedName)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	accepted := metav1.Condition{Type: "Accepted", Status: metav1.ConditionTrue, Reason: "Valid", ObservedGeneration: stored.GetGeneration()}
	if err := p.compiledFor(stored).invalid; err != nil {
		accepted.Status, accepted.Reason, accepted.Message = metav1.ConditionFalse, "Invalid", fmt.Sprintf("%.8000s", err)
	}
	var status v1alpha1.PendingPolicyStatus
	if decodeField(stored, "status", &status) != nil {
		status = v1alpha1.PendingPolicyStatus{} // Only this controller writes it, so it can be written anew.
	}
	if !meta.SetStatusCondition(&status.Conditions, accepted) {
		return ctrl.Result{}, nil
	}
	stored.Object["status"] = status
	return ctrl.Result{}, p.Status().Update(ctx, stored)
}
