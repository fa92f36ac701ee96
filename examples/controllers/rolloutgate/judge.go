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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// judge returns the rollout of the workload, and the workload's metadata. That is empty if there is no such workload.
func judge(ctx context.Context, from client.Reader, kind v1alpha1.WorkloadKind,
	name client.ObjectKey) (condition.RolloutStatus, metav1.ObjectMeta, error) {
	var pods corev1.PodList
	switch kind {
	case v1alpha1.StatefulSet:
		var set appsv1.StatefulSet
		found, err := fetch(ctx, from, name, &set, &set.Spec.Selector, &pods)
		return condition.StatefulSetRollout(found, policy.PodPointers(pods.Items)), set.ObjectMeta, err
	case v1alpha1.DaemonSet:
		var d appsv1.DaemonSet
		var revisions appsv1.ControllerRevisionList
		found, err := fetch(ctx, from, name, &d, &d.Spec.Selector, &revisions, &pods)
		return condition.DaemonSetRollout(found, pointers(revisions.Items), policy.PodPointers(pods.Items)), d.ObjectMeta, err
	default:
		var d appsv1.Deployment
		var sets appsv1.ReplicaSetList
		found, err := fetch(ctx, from, name, &d, &d.Spec.Selector, &sets, &pods)
		return condition.Rollout(found, pointers(sets.Items), policy.PodPointers(pods.Items)), d.ObjectMeta, err
	}
}

// fetch reads the workload, and then fills the lists by the selector that it has.
// It returns nil if there is no such workload.
func fetch[W client.Object](
	ctx context.Context, from client.Reader, name client.ObjectKey,
	workload W, selector **metav1.LabelSelector, lists ...client.ObjectList,
) (found W, _ error) {
	if err := from.Get(ctx, name, workload); apierrors.IsNotFound(err) {
		return found, nil
	} else if err != nil {
		return found, err
	}
	parsed, err := metav1.LabelSelectorAsSelector(*selector)
	if err != nil {
		return found, err
	}
	for _, list := range lists {
		err = errors.Join(err, from.List(ctx, list, &client.ListOptions{Namespace: name.Namespace, LabelSelector: parsed}))
	}
	return workload, err
}

func pointers[T appsv1.ReplicaSet | appsv1.ControllerRevision](items []T) (list []*T) {
	for i := range items {
		list = append(list, &items[i])
	}
	return list
}
