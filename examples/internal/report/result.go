package report

import (
	"cmp"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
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
}

func resultWith(outcome policy.Outcome, blame cause.Blame, doubt string, isOverdue bool) Result {
	if doubt != "" {
		blame = cause.Unknown
	}
	if isOverdue {
		outcome = policy.Failed
	}
	return Result{outcome, blame, isOverdue}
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
// A stale list can withdraw an outcome that Kubernetes has not yet written down. Under onlyCertain such an outcome does not count.
func (r *Report) Result(onlyCertain bool) Result {
	parts := map[*dump.Owner][]Result{}
	for _, job := range r.Jobs {
		if job.group == nil {
			parts[nil] = append(parts[nil], job.result(onlyCertain))
		}
	}
	for _, g := range r.Groups {
		parts[g.decider] = append(parts[g.decider], g.resultsOfParts(onlyCertain)...)
	}
	for _, pod := range r.PodsWithoutJob {
		if pod.group == nil {
			parts[pod.decider] = append(parts[pod.decider], pod.result())
		}
	}
	for _, rollout := range r.rollouts() {
		parts[rollout.decider] = append(parts[rollout.decider], rollout.result())
	}
	all := parts[nil]
	for decider, below := range parts {
		if decider != nil {
			all = append(all, decidedBy(decider, below))
		}
	}
	return together(all)
}

// decidedBy believes the owner's own status if it has one, because an owner may retry what has failed, and may have more steps to run.
func decidedBy(owner *dump.Owner, parts []Result) Result {
	result := together(parts)
	if own, _ := owner.Outcome(); own != "" && (own != policy.Undecided || !result.isOverdue) {
		result.Outcome = own
	}
	return result
}

func together(parts []Result) Result {
	has := func(outcome policy.Outcome) bool {
		return slices.ContainsFunc(parts, func(part Result) bool { return part.Outcome == outcome })
	}
	all := Result{Outcome: policy.Succeeded}
	if has(policy.Failed) {
		all.Outcome = policy.Failed
	} else if len(parts) == 0 || has(policy.Undecided) {
		all.Outcome = policy.Undecided
	}
	for _, part := range parts {
		if part.Outcome == all.Outcome && part.blame != "" && all.blame != part.blame {
			all.blame = map[bool]cause.Blame{true: part.blame, false: cause.Unknown}[all.blame == ""]
		}
		all.isOverdue = all.isOverdue || part.isOverdue
	}
	return all
}

func (r *jobReport) result(onlyCertain bool) Result {
	outcome := r.Outcome
	switch {
	case r.Deleted && outcome == policy.Undecided:
		outcome = policy.Failed
	case onlyCertain && r.Stage == policy.Predicted && r.Kubernetes == "" && !r.Deleted:
		outcome = policy.Undecided
	}
	return resultWith(outcome, cmp.Or(r.Blame, cause.Unknown), r.Doubt, r.isOverdue)
}

func (r *podReport) result() Result {
	outcome := map[corev1.PodPhase]policy.Outcome{corev1.PodFailed: policy.Failed, corev1.PodSucceeded: policy.Succeeded}[r.pod.Status.Phase]
	return resultWith(cmp.Or(outcome, policy.Undecided), r.Blame, r.doubt, r.isOverdue)
}

func (r *rolloutReport) result() Result {
	outcome := policy.Undecided
	switch {
	case r.Done && !r.Down:
		return Result{Outcome: policy.Succeeded}
	case r.Reason == condition.ProgressDeadlineExceeded, r.Down && r.cause.Kind == cause.CrashLoop: // No deadline applies once it has rolled out.
		outcome = policy.Failed
	}
	return resultWith(outcome, cmp.Or(r.cause.Blame, cause.Unknown), r.Doubt, slices.ContainsFunc(r.UnreadyPods, func(pod *podReport) bool {
		return pod.isOverdue
	}))
}

// resultsOfParts has one result for all the group's Jobs and Pods, with the blame of the first failure. It is empty if there are none.
func (g *groupReport) resultsOfParts(onlyCertain bool) []Result {
	var parts []Result
	switch {
	case g.Kind == "CronJob" && g.example == nil:
		return []Result{{Outcome: cmp.Or(g.Outcome, policy.Undecided), blame: cause.Unknown}}
	case g.Kind == "CronJob":
		return []Result{g.example.result(onlyCertain)}
	}
	for _, job := range g.jobs {
		parts = append(parts, job.result(onlyCertain))
	}
	for _, pod := range g.pods {
		parts = append(parts, pod.result())
	}
	if len(parts) == 0 {
		return nil
	}
	all := together(parts)
	return []Result{resultWith(all.Outcome, cmp.Or(g.Blame, cause.Unknown), g.Doubt, all.isOverdue)}
}

// result is the group's own, whatever an owner above it may still do.
func (g *groupReport) result() Result { return decidedBy(g.owner, g.resultsOfParts(false)) }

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
