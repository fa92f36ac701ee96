package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/examples/controllers/kit"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/plan"
)

type jobReconciler struct {
	client.Client
	live     client.Reader
	policies *policies
	kit      *kit.Kit
	events   events.EventRecorder
	// states needs no lock, as there is one worker. A restart loses it, which only restarts the clocks.
	states map[types.NamespacedName]jobState
}

type jobState struct {
	// runs has one run for each dry policy by its UID, and the live one under the empty UID.
	runs    map[types.UID]*run
	stalled int
}

// run is what is kept while one policy applies to one Job.
type run struct {
	memory policy.Memory
	// reported has what was said about the Job and its Pods without changing them, so that it is said once.
	reported map[report]bool
}

// jobPass is one policy applied to one Job at one time.
type jobPass struct {
	*jobReconciler
	*run
	policy    *compiledPolicy
	evaluator policy.Evaluator
	job       *batchv1.Job
	pods      []*corev1.Pod
	now       time.Time
}

func (r *jobReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	name, job := request.NamespacedName, &batchv1.Job{}
	var chosen []*compiledPolicy
	exists, err := r.kit.Get(ctx, name, job)
	if exists {
		chosen, err = r.policies.forJob(ctx, job)
	}
	before, state := r.states[name], jobState{runs: map[types.UID]*run{}}
	defer func() { addStalled(name.Namespace, state.stalled-before.stalled) }()
	if len(chosen) == 0 {
		delete(r.states, name)
		return ctrl.Result{}, err
	}
	pods := r.kit.Pods(job).Items
	known, stalled := r.kit.Evidence(ctx, job, pods), map[types.UID]bool{}
	for _, p := range chosen {
		var key types.UID
		if p.spec.DryRun {
			key = p.uid
		}
		state.runs[key] = cmp.Or(before.runs[key], &run{reported: map[report]bool{}})
		l := jobPass{jobReconciler: r, run: state.runs[key], policy: p, job: job, pods: pods, now: time.Now()}
		err = errors.Join(err, l.apply(ctx, known, stalled))
	}
	state.stalled = len(stalled)
	r.states[name] = state
	return ctrl.Result{}, err
}

// apply carries out the policy's plan for the Job. It adds the Pods that a rule is timing to stalled.
func (l *jobPass) apply(ctx context.Context, known cause.Evidence, stalled map[types.UID]bool) error {
	name := client.ObjectKeyFromObject(l.job)
	in := plan.Input{
		Evaluator: l.policy.evaluator.WithEvidence(known), Job: l.job, Pods: l.pods, Memory: l.memory, Now: l.now,
	}
	next, err := plan.Beside(in)
	if err == nil && !l.policy.spec.DryRun && len(next.Verdict.Overdue)+len(next.Stop) > 0 {
		// The cached Job may not yet count a Pod that the Pod cache already shows as gone.
		in.Job = &batchv1.Job{}
		if err = l.live.Get(ctx, name, in.Job); err == nil {
			next, err = plan.Beside(in)
		}
	}
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	l.job, l.memory, l.evaluator = in.Job, next.Memory, in.Evaluator.With(next.Memory)
	l.forgetWhatIsGone()
	l.findStalled(stalled)
	l.reportHeldBack(ctx, next.Verdict.HeldBack)
	if l.policy.spec.DryRun {
		cautiously := in
		cautiously.Evaluator = l.policy.cautious.WithEvidence(known)
		err = l.reportDryRun(ctx, &next.Verdict, cautiously)
		next = plan.Plan{RecheckAt: next.RecheckAt}
	}
	done, writeErr := l.kit.CarryOutPlan(ctx, in, next)
	l.reportDone(ctx, done)
	return errors.Join(err, writeErr)
}

func (l *jobPass) findStalled(stalled map[types.UID]bool) {
	for _, pod := range l.pods {
		if pod.Status.Phase != corev1.PodPending {
			continue
		}
		if v := l.evaluator.Pod(l.job, pod, l.now); v.Rule.Source == policy.PendingRules ||
			v.Action == policy.MarkPendingFailed {
			stalled[pod.UID] = true
		}
	}
}

func (l *jobPass) forgetWhatIsGone() {
	if len(l.reported) == 0 {
		return
	}
	present := map[types.UID]bool{l.job.UID: true}
	for _, pod := range l.pods {
		present[pod.UID] = true
	}
	maps.DeleteFunc(l.reported, func(r report, _ bool) bool { return !present[r.about] })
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
