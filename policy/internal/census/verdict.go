package census

import (
	"cmp"
	"strings"
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/judge"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
}

// VerdictOf sums up the census.
func VerdictOf[O, S ~string](c *Census) Verdict[O, S] {
	v := Verdict[O, S]{
		Outcome: O(c.Outcome.Kind), Stage: S(c.Outcome.Stage), Reason: c.Outcome.Reason, Message: c.Outcome.Message,
		RecheckAt: c.RecheckAt(c.Job.Status.StartTime), RetryAt: c.RetryAt,
		Active: c.Active, Ready: c.Ready, Terminating: c.Terminating,
		Succeeded: c.Succeeded, Failed: c.Failed, Ignored: c.Ignored, Foreign: c.Foreign,
		CompletedIndexes: c.CompletedIndexes.String(), FailedIndexes: c.FailedIndexes.String(),
		Culprit: c.culprit(),
	}
	for _, stall := range c.Stalls {
		if stall.Action == judge.MarkPendingFailed {
			v.Overdue = append(v.Overdue, stall.Pod)
		}
	}
	return v
}

// RecheckAt returns the first time at which a clock runs out, for a Job with that start time.
func (c *Census) RecheckAt(start *metav1.Time) time.Time {
	deadline, _ := c.deadline(start)
	switch o := c.Outcome; {
	case o.Kind == Undecided:
		return earliest(deadline, earliest(c.RetryAt, c.nextStallDue))
	case o.Stage == Predicted && (o.Kind == Success || o.isFromIndexes()):
		return deadline // it outranks these until they are stored
	}
	return time.Time{}
}

// RequeueAfter turns a time into a wait: at least a second, and zero for never.
func RequeueAfter(at, now time.Time) time.Duration {
	if at.IsZero() {
		return 0
	}
	return max(at.Sub(now), time.Second)
}

func (c *Census) culprit() *corev1.Pod {
	switch reason := c.Outcome.Reason; {
	case c.Outcome.Kind != Failure:
		return nil
	case strings.HasPrefix(reason, batchv1.JobReasonPodFailurePolicy):
		return c.fatal
	case reason == MaxIgnoredExceeded:
		return c.greatest(byEnd, func(p Pod) bool { return p.Is(Ignored | Countable) })
	case c.Outcome.isFromIndexes():
		return c.greatest(byEnd, func(p Pod) bool { return p.Is(FailsIndex | Countable) })
	case reason != batchv1.JobReasonBackoffLimitExceeded:
		return nil
	case c.restartsUsedUp():
		return c.greatest(byRestarts, func(Pod) bool { return true })
	}
	// Once the outcome is stored, a deleted Pod is more likely its victim than its cause.
	return c.greatest(byEnd, func(p Pod) bool {
		return p.Is(Failed|Countable) && !p.Is(Ignored) && (c.Outcome.Stage == Predicted || p.DeletionTimestamp == nil)
	})
}

func byRestarts(a, b *corev1.Pod) int {
	return cmp.Or(cmp.Compare(restarts(a), restarts(b)), ByName(b, a))
}

func (c *Census) greatest(order func(a, b *corev1.Pod) int, include func(Pod) bool) (greatest *corev1.Pod) {
	for _, p := range c.Pods {
		if include(p) && (greatest == nil || order(p.Pod, greatest) > 0) {
			greatest = p.Pod
		}
	}
	return greatest
}
