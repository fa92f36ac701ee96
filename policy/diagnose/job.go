package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// Job explains the Job, whoever manages it. It returns the same errors as [policy.Evaluator.Job].
//
// It tells of what holds the Job up now, or else of the failure that decided it, or else of the first failure. Pods
// that are gone are explained from their Events, for as long as those are kept. They are never counted.
func Job(e policy.Evaluator, job *batchv1.Job, pods []*corev1.Pod, now time.Time) (Diagnosis, error) {
	g, c, err := readGroup(e, job, pods, now)
	if err != nil {
		return Diagnosis{}, err
	}
	j := jobGroup{group: g, verdict: policy.JobVerdict(census.VerdictOf[policy.Outcome, policy.Stage](c))}
	if len(g.members) == 0 {
		believeStatus(&j.verdict, &job.Status)
	}
	d := j.diagnose()
	d.Verdict = j.verdict
	d.Warnings = append(g.warnings(), Lint(job)...)
	if job.UID == "" && len(d.Followers) > 0 {
		d.Warnings = append(d.Warnings, "A stand-in Job counts each follower as one more failure. If these Pods live and die together, judge them with package gang.")
	}
	return d, nil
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
	// anyRan is whether the Events show that a Pod which is gone had started.
	anyRan bool
}

func (j *jobGroup) diagnose() Diagnosis {
	v := &j.verdict
	switch {
	case v.Outcome == policy.Succeeded:
		return Diagnosis{Summary: j.whatNext(nil), Healthy: metav1.ConditionTrue}
	case v.Outcome == policy.Undecided && j.Spec.Suspended:
		return j.suspension()
	case v.Cause.Kind == cause.CreateRefused:
		refusal := &member{podFinding: podFinding{Cause: v.Cause}}
		return Diagnosis{Cause: v.Cause, Advice: j.advise(refusal, fit{}), Healthy: metav1.ConditionFalse, Summary: sentences(
			"The Job lacks Pods because", whatHappened(&v.Cause)+",", whoseFault(v.Cause.Blame), quote(&v.Cause), "Kubernetes will keep trying"+j.until())}
	}
	s, earlier := j.story()
	d := Diagnosis{Healthy: metav1.ConditionTrue}
	switch {
	case s.lead != nil:
		d = j.tell(s)
	case v.Outcome == policy.Failed:
		d.Healthy, d.Summary = metav1.ConditionFalse, j.quoteTheRule()
	case v.Active == 0, len(j.members) == 0:
		d.Healthy = metav1.ConditionUnknown
	}
	if earlier != nil {
		earlier.doubt = j.doubtAbout(earlier)
		d.Summary = sentences(d.Summary, "Earlier,", describe(earlier))
	}
	if v.Reason == batchv1.JobReasonDeadlineExceeded && (s.lead == nil || s.lead.isOnlySlow()) {
		d.Advice = j.adviseOnDeadline()
	}
	d.Summary = sentences(d.Summary, j.whatNext(s.lead), j.whatIsMissing(s.lead))
	return d
}

// story finds what to tell of. If that is a trouble which goes on, it also returns the failure before it.
func (j *jobGroup) story() (_ story, earlier *member) {
	v, own := &j.verdict, only(j.members, func(m *member) bool { return !j.hasDeleted(m) })
	failure, past := j.first(own), []*member(nil)
	if failure != nil && !failure.HasFailed() && !slices.Contains(own, failure) { // storyAround finds it again, if the Pods are a gang.
		failure = j.first(only(own, (*member).HasFailed))
	}
	if failure != nil || v.Outcome == policy.Failed || v.Failed > 0 && v.Active == 0 {
		past, j.anyRan = j.goneMembers()
		past = only(past, func(m *member) bool { return !j.hasDeleted(m) && !j.wasSuspendedAway(m) })
	}
	if v.Outcome == policy.Failed {
		for _, m := range only(j.members, func(m *member) bool { return j.hasDeleted(m) || m.is(v.Culprit) && m.Cause.Kind == "" }) {
			if before := j.beforeItsEnd(m); before != nil {
				past = append(past, before)
			}
		}
	}
	var s story
	if decisive := cmp.Or(j.culprit(slices.Concat(own, past)), failure, latest(past)); decisive != nil {
		s = j.storyAround(decisive, slices.Concat(j.members, only(past, func(m *member) bool { return m.isGone })))
	}
	var present *member
	if v.Outcome == policy.Undecided {
		present = mostTelling(own)
	} else if v.Reason == batchv1.JobReasonDeadlineExceeded { // The time went on whatever was stuck at the end.
		present = mostTelling(only(slices.Concat(own, past), func(m *member) bool { return m.Cause.Kind.IsStall() }))
	}
	switch {
	case present == nil, present == s.lead, s.lead != nil && (present.isOnItsWay() || s.lead.goesOn()):
		return s, nil
	case s.lead == nil, s.lead.Cause.Kind == present.Cause.Kind:
		return story{lead: present}, nil
	}
	return story{lead: present}, s.lead
}

