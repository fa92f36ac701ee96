package census

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Verdict converts to a policy.JobVerdict, where its fields are documented. The
// type parameters are that package's Outcome and Stage, which this one cannot import.
type Verdict[O, S ~string] struct {
	Outcome                         O
	Stage                           S
	Reason, Message                 string
	RecheckAt                       time.Time
	RetryAt                         time.Time
	Active, Ready, Terminating      int32
	Succeeded, Failed, Ignored      int32
	Foreign                         int32
	CompletedIndexes, FailedIndexes string
	Culprit                         *corev1.Pod
	Overdue                         []*corev1.Pod
	Stop, ForceFail                 []*corev1.Pod
	Cause                           cause.Cause
	HeldBack                        []*corev1.Pod
}

// VerdictOf sums up the census.
func VerdictOf[O, S ~string](c *Census) Verdict[O, S] {
	v := Verdict[O, S]{
		Outcome: O(c.Outcome.Kind), Stage: S(c.Outcome.Stage), Reason: c.Outcome.Reason, Message: c.Outcome.Message,
		RecheckAt: c.RecheckAt(c.Job.Status.StartTime), RetryAt: c.RetryAt,
		Active: c.Active, Ready: c.Ready, Terminating: c.Terminating,
		Succeeded: c.Succeeded, Failed: c.Failed, Ignored: c.Ignored, Foreign: c.Foreign,
		CompletedIndexes: c.CompletedIndexes.String(), FailedIndexes: c.FailedIndexes.String(),
		Culprit: c.culprit(), HeldBack: c.HeldBack,
	}
	if v.Culprit != nil {
		v.Cause = c.Judge.Evidence.Of(v.Culprit)
	} else if len(c.Openings) > 0 {
		v.Cause = c.Judge.Evidence.OfJob(c.Job)
	}
	for _, due := range c.Due {
		switch due.Action {
		case judge.MarkPendingFailed:
			v.Overdue = append(v.Overdue, due.Pod)
		case judge.Stop:
			v.Stop = append(v.Stop, due.Pod)
		case judge.ForceFail:
			v.ForceFail = append(v.ForceFail, due.Pod)
		default:
		}
	}
	return v
}

// RecheckAt returns the first time at which a clock runs out, for a Job with that start time.
func (c *Census) RecheckAt(start *metav1.Time) time.Time {
	deadline, _ := c.deadline(start)
	switch o := c.Outcome; {
	case o.Kind == Undecided:
		return podstate.Earliest(deadline, podstate.Earliest(c.RetryAt, c.NextDue))
	case !o.Settled && (o.Kind == Success || o.isFromIndexes()):
		return podstate.Earliest(deadline, c.NextDue) // The deadline outranks these until they are stored.
	}
	return c.NextDue
}

// RequeueAfter turns a time into a wait: at least a second, and zero for never.
func RequeueAfter(at, now time.Time) time.Duration {
	if at.IsZero() {
		return 0
	}
	return max(at.Sub(now), time.Second)
}
