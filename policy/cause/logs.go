package cause

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Log is the end of one container's log. Only an excerpt of one line ever leaves the library, because a log can hold secrets.
type Log struct {
	// Pod is the copy of the Pod for which the log was fetched. The log counts only for the run that this copy shows.
	Pod       *corev1.Pod
	Container string
	// Previous is the option of that name in the request for the log.
	Previous bool
	// Tail is the text. Only its last 64 KiB are read. Ask for it with tailLines, because limitBytes cuts off the end.
	Tail string
}

// WantedLogs returns the logs that could explain the failures of these Pods, with the most telling first and with no Tail.
// Fetch as many as you can afford, and gather the evidence again with them in [Sources].
// It leaves out the logs that the evidence has, and those of failures that are proved to be the infrastructure's.
func (e Evidence) WantedLogs(pods []*corev1.Pod) []Log {
	var failures []*podFinding
	for _, pod := range pods {
		if pod == nil || pod.Status.Phase == corev1.PodSucceeded {
			continue
		}
		f := finding.Open(e).Find(pod)
		if run := failedRun(pod, &f.Cause); run != nil && f.Cause.Blame != Infrastructure && !e.index().Log(pod, f.Cause.Container, run).IsFetched {
			f.ShowedAt = run.FinishedAt.Time
			failures = append(failures, ptr.To(f))
		}
	}
	// The first to fail tells most. A Pod whose termination message already shows a symptom can wait.
	slices.SortFunc(failures, func(a, b *podFinding) int {
		return cmp.Or(cmp.Compare(min(len(a.Cause.Symptom), 1), min(len(b.Cause.Symptom), 1)), byFailure(a, b))
	})
	var logs []Log
	isTaken := map[string]bool{}
	for _, f := range failures {
		if id := f.Namespace + "/" + f.Name + "/" + string(f.UID); !isTaken[id] {
			isTaken[id] = true
			// While a container waits to restart, both requests give its last run. Only this one still does once it has restarted.
			logs = append(logs, Log{Pod: f.Pod, Container: f.Cause.Container, Previous: podstate.RunOfLog(f.Pod, f.Cause.Container, true) == failedRun(f.Pod, &f.Cause)})
		}
	}
	return logs
}
