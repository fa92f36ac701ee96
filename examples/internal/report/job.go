package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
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
	Cause            cause.Kind   `json:"cause,omitempty"`
	Blame            cause.Blame  `json:"blame,omitempty"`
	Evidence         string       `json:"evidence,omitempty"`
	Active           int32        `json:"active"`
	Terminating      int32        `json:"terminating"`
	Succeeded        int32        `json:"succeeded"`
	Failed           int32        `json:"failed"`
	Suspended        bool         `json:"suspended,omitempty"`
	CompletedIndexes string       `json:"completedIndexes,omitempty"`
	FailedIndexes    string       `json:"failedIndexes,omitempty"`
	FinishedAt       time.Time    `json:"finishedAt,omitzero"`
	ExpiresAt        time.Time    `json:"expiresAt,omitzero"`
	RetryAt          time.Time    `json:"retryAt,omitzero"`
	RecheckAt        time.Time    `json:"recheckAt,omitzero"`
	Pods             []*podReport `json:"pods"`

	job *batchv1.Job
	// stock is Kubernetes' own verdict.
	stock policy.JobVerdict
}

func (j judge) job(job *batchv1.Job, pods []*corev1.Pod) (*jobReport, error) {
	if job.UID == "" && job.Status.Succeeded+job.Status.Failed > 0 {
		job, pods = asStored(job, pods)
	}
	v, err := verdictOn(j.evaluator, job, pods, j.now)
	if err != nil {
		return nil, err
	}
	r := &jobReport{
		objectName: nameOf(job), Outcome: v.Outcome, Stage: v.Stage, Reason: display.Printable(v.Reason), Message: display.Printable(v.Message),
		Active: v.Active, Terminating: v.Terminating, Succeeded: v.Succeeded, Failed: v.Failed, Suspended: ptr.Deref(job.Spec.Suspend, false),
		CompletedIndexes: v.CompletedIndexes, FailedIndexes: v.FailedIndexes,
		FinishedAt: moment(finishtime.Job(job).Time), ExpiresAt: moment(finishtime.JobExpiry(job)), RetryAt: moment(v.RetryAt), RecheckAt: moment(v.RecheckAt),
		Pods: make([]*podReport, len(pods)), job: job,
	}
	for i, pod := range pods {
		r.Pods[i] = j.pod(job, pod)
	}
	if r.stock, err = verdictOn(policy.Evaluator{}, job, pods, j.now); r.stock.Outcome != v.Outcome || r.stock.Reason != v.Reason {
		r.Kubernetes = sentences(string(r.stock.Outcome), r.stock.Reason)
	}
	r.Warnings = warningsOf(r.Pods)
	j.explainJob(r, v)
	return r, err
}

// verdictOn goes by the Job's own status if its Pods were left out of the dump.
func verdictOn(e policy.Evaluator, job *batchv1.Job, pods []*corev1.Pod, now time.Time) (policy.JobVerdict, error) {
	v, err := e.Job(job, pods, now)
	if len(pods) == 0 {
		v.Active, v.Terminating = job.Status.Active, ptr.Deref(job.Status.Terminating, 0)
		if v.Active > 0 && v.Stage == policy.Predicted && v.Reason == batchv1.JobReasonCompletionsReached {
			v.Outcome, v.Stage, v.Reason, v.Message = policy.Undecided, "", "", ""
		}
	}
	return v, err
}

// explainJob tells of the first failure, and then of what matters now if that is something else.
func (j judge) explainJob(r *jobReport, v policy.JobVerdict) {
	if v.Outcome == policy.Succeeded {
		r.Summary = j.whatNext(r, nil)
		return
	}
	var story []string
	lead := j.firstFailure(r)
	if lead != nil {
		r.FirstFailure = lead.Name
		story = append(story, j.describe(lead), markFollowers(lead, r.Pods, runsAllAtOnce(r.job)))
	}
	current := mostTelling(r.Pods, func(pod *podReport) bool {
		return pod.pod == v.Culprit && !pod.Follower && !r.deleted(pod) || v.Culprit == nil && pod.isWaiting() && (lead == nil || !pod.isOnItsWay())
	})
	if current != nil && current != lead {
		lead, story = current, append(story, j.describe(current))
	}
	if lead == nil && v.Reason == batchv1.JobReasonBackoffLimitExceeded {
		story = append(story, restartsOf(r.Pods))
	}
	if refusal := v.Cause; refusal.Kind == cause.CreateRefused {
		story = append(story, "The Job lacks Pods because "+wordings[refusal.Kind].what+", "+faultOf[refusal.Blame]+".")
		lead = &podReport{Cause: refusal.Kind, Blame: refusal.Blame, Evidence: display.Printable(refusal.Message), Advice: adviceFor(&corev1.Pod{}, refusal)}
	}
	if lead != nil {
		r.Cause, r.Blame, r.Evidence, r.Advice = lead.Cause, lead.Blame, lead.Evidence, lead.Advice
	}
	if v.Reason == batchv1.JobReasonDeadlineExceeded {
		r.Advice = cmp.Or(r.Advice, "Raise the Job's activeDeadlineSeconds, or find out what was slow.")
	}
	r.Summary = sentences(strings.Join(story, " "), j.whatNext(r, lead))
}

