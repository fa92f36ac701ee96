package census

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// culprit returns the Pod whose failure failed the Job, if it is among the Pods.
func (c *Census) culprit() *corev1.Pod {
	switch reason := c.Outcome.Reason; {
	case c.Outcome.Kind != Failure:
		return nil
	case strings.HasPrefix(reason, batchv1.JobReasonPodFailurePolicy):
		return c.namedInMessage(c.failuresInOrder(Fatal, 0))
	case reason == MaxIgnoredExceeded:
		return c.crossing(ptr.Deref(c.Judge.Rules.MaxIgnored, 0), c.Ignored, c.failuresInOrder(Ignored|Countable, 0))
	case reason == batchv1.JobReasonMaxFailedIndexesExceeded:
		return c.crossing(ptr.Deref(c.Job.Spec.MaxFailedIndexes, 0),
			c.FailedIndexes.Len(), c.failuresInOrder(FailsIndex|Countable, 0))
	case reason == batchv1.JobReasonFailedIndexes: // One failed index is enough for this.
		return c.crossing(0, 0, c.failuresInOrder(FailsIndex|Countable, 0))
	case reason != batchv1.JobReasonBackoffLimitExceeded:
		return nil
	case c.restartsUsedUp():
		return slices.MaxFunc(c.Pods, func(a, b Pod) int {
			return cmp.Or(cmp.Compare(restarts(a.Pod), restarts(b.Pod)), podstate.ByName(b.Pod, a.Pod))
		}).Pod
	}
	return c.crossing(c.Judge.Spec.BackoffLimit, c.Failed, c.failuresInOrder(Failed|Countable, Ignored))
}

type failure struct {
	pod  *corev1.Pod
	kind cause.Kind
	at   time.Time
}

// failuresInOrder returns the Pods that have all the traits and none of the excluded, the first to fail first.
func (c *Census) failuresInOrder(traits, excluded Traits) (failures []failure) {
	for _, p := range c.Pods {
		if p.Is(traits) && !p.IsAny(excluded) {
			s := c.Judge.SubjectForCounting(p.Pod)
			failures = append(failures,
				failure{p.Pod, s.Cause().Kind, cmp.Or(s.Cause().Since, finishtime.ForBackoff(p.Pod).Time)})
		}
	}
	// Within one second, a plain exit is more likely to follow from another failure, and a delete from the Job's.
	followers := []cause.Kind{cause.ExitCode, cause.Deleted}
	slices.SortFunc(failures, func(a, b failure) int {
		if order := a.at.Compare(b.at); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(slices.Index(followers, a.kind), slices.Index(followers, b.kind)),
			podstate.ByName(a.pod, b.pod))
	})
	return failures
}

// withoutVictims drops the Pods that were deleted because the Job had failed.
func (c *Census) withoutVictims(failures []failure) []failure {
	return slices.DeleteFunc(failures, func(f failure) bool {
		return c.Outcome.Settled && f.kind == cause.Deleted && !f.at.Before(c.Outcome.At)
	})
}

// crossing returns the failure that took the total past the limit.
func (c *Census) crossing(limit, total int32, failures []failure) *corev1.Pod {
	// The failures that are gone are taken to be the oldest. But a Job with a stored outcome
	// deletes its running Pods and counts them, so its total says nothing about what came before.
	position := int(limit)
	if c.Outcome.Stage == Predicted {
		position -= max(int(total)-len(failures), 0)
	}
	failures = c.withoutVictims(failures)
	if len(failures) == 0 {
		return nil
	}
	return failures[min(max(position, 0), len(failures)-1)].pod
}

// namedInMessage returns the Pod that the Job's message names. If the message names none, it returns the first.
func (c *Census) namedInMessage(failures []failure) *corev1.Pod {
	for _, f := range failures {
		if strings.Contains(c.Outcome.Message, "od "+f.pod.Namespace+"/"+f.pod.Name+" ") {
			return f.pod
		}
	}
	failures = c.withoutVictims(failures)
	if len(failures) == 0 || strings.Contains(c.Outcome.Message, "od "+failures[0].pod.Namespace+"/") {
		return nil
	}
	return failures[0].pod
}
