package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/evidence"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/podops"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/serve"
	"github.com/jobverdict/jobverdict/policy"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type jobReconciler struct {
	client.Client
	live     client.Reader
	policies *policies
	pods     *podops.Index
	evidence evidence.Watcher
	events   events.EventRecorder
	alarm    serve.Alarm
	// states needs no lock, as there is one worker. A restart loses it, which only restarts the clocks.
	states map[types.NamespacedName]*jobState
}

type jobState struct {
	memory policy.Memory
	// reported has what was said about the Job and its Pods without changing them, so that it is said once.
	reported map[report]bool
}

type report struct {
	about  types.UID
	reason string
}

func (r *jobReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	name, job := request.NamespacedName, &batchv1.Job{}
	var chosen *compiledPolicy
	err := r.Get(ctx, name, job)
	if err == nil {
		chosen, err = r.policies.forJob(ctx, job)
	}
	if chosen == nil {
		delete(r.states, name)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if r.states[name] == nil {
		r.states[name] = &jobState{reported: map[report]bool{}}
	}
	state, now := r.states[name], time.Now()
	pods := slices.DeleteFunc(r.pods.Of(name), func(pod *corev1.Pod) bool { return !metav1.IsControlledBy(pod, job) })
	state.forgetAllBut(job, pods)
	evaluator := chosen.evaluator.WithEvidence(r.evidence.About(pods))
	state.memory = evaluator.Observe(state.memory, job, pods, now)
	evaluator = evaluator.With(state.memory)

	verdict, err := evaluator.Job(job, pods, now)
	if err == nil && chosen.spec.WhenJobWouldFail == v1alpha1.HoldBack && len(verdict.Overdue)+len(verdict.Stop) > 0 {
		// The cached Job may not yet count a Pod that the Pod cache already shows as gone.
		job = &batchv1.Job{}
		if err = r.live.Get(ctx, name, job); err == nil {
			verdict, err = evaluator.Job(job, pods, now)
		}
	}
	if err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	r.alarm.Set(request, verdict.RequeueAfter(now))
	for _, s := range stepsFor(evaluator, job, &verdict, pods, now) {
		err = errors.Join(err, r.take(ctx, job, &s, &chosen.spec, state))
	}
	return ctrl.Result{}, err
}

// take takes one step. Its write comes back as a change to the Pod, which brings the next.
func (r *jobReconciler) take(ctx context.Context, job *batchv1.Job, s *step, spec *v1alpha1.PendingPolicySpec, state *jobState) (err error) {
	v, note := &s.verdict, s.verdict.Message()
	reportOnce := func(about metav1.Object, reason, note string) {
		if key := (report{about.GetUID(), reason}); !state.reported[key] {
			state.reported[key] = true
			r.events.Eventf(job, s.pod, corev1.EventTypeWarning, reason, string(s.action), "%s", note)
		}
	}
	var reason string
	eventType := corev1.EventTypeWarning
	switch {
	case s.failsJob != "" && spec.WhenJobWouldFail == v1alpha1.HoldBack:
		reportOnce(s.pod, "HeldBack", note+" (it is left alone, because "+s.failsJob+")")
		return nil
	case spec.DryRun:
		reportOnce(s.pod, "DryRun", "Would "+string(s.action)+": "+note)
		if s.failsJob != "" {
			reportOnce(job, "DryRunWouldFailJob", "Giving up on Pod "+s.pod.Name+" would fail the Job, because "+s.failsJob+". Set whenJobWouldFail to HoldBack to prevent that")
		}
		return nil
	case s.action == policy.Unmark:
		eventType, reason, err = corev1.EventTypeNormal, "StallPassed", podops.SetConditions(ctx, r, s.pod, v.Conditions)
	case s.action == policy.ForceFail:
		reason, err = "ForceFailedPod", podops.ForceFail(ctx, r, s.pod, v.Conditions)
	case len(v.Conditions) > 0:
		reason, err = "PendingTimeout", podops.SetConditions(ctx, r, s.pod, v.Conditions)
	case s.action == policy.Stop:
		reason, note, err = "StoppedPod", note+" (expect "+string(v.AfterDeletion)+")", podops.DeleteUnchanged(ctx, r, s.pod)
	default:
		reason, note, err = "DeletedStuckPod", note+" (expect "+string(v.AfterDeletion)+")", podops.DeleteUnchanged(ctx, r, s.pod)
	}
	if err == nil {
		r.events.Eventf(job, s.pod, eventType, reason, string(s.action), "%s", note)
	}
	return podops.UnlessStale(err)
}

func (s *jobState) forgetAllBut(job *batchv1.Job, pods []*corev1.Pod) {
	if len(s.reported) == 0 {
		return
	}
	present := map[types.UID]bool{job.UID: true}
	for _, pod := range pods {
		present[pod.UID] = true
	}
	maps.DeleteFunc(s.reported, func(r report, _ bool) bool { return !present[r.about] })
}

func jobOf(_ context.Context, pod client.Object) []ctrl.Request {
	if name, ok := podops.JobOf(pod); ok && name.Name != "" {
		return []ctrl.Request{{NamespacedName: name}}
	}
	return nil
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
