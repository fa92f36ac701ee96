package main

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/podops"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/plan"
)

// carryOut makes the plan's writes. Each comes back as a change to the Pod, which brings the next plan.
func (l *look) carryOut(ctx context.Context, next *plan.Plan) (all error) {
	done := func(pod *corev1.Pod, action policy.Action, isDelete bool, err error) {
		if err == nil {
			l.reportAction(ctx, pod, action, isDelete)
		}
		all = errors.Join(all, podops.UnlessStale(err))
	}
	for _, mark := range next.Mark {
		done(mark.Pod, l.evaluator.Pod(l.job, mark.Pod, l.now).Action, false, podops.SetConditions(ctx, l, mark.Pod, mark.Conditions))
	}
	for _, pod := range next.Delete {
		done(pod, policy.MarkPendingFailed, true, podops.DeleteUnchanged(ctx, l, pod))
	}
	for _, pod := range next.Stop {
		done(pod, policy.Stop, true, podops.DeleteUnchanged(ctx, l, pod))
	}
	for _, mark := range next.ForceFail {
		confirmed, err := l.evidence.ConfirmSilence(ctx, mark.Pod)
		if confirmed {
			done(mark.Pod, policy.ForceFail, true, podops.ForceFail(ctx, l, mark.Pod, mark.Conditions))
		}
		all = errors.Join(all, err)
	}
	return all
}
