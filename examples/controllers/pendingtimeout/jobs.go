package main

import (
	"context"
	"errors"
	"time"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/podops"
	"github.com/jobverdict/jobverdict/policy"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type jobReconciler struct {
	client.Client
	pods   *podops.Index
	events events.EventRecorder
	// memories needs no lock, as there is one worker. A restart loses it, which only restarts the clocks.
	memories map[types.NamespacedName]policy.Memory
}

func (r *jobReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	job := &batchv1.Job{}
	if err := r.Get(ctx, request.NamespacedName, job); err != nil {
		delete(r.memories, request.NamespacedName)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	chosen, err := policyFor(ctx, r, job)
	if chosen == nil {
		delete(r.memories, request.NamespacedName)
		return ctrl.Result{}, err
	}
	pods, now := r.pods.Of(request.NamespacedName), time.Now()
	memory := chosen.evaluator.Observe(r.memories[request.NamespacedName], job, pods, now)
	r.memories[request.NamespacedName] = memory
	evaluator := chosen.evaluator.With(memory)
	verdict, err := evaluator.Job(job, pods, now)
	for _, pod := range pods {
		if metav1.IsControlledBy(pod, job) {
			err = errors.Join(err, r.act(ctx, job, pod, evaluator.Pod(job, pod, now), chosen.dryRun))
		}
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: verdict.RequeueAfter(now)}, nil
}

// act takes one step. Its write comes back as a change to the Pod, which brings the next.
func (r *jobReconciler) act(ctx context.Context, job *batchv1.Job, pod *corev1.Pod, v policy.PodVerdict, dryRun bool) (err error) {
	if v.Action != policy.MarkPendingFailed && v.Action != policy.Unmark {
		return nil
	}
	var reason string
	eventType, note := corev1.EventTypeWarning, v.Message()
	switch {
	case dryRun:
		reason, note = "DryRun", "Would "+string(v.Action)+": "+note
	case v.Action == policy.Unmark:
		eventType, reason, err = corev1.EventTypeNormal, "StallPassed", podops.SetConditions(ctx, r, pod, v.Conditions)
	case len(v.Conditions) > 0:
		reason, err = "PendingTimeout", podops.SetConditions(ctx, r, pod, v.Conditions)
	default:
		reason, note, err = "DeletedStuckPod", note+" (expect "+string(v.AfterDeletion)+")", podops.DeleteUnchanged(ctx, r, pod)
	}
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil // the Pod has changed, and will be judged again
	}
	if err == nil {
		r.events.Eventf(job, pod, eventType, reason, string(v.Action), "%s", note)
	}
	return err
}

func (r *jobReconciler) inNamespaceOf(ctx context.Context, changed client.Object) (requests []ctrl.Request) {
	var jobs batchv1.JobList
	if err := r.List(ctx, &jobs, client.InNamespace(changed.GetNamespace()), client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the Jobs that a policy may select")
	}
	for i := range jobs.Items {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&jobs.Items[i])})
	}
	return requests
}
