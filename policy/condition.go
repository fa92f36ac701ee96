package policy

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/internal/oneline"
)

// Condition converts the verdict to a condition of the type Succeeded, for the status
// of your own resource. Pass it to meta.SetStatusCondition, which supplies the transition time.
//
// The status is True if the Job succeeds, False if it fails, and Unknown while it is
// undecided. To tell users what holds up a Job, use package diagnose. The reason is always valid: a character that a
// condition does not allow, such as the hyphen in PodFailurePolicy_out-of-memory, becomes an underscore.
func (v JobVerdict) Condition() metav1.Condition {
	c := metav1.Condition{
		Type: string(Succeeded), Status: metav1.ConditionUnknown, Reason: string(Undecided), Message: v.String(),
	}
	if !v.Decided() {
		return c
	}
	c.Status = metav1.ConditionFalse
	if v.Outcome == Succeeded {
		c.Status = metav1.ConditionTrue
	}
	c.Reason, c.Message = oneline.Reason(cmp.Or(v.Reason, string(v.Outcome)), string(v.Outcome)),
		oneline.ForCondition(v.Message)
	return c
}
