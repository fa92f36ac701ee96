package report

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
)

// The exit codes of a command that is asked for the result.
const (
	ExitFailed  = 3
	ExitTimeout = 4
)

// Result is Failed if any workload has failed or a pending rule would give up on one of its Pods.
// It is Succeeded if all have succeeded or rolled out. A CronJob goes by its latest Job.
//
// A stale list can withdraw an outcome that Kubernetes has not yet written down. Under onlyCertain such an outcome does not count.
func (r *Report) Result(onlyCertain bool) policy.Outcome {
	var outcomes []policy.Outcome
	for _, job := range r.Jobs {
		if job.group == nil {
			outcomes = append(outcomes, job.result(onlyCertain))
		}
	}
	for _, g := range r.Groups {
		outcomes = append(outcomes, g.result(onlyCertain))
	}
	for _, pod := range r.PodsWithoutJob {
		if pod.group == nil {
			outcomes = append(outcomes, pod.result())
		}
	}
	for _, rollout := range r.rollouts() {
		outcomes = append(outcomes, rollout.result())
	}
	return together(outcomes)
}

func together(outcomes []policy.Outcome) policy.Outcome {
	switch {
	case slices.Contains(outcomes, policy.Failed):
		return policy.Failed
	case len(outcomes) == 0, slices.Contains(outcomes, policy.Undecided):
		return policy.Undecided
	}
	return policy.Succeeded
}

func (r *jobReport) result(onlyCertain bool) policy.Outcome {
	switch {
	case r.isOverdue, r.Deleted && r.Outcome == policy.Undecided:
		return policy.Failed
	case onlyCertain && r.Stage == policy.Predicted && r.Kubernetes == "" && !r.Deleted:
		return policy.Undecided
	}
	return r.Outcome
}

func (r *podReport) result() policy.Outcome {
	switch {
	case r.isOverdue, r.pod.Status.Phase == corev1.PodFailed:
		return policy.Failed
	case r.pod.Status.Phase == corev1.PodSucceeded:
		return policy.Succeeded
	}
	return policy.Undecided
}

func (r *rolloutReport) result() policy.Outcome {
	switch {
	case r.Done:
		return policy.Succeeded
	case r.Reason == condition.ProgressDeadlineExceeded, slices.ContainsFunc(r.UnreadyPods, func(pod *podReport) bool { return pod.isOverdue }):
		return policy.Failed
	}
	return policy.Undecided
}

// result believes the owner's own status if it has one, because an owner may retry what has failed, and may have more steps to run.
func (g *groupReport) result(onlyCertain bool) policy.Outcome {
	jobs, isOverdue := g.jobs, false
	if g.Kind == "CronJob" {
		jobs = jobs[max(len(jobs)-1, 0):]
	}
	var outcomes []policy.Outcome
	for _, job := range jobs {
		outcomes, isOverdue = append(outcomes, job.result(onlyCertain)), isOverdue || job.isOverdue
	}
	for _, pod := range g.pods {
		outcomes, isOverdue = append(outcomes, pod.result()), isOverdue || pod.isOverdue
	}
	own := g.owner.Outcome()
	switch {
	case own == policy.Undecided && isOverdue:
		return policy.Failed
	case own != "":
		return own
	}
	return together(outcomes)
}

func (r *Report) rollouts() []rolloutReport {
	return slices.Concat(r.Deployments, r.StatefulSets, r.DaemonSets)
}

// allPods yields the Pods of the report's workloads.
func (r *Report) allPods() iter.Seq[*podReport] {
	lists := [][]*podReport{r.PodsWithoutJob}
	for _, job := range r.Jobs {
		lists = append(lists, job.Pods)
	}
	for _, rollout := range r.rollouts() {
		lists = append(lists, rollout.UnreadyPods)
	}
	return slices.Values(slices.Concat(lists...))
}

// Progress has one line for each workload. No line changes with time alone.
func (r *Report) Progress() (lines []string) {
	for _, g := range r.Groups {
		lines = append(lines, sentences(g.Kind, g.String()+":", g.Summary))
	}
	for _, job := range r.Jobs {
		if job.group == nil {
			lines = append(lines, sentences("Job", job.String()+":", job.Summary))
		}
	}
	for _, pod := range r.PodsWithoutJob {
		if pod.group == nil {
			lines = append(lines, sentences("Pod", pod.String()+":", string(pod.pod.Status.Phase), string(pod.Cause)))
		}
	}
	for _, rollout := range r.rollouts() {
		lines = append(lines, sentences("Rollout of", rollout.String()+":", rollout.Reason+".", rollout.Summary))
	}
	return lines
}
