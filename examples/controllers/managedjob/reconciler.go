package main

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/evidence"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/podops"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/serve"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/plan"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type reconciler struct {
	client.Client
	live      client.Reader
	pods      *podops.Index
	events    events.EventRecorder
	name      string
	evaluator policy.Evaluator
	evidence  evidence.Watcher
	alarm     serve.Alarm
	// states has a *jobState for each Job. No two workers ever have the same Job.
	states sync.Map
}

type jobState struct {
	memory   storedMemory
	expected expectations
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	now, name := time.Now(), request.NamespacedName
	defer func() { syncDuration.Observe(time.Since(now).Seconds()) }()

	stored, _ := r.states.LoadOrStore(name, &jobState{})
	state := stored.(*jobState)
	// Before the listing, which is then at least as fresh.
	cacheBehind, releasing := state.expected.unmet(r.pods.Current, r.name, now)
	if releasing { // a plan would only release and report the same Pods again
		return ctrl.Result{RequeueAfter: expectationTimeout}, nil
	}
	pods := r.pods.Of(name)
	job, err := getJob(ctx, r, name)
	if err != nil {
		return ctrl.Result{}, err
	}
	if job == nil || !r.manages(job) {
		r.states.Delete(name)
		return ctrl.Result{}, r.releaseOrphans(ctx, name, job, pods)
	}

	in := plan.Input{
		Evaluator: r.evaluator.WithEvidence(r.evidence.About(pods)), Job: job, Pods: pods, Now: now,
		Memory: state.memory.load(ctx, job), ManagedBy: r.name, CacheBehind: cacheBehind,
	}
	next, err := plan.Next(in)
	if err != nil {
		return ctrl.Result{}, err
	}
	state.memory.keep(next.Memory)
	err = r.carryOut(ctx, &in, &next, state)
	if next.Verdict.Foreign > 0 {
		err = errors.Join(err, r.releaseOrphans(ctx, name, job, pods))
	}
	wait := next.RequeueAfter(now)
	if len(state.expected.writes) > 0 && (wait == 0 || wait > expectationTimeout) {
		wait = expectationTimeout
	}
	r.alarm.Set(request, wait)
	return ctrl.Result{}, err
}

func (r *reconciler) releaseOrphans(ctx context.Context, name client.ObjectKey, cached *batchv1.Job, pods []*corev1.Pod) error {
	orphans := plan.Orphans(r.evaluator, name, cached, pods)
	if len(orphans) == 0 {
		return nil
	}
	current, err := getJob(ctx, r.live, name)
	if err != nil {
		return err
	}
	return inParallel(plan.Orphans(r.evaluator, name, current, orphans), func(pod *corev1.Pod) error {
		return podops.Release(ctx, r, pod, r.name)
	})
}

// getJob returns nil if there is no such Job. Pods without a controller come under an empty name.
func getJob(ctx context.Context, from client.Reader, name client.ObjectKey) (*batchv1.Job, error) {
	if name.Name == "" {
		return nil, nil
	}
	job := &batchv1.Job{}
	err := from.Get(ctx, name, job)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return job, err
}

func (r *reconciler) manages(job client.Object) bool {
	return ptr.Deref(job.(*batchv1.Job).Spec.ManagedBy, "") == r.name
}

func (r *reconciler) jobOf(ctx context.Context, pod client.Object) []ctrl.Request {
	name, ok := podops.JobOf(pod)
	if ok && !slices.Contains(pod.GetFinalizers(), r.name) {
		job, err := getJob(ctx, r, name)
		ok = err != nil || job != nil && r.manages(job)
	}
	if !ok {
		return nil
	}
	return []ctrl.Request{{NamespacedName: name}}
}
