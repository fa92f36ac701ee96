package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// step is something to do to one Pod.
type step struct {
	pod     *corev1.Pod
	verdict policy.PodVerdict
	action  policy.Action
	// failsJob says why the Job would fail if this step is taken after those before it. It is empty if it would not.
	failsJob string
}

// stepsFor returns what is to be done to the Job's Pods.
func stepsFor(e policy.Evaluator, job *batchv1.Job, verdict *policy.JobVerdict, pods []*corev1.Pod, now time.Time) (steps []step) {
	retriesLeft := int64(ptr.Deref(job.Spec.BackoffLimit, math.MaxInt32)) - int64(verdict.Failed)
	for _, pod := range pods {
		v := e.Pod(job, pod, now)
		if v.Action == policy.Unmark {
			steps = append(steps, step{pod: pod, verdict: v, action: v.Action})
		}
		// A Pod that is terminating and not yet counted may still use up a retry.
		if v.Rule.Source == policy.PodReplacementPolicy || v.Action == policy.ForceFail && slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer) {
			retriesLeft--
		}
	}
	for _, pod := range verdict.ForceFail {
		steps = append(steps, step{pod: pod, verdict: e.Pod(job, pod, now), action: policy.ForceFail})
	}
	// Pods that are marked already have the first claim to the retries.
	due := slices.Concat(verdict.Overdue, verdict.Stop)
	slices.SortStableFunc(due, func(a, b *corev1.Pod) int { return cmp.Compare(unmarked(a), unmarked(b)) })
	for _, pod := range due {
		s := step{pod: pod, verdict: e.Pod(job, pod, now)}
		switch s.action = s.verdict.Action; {
		case s.verdict.AfterDeletion == policy.Ignore:
		case s.verdict.AfterDeletion == policy.FailJob:
			s.failsJob = "it matches a FailJob rule"
		case s.verdict.AfterDeletion == policy.FailIndex:
			s.failsJob = "its index would fail"
		case retriesLeft <= 0:
			s.failsJob = fmt.Sprintf("the failures would pass the backoffLimit of %d", ptr.Deref(job.Spec.BackoffLimit, 0))
		default:
			retriesLeft--
		}
		steps = append(steps, s)
	}
	return steps
}

func unmarked(pod *corev1.Pod) int {
	if condition.PodHas(pod, condition.PendingTimeout) {
		return 0
	}
	return 1
}
