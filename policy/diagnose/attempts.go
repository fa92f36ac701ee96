package diagnose

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Attempt is one of a Job's Pods, whether or not it still exists.
type Attempt struct {
	// Pod is nil if only Events still show the Pod.
	Pod        *corev1.Pod
	Name, Node string
	// Start is when the Pod was created, and End is when it ended. Each is zero if it is not known, or has not come.
	Start, End time.Time
	// Cause is zero if the Pod is well, and for a Pod that is gone and whose Events tell no cause.
	Cause cause.Cause
}

// Attempts returns the Job's Pods in the order of time, with those that are gone but that the Job's Events name.
// A cluster keeps Events for an hour by default. The Pods must be the Job's own.
func Attempts(evidence cause.Evidence, job *batchv1.Job, pods []*corev1.Pod) (attempts []Attempt) {
	present := map[string]bool{}
	for _, pod := range podstate.Distinct(pods) {
		present[pod.Name] = true
		attempts = append(attempts, Attempt{pod, pod.Name, pod.Spec.NodeName, pod.CreationTimestamp.Time, finishtime.Pod(pod).Time, evidence.Of(pod)})
	}
	for _, f := range goneOf(evidence, cmp.Or(job, &batchv1.Job{}), present) {
		attempt := Attempt{Name: f.Name, Node: f.Node, Start: f.Created}
		if f.Cause.Kind != "" {
			attempt.Cause = f.Cause
		}
		if f.Cause.Kind != "" && !f.Cause.Kind.IsStall() {
			attempt.End = f.Cause.Since
		}
		attempts = append(attempts, attempt)
	}
	slices.SortStableFunc(attempts, func(a, b Attempt) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Name, b.Name)) })
	return attempts
}
