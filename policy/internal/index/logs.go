package index

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/internal/output"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Log is a cause.Log.
type Log struct {
	Pod       *corev1.Pod
	Container string
	Previous  bool
	Tail      string
}

// Output is the log of one run of a container, and what it shows.
type Output struct {
	output.Reading
	Tail      string
	IsFetched bool
}

// run tells one run of a container from its other runs, and from those of a later Pod of the same name.
type run struct {
	namespace, pod, container, containerID string
	uid                                    types.UID
	finishedAt                             int64
}

func runOf(pod *corev1.Pod, container string, end *corev1.ContainerStateTerminated) run {
	return run{pod.Namespace, pod.Name, container, end.ContainerID, pod.UID, end.FinishedAt.Unix()}
}

func (all *contents) addLogs(logs []Log) {
	all.logs = make(map[run]Output, len(logs))
	for _, log := range logs {
		if log.Pod == nil {
			continue
		}
		end := podstate.RunOfLog(log.Pod, log.Container, log.Previous)
		if end == nil {
			continue
		}
		// Of two logs of one run the longer counts, so that their order makes no difference.
		key, tail := runOf(log.Pod, log.Container, end), output.Tail(log.Tail)
		if other := all.logs[key].Tail; cmp.Or(len(tail)-len(other), cmp.Compare(tail, other)) >= 0 {
			all.logs[key] = Output{output.Read(tail, end.ExitCode), tail, true}
		}
	}
}

// Log returns the log of that run of the container. It is zero if the Index lacks it.
func (x Index) Log(pod *corev1.Pod, container string, end *corev1.ContainerStateTerminated) Output {
	if x.all == nil || len(x.all.logs) == 0 {
		return Output{}
	}
	return x.all.logs[runOf(pod, container, end)]
}
