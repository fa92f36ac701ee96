package words

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/internal/owner"
)

func (g *group) stateOfJobSet(set *owner.Owner) string {
	var restarts, culprit string
	if n := set.Restarts(); n > 0 {
		restarts = "It has restarted " + count(n, "time") + "."
		if set.IsGiven {
			restarts += fmt.Sprintf(" Of those, %d count against its maxRestarts of %d.",
				ptr.Deref(set.Status.RestartsCountTowardsMax, n), set.Spec.FailurePolicy.MaxRestarts)
		}
	}
	if job := g.facts.FirstFailedJob(set); job != "" {
		culprit = "In its last failure, the Job " + job + " failed first."
	}
	return sentences(conditionOfJobSet(set), restarts, culprit)
}

func conditionOfJobSet(set *owner.Owner) string {
	switch failed := set.Condition("Failed", metav1.ConditionTrue); {
	case !set.IsGiven:
		return ""
	case failed != nil && failed.Reason != "":
		return "The JobSet has failed with the reason " + failed.Reason + "."
	case failed != nil:
		return "The JobSet has failed."
	case set.Condition("Completed", metav1.ConditionTrue) != nil:
		return "The JobSet has succeeded."
	case set.Condition("RestartingJobSet", metav1.ConditionTrue) != nil:
		return "The JobSet is restarting."
	}
	return "The JobSet goes on."
}
