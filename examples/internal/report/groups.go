package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// followWithin covers the longest default timeout with which the usual training libraries wait for a lost peer.
const followWithin = 35 * time.Minute

// groupReport is a CronJob, or one attempt of a JobSet.
type groupReport struct {
	Kind string `json:"kind"`
	objectName
	answer
	FirstFailure string `json:"firstFailure,omitempty"`
	// Jobs names its Jobs, with the oldest first.
	Jobs []string `json:"jobs"`

	jobs []*jobReport
}

type groupKey struct{ kind, namespace, name, attempt string }

func groupOf(job *batchv1.Job) groupKey {
	owner := ownerOf(job)
	if name := job.Labels["jobset.sigs.k8s.io/jobset-name"]; name != "" || owner.Kind == "JobSet" {
		return groupKey{"JobSet", job.Namespace, cmp.Or(name, owner.Name), job.Labels["jobset.sigs.k8s.io/restart-attempt"]}
	}
	if owner.Kind == "CronJob" {
		return groupKey{kind: owner.Kind, namespace: job.Namespace, name: owner.Name}
	}
	return groupKey{}
}

func (j judge) groups(jobs []*jobReport) (groups []*groupReport) {
	byKey := map[groupKey]*groupReport{}
	for _, job := range jobs {
		key := groupOf(job.job)
		if key.kind == "" {
			continue
		}
		if byKey[key] == nil {
			byKey[key] = &groupReport{Kind: key.kind, objectName: objectName{job.Namespace, display.Printable(key.name)}}
			groups = append(groups, byKey[key])
		}
		byKey[key].jobs = append(byKey[key].jobs, job)
	}
	for _, g := range groups {
		j.explainGroup(g)
	}
	return groups
}

func (j judge) explainGroup(g *groupReport) {
	slices.SortStableFunc(g.jobs, func(a, b *jobReport) int { return a.job.CreationTimestamp.Compare(b.job.CreationTimestamp.Time) })
	outcomes := map[policy.Outcome]int{}
	var pods []*podReport
	for _, job := range g.jobs {
		g.Jobs, pods = append(g.Jobs, job.Name), append(pods, job.Pods...)
		outcomes[job.Outcome]++
	}
	g.Summary = fmt.Sprintf("It has %s: %d succeeded, %d failed and %d undecided.", count(len(g.jobs), "Job"), outcomes[policy.Succeeded], outcomes[policy.Failed], outcomes[policy.Undecided])
	if latest := g.jobs[len(g.jobs)-1]; g.Kind == "CronJob" {
		g.Summary = sentences(g.Summary, "The latest is", latest.Name+",", "which is", string(latest.Outcome)+".")
		return
	}
	first := j.firstFailure(g.jobs...)
	if first == nil || outcomes[policy.Succeeded] == len(g.jobs) {
		return
	}
	g.FirstFailure, g.Advice, g.Summary = first.Name, first.Advice, sentences(j.describe(first), labelFollowers(followersOf(first, pods)), g.Summary)
	for _, job := range g.jobs {
		if slices.ContainsFunc(job.Pods, func(r *podReport) bool { return r.Name == job.FirstFailure && r.Follower }) {
			job.Summary, job.Advice = sentences("Its Pods probably failed only because Pod", first.Name, "of the same JobSet did.", j.whatNext(job, first)), ""
			job.Cause, job.Blame, job.Evidence = first.Cause, first.Blame, first.Evidence
		}
	}
}

func runsAllAtOnce(job *batchv1.Job) bool {
	parallelism := ptr.Deref(job.Spec.Parallelism, 1)
	return parallelism > 1 && parallelism >= ptr.Deref(job.Spec.Completions, parallelism)
}

// markFollowers treats a Job as a gang if its Pods all run at once and most of them went down together. No field says so.
func markFollowers(first *podReport, pods []*podReport, allAtOnce bool) (sentence string) {
	followers, beside := followersOf(first, pods), 0
	for _, r := range pods {
		if ranBeside(first, r) {
			beside++
		}
	}
	if !allAtOnce || 2*len(followers) < beside {
		return ""
	}
	return labelFollowers(followers)
}

func ranBeside(first, r *podReport) bool {
	return r != first && !r.pod.CreationTimestamp.After(first.Since)
}

// followersOf returns the Pods that ran beside the first, and soon after it merely exited or were deleted.
// A Pod that reports the very same error has the same problem, and is no follower.
func followersOf(first *podReport, pods []*podReport) (followers []*podReport) {
	for _, r := range pods {
		merelyEnded := (r.Cause == cause.ExitCode || r.Cause == cause.Deleted) && r.pod.Status.Phase != corev1.PodSucceeded
		if merelyEnded && ranBeside(first, r) && r.Since.Sub(first.Since) <= followWithin && (r.Evidence == "" || r.trouble() != first.trouble()) {
			followers = append(followers, r)
		}
	}
	return followers
}

func labelFollowers(followers []*podReport) (sentence string) {
	for _, r := range followers {
		r.Follower, r.Advice = true, ""
	}
	switch len(followers) {
	case 0:
		return ""
	case 1:
		return sentences("Pod", followers[0].Name, "failed after it, and is probably only a follower.")
	}
	return fmt.Sprintf("Another %d Pods failed after it, and are probably only followers.", len(followers))
}
