package diagnose

import (
	"cmp"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/note"
	"github.com/jobverdict/jobverdict/policy/internal/oneline"
	"github.com/jobverdict/jobverdict/policy/internal/words"
)

// Event is what a controller records on a Job when it has acted on one of the Job's Pods.
type Event struct {
	// Type is Normal or Warning.
	Type, Reason, Note string
}

// EventOf returns the Event for an action that was taken on the Pod. Pass the Pod as it was before
// the action, and an Evaluator that has the Memory of the plan. Wait stands for a Pod that is held back.
// The Event is zero for any action but MarkPendingFailed, Unmark, Stop, ForceFail and Wait.
//
// Record it on the Job, with the Pod as the related object. [Job] then reads the cause from it once the Pod is gone.
func EventOf(e policy.Evaluator, job *batchv1.Job, pod *corev1.Pod, taken policy.Action, now time.Time) Event {
	if pod == nil {
		return Event{}
	}
	v := e.Pod(job, pod, now)
	ev := Event{Type: corev1.EventTypeWarning}
	what := fmt.Sprintf("Rule %s has deleted the Pod (expect %s).", v.Rule, cmp.Or(v.AfterDeletion, v.Action))
	switch {
	case taken == policy.Unmark:
		return Event{Type: corev1.EventTypeNormal, Reason: note.Unmarked, Note: v.Message()}
	case taken == policy.MarkPendingFailed && len(v.Conditions) > 0:
		ev.Reason, what = note.Marked, fmt.Sprintf("Rule %s has marked the Pod.", v.Rule)
	case taken == policy.MarkPendingFailed:
		ev.Reason = note.Deleted
	case taken == policy.Stop:
		ev.Reason = note.Stopped
	case taken == policy.ForceFail:
		ev.Reason = note.ForceFailed
	case taken == policy.Wait && pod.DeletionTimestamp != nil:
		ev.Reason, what = note.HeldBack,
			"Its time is up, but the Pod is left alone, because most Nodes of its zone are not ready."
	case taken == policy.Wait:
		ev.Reason, what = note.HeldBack,
			"Its time is up, but the Pod is left alone, because giving up on it would cost the Job too much."
	default:
		return Event{}
	}
	f := incident.Open(judge.Evaluator(e).Evidence()).Find(pod)
	f.Cause = v.Cause
	ev.Note = oneline.Whole(note.Write(v.Cause, what+" "+words.Describe(f)))
	return ev
}
