package workload

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// This file ends a run that has used up its budget. Only the Job controller can fail a Job, so it marks Pods for that.

// isExhausted goes by the budget as it is now, so that a user who raises or removes it is heard at once.
func (r *run) isExhausted(a *account) bool {
	return r.MaxCounted != nil && (a.IsFatal || a.Counted > *r.MaxCounted)
}

func (k *keeper) end(r *run) {
	a := k.known.find(r.UID)
	if a.FinalAt == 0 || !r.isExhausted(&a) || !r.CanEnd || !goesOn(r.Owner) {
		return
	}
	mark := corev1.PodCondition{
		Type: condition.RetriesExhausted, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(k.Now),
		Reason: "MaxCountedExceeded", Message: fmt.Sprintf(
			"The number of counted incidents is %d, and the budget is %d.", a.Counted, *r.MaxCounted),
	}
	if a.IsFatal {
		mark.Reason, mark.Message = "FailJobRule", "An incident has matched a rule whose action is FailJob."
	}
	attempt := k.presentAttempt(r, &a, mark)
	if attempt.hasRunSince(time.Unix(a.FinalAt, 0), k.Now) {
		// This is stored, so that a free incident does not end the run later.
		k.known.accountOf(r.UID).FinalAt, k.HasChanged = 0, true
		return
	}
	k.recheckBy(k.Now.Add(window.Recheck))
	switch {
	case attempt.isEnding:
		return
	case attempt.culprit != nil:
		k.Mark = append(k.Mark, attempt.culprit)
	case len(attempt.active) > 0:
		// If only one Pod were marked, another Job of a JobSet could fail first, and the JobSet would restart.
		k.Mark = append(k.Mark, slices.DeleteFunc(slices.Clone(attempt.active), isMarked)...)
		// A program that has not started cannot answer the delete with the exit code 0, which would fail nothing.
		pending := slices.IndexFunc(attempt.active, func(pod *corev1.Pod) bool {
			return pod.Status.Phase == corev1.PodPending
		})
		k.Delete = append(k.Delete, attempt.active[max(pending, 0)])
	}
	k.Condition = mark
}

func goesOn(o *owner.Owner) bool {
	outcome, _ := o.Outcome()
	return o.DeletionTimestamp == nil && outcome != policy.Failed && outcome != policy.Succeeded
}

func isMarked(pod *corev1.Pod) bool { return condition.PodHas(pod, condition.RetriesExhausted) }

// attempt has the Pods of the Jobs that a mark can still fail.
type attempt struct {
	active []*corev1.Pod
	// culprit is the Pod that passed the budget, if a mark on it would fail its Job.
	culprit *corev1.Pod
	// isEnding means that a marked Pod has ended or is being deleted, so that only the Job controller's turn is left.
	isEnding bool
}

func (k *keeper) presentAttempt(r *run, a *account, mark corev1.PodCondition) (present attempt) {
	gone := sets.New[types.UID]()
	for _, pod := range k.Gone {
		gone.Insert(pod.UID)
	}
	for _, o := range r.Tree() {
		if o.Job() == nil || !goesOn(o) {
			continue
		}
		for _, pod := range o.Pods {
			switch isOver := condition.HasEnded(pod) || pod.DeletionTimestamp != nil; {
			case isOver && isMarked(pod):
				// A failed Pod that was removed before the Job controller saw its mark has ended nothing.
				wasMissed := gone.Has(pod.UID) && pod.Status.Phase == corev1.PodFailed
				present.isEnding = present.isEnding || !wasMissed
			case gone.Has(pod.UID):
			case !isOver:
				present.active = append(present.active, pod)
			case pod.UID == a.FinalPod && pod.DeletionTimestamp == nil && pod.Status.Phase == corev1.PodFailed:
				marked := pod.DeepCopy()
				marked.Status.Conditions, _ = condition.SetForPod(marked.Status.Conditions, mark, k.Now)
				if policy.EvaluatePod(o.Job(), marked, k.Now).Action == policy.FailJob {
					present.culprit = pod
				}
			}
		}
	}
	return present
}

// hasRunSince reports whether a Pod that was made after the incident has been running for long enough to be left alone.
func (a *attempt) hasRunSince(incidentAt, now time.Time) bool {
	return slices.ContainsFunc(a.active, func(pod *corev1.Pod) bool {
		isOfNextAttempt := !pod.CreationTimestamp.Time.Before(incidentAt.Add(-window.ClockSkew))
		return isOfNextAttempt && slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool {
			return s.State.Running != nil && now.Sub(s.State.Running.StartedAt.Time) >= window.GoodRun
		})
	})
}
