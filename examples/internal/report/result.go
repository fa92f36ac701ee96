package report

import (
	"cmp"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// The exit codes of a command that is asked for the result.
const (
	ExitFailed  = 3
	ExitTimeout = 4
	// Under -exit-blame, these three take the place of ExitFailed.
	exitWorkload, exitInfrastructure, exitUnknown = 10, 11, 12
)

// Result is what a pipeline goes by.
type Result struct {
	Outcome policy.Outcome
	// blame is that of the trouble. It is Unknown if it is in doubt, or if several failures disagree.
	blame cause.Blame
	// isOverdue means that a pending rule would give up on a Pod.
	isOverdue bool
	// mayBeWithdrawn means that Kubernetes has not yet written the outcome down.
	mayBeWithdrawn bool
}

// resultOf believes the owner's own outcome, because an owner may retry what has failed,
// and may have more steps to run.
func resultOf(w *workload.Workload, isOverdue bool) Result {
	r := Result{Outcome: w.Outcome, blame: cmp.Or(w.Blame, cause.Unknown), isOverdue: isOverdue}
	if isOverdue && r.Outcome == policy.Undecided {
		r.Outcome = policy.Failed
	}
	return r
}

// ExitCodeOf returns the exit code for a result that is Failed, and 0 for any other.
func (o *Options) ExitCodeOf(r Result) int {
	switch {
	case r.Outcome != policy.Failed:
		return 0
	case !o.ExitsByBlame:
		return ExitFailed
	case r.blame == cause.Workload:
		return exitWorkload
	case r.blame == cause.Infrastructure:
		return exitInfrastructure
	}
	return exitUnknown
}

// Result is Failed if any workload has failed or a pending rule would give up on one of its Pods.
// It is Succeeded if all have succeeded or rolled out. A CronJob goes by its latest run.
//
// A stale list can withdraw an outcome that Kubernetes has not yet written down.
// Under onlyCertain such an outcome does not count.
func (r *Report) Result(onlyCertain bool) Result {
	outcomes, blames := sets.New[policy.Outcome](), sets.New[cause.Blame]()
	for _, part := range r.results {
		if onlyCertain && part.mayBeWithdrawn {
			part.Outcome = policy.Undecided
		}
		outcomes.Insert(part.Outcome)
		if part.Outcome == policy.Failed {
			blames.Insert(part.blame)
		}
	}
	switch {
	case blames.Len() == 1:
		return Result{Outcome: policy.Failed, blame: blames.UnsortedList()[0]}
	case blames.Len() > 1:
		return Result{Outcome: policy.Failed, blame: cause.Unknown}
	case outcomes.Len() == 0, outcomes.Has(policy.Undecided):
		return Result{Outcome: policy.Undecided}
	}
	return Result{Outcome: policy.Succeeded}
}

// result also goes by an outcome that is only predicted. A Job that was deleted before it had finished has failed.
func (r *jobReport) result(w *workload.Workload) Result {
	result := resultOf(w, r.isOverdue)
	switch {
	case result.Outcome != policy.Undecided:
	case r.Outcome != policy.Undecided:
		result.Outcome, result.mayBeWithdrawn = r.Outcome, r.Kubernetes == "" && !r.Deleted
	case r.Deleted:
		result.Outcome = policy.Failed
	}
	return result
}

// result is for a Pod that was asked for by itself.
func (r *podReport) result() Result {
	result := Result{Outcome: policy.Undecided, blame: r.Blame}
	if r.doubt != "" {
		result.blame = cause.Unknown
	}
	switch {
	case r.isOverdue, r.pod.Status.Phase == corev1.PodFailed:
		result.Outcome = policy.Failed
	case r.pod.Status.Phase == corev1.PodSucceeded:
		result.Outcome = policy.Succeeded
	}
	return result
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
