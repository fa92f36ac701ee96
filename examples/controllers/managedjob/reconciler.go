package main

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/controllers/kit"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/plan"
)

type reconciler struct {
	kit       *kit.Kit
	cache     client.Reader
	events    events.EventRecorder
	name      string
	evaluator policy.Evaluator
	// memories has a *storedMemory for each Job. No two workers ever have the same Job.
	memories sync.Map
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	began, job := time.Now(), &batchv1.Job{}
	defer func() { syncDuration.Observe(time.Since(began).Seconds()) }()
	exists, err := r.kit.Get(ctx, request.NamespacedName, job)
	if err != nil {
		return ctrl.Result{}, err
	}
	if !exists || !r.manages(job) {
		r.memories.Delete(request.NamespacedName)
		return ctrl.Result{}, nil
	}
	pods := r.kit.Pods(job)
	if pods.Releasing {
		return ctrl.Result{}, nil
	}
	stored, _ := r.memories.LoadOrStore(request.NamespacedName, &storedMemory{})
	memory := stored.(*storedMemory)
	in := plan.Input{
		Evaluator: r.evaluator.WithEvidence(r.kit.Evidence(ctx, job, pods.Items)),
		Job:       job, Pods: pods.Items, Now: time.Now(),
		Memory: memory.load(ctx, job), ManagedBy: r.name, CacheBehind: pods.CacheBehind,
	}
	next, err := plan.Next(in)
	if err != nil {
		return ctrl.Result{}, err
	}
	memory.keep(next.Memory)
	if memory.annotate(job) && next.Status == nil { // The annotation is written with the status.
		next.Status = &job.Status
	}
	done, err := r.kit.CarryOutPlan(ctx, in, next)
	if done.Status {
		addMetrics(job, next.Metrics)
		r.announceConditions(job, &batchv1.Job{Status: *next.Status})
	}
	return ctrl.Result{}, err
}

func (r *reconciler) announceConditions(job, after *batchv1.Job) {
	for conditionType, eventType := range map[batchv1.JobConditionType]string{
		batchv1.JobSuspended: corev1.EventTypeNormal, batchv1.JobComplete: corev1.EventTypeNormal,
		batchv1.JobFailed: corev1.EventTypeWarning,
	} {
		if c, _ := condition.OfJob(after, conditionType); condition.JobHas(job,
			conditionType) != condition.JobHas(after, conditionType) {
			r.events.Eventf(job, nil, eventType, c.Reason, "UpdateStatus", "%s", c.Message)
		}
	}
}

func (r *reconciler) manages(job client.Object) bool {
	return ptr.Deref(job.(*batchv1.Job).Spec.ManagedBy, "") == r.name
}

// jobOf leaves out the Pods of the Jobs that other controllers run.
func (r *reconciler) jobOf(ctx context.Context, pod client.Object) []ctrl.Request {
	name, isOurs := jobNameOf(pod)
	if isOurs && !slices.Contains(pod.GetFinalizers(), r.name) {
		job := &batchv1.Job{}
		isOurs = r.cache.Get(ctx, name, job, client.UnsafeDisableDeepCopy) == nil && r.manages(job)
	}
	if !isOurs {
		return nil
	}
	return []ctrl.Request{{NamespacedName: name}}
}

// jobNameOf gives an empty name for a Pod that has no controller, which may have been a Job's.
func jobNameOf(pod metav1.Object) (_ client.ObjectKey, mayBeOfJob bool) {
	owner := cmp.Or(metav1.GetControllerOfNoCopy(pod), &metav1.OwnerReference{APIVersion: "batch/v1", Kind: "Job"})
	return client.ObjectKey{Namespace: pod.GetNamespace(), Name: owner.Name},
		owner.APIVersion == "batch/v1" && owner.Kind == "Job"
}