// firstFailure leaves out the Pods that the Job controller itself deleted.
func (j judge) firstFailure(jobs ...*jobReport) *podReport {
	var pods []*corev1.Pod
	reports := map[*corev1.Pod]*podReport{}
	for _, job := range jobs {
		for _, r := range job.Pods {
			if r.Cause != "" && !job.deleted(r) {
				pods, reports[r.pod] = append(pods, r.pod), r
			}
		}
	}
	first, _ := j.evidence.First(pods)
	return reports[first]
}

// deleted reports whether the Pod was deleted because this Job was suspended or had already failed.
func (r *jobReport) deleted(pod *podReport) bool {
	failure, recorded := condition.OfJob(r.job, batchv1.JobFailureTarget)
	return pod.Cause == cause.Deleted && (r.Suspended || r.Reason == batchv1.JobReasonDeadlineExceeded || recorded && !pod.Since.Before(failure.LastTransitionTime.Time))
}

// restartsOf tells of restarts in place, which use up a Job's retries although no Pod fails.
func restartsOf(pods []*podReport) string {
	for _, r := range pods {
		for _, s := range slices.Concat(r.pod.Status.InitContainerStatuses, r.pod.Status.ContainerStatuses) {
			if last := s.LastTerminationState.Terminated; last != nil && s.RestartCount > 0 {
				return fmt.Sprintf("The container %s of Pod %s was restarted %s, and last exited with code %d.", s.Name, r.Name, count(s.RestartCount, "time"), last.ExitCode)
			}
		}
	}
	return ""
}

var whyFailed = map[string]string{
	batchv1.JobReasonBackoffLimitExceeded:     "it has no retries left",
	batchv1.JobReasonDeadlineExceeded:         "it ran past its activeDeadlineSeconds",
	batchv1.JobReasonPodFailurePolicy:         "a rule of its podFailurePolicy says so",
	batchv1.JobReasonFailedIndexes:            "an index has no retries left",
	batchv1.JobReasonMaxFailedIndexesExceeded: "too many of its indexes have failed",
}

// whatNext says what Kubernetes will do by itself, whatever the rules say.
func (j judge) whatNext(r *jobReport, lead *podReport) string {
	v, spec := r.stock, &r.job.Spec
	switch why := cmp.Or(whyFailed[v.Reason], "of "+v.Reason); {
	case v.Outcome == policy.Succeeded && v.Stage == policy.Finished:
		return "The Job has succeeded."
	case v.Outcome == policy.Succeeded:
		return "Kubernetes will mark the Job as complete once all its Pods have ended."
	case v.Outcome == policy.Failed && v.Stage == policy.Finished:
		return sentences("Kubernetes has failed the Job because", why+".")
	case v.Outcome == policy.Failed:
		return sentences("Kubernetes will fail the Job because", why+".")
	case r.Suspended:
		return "The Job is suspended, so Kubernetes creates no Pods until it is resumed."
	case ptr.Deref(spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName:
		return sentences("Kubernetes leaves this Job to the controller", *spec.ManagedBy+".")
	case lead == nil && v.Active > 0:
		return fmt.Sprintf("The Job is running, with %s.", count(v.Active, "active Pod"))
	case lead == nil:
		return "The Job has no active Pod at the moment."
	case lead.Cause == cause.CreateRefused:
		return "Kubernetes will keep trying" + j.until(r.job)
	case lead.isOnItsWay():
		return ""
	case lead.Cause == cause.CrashLoop && !hasEnded(lead.pod):
		return "Kubernetes will keep restarting it until the Job has no retries left."
	case lead.Cause == cause.NodeLost && !hasEnded(lead.pod):
		return "Kubernetes cannot tell that the Pod has ended until the node comes back or is removed."
	case !hasEnded(lead.pod) && lead.pod.DeletionTimestamp == nil:
		return "Kubernetes will keep waiting for it" + j.until(r.job)
	}
	next := "Kubernetes goes on with the Job, and has counted " + count(v.Failed, "failure")
	if spec.BackoffLimitPerIndex == nil {
		next += fmt.Sprintf(" of the %d that are allowed", ptr.Deref(spec.BackoffLimit, 6))
	}
	return next + "."
}

func (j judge) until(job *batchv1.Job) string {
	if job.Spec.ActiveDeadlineSeconds == nil || job.Status.StartTime == nil {
		return ", with no time limit."
	}
	const longerThanAnyClock = 1 << 40
	return " until the Job's deadline at " + clock(time.Unix(job.Status.StartTime.Unix()+min(*job.Spec.ActiveDeadlineSeconds, longerThanAnyClock), 0), j.now) + "."
}
