package report

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
)

// groupReport is a CronJob, one attempt of a JobSet, or any other owner of Jobs or Pods.
type groupReport struct {
	Kind string `json:"kind"`
	objectName
	answer
	FirstFailure string      `json:"firstFailure,omitempty"`
	Cause        cause.Kind  `json:"cause,omitempty"`
	Blame        cause.Blame `json:"blame,omitempty"`
	lastOutput
	// Jobs names its Jobs, with the oldest first. Pods names the Pods that it owns itself, which are under podsWithoutJob.
	Jobs []string `json:"jobs"`
	Pods []string `json:"pods,omitempty"`

	jobs []*jobReport
	pods []*podReport
	// owner is nil if the input lacks it.
	owner *dump.Owner
}

type groupKey struct{ kind, namespace, name, attempt string }

// groupOf goes up to the highest owner that is known. Kubernetes' own controllers of servers make no groups.
func (j *judge) groupOf(object metav1.Object) (key groupKey, owner *dump.Owner) {
	for ref := range j.objects.OwnersOf(object) {
		key, owner = groupKey{kind: ref.Kind, namespace: object.GetNamespace(), name: ref.Name}, j.objects.Owner(ref.UID)
		if ref.Kind == "CronJob" || ref.Kind == "JobSet" {
			break
		}
	}
	if labels := object.GetLabels(); labels["jobset.sigs.k8s.io/jobset-name"] != "" {
		key = groupKey{"JobSet", object.GetNamespace(), labels["jobset.sigs.k8s.io/jobset-name"], labels["jobset.sigs.k8s.io/restart-attempt"]}
	}
	if slices.Contains([]string{"ReplicaSet", "Deployment", "StatefulSet", "DaemonSet", "Node"}, key.kind) {
		return groupKey{}, nil
	}
	return key, owner
}

func (j *judge) groups(r *Report) (groups []*groupReport) {
	byKey := map[groupKey]*groupReport{}
	groupFor := func(key groupKey, owner *dump.Owner) *groupReport {
		if byKey[key] == nil {
			byKey[key] = &groupReport{Kind: display.Printable(key.kind), objectName: objectName{
				display.Printable(key.namespace), display.Printable(key.name),
			}, Jobs: []string{}, owner: owner}
			groups = append(groups, byKey[key])
		}
		return byKey[key]
	}
	hasGroup := map[*dump.Owner]bool{}
	for _, job := range r.Jobs {
		if key, owner := j.groupOf(job.job); key.kind != "" {
			job.group, hasGroup[owner] = groupFor(key, owner), true
			job.group.jobs = append(job.group.jobs, job)
		}
	}
	for _, pod := range r.PodsWithoutJob {
		if key, owner := j.groupOf(pod.pod); key.kind != "" && jobNameOf(pod.pod) == "" && !j.named[pod.pod.UID] {
			pod.group, hasGroup[owner] = groupFor(key, owner), true
			pod.group.pods, pod.group.Pods = append(pod.group.pods, pod), append(pod.group.Pods, pod.Name)
		}
	}
	for _, owner := range j.objects.Owners {
		if !hasGroup[owner] && (j.named[owner.UID] || owner.Kind == "CronJob" && j.wants(owner)) {
			groupFor(groupKey{kind: owner.Kind, namespace: owner.Namespace, name: owner.Name}, owner)
		}
	}
	for _, g := range groups {
		j.explainGroup(g)
	}
	return groups
}

func (j *judge) explainGroup(g *groupReport) {
	slices.SortStableFunc(g.jobs, func(a, b *jobReport) int { return a.job.CreationTimestamp.Compare(b.job.CreationTimestamp.Time) })
	outcomes, reports := map[policy.Outcome]int{}, g.podsInTrouble()
	for _, job := range g.jobs {
		g.Jobs = append(g.Jobs, job.Name)
		outcomes[job.Outcome]++
	}
	var tally string
	if len(g.jobs) > 0 {
		tally = fmt.Sprintf("The input has %d of its Jobs: %d succeeded, %d failed and %d undecided.", len(g.jobs),
			outcomes[policy.Succeeded], outcomes[policy.Failed], outcomes[policy.Undecided])
	}
	g.Summary = tally
	if g.Kind == "CronJob" {
		j.explainCronJob(g)
		return
	}
	if len(reports) == 0 {
		g.Summary = cmp.Or(tally, "It owns no Pod by itself at the moment.")
		return
	}
	pods := podsOf(reports)
	d := diagnose.Pods(j.evaluator, pods, j.now)
	g.answer, g.Cause, g.Blame, g.FirstFailure = answerOf(&d), d.Cause.Kind, d.Cause.Blame, j.firstFailure(pods, &d)
	g.Summary, g.lastOutput = sentences(d.Summary, tally), lastOutputOf(&d.Cause)
	markFollowers(reports, d.Followers)
	for _, job := range g.jobs {
		if slices.ContainsFunc(job.Pods, func(r *podReport) bool { return r.Name == job.FirstFailure && r.Follower }) {
			job.Summary, job.Advice = sentences("Its Pods probably failed only because Pod", g.FirstFailure, "of the same", g.Kind, "did."), ""
			job.Cause, job.Blame, job.Evidence, job.lastOutput = d.Cause.Kind, d.Cause.Blame, masked(d.Cause.Message), g.lastOutput
		}
	}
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
	if first == nil || d.Healthy == metav1.ConditionTrue || c.Kind == cause.Deleted && d.Cause.Kind != cause.Deleted {
		return ""
	}
	return display.Printable(first.Name)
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
