package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// blamePrefix begins a mark's message, from which cause.Of reads the blame and
// the container back. Marks outlive releases, so the wording up to "lasted" is fixed.
const blamePrefix = "Blame: "

// Conditions returns those that the Pod still lacks for the stall's action. The
// mark is first to be set and last to be withdrawn, so that a caller who stops
// halfway is told the rest.
func (j *Judge) Conditions(pod *corev1.Pod, s *Stall) (lacking []corev1.PodCondition) {
	mark, marked := markOn(pod)
	add := func(conditionType corev1.PodConditionType, status corev1.ConditionStatus, reason, message string) {
		lacking = append(lacking, corev1.PodCondition{
			Type: conditionType, Status: status, Reason: reason, Message: message, LastTransitionTime: metav1.NewTime(j.Now),
		})
	}
	switch s.Action {
	case MarkPendingFailed:
		rule := &j.Rules.Pending[s.Rule.Index]
		if !marked {
			mark.Message = fmt.Sprintf("%s%s. %s lasted %s, the limit of rule %s%s", blamePrefix, s.Cause.Blame, s.Cause, rule.After, s.Rule, Detail(s.Cause))
			add(condition.PendingTimeout, corev1.ConditionTrue, string(s.Cause.Kind), mark.Message)
		}
		if rule.Condition != "" && !condition.PodHas(pod, rule.Condition) {
			add(rule.Condition, corev1.ConditionTrue, string(s.Cause.Kind), mark.Message)
		}
	case Unmark:
		const reason, message = "StallPassed", "The Pod is no longer given up on"
		for _, c := range pod.Status.Conditions {
			if j.setWith(&mark, &c) {
				add(c.Type, corev1.ConditionFalse, reason, message)
			}
		}
		add(condition.PendingTimeout, corev1.ConditionFalse, reason, message)
	default:
	}
	return lacking
}

// setWith tells a rule's own condition from one of the same type that someone else wrote.
func (j *Judge) setWith(mark, c *corev1.PodCondition) bool {
	return c.Type != mark.Type && c.Status == corev1.ConditionTrue && c.Reason == mark.Reason &&
		(c.Message == mark.Message && c.Message != "" ||
			slices.ContainsFunc(j.Rules.Pending, func(rule PendingRule) bool { return rule.Condition == c.Type }))
}

// AfterGivingUp predicts the decision on a stalled Pod once it is marked, deleted and Failed.
func (j *Judge) AfterGivingUp(pod *corev1.Pod, lacking []corev1.PodCondition) Decision {
	failed := *pod
	failed.DeletionTimestamp = &metav1.Time{Time: j.Now}
	failed.Status = *pod.Status.DeepCopy()
	for _, c := range lacking {
		failed.Status.Conditions, _ = condition.SetForPod(failed.Status.Conditions, c, j.Now)
	}
	failed.Status.Phase = corev1.PodFailed
	// The kubelet invents an exit for every container that has none, and podFailurePolicy believes it.
	statuses := failed.Status.ContainerStatuses
	if len(failed.Status.InitContainerStatuses) > 0 && !condition.PodHas(pod, corev1.PodInitialized) {
		statuses = nil
	}
	for _, list := range [][]corev1.ContainerStatus{statuses, failed.Status.InitContainerStatuses} {
		for i := range list {
			if list[i].State.Terminated == nil {
				list[i].State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "ContainerStatusUnknown"}}
			}
		}
	}
	return j.Failure(&failed)
}

func markOn(pod *corev1.Pod) (mark corev1.PodCondition, marked bool) {
	mark, _ = condition.OfPod(pod, condition.PendingTimeout)
	return mark, mark.Status == corev1.ConditionTrue
}

func blameOn(mark *corev1.PodCondition, otherwise cause.Blame) cause.Blame {
	text, _, _ := strings.Cut(strings.TrimPrefix(mark.Message, blamePrefix), ".")
	if blame := cause.Blame(text); blame == cause.Workload || blame == cause.Infrastructure || blame == cause.Unknown {
		return blame
	}
	return otherwise
}
