package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/policy"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type compiledPolicy struct {
	selector  labels.Selector
	evaluator policy.Evaluator
	dryRun    bool
}

// compile returns the selector even if the rules are invalid.
func compile(spec *v1alpha1.PendingPolicySpec) (compiledPolicy, error) {
	rules := policy.Rules{Pending: spec.Pending}
	if len(rules.Pending) == 0 {
		rules.Pending = policy.DefaultPendingRules()
	}
	evaluator, rulesErr := policy.New(rules)
	selector, selectorErr := metav1.LabelSelectorAsSelector(&spec.JobSelector)
	return compiledPolicy{selector, evaluator, spec.DryRun}, errors.Join(selectorErr, rulesErr)
}

// policyFor returns nil if the Job is not opted in, or is not the stock controller's.
func policyFor(ctx context.Context, c client.Reader, job *batchv1.Job) (*compiledPolicy, error) {
	if ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName {
		return nil, nil
	}
	var policies v1alpha1.PendingPolicyList
	if err := c.List(ctx, &policies, client.InNamespace(job.Namespace)); err != nil {
		return nil, err
	}
	slices.SortFunc(policies.Items, func(a, b v1alpha1.PendingPolicy) int { return cmp.Compare(a.Name, b.Name) })
	for i := range policies.Items {
		compiled, invalid := compile(&policies.Items[i].Spec)
		if compiled.selector == nil || !compiled.selector.Matches(labels.Set(job.Labels)) {
			continue
		}
		if invalid == nil {
			return &compiled, nil
		}
		break // its status says why; a stricter policy further on must not take its place
	}
	return nil, nil
}

// policyReconciler reports what the schema cannot check, such as a rule that another shadows.
type policyReconciler struct{ client.Client }

func (r *policyReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var p v1alpha1.PendingPolicy
	if err := r.Get(ctx, request.NamespacedName, &p); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	accepted := metav1.Condition{Type: "Accepted", Status: metav1.ConditionTrue, Reason: "Valid", ObservedGeneration: p.Generation}
	if _, err := compile(&p.Spec); err != nil {
		accepted.Status, accepted.Reason, accepted.Message = metav1.ConditionFalse, "Invalid", err.Error()
	}
	if !meta.SetStatusCondition(&p.Status.Conditions, accepted) {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, r.Status().Update(ctx, &p)
}
