package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/jobverdict/jobverdict/examples/controllers/kit"
	"github.com/jobverdict/jobverdict/examples/controllers/training/api/v1alpha1"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/gang"
)

type reconciler struct {
	kit   *kit.Kit
	rules policy.Evaluator
}

// Reconcile takes one look at a Training, and does what the verdict says.
func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	t := &v1alpha1.Training{}
	if exists, err := r.kit.Get(ctx, request.NamespacedName, t); !exists {
		return ctrl.Result{}, err
	}
	pods, attempt := r.kit.Pods(t), t.Status.Gang.Attempt
	in := gang.Input{
		Evaluator: r.rules.WithEvidence(r.kit.Evidence(ctx, t, pods.Items)),
		Size:      int(t.Spec.Size), Suspended: t.Spec.Suspend, Revision: revisionOf(t),
		MaxCounted: *t.Spec.MaxRestarts, MaxFree: 100,
		State: t.Status.Gang, CacheBehind: pods.CacheBehind, Now: time.Now(),
	}
	for _, pod := range pods.Items {
		if pod.Labels[attemptLabel] == fmt.Sprint(attempt) {
			in.Pods = append(in.Pods, pod)
		} else {
			in.Earlier = append(in.Earlier, pod)
		}
	}
	if t.Spec.Leader != nil {
		in.Leaders = []string{podName(t, attempt, int(*t.Spec.Leader))}
	}

	v, err := gang.Next(in)
	if err != nil {
		return ctrl.Result{}, err
	}
	healthy := v.Diagnosis.Condition("Healthy")
	healthy.ObservedGeneration = t.Generation
	meta.SetStatusCondition(&t.Status.Conditions, healthy)
	t.Status.Action, t.Status.Gang = v.Action, v.State
	return ctrl.Result{}, r.kit.CarryOutGang(ctx, t, in, v, func(rank int) *corev1.Pod {
		pod := newPod(t, attempt, rank)
		pod.Spec = *v.State.Advice.Apply(&pod.Spec)
		return pod
	})
}
