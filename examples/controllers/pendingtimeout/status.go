package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
)

// Reconcile writes into a policy's status whether it is valid, which rules are in force,
// and whether another policy comes before it.
func (p *policies) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	stored := newStoredPolicy()
	if err := p.cache.Get(ctx, request.NamespacedName, stored); err != nil {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		delete(p.compiled, request.NamespacedName)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	all, err := p.in(ctx, request.Namespace)
	if err != nil {
		return ctrl.Result{}, err
	}
	var before v1alpha1.PendingPolicyStatus
	if decodeField(stored, "status", &before) != nil {
		before = v1alpha1.PendingPolicyStatus{} // Only this controller writes it, so it can be written anew.
	}
	c, status := p.compiledFor(stored), before.DeepCopy()
	status.Pending = nil
	if c.invalid == nil {
		status.Pending = c.rules.Pending
	}
	for _, condition := range []metav1.Condition{accepted(c), shadowed(c, all)} {
		condition.ObservedGeneration, condition.Message = c.generation, fmt.Sprintf("%.8000s", condition.Message)
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	if equality.Semantic.DeepEqual(&before, status) {
		return ctrl.Result{}, nil
	}
	stored.Object["status"] = status
	return ctrl.Result{}, p.Status().Update(ctx, stored)
}

// accepted reports what the schema cannot check, such as a rule that another shadows.
func accepted(c *compiledPolicy) metav1.Condition {
	condition := metav1.Condition{
		Type: "Accepted", Status: metav1.ConditionTrue, Reason: "Valid", Message: "The default pending rules are in force.",
	}
	switch {
	case c.invalid != nil:
		condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, "Invalid", c.invalid.Error()
	case len(c.spec.Pending) > 0:
		condition.Message = "Only the policy's own pending rules are in force, and none of the default ones."
	}
	return condition
}

// shadowed goes by the selectors alone, so that it holds for Jobs that are yet to come.
func shadowed(c *compiledPolicy, all []*compiledPolicy) metav1.Condition {
	condition := metav1.Condition{Type: "Shadowed", Status: metav1.ConditionFalse, Reason: "NoEarlierPolicy"}
	own, _ := c.selector.Requirements()
	var rivals []string
	for _, other := range all {
		if other.name >= c.name || other.spec.DryRun || c.spec.DryRun {
			continue
		}
		theirs, _ := other.selector.Requirements()
		if !slices.ContainsFunc(theirs, func(r labels.Requirement) bool { return !slices.ContainsFunc(own, r.Equal) }) {
			condition.Status, condition.Reason = metav1.ConditionTrue, "EarlierPolicySelectsAll"
			condition.Message = "The policy " + other.name +
				" comes first and selects every Job that this one does, so this one acts on none."
			return condition
		}
		if !slices.ContainsFunc(theirs, func(r labels.Requirement) bool { return excludes(c.selector, &r) }) {
			rivals = append(rivals, other.name)
		}
	}
	if len(rivals) > 0 {
		condition.Status, condition.Reason = metav1.ConditionUnknown, "EarlierPolicyMaySelectSome"
		condition.Message = "These policies come first, and take the Jobs that they select too: " +
			strings.Join(rivals, ", ") + "."
	}
	return condition
}

func excludes(selector labels.Selector, r *labels.Requirement) bool {
	value, isExact := selector.RequiresExactMatch(r.Key())
	return isExact && !r.Matches(labels.Set{r.Key(): value})
}

// besideIt returns the policies of the same namespace, because a change to one can shadow the others.
func (p *policies) besideIt(ctx context.Context, changed client.Object) (requests []ctrl.Request) {
	all, err := p.in(ctx, changed.GetNamespace())
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the policies")
	}
	for _, other := range all {
		requests = append(requests, ctrl.Request{
			NamespacedName: types.NamespacedName{Namespace: changed.GetNamespace(), Name: other.name},
		})
	}
	return requests
}
