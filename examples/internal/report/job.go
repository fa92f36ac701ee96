package report

import (
	"cmp"
	"errors"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
)

type jobReport struct {
	objectName
	answer
	Outcome policy.Outcome `json:"outcome"`
	Stage   policy.Stage   `json:"stage,omitempty"`
	Reason  string         `json:"reason,omitempty"`
	Message string         `json:"message,omitempty"`
	// Kubernetes is set only if it would reach another outcome, or the same for another reason.
	Kubernetes string `json:"kubernetesAlone,omitempty"`
	// FirstFailure names the Pod that failed first.
	FirstFailure string `json:"firstFailure,omitempty"`
	// Cause, Blame and Evidence are those of the trouble that the advice is for.
	Cause    cause.Kind  `json:"cause,omitempty"`
	Blame    cause.Blame `json:"blame,omitempty"`
	Evidence string      `json:"evidence,omitempty"`
	lastOutput
	Active           int32     `json:"active"`
	Terminating      int32     `json:"terminating"`
	Succeeded        int32     `json:"succeeded"`
	Failed           int32     `json:"failed"`
	Suspended        bool      `json:"suspended,omitempty"`
	Deleted          bool      `json:"deleted,omitempty"`
	CompletedIndexes string    `json:"completedIndexes,omitempty"`
	FailedIndexes    string    `json:"failedIndexes,omitempty"`
	FinishedAt       time.Time `json:"finishedAt,omitzero"`
	ExpiresAt        time.Time `json:"expiresAt,omitzero"`
	RetryAt          time.Time `json:"retryAt,omitzero"`
	RecheckAt        time.Time `json:"recheckAt,omitzero"`
	// Queue is what Kueue's Workload says, unless that is admitted.
	Queue string `json:"queue,omitempty"`
	// LostDeviceSeconds has, for each kind of device, the amount times the run time of the failed Pods that are in the input.
	LostDeviceSeconds map[string]float64 `json:"lostDeviceSeconds,omitempty"`
	// Attempts has the Pods in the order of time, also those that only Events still show.
	Attempts []attemptReport `json:"attempts,omitempty"`
	Pods     []*podReport    `json:"pods"`

	job   *batchv1.Job
	group *groupReport
	// diagnosis is what the answer was taken from.
	diagnosis diagnose.Diagnosis
	isOverdue bool
	// isToldByOwner means that the answer has been replaced by one that speaks of the Job's owner.
	isToldByOwner bool
}

func (j *judge) job(job *batchv1.Job, pods []*corev1.Pod) (*jobReport, error) {
	isDeleted := j.objects.Deleted[job.UID] || job.DeletionTimestamp != nil
	if isDeleted {
		job = j.asItEnded(job)
	}
	if job.UID == "" && job.Status.Succeeded+job.Status.Failed > 0 {
		job, pods = asStored(job, pods)
	}
	j = j.remembering(job, pods)
	d, err := diagnose.Job(j.evaluator, job, pods, j.now)
	if err != nil {
		return nil, err
	}
	v, stock := d.Verdict, d.Verdict
	if len(pods) > 0 { // Rules act only on Pods.
		stock, err = policy.EvaluateJob(job, pods, j.now)
	}
	r := &jobReport{
		objectName: nameOf(job), answer: answerOf(&d), Outcome: v.Outcome, Stage: v.Stage, Reason: display.Printable(v.Reason), Message: display.Printable(v.Message),
		FirstFailure: j.firstFailure(pods, &d), Cause: d.Cause.Kind, Blame: d.Cause.Blame, Evidence: masked(d.Cause.Message), lastOutput: lastOutputOf(&d.Cause),
		Active: v.Active, Terminating: v.Terminating, Succeeded: v.Succeeded, Failed: v.Failed, Suspended: ptr.Deref(job.Spec.Suspend, false), Deleted: isDeleted,
		CompletedIndexes: v.CompletedIndexes, FailedIndexes: v.FailedIndexes,
		FinishedAt: inUTC(finishtime.Job(job).Time), ExpiresAt: inUTC(finishtime.JobExpiry(job)), RetryAt: inUTC(v.RetryAt), RecheckAt: inUTC(v.RecheckAt),
		Pods: make([]*podReport, len(pods)), job: job, diagnosis: d, isOverdue: len(v.Overdue) > 0,
	}
	if stock.Outcome != v.Outcome || stock.Reason != v.Reason {
		r.Kubernetes = sentences(string(stock.Outcome), stock.Reason)
	}
	verdicts, podsErr := j.evaluator.Pods(job, pods, j.now)
	for i, verdict := range verdicts {
		r.Pods[i] = j.podWith(job, pods[i], &verdict)
	}
	markFollowers(r.Pods, d.Followers)
	if isDeleted || r.Suspended {
		markDeletesSince(stoppedAt(job), r.Pods)
	}
	r.Attempts, r.LostDeviceSeconds = j.attempts(job, r.Pods), lostDeviceSeconds(r.Pods)
	if waits := j.queueOf(job.UID, r.Evidence); !v.Decided() {
		r.Queue, r.Summary, r.Advice = waits.says, sentences(r.Summary, waits.says), cmp.Or(waits.advice, r.Advice)
	}
	if isDeleted && !v.Decided() {
		r.answer, r.RetryAt, r.RecheckAt = answer{Summary: "The Job was deleted before it had finished, so it never will."}, time.Time{}, time.Time{}
	}
	return r, errors.Join(err, podsErr)
}

// stoppedAt returns when the Job was deleted or suspended. It is zero if that is not known.
func stoppedAt(job *batchv1.Job) time.Time {
	if job.DeletionTimestamp != nil {
		return job.DeletionTimestamp.Time
	}
	if suspended, _ := condition.OfJob(job, batchv1.JobSuspended); suspended.Status == corev1.ConditionTrue {
		return suspended.LastTransitionTime.Time
	}
	return time.Time{}
}

func lostDeviceSeconds(pods []*podReport) map[string]float64 {
	lost := map[string]float64{}
	for _, r := range pods {
		for resource, amount := range r.Devices {
			if r.pod.Status.Phase == corev1.PodFailed && !r.StoppedByOwner {
				lost[resource] += amount * float64(r.RunSeconds)
			}
		}
	}
	return lost
}

// asItEnded adds the outcome that a deleted Job's Events tell. With a TTL of zero, a Job is gone as soon as it has one.
func (j *judge) asItEnded(job *batchv1.Job) *batchv1.Job {
	for _, ev := range j.eventsAbout(job) {
		c, isOutcome := condition.InJobEvent(ev)
		if !isOutcome {
			continue
		}
		if !condition.JobHas(job, c.Type) {
			job = job.DeepCopy()
			job.Status.Active = 0
			job.Status.Conditions, _ = condition.SetForJob(job.Status.Conditions, c, finishtime.Event(ev))
		}
		break
	}
	return job
}
