package policy

import (
	"time"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/census"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	"github.com/jobverdict/jobverdict/policy/internal/judge"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// PodVerdict is what happens to one Pod, and why.
type PodVerdict struct {
	Action Action
	// Rule is the rule that decided.
	Rule RuleRef
	// Cause is the Pod's [cause.Of]. When a pending rule decides, its Since and
	// Blame are the ones that the rule went by, which may come from Memory.
	Cause cause.Cause
	// FinishedAt is the Pod's [finishtime.Pod].
	FinishedAt time.Time
	// RecheckAt is when time alone changes the verdict; zero if never.
	RecheckAt time.Time
	// Conditions, for MarkPendingFailed and Unmark, are those that the Pod still lacks.
	Conditions []corev1.PodCondition
	// AfterDeletion, for MarkPendingFailed, is the action to expect once the Pod has been
	// deleted and has failed: Count, Ignore, FailIndex or FailJob.
	AfterDeletion Action

	namespace, name string
	succeeded       bool
	withoutIndex    bool
	decision        judge.Decision
}

// RequeueAfter returns the wait until RecheckAt: at least a second, and zero for never.
func (v PodVerdict) RequeueAfter(now time.Time) time.Duration {
	return census.RequeueAfter(v.RecheckAt, now)
}

// EvaluatePod returns Kubernetes' verdict on the Pod. It does not allocate.
func EvaluatePod(job *batchv1.Job, pod *corev1.Pod, now time.Time) PodVerdict {
	return Evaluator{}.Pod(job, pod, now)
}

// Pod returns the verdict on the Pod as it stands, whether or not the Job has
// already counted it. It takes the Pod to be the Job's own; a nil Job has every default.
func (e Evaluator) Pod(job *batchv1.Job, pod *corev1.Pod, now time.Time) PodVerdict {
	if pod == nil {
		return PodVerdict{Action: None}
	}
	j := judge.Evaluator(e).For(job, now)
	v := PodVerdict{Cause: cause.Of(pod), FinishedAt: finishtime.Pod(pod).Time, namespace: pod.Namespace, name: pod.Name}
	switch deleted := pod.DeletionTimestamp != nil; {
	case pod.Status.Phase == corev1.PodSucceeded:
		v.decision.Action, v.succeeded = judge.None, true
	case pod.Status.Phase == corev1.PodFailed, deleted && !j.Spec.AwaitsResult:
		v.decision = j.Failure(pod)
		if j.Spec.Indexed && j.Spec.Index(pod) == jobspec.NoIndex && v.decision.Action != judge.FailJob {
			v.decision, v.withoutIndex = judge.Decision{Action: judge.None}, true
		}
	case deleted:
		v.decision = judge.Decision{Action: judge.Wait, Rule: judge.Rule{Source: judge.PodReplacementPolicy}}
	default:
		stall := j.Stall(pod, v.Cause)
		v.decision = judge.Decision{Action: stall.Action, Rule: stall.Rule}
		v.Cause, v.RecheckAt, v.Conditions = stall.Cause, stall.Due, j.Conditions(pod, &stall)
		if stall.Action == judge.MarkPendingFailed {
			v.AfterDeletion = Action(j.AfterGivingUp(pod, v.Conditions).Action)
		}
	}
	rule := v.decision.Rule
	v.Action, v.Rule = Action(v.decision.Action), RuleRef{RuleSource(rule.Source), rule.Index, rule.Name}
	return v
}
