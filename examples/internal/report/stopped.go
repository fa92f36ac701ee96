package report

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// This file finds the Pods that their owner has deleted. Such a delete is no failure.

// sameMoment allows for an owner that deletes its Pods just before it writes down why.
const sameMoment = 2 * time.Second

// markDeletesSince marks the Pods that were plainly deleted at that time or later. A zero time stands for any.
func markDeletesSince(since time.Time, pods []*podReport) {
	for _, r := range pods {
		wasPlainlyDeleted := r.Cause == cause.Deleted || r.Cause == "" && r.pod.DeletionTimestamp != nil && r.pod.Status.Phase == corev1.PodSucceeded
		if wasPlainlyDeleted && (r.Since.IsZero() || !r.Since.Before(since.Add(-sameMoment))) {
			r.StoppedByOwner, r.Follower, r.Advice, r.Warning, r.StuckSeconds = true, false, "", "", 0
			r.Action, r.Kubernetes, r.Rule, r.Message = policy.None, "", "", "The Pod was deleted by its owner, which is no failure."
		}
	}
}

func (j *judge) markOwnersDeletes(g *groupReport) {
	pods := g.podsInTrouble()
	markDeletesSince(time.Time{}, slices.DeleteFunc(slices.Clone(pods), func(r *podReport) bool { return attemptOf(r.pod) >= int(g.Restarts) }))
	if since, isStopping := stopsSince(g); isStopping {
		markDeletesSince(since, pods)
	}
	for _, job := range g.jobs {
		isUnharmed := !slices.ContainsFunc(job.Pods, func(r *podReport) bool { return r.Cause != "" && !r.StoppedByOwner })
		if job.Deleted && job.Outcome != policy.Succeeded && job.Stage != policy.Finished && isUnharmed {
			job.answer, job.isToldByOwner = answer{Summary: sentences("The Job of this", g.Kind, "is being deleted, and has not failed by itself.")}, true
			job.Cause, job.Blame, job.Evidence, job.FirstFailure = "", "", "", ""
		}
	}
}

// stopsSince says whether the owner is ending its Pods, and since when if that is known.
func stopsSince(g *groupReport) (_ time.Time, isStopping bool) {
	owner := g.owner
	if owner == nil {
		return time.Time{}, false
	}
	for _, conditionType := range []string{"Failed", "Restarting", "Suspended"} {
		if c := owner.Condition(conditionType, metav1.ConditionTrue); c != nil && !c.LastTransitionTime.IsZero() {
			return c.LastTransitionTime.Time, true
		}
	}
	return time.Time{}, g.Outcome == policy.Succeeded || isSuspended(owner) || owner.DeletionTimestamp != nil
}
