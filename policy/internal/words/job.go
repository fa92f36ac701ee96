package words

import (
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Job tells of a Job. The census is that of its Pods.
func Job(c *census.Census, o *owner.Owner, members []*incident.Member) Diagnosis {
	g, job := newGroup(&c.Judge, members), o.Job()
	g.job = job
	j := jobGroup{group: g, owner: o, verdict: policy.JobVerdict(census.VerdictOf[policy.Outcome, policy.Stage](c))}
	if len(g.members) == 0 {
		believeStatus(&j.verdict, &job.Status)
	}
	d := j.diagnose()
	d.Verdict = j.verdict
	d.Warnings = slices.Concat(g.warnings(), j.warnOfStoppedSuccess(), Lint(job))
	if job.UID == "" && len(d.Followers) > 0 {
		d.Warnings = append(d.Warnings, "A stand-in Job counts each follower as one more failure. "+
			"If these Pods live and die together, judge them with package gang.")
	}
	return d
}

// believeStatus is for a caller that may have left the Pods out. Reaching the completions also
// needs every active Pod gone. A success policy does not, so its outcome stands.
func believeStatus(v *policy.JobVerdict, status *batchv1.JobStatus) {
	v.Active, v.Terminating = status.Active, ptr.Deref(status.Terminating, 0)
	if v.Active > 0 && v.Stage == policy.Predicted && v.Reason == batchv1.JobReasonCompletionsReached {
		v.Outcome, v.Stage, v.Reason, v.Message = policy.Undecided, "", "", ""
	}
}

type jobGroup struct {
	*group
	verdict policy.JobVerdict
	owner   *owner.Owner
}

func (j *jobGroup) diagnose() Diagnosis {
	v := &j.verdict
	switch {
	case v.Outcome == policy.Succeeded:
		return Diagnosis{Summary: j.whatNext(nil), Healthy: metav1.ConditionTrue}
	case v.Outcome == policy.Undecided && j.job.DeletionTimestamp != nil &&
		!slices.ContainsFunc(j.members, (*member).hasFailedItself):
		return j.deletion()
	case v.Outcome == policy.Undecided && j.Spec.Suspended:
		return j.suspension(j.owner)
	case v.Cause.Kind == cause.CreateRefused:
		summary := sentences("The Job lacks Pods because", whatHappened(&v.Cause)+",", whoseFault(v.Cause.Blame),
			quote(&v.Cause), "Kubernetes will keep trying"+j.until())
		return Diagnosis{Cause: v.Cause, Summary: summary, Advice: j.adviseOnRefusal(v.Cause), Healthy: metav1.ConditionFalse}
	}
	s, earlier := j.story()
	d := Diagnosis{Healthy: metav1.ConditionTrue}
	switch {
	case s.lead != nil && !j.has(s.lead):
		summary := sentences("Its Pods probably failed only because Pod", s.lead.Name, "of the same workload did.")
		return Diagnosis{Cause: s.lead.Cause, Summary: summary, Healthy: metav1.ConditionFalse}
	case s.lead != nil:
		d = j.tell(s)
	case v.Outcome == policy.Failed:
		d.Healthy, d.Summary = metav1.ConditionFalse, j.quoteTheRule()
	case v.Active == 0, len(j.members) == 0:
		d.Healthy = metav1.ConditionUnknown
	}
	if earlier != nil {
		earlier.doubt = j.facts.DoubtAbout(&earlier.Finding)
		d.Summary = sentences(d.Summary, "Earlier,", describe(earlier))
	}
	if v.Reason == batchv1.JobReasonDeadlineExceeded && (s.lead == nil || s.lead.isOnlySlow()) {
		d.Advice = j.adviseOnDeadline()
	}
	d.Summary = sentences(d.Summary, j.whatNext(s.lead), j.whatIsMissing(s.lead))
	return d
}

// has is false of a Pod of another Job of the same workload.
func (j *jobGroup) has(m *member) bool {
	return slices.ContainsFunc(j.all, func(own *incident.Member) bool { return incident.ByName(own, m.Member) == 0 })
}

func (m *member) hasFailedItself() bool { return m.hasIncident() && m.Stop == incident.NotStopped }

func (j *jobGroup) deletion() Diagnosis {
	d := Diagnosis{
		Summary: "The Job was deleted before it had finished, so it never will.", Healthy: metav1.ConditionUnknown,
	}
	if above := j.owner.Parent; above != nil && above.Shape() != owner.Schedule {
		d.Summary = sentences("The Job of this", above.Kind, "is being deleted, and has not failed by itself.")
	}
	return d
}

func (j *jobGroup) adviseOnDeadline() string {
	ranBeforeItWent := slices.ContainsFunc(j.facts.Gone(j.owner), func(m *incident.Member) bool { return m.Cause.Ran })
	if ranBeforeItWent || slices.ContainsFunc(j.members, func(m *member) bool { return podstate.HasAppRun(m.Pod) }) {
		return "Raise the Job's activeDeadlineSeconds, or find out what was slow."
	}
	return "Nothing shows that the Job's work ever began, so find out what used up its time."
}

// quoteTheRule gives what Kubernetes wrote about a Pod that is gone.
func (j *jobGroup) quoteTheRule() string {
	if !strings.HasPrefix(j.verdict.Reason, batchv1.JobReasonPodFailurePolicy) {
		return ""
	}
	return strings.TrimSuffix(j.verdict.Message, ".") + "."
}
