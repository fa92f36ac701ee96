package report

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/workload"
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
	// LostDeviceSeconds has, for each kind of device,
	// the amount times the run time of the failed Pods that are in the input.
	LostDeviceSeconds map[corev1.ResourceName]int64 `json:"lostDeviceSeconds,omitempty"`
	// Attempts has the Pods in the order of time, also those that only Events still show.
	Attempts []*attemptReport `json:"attempts,omitempty"`
	Pods     []*podReport     `json:"pods"`

	job   *batchv1.Job
	group *groupReport
	// diagnosis is what the answer was taken from.
	diagnosis diagnose.Diagnosis
	isOverdue bool
	// state is the outcome in a word for people.
	state string
}

func (j *judge) job(job *batchv1.Job, w *workload.Workload) (*jobReport, error) {
	pods := make([]*corev1.Pod, len(w.Pods))
	for i := range w.Pods {
		pods[i] = w.Pods[i].Pod
	}
	stock, err := policy.EvaluateJob(job, pods, j.now)
	if err != nil {
		return nil, err
	}
	j = j.remembering(job, pods)
	d, v := &w.Diagnosis, w.Diagnosis.Verdict
	if j.memories != nil { // The clocks of the rules then go by the earlier looks.
		timed, _ := j.evaluator.Job(job, pods, j.now) // Its error is the same.
		v.Overdue, v.RecheckAt = timed.Overdue, timed.RecheckAt
	}
	r := &jobReport{
		objectName: nameOf(job), answer: answerOf(d), Queue: w.Queue, job: job, diagnosis: *d,
		Cause: d.Cause.Kind, Blame: d.Cause.Blame, Evidence: masked(d.Cause.Message), lastOutput: lastOutputOf(&d.Cause),
		Suspended: ptr.Deref(job.Spec.Suspend, false), Deleted: job.DeletionTimestamp != nil,
		FinishedAt: inUTC(finishtime.Job(job).Time), ExpiresAt: inUTC(finishtime.JobExpiry(job)),
		Pods: make([]*podReport, len(pods)), LostDeviceSeconds: map[corev1.ResourceName]int64{},
	}
	r.setVerdict(&v)
	_, r.state = stateOf(w)
	if r.Outcome == policy.Undecided && r.Deleted {
		r.state = "Deleted"
	} else if r.Outcome == policy.Undecided && r.Suspended {
		r.state = "Suspended"
	}
	if rulesMatter := len(pods) > 0 && !r.Deleted; rulesMatter &&
		(stock.Outcome != v.Outcome || stock.Reason != v.Reason) {
		r.Kubernetes = sentences(string(stock.Outcome), stock.Reason)
	}

	verdicts, err := j.evaluator.Pods(job, pods, j.now)
	for i := range verdicts {
		r.Pods[i] = j.podWith(job, &w.Pods[i], &verdicts[i])
		for resource, seconds := range w.Pods[i].LostDeviceSeconds {
			r.LostDeviceSeconds[resource] += seconds
		}
	}
	isFirst := func(pod *corev1.Pod) bool { return pod.Name == w.Incidents[0].Culprit }
	if len(w.Incidents) > 0 && d.Healthy != metav1.ConditionTrue && slices.ContainsFunc(pods, isFirst) {
		r.FirstFailure = display.Printable(w.Incidents[0].Culprit)
	}
	r.Attempts = j.attempts(job, r.Pods)
	return r, err
}

func (r *jobReport) setVerdict(v *policy.JobVerdict) {
	r.Outcome, r.Stage, r.Reason, r.Message = v.Outcome, v.Stage, display.Printable(v.Reason), display.Printable(v.Message)
	r.Active, r.Terminating, r.Succeeded, r.Failed = v.Active, v.Terminating, v.Succeeded, v.Failed
	r.CompletedIndexes, r.FailedIndexes, r.isOverdue = v.CompletedIndexes, v.FailedIndexes, len(v.Overdue) > 0
	if !r.Deleted {
		r.RetryAt, r.RecheckAt = inUTC(v.RetryAt), inUTC(v.RecheckAt)
	}
}
