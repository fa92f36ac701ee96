package report

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobverdict/jobverdict/examples/logtail"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// NextLogs returns the next round of logs that could explain a failure in the report. The workloads
// take turns, with the newest first, so that a limit on the time leaves none of them out for long.
func (r *Report) NextLogs(rounds *logtail.Rounds) (logs []cause.Log) {
	var workloads [][]*corev1.Pod
	for _, job := range r.Jobs {
		if job.group == nil && job.Outcome != policy.Succeeded {
			workloads = append(workloads, podsOf(job.Pods))
		}
	}
	for _, g := range r.Groups {
		workloads = append(workloads, podsOf(g.podsInTrouble()))
	}
	for _, rollout := range r.rollouts() {
		workloads = append(workloads, podsOf(rollout.UnreadyPods))
	}
	workloads = append(workloads, podsOf(r.loose[0].pods), podsOf(r.loose[1].pods))
	for _, node := range r.Nodes {
		workloads = append(workloads, podsOf(node.Pods))
	}
	var queues [][]cause.Log
	for _, pods := range workloads {
		queues = append(queues, rounds.Next(r.evidence, pods))
	}
	isEmpty := func(queue []cause.Log) bool { return len(queue) == 0 }
	queues = slices.DeleteFunc(queues, isEmpty)
	slices.SortStableFunc(queues, func(a, b []cause.Log) int {
		return b[0].Pod.CreationTimestamp.Compare(a[0].Pod.CreationTimestamp.Time)
	})
	for ; len(queues) > 0; queues = slices.DeleteFunc(queues, isEmpty) {
		for i, queue := range queues {
			logs, queues[i] = append(logs, queue[0]), queue[1:]
		}
	}
	return logs
}

// NodesInQuestion returns the nodes that were asked for, and those on which the report puts an exit down to the
// workload. Only other workloads' Pods can show that one of them is a suspect.
func (r *Report) NodesInQuestion() []string {
	names := sets.New[string]()
	for pod := range r.allPods() {
		if pod.Blame == cause.Workload && pod.ExitCode != 0 {
			names.Insert(pod.Node)
		}
	}
	for _, node := range r.Nodes {
		if node.isNamed {
			names.Insert(node.Name)
		}
	}
	return sets.List(names)
}
