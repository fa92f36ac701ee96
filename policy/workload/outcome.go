package workload

import (
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// outcomeOf needs the workload's parts, Pods and rollout.
func (r *reader) outcomeOf(o *owner.Owner, w *Workload) policy.Outcome {
	switch own, _ := o.Outcome(); {
	case own != "":
		return own
	case w.Rollout != nil:
		return r.outcomeOfRollout(o, w.Rollout)
	case o.Shape() == owner.Schedule && o.LatestRun() == nil:
		return o.OutcomeOfMissingRun()
	case o.Shape() == owner.Schedule:
		return w.Parts[len(w.Parts)-1].Outcome
	}
	outcomes := sets.New[policy.Outcome]()
	for i := range w.Parts {
		outcomes.Insert(w.Parts[i].Outcome)
	}
	for _, pod := range w.Pods {
		outcomes.Insert(outcomeOfPod(&pod))
	}
	switch {
	case outcomes.Has(policy.Failed):
		return policy.Failed
	case outcomes.Len() == 0, outcomes.Has(policy.Undecided):
		return policy.Undecided
	}
	return policy.Succeeded
}

func outcomeOfPod(pod *Pod) policy.Outcome {
	switch isItsOwnOwner := len(pod.OwnerReferences) == 0; {
	case pod.Status.Phase == corev1.PodFailed && (!pod.IsStopped || isItsOwnOwner):
		return policy.Failed
	case pod.Status.Phase == corev1.PodSucceeded:
		return policy.Succeeded
	default:
		return policy.Undecided
	}
}

func (r *reader) outcomeOfRollout(o *owner.Owner, status *condition.RolloutStatus) policy.Outcome {
	isDown := status.Done && len(status.UnreadyPods) > 0 && !slices.ContainsFunc(o.AllPods(), r.isWorking)
	keepsCrashing := func(pod *corev1.Pod) bool { return r.facts.Of(pod).Kind == cause.CrashLoop }
	switch {
	case status.Reason == condition.ProgressDeadlineExceeded:
		return policy.Failed
	case isDown && slices.ContainsFunc(status.UnreadyPods, keepsCrashing): // No deadline applies once it has rolled out.
		return policy.Failed
	case isDown, !status.Done:
		return policy.Undecided
	}
	return policy.Succeeded
}

// isWorking is false of a Pod that has only just come back from a crash.
// Without a readiness probe, it is ready until its next one.
func (r *reader) isWorking(pod *corev1.Pod) bool {
	hasJustCrashed := func(s corev1.ContainerStatus) bool {
		return s.LastTerminationState.Terminated != nil && s.State.Running != nil &&
			r.Now.Sub(s.State.Running.StartedAt.Time) < window.Settling
	}
	return pod.DeletionTimestamp == nil && condition.PodHas(pod, corev1.PodReady) &&
		!slices.ContainsFunc(pod.Status.ContainerStatuses, hasJustCrashed)
}

// blameOf needs the workload's parts and diagnosis.
func (r *reader) blameOf(o *owner.Owner, w *Workload, incidents []*incident.Incident) cause.Blame {
	d := &w.Diagnosis
	switch {
	case o.Shape() == owner.Schedule && o.LatestRun() != nil:
		return w.Parts[len(w.Parts)-1].Blame
	case d.Cause.Kind == "" && w.Outcome != policy.Failed && d.Healthy != metav1.ConditionFalse:
		return ""
	case d.Cause.Kind == "", d.Doubt != "":
		return cause.Unknown
	// One cause alone holds the workload up, or has made a rule fail it.
	case d.Cause.Kind.IsStall(), strings.HasPrefix(d.Verdict.Reason, batchv1.JobReasonPodFailurePolicy):
		return d.Cause.Blame
	}
	for _, i := range incidents {
		if i.Culprit.Cause.Blame != d.Cause.Blame && !costsNoRetry(i, r.Now) {
			return cause.Unknown
		}
	}
	return d.Cause.Blame
}

// costsNoRetry is true of a queue's stop, and of a failure that the Job's own policy ignores.
func costsNoRetry(i *incident.Incident, now time.Time) bool {
	m := i.Culprit
	if m.IsByQueue {
		return true
	}
	return m.Pod != nil && m.Owner != nil && m.Owner.Job() != nil &&
		policy.EvaluatePod(m.Owner.Job(), m.Pod, now).Action == policy.Ignore
}
