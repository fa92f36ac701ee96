package policy

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
)

// PodVerdict is what happens to one Pod, and why. Compare PodVerdicts with [PodVerdict.Equal] or cmp.Diff.
type PodVerdict struct {
	Action Action
	// Rule is the rule that decided.
	Rule RuleRef
	// Cause is the Pod's cause, with what the evidence adds. When a pending rule decides, its Since and
	// Blame are the ones that the rule went by, which may come from Memory.
	Cause cause.Cause
	// FinishedAt is the Pod's [finishtime.Pod].
	FinishedAt time.Time
	// RecheckAt is when time alone changes the verdict. It is zero if that never happens.
	RecheckAt time.Time
	// Conditions, for MarkPendingFailed, Unmark and ForceFail, are those that the Pod still lacks.
	Conditions []corev1.PodCondition
	// AfterDeletion, for MarkPendingFailed, Stop and ForceFail, is the action to expect once
	// the Pod has been deleted and has failed: Count, Ignore, FailIndex or FailJob.
	AfterDeletion Action

	namespace, name string
	succeeded       bool
	whyUncounted    string
	isHeldBack      bool
	decision        judge.Decision
}

// Equal reports whether the two verdicts have the same fields and the same message.
func (v PodVerdict) Equal(other PodVerdict) bool {
	sameTimes := v.Cause.Since.Equal(other.Cause.Since) &&
		v.FinishedAt.Equal(other.FinishedAt) && v.RecheckAt.Equal(other.RecheckAt)
	v.Cause.Since = other.Cause.Since
	return sameTimes && v.Action == other.Action && v.Rule == other.Rule &&
		v.Cause == other.Cause && v.AfterDeletion == other.AfterDeletion &&
		equality.Semantic.DeepEqual(v.Conditions, other.Conditions) && v.Message() == other.Message()
}

// RequeueAfter returns the wait until RecheckAt, which is at least a second. It is zero if RecheckAt is.
func (v PodVerdict) RequeueAfter(now time.Time) time.Duration {
	return census.RequeueAfter(v.RecheckAt, now)
}

// EvaluatePod returns Kubernetes' verdict on the Pod. It does not allocate.
func EvaluatePod(job *batchv1.Job, pod *corev1.Pod, now time.Time) PodVerdict {
	return Evaluator{}.Pod(job, pod, now)
}

// Pod returns the verdict on the Pod as it stands, whether or not the Job has
// already counted it. The action is None if the Job shows that it let go of the Pod without counting it.
// It does not check that the Job owns the Pod. A nil Job has every default.
//
// One Pod does not show whether its Job can afford to lose it. So a Pod is [JobVerdict].HeldBack here only
// under [Evaluator.With], with a Memory that has just observed all the Job's Pods. Its action is then Wait.
// [Evaluator.Pods] needs no Memory for that.
func (e Evaluator) Pod(job *batchv1.Job, pod *corev1.Pod, now time.Time) PodVerdict {
	if pod == nil {
		return PodVerdict{Action: None}
	}
	j := judge.Evaluator(e).For(job, now)
	return verdictOn(&j, job, pod)
}

// Pods returns the verdict on each of the Pods, in their order. Unlike [Evaluator.Pod], it sees all the Job's Pods,
// so it applies the guard with or without a Memory. It returns the same errors as [Evaluator.Job].
func (e Evaluator) Pods(job *batchv1.Job, pods []*corev1.Pod, now time.Time) ([]PodVerdict, error) {
	c, err := census.Take(judge.Evaluator(e), job, pods, now)
	if err != nil {
		return nil, err
	}
	j, verdicts := c.JudgeWithGuard(), make([]PodVerdict, len(pods))
	for i, pod := range pods {
		verdicts[i].Action = None
		if pod != nil {
			verdicts[i] = verdictOn(&j, job, pod)
		}
	}
	return verdicts, nil
}

func verdictOn(j *judge.Judge, job *batchv1.Job, pod *corev1.Pod) PodVerdict {
	subject := j.Subject(pod)
	v := PodVerdict{FinishedAt: finishtime.Pod(pod).Time, namespace: pod.Namespace, name: pod.Name}
	ruling := judge.Ruling{Action: judge.None}
	class := j.Classify(pod)
	switch class {
	case judge.Active:
		ruling = j.RuleOnActive(&subject, nil)
		if ruling.GivesUp() && memory.Lists(j.Memory.HeldBack, memory.PodKey(pod)) {
			ruling = ruling.HeldBack(pod)
		}
		v.decision = judge.Decision{Action: ruling.Action, Rule: ruling.Rule}
	case judge.Succeeded:
		v.decision.Action, v.succeeded = judge.None, true
	case judge.Awaited:
		v.decision = judge.Decision{Action: judge.Wait, Rule: j.AwaitingRule()}
	case judge.Failed, judge.WrittenOff:
		v.decision = j.Failure(&subject)
		ruling = j.RuleOnLateProof(&subject, &v.decision)
		switch {
		case ruling.Action == judge.Wait:
			v.decision = judge.Decision{Action: ruling.Action, Rule: ruling.Rule}
		case v.decision.Action == judge.FailJob: // Kubernetes applies such a rule even to a Pod that it does not count.
		case j.Spec.Indexed && j.Spec.Index(pod) == jobspec.NoIndex:
			v.decision, v.whyUncounted = judge.Decision{Action: judge.None}, "has no valid index"
		case v.decision.Action != judge.Ignore && j.WasReleasedUncounted(job, &subject):
			v.decision, v.whyUncounted = judge.Decision{Action: judge.None}, "had been released by its Job"
		}
	}
	if class == judge.Awaited || class == judge.WrittenOff {
		ruling = j.RuleOnTerminating(pod)
		if ruling.Action == judge.ForceFail {
			v.decision = judge.Decision{Action: ruling.Action, Rule: ruling.Rule}
		}
	}
	v.Cause, v.RecheckAt, v.Conditions = subject.CauseUnder(&ruling), ruling.Due, j.Conditions(&subject, &ruling)
	if ruling.GivesUp() {
		failed := j.AsGivenUp(&subject, &ruling)
		v.AfterDeletion = Action(j.Failure(&failed).Action)
	}
	v.isHeldBack = ruling.IsHeldBack && class == judge.Active
	rule := v.decision.Rule
	v.Action, v.Rule = Action(v.decision.Action), RuleRef{RuleSource(rule.Source), rule.Index, rule.Name}
	return v
}
