package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
)

func (j *judge) explainGroup(g *groupReport) {
	slices.SortStableFunc(g.jobs, func(a, b *jobReport) int { return a.job.CreationTimestamp.Compare(b.job.CreationTimestamp.Time) })
	outcomes := map[policy.Outcome]int{}
	for _, job := range g.jobs {
		g.Jobs = append(g.Jobs, job.Name)
		outcomes[job.Outcome]++
	}
	var tally string
	if len(g.jobs) > 0 {
		tally = fmt.Sprintf("The input has %d of its Jobs: %d succeeded, %d failed and %d undecided.", len(g.jobs),
			outcomes[policy.Succeeded], outcomes[policy.Failed], outcomes[policy.Undecided])
	}
	if g.Kind == "CronJob" {
		g.Summary = tally
		j.explainCronJob(g)
		return
	}
	g.Outcome, _ = g.owner.Outcome()
	state := j.stateOf(g)
	j.markOwnersDeletes(g)
	j.explainPods(g)
	if g.Cause == "" && g.Outcome != policy.Succeeded {
		g.adoptTroubleOf(g.jobInTrouble())
	}
	if g.owner != nil {
		waits := j.queueOf(g.owner.UID, g.evidence)
		g.Queue, g.Advice = waits.says, cmp.Or(waits.advice, g.Advice)
		g.isWaiting = g.Queue != "" || g.Outcome != policy.Succeeded && g.Outcome != policy.Failed && isSuspended(g.owner)
	}
	g.Summary = cmp.Or(sentences(state, g.Queue, g.Summary, tally), "It owns no Pod by itself at the moment.")
}

// stateOf gives what the owner says of itself.
func (j *judge) stateOf(g *groupReport) string {
	if g.Kind == "JobSet" {
		return j.stateOfJobSet(g)
	}
	outcome, because := g.owner.Outcome()
	var state string
	switch {
	case outcome == policy.Failed:
		state = "has failed"
	case outcome == policy.Succeeded:
		state = "has succeeded"
	case g.owner != nil && isSuspended(g.owner):
		state = "is suspended"
	case because != "":
		state = "has not finished"
	default:
		return ""
	}
	if because != "" {
		state += " (" + because + ")"
	}
	return sentences("The", g.Kind, state+".")
}

func isSuspended(owner *dump.Owner) bool {
	return owner.Spec.Suspend || owner.Condition("Suspended", metav1.ConditionTrue) != nil
}

// explainPods tells of the first failure among all the owner's Pods. It goes back to an earlier attempt only if the last one has none.
func (j *judge) explainPods(g *groupReport) {
	byAttempt := map[int][]*podReport{}
	for _, pod := range g.podsInTrouble() {
		if !pod.StoppedByOwner {
			byAttempt[attemptOf(pod.pod)] = append(byAttempt[attemptOf(pod.pod)], pod)
		}
	}
	if g.Outcome == policy.Succeeded {
		return
	}
	for _, attempt := range slices.Backward(slices.Sorted(maps.Keys(byAttempt))) {
		reports, pods := byAttempt[attempt], podsOf(byAttempt[attempt])
		d := diagnose.Pods(j.evaluator, pods, j.now)
		if g.Summary != "" && d.Cause.Kind == "" {
			continue
		}
		g.answer, g.Cause, g.Blame, g.FirstFailure = answerOf(&d), d.Cause.Kind, d.Cause.Blame, j.firstFailure(pods, &d)
		g.evidence, g.lastOutput = masked(d.Cause.Message), lastOutputOf(&d.Cause)
		markFollowers(reports, d.Followers)
		g.markFollowingJobs()
		if d.Cause.Kind != "" {
			return
		}
	}
}

func (g *groupReport) markFollowingJobs() {
	for _, job := range g.jobs {
		if slices.ContainsFunc(job.Pods, func(r *podReport) bool { return r.Name == job.FirstFailure && r.Follower }) {
			job.answer = answer{Summary: sentences("Its Pods probably failed only because Pod", g.FirstFailure, "of the same", g.Kind, "did."), Warnings: job.Warnings}
			job.Cause, job.Blame, job.Evidence, job.lastOutput, job.isToldByOwner = g.Cause, g.Blame, g.evidence, g.lastOutput, true
		}
	}
}

// jobInTrouble returns nil if no Job has a cause. It prefers the one that the owner names.
func (g *groupReport) jobInTrouble() (found *jobReport) {
	for _, job := range g.jobs {
		if job.Cause != "" && (found == nil || job.Name == g.FirstFailedJob) {
			found = job
		}
	}
	return found
}

func (g *groupReport) adoptTroubleOf(job *jobReport) {
	if job != nil {
		g.example, g.Cause, g.Blame, g.Doubt, g.evidence, g.lastOutput = job, job.Cause, job.Blame, job.Doubt, job.Evidence, job.lastOutput
	}
}

// podsInTrouble returns the owner's own Pods, and those of its Jobs that have not succeeded.
func (g *groupReport) podsInTrouble() []*podReport {
	pods := slices.Clone(g.pods)
	for _, job := range g.jobs {
		if job.Outcome != policy.Succeeded {
			pods = append(pods, job.Pods...)
		}
	}
	return pods
}

func markFollowers(reports []*podReport, followers []*corev1.Pod) {
	follows := map[objectName]bool{}
	for _, pod := range followers {
		follows[nameOf(pod)] = true
	}
	for _, r := range reports {
		if follows[r.objectName] {
			r.Follower, r.Advice, r.Blame = true, "", cause.Unknown
		}
	}
}

// firstFailure leaves out a Pod that its owner deleted for a reason of its own.
func (j *judge) firstFailure(pods []*corev1.Pod, d *diagnose.Diagnosis) string {
	first, c := j.evidence.First(pods)
	isFollower := slices.ContainsFunc(d.Followers, func(pod *corev1.Pod) bool { return first != nil && pod.Name == first.Name })
	if first == nil || isFollower || d.Healthy == metav1.ConditionTrue || c.Kind == cause.Deleted && d.Cause.Kind != cause.Deleted {
		return ""
	}
	return display.Printable(first.Name)
}
