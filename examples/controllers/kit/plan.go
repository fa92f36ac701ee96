package kit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/apicall"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/plan"
)

// Done says which writes of a plan were made, for the caller's metrics and log.
type Done struct {
	// Status is true if the plan's Status was written.
	Status bool
	// Steps are the writes that pending rules and timeouts asked for, in no order.
	Steps []Step
}

// Step is one write to a Pod.
type Step struct {
	// Pod is as it was before the write.
	Pod *corev1.Pod
	// Action is MarkPendingFailed, Unmark, Stop or ForceFail.
	Action policy.Action
	// IsDelete is false of a write that only sets or withdraws a mark.
	IsDelete bool
}

// CarryOutPlan makes the writes of a plan from plan.Next or plan.Beside, and records their Events on the Job.
// The annotations of in.Job are written with the Status, so the Memory can be stored there in the same write.
// If an object has changed since it was read, that is no error, because the change brings the next reconcile.
func (k *Kit) CarryOutPlan(ctx context.Context, in plan.Input, next plan.Plan) (Done, error) {
	k.wakeAfter(client.ObjectKeyFromObject(in.Job), next.RequeueAfter(in.Now))
	p := &planRun{Kit: k, in: in, next: next, expected: k.expectationsOf(in.Job)}
	if next.Status != nil {
		updated := in.Job.DeepCopy()
		updated.Status = *next.Status
		if err := k.client.Status().Update(ctx, updated); err != nil {
			return Done{}, apicall.UnlessStale(err)
		}
		p.done.Status = true
	}
	markErr := inParallel(next.Mark, func(mark plan.Mark) error {
		return p.report(Step{Pod: mark.Pod}, k.setStatus(ctx, mark.Pod, mark.Pod.Status.Phase, mark.Conditions))
	})
	removeErr := p.releaseAndDelete(ctx)
	createErr := k.create(ctx, in.Job, next.Create)
	stopErr := inParallel(next.Stop, func(pod *corev1.Pod) error { return p.giveUp(ctx, pod) })
	forceErr := inParallel(next.ForceFail, func(mark plan.Mark) error {
		isDone, err := k.forceFail(ctx, mark.Pod, mark.Conditions)
		if !isDone {
			return apicall.UnlessStale(err)
		}
		return p.report(Step{mark.Pod, policy.ForceFail, true}, nil)
	})
	return p.done, errors.Join(markErr, removeErr, createErr, stopErr, forceErr)
}

// planRun is one plan that is being carried out.
type planRun struct {
	*Kit
	in       plan.Input
	next     plan.Plan
	expected *expectations
	mutex    sync.Mutex
	done     Done
}

func (p *planRun) releaseAndDelete(ctx context.Context) error {
	var releaseErrs sync.Map
	releaseErr := inParallel(p.next.Release, func(pod *corev1.Pod) error {
		err := p.expected.note(released, pod, p.release(ctx, pod))
		releaseErrs.Store(pod, err)
		return err
	})
	isOverdue := make(map[*corev1.Pod]bool, len(p.next.Verdict.Overdue))
	for _, pod := range p.next.Verdict.Overdue {
		_, isReleased := releaseErrs.Load(pod)
		isOverdue[pod] = !isReleased
	}
	deleteErr := inParallel(p.next.Delete, func(pod *corev1.Pod) error {
		switch err, wasInRelease := releaseErrs.Load(pod); {
		case isOverdue[pod]:
			return p.giveUp(ctx, pod)
		case !wasInRelease:
			return apicall.UnlessStale(p.expected.note(deleted, pod, p.deleteUnchanged(ctx, pod)))
		case err == nil:
			return apicall.UnlessStale(p.expected.note(deleted, pod, p.delete(ctx, pod)))
		}
		return nil
	})
	p.announce(p.in.Job, "Delete", slices.DeleteFunc(slices.Clone(p.next.Delete), func(pod *corev1.Pod) bool {
		return isOverdue[pod]
	}), deleteErr)
	return errors.Join(releaseErr, deleteErr)
}

func (p *planRun) giveUp(ctx context.Context, pod *corev1.Pod) error {
	return p.report(Step{Pod: pod, IsDelete: true}, p.expected.note(deleted, pod, p.deleteUnchanged(ctx, pod)))
}

// report records what a rule has done to the Pod, if the write has succeeded.
func (p *planRun) report(step Step, err error) error {
	if err != nil {
		return apicall.UnlessStale(err)
	}
	e, job := p.in.Evaluator.With(p.next.Memory), p.in.Job
	step.Action = cmp.Or(step.Action, e.Pod(job, step.Pod, p.in.Now).Action)
	if ev := diagnose.EventOf(e, job, step.Pod, step.Action, p.in.Now); ev.Reason != "" {
		p.recorder.Eventf(job, step.Pod, ev.Type, ev.Reason, string(step.Action), "%s", apicall.FitNote(ev.Note))
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done.Steps = append(p.done.Steps, step)
	return nil
}
