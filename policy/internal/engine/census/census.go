// Package census is the one pass over a Job's Pods that verdicts and plans share.
package census

import (
	"errors"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/indexset"
)

// PassLimit is the most Pods that the Job controller creates, scales down or lists as uncounted in one pass.
const PassLimit = 500

// Census is a Job, its Pods and a Memory, added up at one time.
type Census struct {
	Judge judge.Judge
	Job   *batchv1.Job
	// Pods are the Job's own, each once. Those of an Indexed Job ascend by index.
	Pods []Pod

	Active, Ready, Terminating, Foreign int32
	// Succeeded and Failed are running totals: the status, and the Pods that it lacks.
	Succeeded, Failed, Ignored int32
	// CompletedIndexes includes RecordedIndexes, which are those in the status.
	CompletedIndexes, FailedIndexes, RecordedIndexes indexset.Set
	Uncounted                                        Uncounted

	// Due are the unfinished Pods that a clock says to act on, by name.
	Due []Due
	// HeldBack are the Pods whose time is up, but that are spared for now, by name.
	HeldBack []*corev1.Pod
	Outcome  Outcome
	// Openings are the Pods that may be created now. RetryAt is when a delayed one may be.
	Openings []Opening
	RetryAt  time.Time

	// awaitingProof counts the Pods that have the trait AwaitsProof.
	awaitingProof int32
	// standIn is nil for a stored Job.
	standIn *standIn
	// final means the Job is stored and finished, so that its counters no longer move.
	final bool
	// isDecided means that the Job's status holds an outcome.
	isDecided bool
	// next becomes the next Memory.
	next memory.State
	// NextDue is when the first clock that is still running runs out.
	NextDue time.Time
}

// Take adds up the Job. It fails only where no answer is safe.
func Take(e judge.Evaluator, job *batchv1.Job, pods []*corev1.Pod, now time.Time) (*Census, error) {
	if err := checkMode(job); err != nil {
		return nil, err
	}
	c := &Census{Judge: e.For(job, now), Job: job}
	if job.UID == "" {
		c.standIn = &standIn{}
	} else {
		stored := storedOutcome(job)
		c.final, c.isDecided = stored.Stage == Finished, stored.Settled
	}
	if err := c.readIndexes(); err != nil {
		return nil, fmt.Errorf("job %s/%s: %w", job.Namespace, job.Name, err)
	}
	c.readPods(pods)
	c.matchUncounted()
	c.limitFreeRetries()
	c.countUnfinished()
	fresh := c.addResults()
	completed, failed := c.freshIndexes()
	if c.standIn != nil {
		fresh, completed, failed = c.addWhatIsGone(completed, failed)
	}
	c.addToStatus(fresh)
	c.addIndexes(completed, failed)
	c.Outcome = c.decide()
	c.holdFailures() // also under an outcome, which a plan may not be able to act on yet
	if c.Outcome.Kind == Undecided {
		c.findOpenings()
	}
	c.awaitProof()
	c.runClocks()
	return c, nil
}

// ErrNilJob is the error for a nil Job.
var ErrNilJob = errors.New("the Job is nil")

func checkMode(job *batchv1.Job) error {
	switch {
	case job == nil:
		return ErrNilJob
	case job.Spec.CompletionMode == nil, *job.Spec.CompletionMode == batchv1.NonIndexedCompletion:
		return nil
	case *job.Spec.CompletionMode != batchv1.IndexedCompletion:
		return fmt.Errorf("job %s/%s: spec.completionMode %q is unknown", job.Namespace, job.Name, *job.Spec.CompletionMode)
	case job.Spec.Completions == nil:
		return fmt.Errorf("job %s/%s: spec.completions is required for an Indexed Job", job.Namespace, job.Name)
	}
	return nil
}
