package signal

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/event"
)

// QueueStop is why a queue has stopped a workload.
type QueueStop int

// The stops.
const (
	// NoStop means that the Event is not a queue's.
	NoStop QueueStop = iota
	// Preemption means that the queue made room for another workload.
	Preemption
	// ClustersFault means that the queue itself was stopped, or that nodes failed.
	ClustersFault
	// EithersFault means that the workload, its owner or the cluster can have caused the stop.
	EithersFault
)

// Stopped is the reason of the Event that Kueue writes on a Job, or another owner of Pods, when it suspends it.
const Stopped = "Stopped"

// OfStop reads such an Event by how its message begins.
func OfStop(ev *corev1.Event) QueueStop {
	for _, row := range [...]struct {
		opening string
		stop    QueueStop
	}{
		{"Preempted to accommodate", Preemption},
		{"The ClusterQueue is stopped", ClustersFault},
		{"The LocalQueue is stopped", ClustersFault},
		{"Workload was evicted as there was no replacement", ClustersFault},
		{"Exceeded the PodsReady timeout", EithersFault},
		{"The workload is deactivated", EithersFault},
		{"At least one admission check", EithersFault},
		{"Not admitted by cluster queue", EithersFault},
		{"Workload is deleted", EithersFault},
	} {
		if ev.Reason == Stopped && strings.HasPrefix(event.Text(ev), row.opening) {
			return row.stop
		}
	}
	return NoStop
}
