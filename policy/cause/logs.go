package cause

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Log is the end of one container's log.
// Only a masked excerpt of one line ever leaves the library, because a log can hold secrets.
type Log struct {
	// Pod is the copy of the Pod for which the log was fetched. The log counts only for the run that this copy shows.
	Pod       *corev1.Pod
	Container string
	// Previous is the option of that name in the request for the log.
	Previous bool
	// Tail is the text. Only its last 64 KiB are read. Ask for it with tailLines, because limitBytes cuts off the end.
	Tail string
}

// WantedLogs returns the logs that could explain the failures of these Pods,
// with the most telling first and with no Tail.
// It leaves out the logs that the evidence has, and those of failures that are proved to be the infrastructure's.
// Each owner of Pods gets one place in the list before any gets a second.
//
// Fetch as many as you can afford, and gather the evidence again with them in [Sources]. Then ask again for the rest.
// While all the logs that were fetched show only a lost peer, [Evidence.First] blames nobody.
func (e Evidence) WantedLogs(pods []*corev1.Pod) []Log {
	var failures []*podFinding
	for _, pod := range podstate.Distinct(pods) {
		if pod.Status.Phase == corev1.PodSucceeded {
			continue
		}
		if f := finding.Open(e).Find(pod); e.lacksLog(&f) {
			f.ShowedAt = failedRun(pod, &f.Cause).FinishedAt.Time
			failures = append(failures, &f)
		}
	}
	// The first to fail tells most. A Pod whose termination message already shows a symptom can wait.
	slices.SortFunc(failures, func(a, b *podFinding) int {
		return cmp.Or(cmp.Compare(min(len(a.Cause.Symptom), 1), min(len(b.Cause.Symptom), 1)), byFailure(a, b))
	})
	var rounds [][]Log
	places := map[types.UID]int{}
	for _, f := range failures {
		owner := workloadKey(f.Pod)
		if places[owner] == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[places[owner]] = append(rounds[places[owner]], requestFor(f))
		places[owner]++
	}
	return slices.Concat(rounds...)
}

func requestFor(f *podFinding) Log {
	// While a container waits to restart, both requests give its last run. Only this one still does once it has restarted.
	isPrevious := podstate.RunOfLog(f.Pod, f.Cause.Container, true) == failedRun(f.Pod, &f.Cause)
	return Log{Pod: f.Pod, Container: f.Cause.Container, Previous: isPrevious}
}

// lacksLog reports whether a log that the evidence does not have could tell more about the failure.
func (e Evidence) lacksLog(f *podFinding) bool {
	return f.Pod != nil && f.Cause.Blame != Infrastructure && failedRun(f.Pod, &f.Cause) != nil && !e.hasLog(f)
}

func (e Evidence) hasLog(f *podFinding) bool {
	if f.Pod == nil {
		return false
	}
	run := failedRun(f.Pod, &f.Cause)
	return run != nil && e.index().Log(f.Pod, f.Cause.Container, run).IsFetched
}
