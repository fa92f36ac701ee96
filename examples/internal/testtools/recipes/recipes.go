// Package recipes has the functions that the README and docs/embedding.md quote.
// The tests of package lives play them on the recordings.
package recipes

import (
	"errors"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/plan"
	"github.com/jobverdict/jobverdict/policy/retry"
)

// Explain is the README's first example.
func Explain(job *batchv1.Job, pods []*corev1.Pod, events []*corev1.Event, nodes []*corev1.Node) error {
	evidence := cause.Gather(cause.Sources{Pods: pods, Events: events, Nodes: nodes})
	d, err := diagnose.Job(policy.Evaluator{}.WithEvidence(evidence), job, pods, time.Now())
	fmt.Println(d.Summary)
	fmt.Println(d.Advice)
	return err
}

// GiveUp runs pending rules and timeouts beside the stock Job controller.
func GiveUp(api Cluster, e policy.Evaluator, memory *policy.Memory,
	job *batchv1.Job, pods []*corev1.Pod, now time.Time) (time.Duration, error) {
	next, err := plan.Beside(plan.Input{
		Evaluator: e.WithEvidence(api.Evidence(pods)), Job: job, Pods: pods, Memory: *memory, Now: now,
	})
	*memory = next.Memory
	for _, mark := range next.Mark {
		err = errors.Join(err, api.SetConditions(mark.Pod, mark.Conditions))
	}
	for _, pod := range slices.Concat(next.Delete, next.Stop) {
		err = errors.Join(err, api.DeleteIfUnchanged(pod))
	}
	for _, mark := range next.ForceFail {
		err = errors.Join(err, api.ForceFail(mark.Pod, mark.Conditions))
	}
	return next.RequeueAfter(now), err
}

// Own runs a Job.
func Own(
	api Cluster, memory *policy.Memory, job *batchv1.Job, pods []*corev1.Pod, now time.Time,
) (time.Duration, error) {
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

// Judge counts independent Pods that have no stored Job.
func Judge(e policy.Evaluator, stored *policy.Memory, pods []*corev1.Pod,
	now time.Time) (policy.JobVerdict, diagnose.Diagnosis, error) {
	size, retries := int32(3), int32(2)
	standIn := &batchv1.Job{Spec: batchv1.JobSpec{Parallelism: &size, Completions: &size, BackoffLimit: &retries}}
	*stored = e.Observe(*stored, standIn, pods, now)
	verdict, err := e.With(*stored).Job(standIn, pods, now)
	d, _ := diagnose.Job(e.With(*stored), standIn, pods, now) // Its error is the same.
	return verdict, d, err
}

// Classify is for an engine that has its own retries.
func Classify(evidence cause.Evidence, pod *corev1.Pod, patience time.Duration, now time.Time) string {
	c, hasEnded := evidence.Of(pod), pod.Status.Phase == corev1.PodFailed
	if pod.Status.Phase == corev1.PodSucceeded { // It may have answered a drain with exit 0.
		_, c = evidence.First([]*corev1.Pod{pod})
		hasEnded = true
	}
	switch {
	case c.Kind == "", c.Kind == cause.OutOfMemory && !hasEnded:
		return "well"
	case c.Kind == cause.SchedulingGated, !hasEnded && now.Sub(c.Since) < patience:
		return "waiting"
	case c.Blame == cause.Infrastructure:
		return "retry for free"
	case c.Blame == cause.Workload && (c.Kind.IsStall() || c.Kind == cause.StartError):
		return "give up"
	}
	return "retry at the user's cost"
}

// NextAttempt returns the spec for the Pod that replaces one which has failed or stays unschedulable.
func NextAttempt(
	evidence cause.Evidence, advice *retry.Advice, template *corev1.PodSpec, failed *corev1.Pod,
) *corev1.PodSpec {
	*advice = advice.After(failed, evidence.Of(failed), retry.Limits{MaxMemory: resource.MustParse("16Gi")})
	return advice.Apply(template)
}
