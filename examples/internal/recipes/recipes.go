package docs_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/plan"
	"github.com/jobverdict/jobverdict/policy/retry"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// The README and embedding.md quote these functions.

func report(job *batchv1.Job, pods []*corev1.Pod) (requeueAfter time.Duration, err error) {
	now := time.Now()
	for _, pod := range pods {
		v := policy.EvaluatePod(job, pod, now)
		fmt.Println(v.Action, "-", v.Message())
	}
	verdict, err := policy.EvaluateJob(job, pods, now)
	if verdict.Decided() {
		fmt.Println(verdict.Outcome, verdict.Reason, "-", verdict.Message)
	}
	return verdict.RequeueAfter(now), err
}

func observe(job *batchv1.Job, list *corev1.PodList, now time.Time) (string, error) {
	verdict, err := policy.EvaluateJob(job, policy.PodPointers(list.Items), now)
	switch {
	case err != nil:
		return "", err
	case verdict.Culprit != nil:
		return fmt.Sprint(verdict.Outcome, " because of ", policy.EvaluatePod(job, verdict.Culprit, now).Cause), nil
	case !verdict.RetryAt.IsZero():
		return fmt.Sprint("retrying in ", verdict.RetryAt.Sub(now)), nil
	}
	return verdict.String(), nil
}

func giveUp(api cluster, e policy.Evaluator, memory *policy.Memory, job *batchv1.Job, pods []*corev1.Pod, now time.Time) (time.Duration, error) {
	e = e.WithEvidence(cause.Gather(cause.Sources{Pods: pods, Events: api.EventsOf(pods)}))
	*memory = e.Observe(*memory, job, pods, now)
	e = e.With(*memory)
	verdict, err := e.Job(job, pods, now)
	for _, pod := range pods {
		if v := e.Pod(job, pod, now); len(v.Conditions) > 0 {
			err = errors.Join(err, api.SetConditions(pod, v.Conditions))
		} else if v.Action == policy.MarkPendingFailed {
			err = errors.Join(err, api.DeleteIfUnchanged(pod))
		}
	}
	return verdict.RequeueAfter(now), err
}

func own(api cluster, memory *policy.Memory, job *batchv1.Job, pods []*corev1.Pod, now time.Time) (time.Duration, error) {
	next, err := plan.Next(plan.Input{
		Job: job, Pods: pods, Now: now, Memory: *memory, ManagedBy: "example.com/farm", CacheBehind: api.CacheBehind(job),
	})
	*memory = next.Memory
	if err == nil && next.Status != nil {
		err = api.UpdateStatus(job, next.Status)
	}
	for _, step := range []struct {
		pods []*corev1.Pod
		do   func(*corev1.Pod) error
	}{{next.Release, api.Release}, {next.Delete, api.Delete}, {next.Create, api.Create}} {
		for i := 0; i < len(step.pods) && err == nil; i++ {
			err = step.do(step.pods[i])
		}
	}
	return next.RequeueAfter(now), err
}

func judge(rules policy.Rules, stored *string, pods []*corev1.Pod, now time.Time) (verdict policy.JobVerdict, err error) {
	var memory policy.Memory
	e, err := policy.New(rules)
	if err := errors.Join(err, memory.UnmarshalText([]byte(*stored))); err != nil {
		return verdict, err
	}
	retries := int32(1)
	standIn := &batchv1.Job{Spec: batchv1.JobSpec{BackoffLimit: &retries}}
	memory = e.Observe(memory, standIn, pods, now)
	text, err := memory.MarshalText()
	if err != nil {
		return verdict, err
	}
	*stored = string(text)
	return e.With(memory).Job(standIn, pods, now)
}

func classify(pod *corev1.Pod, events []*corev1.Event, patience time.Duration, now time.Time) (class, detail string) {
	c := cause.Gather(cause.Sources{Events: events}).Of(pod)
	detail = c.Reason + ": " + c.Message
	switch waiting := c.Kind.IsStall() || c.Kind == cause.SchedulingGated; {
	case c.Kind == "", pod.Status.Phase == corev1.PodSucceeded:
		return "well", ""
	case c.Kind == cause.InvalidImageName:
		return "permanent, the user's", detail
	case waiting && pod.Status.Phase != corev1.PodFailed && (c.Blame == cause.Unknown || now.Sub(c.Since) < patience):
		return "waiting", detail
	case waiting && c.Blame == cause.Workload, c.Kind == cause.StartError && c.Blame == cause.Workload:
		return "permanent, the user's", detail
	case c.Blame == cause.Infrastructure:
		return "retryable, the system's", detail
	}
	return "retryable, the user's", detail
}

func restartIsFree(attempt []*corev1.Pod, events []*corev1.Event, nodes []*corev1.Node) (free bool, why string) {
	evidence := cause.Gather(cause.Sources{Events: events, Nodes: nodes, Pods: attempt})
	first, c := evidence.First(attempt)
	if first == nil {
		return false, "nothing has failed"
	}
	return c.Blame == cause.Infrastructure, fmt.Sprint(first.Name, " failed first, with ", c)
}

func nextAttempt(advice *retry.Advice, template *corev1.PodSpec, failed *corev1.Pod) *corev1.PodSpec {
	*advice = advice.After(failed, cause.Of(failed), retry.Limits{MaxMemory: resource.MustParse("16Gi")})
	return advice.Apply(template)
}
