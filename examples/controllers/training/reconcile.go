package main

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/examples/controllers/kit"
	"github.com/jobverdict/jobverdict/examples/controllers/training/api/v1alpha1"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/gang"
)

type reconciler struct {
	kit    *kit.Kit
	client client.Client
	events events.EventRecorder
	rules  policy.Evaluator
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
		ForgiveAfter: time.Duration(ptr.Deref(t.Spec.ForgiveAfterSeconds, 0)) * time.Second,
		State:        t.Status.Gang, CacheBehind: pods.CacheBehind, Refusal: pods.Refusal, Now: time.Now(),
	}
	in.Pods, in.Earlier = podsOf(pods, attempt)
	if t.Spec.Leader != nil {
		in.Leaders = []string{podName(t, attempt, int(*t.Spec.Leader))}
	}

	v, err := gang.Next(in)
	if err := errors.Join(err, r.createService(ctx, t, v.Action)); err != nil {
		return ctrl.Result{}, err
	}
	healthy := v.Diagnosis.Condition("Healthy")
	healthy.ObservedGeneration = t.Generation
	meta.SetStatusCondition(&t.Status.Conditions, healthy)
	t.Status.Action, t.Status.Gang, t.Status.Active = v.Action, v.State, countActive(in.Pods)
	return ctrl.Result{}, r.kit.CarryOutGang(ctx, t, in, v, func(rank int) *corev1.Pod {
		pod := newPod(t, attempt, rank)
		pod.Spec = *v.State.Advice.Apply(&pod.Spec)
		return pod
	})
}
