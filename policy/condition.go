package policy

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The limits of a metav1.Condition.
const (
	maxConditionReason  = 1024
	maxConditionMessage = 32 * 1024
)

// Condition converts the verdict to a condition of the type Succeeded, for the status
// of your own resource. Pass it to meta.SetStatusCondition, which supplies the transition time.
//
// The status is True if the Job succeeds, False if it fails, and Unknown while it is
// undecided. The reason is always valid: a character that a condition does not allow,
// such as the hyphen in PodFailurePolicy_out-of-memory, becomes an underscore.
func (v JobVerdict) Condition() metav1.Condition {
	c := metav1.Condition{Type: string(Succeeded), Status: metav1.ConditionUnknown, Reason: string(Undecided), Message: v.String()}
	if !v.Decided() {
		return c
	}
	c.Status = metav1.ConditionFalse
	if v.Outcome == Succeeded {
		c.Status = metav1.ConditionTrue
	}
	c.Reason = strings.Map(func(r rune) rune {
		if isLetter(r) || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, cmp.Or(v.Reason, string(v.Outcome)))
	if !isLetter(rune(c.Reason[0])) {
		c.Reason = string(v.Outcome) + c.Reason
	}
	c.Reason = c.Reason[:min(len(c.Reason), maxConditionReason)]
	c.Message = strings.ToValidUTF8(v.Message[:min(len(v.Message), maxConditionMessage)], "")
	return c
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
