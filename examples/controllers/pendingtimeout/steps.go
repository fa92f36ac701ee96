package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/podops"
	"github.com/jobverdict/jobverdict/policy"
)

// step is something to do to one Pod. Its action is Wait for a Pod that is held back.
type step struct {
	pod     *corev1.Pod
	verdict policy.PodVerdict
	action  policy.Action
	// failsJob says why the Job would fail if this step is taken after those before it. It is empty if it would not.
	failsJob string
}

// steps returns what is to be done to the Job's Pods, and adds those that a rule is timing to stalled.
func (l *look) steps(verdict *policy.JobVerdict, stalled map[types.UID]bool) (steps []step) {
	add := func(pod *corev1.Pod, action policy.Action) *step {
		steps = append(steps, step{pod: pod, verdict: l.evaluator.Pod(l.job, pod, l.now), action: action})
		return &steps[len(steps)-1]
	}
	for _, pod := range l.pods {
		if pod.Status.Phase != corev1.PodPending && !condition.PodHas(pod, condition.PendingTimeout) {
			continue
		}
		switch v := l.evaluator.Pod(l.job, pod, l.now); {
		case v.Action == policy.Unmark:
			add(pod, v.Action)
		case v.Rule.Source == policy.PendingRules, v.Action == policy.MarkPendingFailed:
			stalled[pod.UID] = true
		}
	}
	for _, pod := range verdict.HeldBack {
		add(pod, policy.Wait)
	}
	for _, pod := range verdict.ForceFail {
		add(pod, policy.ForceFail)
	}
	retriesLeft := int64(ptr.Deref(l.job.Spec.BackoffLimit, math.MaxInt32)) - int64(verdict.Failed)
	for _, pod := range slices.Concat(verdict.Overdue, verdict.Stop) {
		s := add(pod, "")
		s.action = s.verdict.Action
		switch {
		case s.verdict.AfterDeletion == policy.Ignore:
		case s.verdict.AfterDeletion == policy.FailJob:
			s.failsJob = "it matches a FailJob rule"
		case s.verdict.AfterDeletion == policy.FailIndex:
			s.failsJob = "its index would fail"
		case retriesLeft <= 0:
			s.failsJob = fmt.Sprintf("the failures would pass the backoffLimit of %d", ptr.Deref(l.job.Spec.BackoffLimit, 0))
		default:
			retriesLeft--
		}
	}
	return steps
}

// take takes one step. Its write comes back as a change to the Pod, which brings the next.
func (l *look) take(ctx context.Context, s *step) (err error) {
	v := &s.verdict
	var reason string
	switch {
	case s.action == policy.Wait:
		l.reportHeldBack(ctx, s)
		return nil
	case l.policy.spec.DryRun:
		l.reportDryRun(ctx, s)
		return nil
	case s.action == policy.Unmark:
		reason, err = stallPassed, podops.SetConditions(ctx, l, s.pod, v.Conditions)
	case s.action == policy.ForceFail:
		if confirmed, err := l.evidence.ConfirmSilence(ctx, s.pod); !confirmed {
			return err
		}
		reason, err = "ForceFailedPod", podops.ForceFail(ctx, l, s.pod, v.Conditions)
	case len(v.Conditions) > 0:
		reason, err = marked, podops.SetConditions(ctx, l, s.pod, v.Conditions)
	case s.action == policy.Stop:
		reason, err = "StoppedPod", podops.DeleteUnchanged(ctx, l, s.pod)
	default:
		reason, err = "DeletedStuckPod", podops.DeleteUnchanged(ctx, l, s.pod)
	}
	if err == nil {
		l.reportAction(ctx, s, reason)
	}
	return podops.UnlessStale(err)
}
