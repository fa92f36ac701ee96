package judge

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/mark"
	"github.com/jobverdict/jobverdict/policy/internal/note"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Conditions returns those that the Pod still lacks for the ruling's action.
func (j *Judge) Conditions(s *Subject, r *Ruling) []corev1.PodCondition {
	switch r.Action {
	case MarkPendingFailed:
		return j.marking(s, r)
	case Unmark:
		return j.Unmarking(s.Pod)
	case ForceFail:
		return j.ForceFailing(s.Pod)
	default:
		return nil
	}
}

// marking has the mark first, and Unmarking has it last, so that a caller who stops halfway is told the rest.
func (j *Judge) marking(s *Subject, r *Ruling) (lacking []corev1.PodCondition) {
	rule := PendingRule{After: j.Rules.Timeouts.Start}
	if r.Rule.Source == PendingRules {
		rule = j.Rules.Pending[r.Rule.Index]
	}
	_, holder, marked := mark.On(s.Pod)
	if !marked {
		c := s.CauseUnder(r)
		if !c.Kind.IsStall() { // The limit on the whole start takes a Pending Pod whatever it shows.
			c = cause.Cause{Kind: cause.Starting, Blame: cause.Unknown}
		}
		m := note.MarkOf(c)
		m.Rule = r.Rule.String()
		holder = j.newCondition(condition.PendingTimeout, corev1.ConditionTrue,
			m.Kind, m.Message(c.ExitCode, rule.After, c.Message))
		lacking = append(lacking, holder)
	}
	if rule.Condition != "" && !condition.PodHas(s.Pod, rule.Condition) {
		lacking = append(lacking, j.newCondition(rule.Condition, corev1.ConditionTrue, holder.Reason, holder.Message))
	}
	return lacking
}

// Unmarking returns the conditions that withdraw the Pod's mark.
// There are none if it has no mark, or if no rule could have set it.
func (j *Judge) Unmarking(pod *corev1.Pod) (lacking []corev1.PodCondition) {
	_, holder, marked := mark.On(pod)
	if !marked || !j.Rules.HasClocks() {
		return nil
	}
	const reason, message = "StallPassed", "The Pod is no longer given up on"
	for _, c := range pod.Status.Conditions {
		if j.wasSetWithMark(&c, &holder) {
			lacking = append(lacking, j.newCondition(c.Type, corev1.ConditionFalse, reason, message))
		}
	}
	return append(lacking, j.newCondition(condition.PendingTimeout, corev1.ConditionFalse, reason, message))
}

// wasSetWithMark tells a rule's own condition from one of the same type that someone else wrote.
func (j *Judge) wasSetWithMark(c, holder *corev1.PodCondition) bool {
	return c.Type != holder.Type && c.Status == corev1.ConditionTrue && c.Reason == holder.Reason &&
		((c.Message == holder.Message && c.Message != "") ||
			slices.ContainsFunc(j.Rules.Pending, func(rule PendingRule) bool { return rule.Condition == c.Type }))
}

// ForceFailing returns the condition that goes with failing the Pod by force.
func (j *Judge) ForceFailing(pod *corev1.Pod) []corev1.PodCondition {
	return []corev1.PodCondition{j.newCondition(corev1.DisruptionTarget,
		corev1.ConditionTrue, condition.DeletionOnUnreachableNode,
		"Node "+pod.Spec.NodeName+
			" has stopped answering, so the Pod was failed by force. Its containers may still be running there")}
}

func (j *Judge) newCondition(
	conditionType corev1.PodConditionType, status corev1.ConditionStatus, reason, message string,
) corev1.PodCondition {
	return corev1.PodCondition{
		Type: conditionType, Status: status, Reason: reason, Message: message, LastTransitionTime: metav1.NewTime(j.Now),
	}
}

// AsGivenUp returns a copy of the Pod as it will be once the ruling has been carried out and the Pod has failed.
func (j *Judge) AsGivenUp(s *Subject, r *Ruling) Subject {
	pod := s.Pod
	failed := *pod
	failed.Status = *pod.Status.DeepCopy()
	if failed.DeletionTimestamp == nil {
		failed.DeletionTimestamp = &metav1.Time{Time: j.Now}
	}
	for _, c := range j.Conditions(s, r) {
		failed.Status.Conditions, _ = condition.SetForPod(failed.Status.Conditions, c, j.Now)
	}
	if r.Action == ForceFail { // No kubelet is left to report the containers' ends.
		failed.Status.Phase = corev1.PodFailed
	} else {
		podstate.Fail(&failed)
	}
	return j.Subject(&failed)
}
