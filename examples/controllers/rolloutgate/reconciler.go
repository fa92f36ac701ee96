package main

import (
	"context"
	"errors"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/policy"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type reconciler struct {
	client.Client
	live   client.Reader
	events events.EventRecorder
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var gate v1alpha1.RolloutGate
	if err := r.Get(ctx, request.NamespacedName, &gate); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	rollout, generation, err := judge(ctx, r, request.NamespacedName)
	reported := meta.FindStatusCondition(gate.Status.Conditions, rollout.Condition().Type)
	if rollout.Done && (reported == nil || reported.Reason != rollout.Reason || gate.Status.DeploymentGeneration != generation) {
		// The Pod cache may not show an old Pod yet, and whoever waits on the gate will not look twice.
		rollout, generation, err = judge(ctx, r.live, request.NamespacedName)
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	progressing := rollout.Condition()
	progressing.ObservedGeneration = gate.Generation
	if !meta.SetStatusCondition(&gate.Status.Conditions, progressing) && gate.Status.DeploymentGeneration == generation {
		return ctrl.Result{}, nil
	}
	gate.Status.DeploymentGeneration = generation
	if err := r.Status().Update(ctx, &gate); err != nil {
		return ctrl.Result{}, err
	}
	r.events.Eventf(&gate, nil, corev1.EventTypeNormal, rollout.Reason, "Report", "%s", rollout.Message)
	return ctrl.Result{}, nil
}

func judge(ctx context.Context, from client.Reader, name client.ObjectKey) (_ condition.RolloutStatus, generation int64, err error) {
	var d appsv1.Deployment
	if err := from.Get(ctx, name, &d); apierrors.IsNotFound(err) {
		return condition.Rollout(nil, nil, nil), 0, nil
	} else if err != nil {
		return condition.RolloutStatus{}, 0, err
	}
	selector, err := metav1.LabelSelectorAsSelector(d.Spec.Selector)
	if err != nil {
		return condition.RolloutStatus{}, 0, err
	}
	var (
		setList appsv1.ReplicaSetList
		podList corev1.PodList
		sets    []*appsv1.ReplicaSet
	)
	selected := &client.ListOptions{Namespace: d.Namespace, LabelSelector: selector}
	err = errors.Join(from.List(ctx, &setList, selected), from.List(ctx, &podList, selected))
	for i := range setList.Items {
		sets = append(sets, &setList.Items[i])
	}
	return condition.Rollout(&d, sets, policy.PodPointers(podList.Items)), d.Generation, err
}

func (r *reconciler) inNamespaceOf(ctx context.Context, changed client.Object) (requests []ctrl.Request) {
	var gates v1alpha1.RolloutGateList
	if err := r.List(ctx, &gates, client.InNamespace(changed.GetNamespace())); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the gates")
	}
	for _, gate := range gates.Items {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&gate)})
	}
	return requests
}
