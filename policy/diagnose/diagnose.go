// Package diagnose says in plain sentences what is wrong with a Job or a group of Pods,
// whose fault that is, and what to try. It decides nothing, and its wording may change.
//
// Give the Evaluator evidence with [policy.Evaluator.WithEvidence]. Without Events and
// Nodes, a missing Secret looks like a slow start, and a failed GPU like a bug in the program.
package diagnose

import (
	"cmp"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/oneline"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/words"
)

// Diagnosis is what a person needs to know first. Each text is one printable line. Compare Diagnoses with cmp.Diff.
type Diagnosis struct {
	// Pod is the one to look at. It is nil if all is well, or if that Pod is gone.
	Pod *corev1.Pod
	// Cause is the cause that the summary tells of. It is zero if there is none.
	Cause cause.Cause
	// Summary says what happened and whose fault it is. It has no elapsed time, so a status that holds it stays still.
	// It may quote a line of a log, so store only the summary of [Diagnosis.Redacted].
	Summary string
	// Advice says what to try. It is empty if there is nothing to do.
	Advice string
	// Doubt says why the blame Workload may be wrong after all: the Pod's node is a suspect, or the
	// evidence lacks that Node. It is a part of Summary, and is empty if there is no such doubt.
	Doubt string
	// Followers are the Pods that probably failed only because that one did, by name.
	Followers []*corev1.Pod
	// Warnings tell of results that Kubernetes accepted but that may be wrong, such
	// as a success under a drain or an OOM kill. For a Job they include those of [Lint].
	Warnings []string
	// Healthy is True if all is well, False if something has failed or is stuck,
	// and Unknown while the work is queued or starting.
	Healthy metav1.ConditionStatus
	// Verdict is the verdict that the summary of a Job tells of. It is zero for the Pods of any other owner.
	// If no Pod was given, its counts of active and terminating Pods are those in the Job's status.
	Verdict policy.JobVerdict
}

// Condition converts the diagnosis to a valid condition of that type, for the status of your own resource.
// Its status is Healthy, and its reason is the kind of the cause if there is one.
// Pass it to meta.SetStatusCondition, which supplies the transition time.
// Its message is that of [Diagnosis.Redacted], so it has no text from a log.
func (d Diagnosis) Condition(conditionType string) metav1.Condition {
	d = d.Redacted()
	c := metav1.Condition{Type: conditionType, Status: d.Healthy, Reason: "AllIsWell", Message: oneline.ForCondition(
		oneline.Whole(d.Summary + " " + d.Advice))}
	switch d.Healthy {
	case metav1.ConditionTrue:
	case metav1.ConditionFalse:
		c.Reason = "Failed"
	default:
		c.Status, c.Reason = metav1.ConditionUnknown, "Waiting"
	}
	c.Reason = oneline.Reason(cmp.Or(string(d.Cause.Kind), c.Reason), c.Reason)
	return c
}

// Pods explains the Pods of any owner but a Job, such as one attempt of a training run.
// It never speaks of a Job's fields.
//
// It tells of the Pod that [cause.Evidence.First] finds.
// If none has failed, it tells of the one that is most clearly stuck.
func Pods(e policy.Evaluator, pods []*corev1.Pod, now time.Time) Diagnosis {
	members := incident.Open(judge.Evaluator(e).Evidence()).Members(podstate.Distinct(pods))
	return Diagnosis(words.Attempt(e, members, owner.MayBeGang, now))
}

// Job explains the Job, whoever manages it. It returns the same errors as [policy.Evaluator.Job].
//
// It tells of what holds the Job up now, or else of the failure that decided it, or else of the first failure. Pods
// that are gone are explained from their Events, for as long as those are kept. They are never counted.
func Job(e policy.Evaluator, job *batchv1.Job, pods []*corev1.Pod, now time.Time) (Diagnosis, error) {
	c, err := census.Take(judge.Evaluator(e), job, pods, now)
	if err != nil {
		return Diagnosis{}, err
	}
	o := owner.OfJob(job, make([]*corev1.Pod, len(c.Pods)))
	for i := range c.Pods {
		o.Pods[i] = c.Pods[i].Pod
	}
	return Diagnosis(words.Job(c, o, incident.Open(c.Judge.Evidence).Read(o, now)[o])), nil
}