// hasDeleted reports whether the Pod was deleted because the Job had already failed, or was itself deleted.
func (j *jobGroup) hasDeleted(m *member) bool {
	failure, recorded := condition.OfJob(j.job, batchv1.JobFailureTarget)
	isAfterFailure := j.verdict.Reason == batchv1.JobReasonDeadlineExceeded || recorded && !m.Cause.Since.Before(failure.LastTransitionTime.Time)
	isAfterDeletion := j.job.DeletionTimestamp != nil && !m.Cause.Since.Before(j.job.DeletionTimestamp.Time)
	return m.Cause.Kind == cause.Deleted && (isAfterFailure || isAfterDeletion)
}

// wasSuspendedAway is true of a Pod that was deleted before the Job was last resumed.
func (j *jobGroup) wasSuspendedAway(m *member) bool {
	start := j.job.Status.StartTime
	return m.Cause.Kind == cause.Deleted && start != nil && m.Created.Before(start.Add(-window.ClockSkew))
}

// culprit also finds a Pod that is gone, if the Job's message names it.
func (j *jobGroup) culprit(members []*member) *member {
	for _, m := range members {
		if m.Cause.Kind != "" && (m.is(j.verdict.Culprit) || m.isGone && strings.Contains(j.verdict.Message, "/"+m.Name+" ")) {
			return m
		}
	}
	return nil
}

// storyAround goes back to the Pod that brought this one down, if the Job runs all its Pods at once.
func (j *jobGroup) storyAround(failure *member, members []*member) story {
	if j.Spec.Parallelism < 2 || j.Spec.Parallelism < j.Spec.Completions && !j.Spec.WorkQueue {
		return story{lead: failure}
	}
	peers := only(members, func(m *member) bool {
		return m != failure && !m.is(failure.Pod) && (!j.hasDeleted(m) || failure.Cause.Symptom == cause.PeerLost) && ranBeside(failure, m) && !m.isOutdated(failure)
	})
	first := cmp.Or(j.first(append(peers, failure)), failure)
	if s := j.storyOf(first, members); first == failure || first.is(failure.Pod) || slices.Contains(s.followers, failure) || slices.Contains(s.ties, failure) {
		return s
	}
	return j.storyOf(failure, members)
}

// isOutdated is true of a Pod that is gone, and that met its cause too long before the failure to have led to it.
func (m *member) isOutdated(failure *member) bool {
	return m.isGone && failure.Cause.Since.Sub(m.Cause.Since) > window.PeerTimeout
}

func (m *member) isOnlySlow() bool {
	return m.isPast && m.showsNoError() && m.Cause.Kind == cause.Starting
}

func (j *jobGroup) adviseOnDeadline() string {
	if j.anyRan || slices.ContainsFunc(j.members, func(m *member) bool { return podstate.HasAppRun(m.Pod) }) {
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

// whatIsMissing says when the Job has counted failures whose Pods are not there.
func (j *jobGroup) whatIsMissing(lead *member) string {
	failed := int(j.verdict.Failed)
	missing := failed - len(only(j.members, func(m *member) bool {
		return m.Pod.Status.Phase == corev1.PodFailed || m.Pod.DeletionTimestamp != nil
	}))
	switch {
	case missing <= 0:
		return ""
	case failed == 1 && lead != nil && lead.isGone:
		return "Its failed Pod is missing from the input, so this is told from Events."
	case failed == 1:
		return "Its failed Pod is missing from the input."
	}
	return fmt.Sprintf("The input is missing %d of its %d failed Pods, so this may not be the whole story.", missing, failed)
}

// is reports whether the member is about that Pod, which may be nil.
func (m *member) is(pod *corev1.Pod) bool { return pod != nil && m.Pod == pod }
