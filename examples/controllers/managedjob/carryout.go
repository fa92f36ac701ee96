package main

import (
	"context"
	"errors"
	"slices"
	"sync"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/podops"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/plan"
)

// carryOut takes the plan's steps in their order.
func (r *reconciler) carryOut(ctx context.Context, in *plan.Input, next *plan.Plan, state *jobState) error {
	job, expected := in.Job, &state.expected
	announceGivingUp := func(pod *corev1.Pod, taken policy.Action, err error) error {
		if err == nil {
			ev := diagnose.EventOf(in.Evaluator.With(next.Memory), job, pod, taken, in.Now)
			r.events.Eventf(job, pod, ev.Type, ev.Reason, string(taken), "%s", podops.FitNote(ev.Note))
		}
		return podops.UnlessStale(err)
	}
	// The status subresource also takes annotations, so one write stores both.
	updated := job.DeepCopy()
	if changed := state.memory.annotate(updated); changed || next.Status != nil {
		updated.Status = ptr.Deref(next.Status, updated.Status)
		if err := r.Status().Update(ctx, updated); err != nil {
			return podops.UnlessStale(err)
		}
		addMetrics(job, next.Metrics)
		r.announceConditions(job, updated)
	}

	markErr := inParallel(next.Mark, func(mark plan.Mark) error {
		return podops.UnlessStale(podops.SetConditions(ctx, r, mark.Pod, mark.Conditions))
	})
	var releaseErrs sync.Map
	releaseErr := inParallel(next.Release, func(pod *corev1.Pod) error {
		err := expected.note(released, pod, podops.Release(ctx, r, pod, r.name))
		releaseErrs.Store(pod, err)
		return err
	})
	deleteErr := inParallel(next.Delete, func(pod *corev1.Pod) error {
		switch err, wasInRelease := releaseErrs.Load(pod); {
		case !wasInRelease && slices.Contains(next.Verdict.Overdue, pod):
			return announceGivingUp(pod, policy.MarkPendingFailed, expected.note(deleted, pod, podops.DeleteUnchanged(ctx, r, pod)))
		case !wasInRelease:
			return podops.UnlessStale(expected.note(deleted, pod, podops.DeleteUnchanged(ctx, r, pod)))
		case err == nil:
			return podops.UnlessStale(expected.note(deleted, pod, r.Delete(ctx, pod.DeepCopy(), client.Preconditions{UID: &pod.UID})))
		}
		return nil
	})
	createErr := r.create(ctx, next.Create, expected)
	stopErr := inParallel(next.Stop, func(pod *corev1.Pod) error {
		return announceGivingUp(pod, policy.Stop, expected.note(deleted, pod, podops.DeleteUnchanged(ctx, r, pod)))
	})
	forceErr := inParallel(next.ForceFail, func(mark plan.Mark) error {
		if confirmed, err := r.evidence.ConfirmSilence(ctx, mark.Pod); !confirmed {
			return err
		}
		return announceGivingUp(mark.Pod, policy.ForceFail, podops.ForceFail(ctx, r, mark.Pod, mark.Conditions))
	})
	r.announce(job, "Delete", next.Delete, deleteErr)
	r.announce(job, "Create", next.Create, createErr)
	return errors.Join(markErr, releaseErr, deleteErr, createErr, stopErr, forceErr)
}

// create doubles its batches, so that a quota or a webhook refuses one Pod and not 500.
func (r *reconciler) create(ctx context.Context, pods []*corev1.Pod, expected *expectations) (err error) {
	for size := 1; len(pods) > 0 && err == nil; size *= 2 {
		batch := pods[:min(size, len(pods))]
		pods = pods[len(batch):]
		err = inParallel(batch, func(pod *corev1.Pod) error { return expected.note(created, pod, r.Create(ctx, pod)) })
	}
	return err
}

// inParallel tries every item and returns the first error.
func inParallel[T any](items []T, do func(T) error) (first error) {
	var once sync.Once
	workqueue.ParallelizeUntil(context.Background(), 16, len(items), func(i int) {
		if err := do(items[i]); err != nil {
			once.Do(func() { first = err })
		}
	})
	return first
}

// announce names the first few Pods, as the stock controller does. A diagnosis finds the Pods that are gone by those names.
func (r *reconciler) announce(job *batchv1.Job, verb string, pods []*corev1.Pod, err error) {
	if err != nil {
		r.events.Eventf(job, nil, corev1.EventTypeWarning, "Failed"+verb, verb, "%s", podops.FitNote(err.Error()))
		return
	}
	const mostNamed = 10
	for _, pod := range pods[:min(len(pods), mostNamed)] {
		r.events.Eventf(job, pod, corev1.EventTypeNormal, "Successful"+verb, verb, "%sd pod: %s", verb, pod.Name)
	}
}

func (r *reconciler) announceConditions(before, after *batchv1.Job) {
	for conditionType, eventType := range map[batchv1.JobConditionType]string{
		batchv1.JobSuspended: corev1.EventTypeNormal, batchv1.JobComplete: corev1.EventTypeNormal, batchv1.JobFailed: corev1.EventTypeWarning,
	} {
		if c, _ := condition.OfJob(after, conditionType); condition.JobHas(before, conditionType) != condition.JobHas(after, conditionType) {
			r.events.Eventf(after, nil, eventType, c.Reason, "UpdateStatus", "%s", c.Message)
		}
	}
}
