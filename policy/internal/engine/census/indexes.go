package census

import (
	"cmp"
	"fmt"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/internal/indexset"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

func (c *Census) readIndexes() (err error) {
	if !c.Judge.Spec.Indexed {
		return nil
	}
	c.RecordedIndexes, err = indexset.Parse(c.Job.Status.CompletedIndexes, c.Judge.Spec.Completions)
	if err != nil {
		return fmt.Errorf("status.completedIndexes: %w", err)
	}
	if !c.Judge.Spec.PerIndex {
		return nil
	}
	c.FailedIndexes, err = indexset.Parse(ptr.Deref(c.Job.Status.FailedIndexes, ""), c.Judge.Spec.Completions)
	if err != nil {
		return fmt.Errorf("status.failedIndexes: %w", err)
	}
	return nil
}

// freshIndexes returns the indexes that the Pods which are not yet counted complete or fail.
func (c *Census) freshIndexes() (completed, failed indexset.Set) {
	if !c.Judge.Spec.Indexed {
		return nil, nil
	}
	for _, p := range c.Pods {
		switch {
		case !p.IsAny(Succeeded|FailsIndex) || !p.Is(Tracked|Countable) || c.final:
		case p.Is(FailsIndex):
			failed = failed.Append(p.Index())
		case !p.Is(Listed):
			completed = completed.Append(p.Index())
		}
	}
	return completed, failed
}

// addIndexes keeps each index out of one of the two sets, which the API server
// demands and Kubernetes does not ensure. A recorded result stands, and between
// two new ones the success wins.
func (c *Census) addIndexes(completed, failed indexset.Set) {
	if !c.Judge.Spec.Indexed {
		return
	}
	c.CompletedIndexes = c.RecordedIndexes.Union(completed.Without(c.FailedIndexes))
	c.FailedIndexes = c.FailedIndexes.Union(failed).Without(c.CompletedIndexes)
	c.Succeeded = c.CompletedIndexes.Len()
}

// holdFailures picks, for each index that awaits a retry, the Pod whose counts the retry inherits.
func (c *Census) holdFailures() {
	if !c.Judge.Spec.PerIndex {
		return
	}
	for run := range Runs(c.Pods) {
		var held *Pod
		for i := range run {
			p := &run[i]
			if p.Is(Active) {
				held = nil
				break
			}
			if p.Is(Failed|Tracked|Countable) && (held == nil || byAttempt(p.Pod, held.Pod) > 0) {
				held = p
			}
		}
		if held != nil && !c.CompletedIndexes.Has(held.Index()) && !c.FailedIndexes.Has(held.Index()) {
			held.traits |= Held
		}
	}
}

func byAttempt(a, b *corev1.Pod) int {
	return cmp.Or(cmp.Compare(failuresBefore(a), failuresBefore(b)), byEnd(a, b))
}

// byEnd puts last the Pod that ended latest and, among equals, the first by name.
func byEnd(a, b *corev1.Pod) int {
	return cmp.Or(finishtime.ForBackoff(a).Time.Compare(finishtime.ForBackoff(b).Time), podstate.ByName(b, a))
}

func failuresBefore(pod *corev1.Pod) int64 {
	return int64(jobspec.CountedBefore(pod)) + int64(jobspec.IgnoredBefore(pod))
}
