package signal

import (
	"cmp"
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
		{"Workload eviction triggered due to multiple TAS assigned node failures", ClustersFault},
		{"Evicted to accommodate a workload", Preemption},
		{"Evicted due to AdmissionCheck", EithersFault},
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

// EvictedIn reads the Event that the KAI scheduler writes on a PodGroup.
// It returns the name of the Pod that was deleted, and why.
func EvictedIn(ev *corev1.Event) (pod string, why QueueStop) {
	if ev.Reason != "Evict" || ev.InvolvedObject.Kind != "PodGroup" {
		return "", NoStop
	}
	text, inNamespace := event.Text(ev), cmp.Or(ev.Namespace, ev.InvolvedObject.Namespace)+"/"
	if rest, isOfPod := strings.CutPrefix(text, "Pod "+inNamespace); isOfPod {
		if pod, _, isPreempted := strings.Cut(rest, " was preempted"); isPreempted {
			return pod, Preemption
		}
	}
	if _, rest, isOfBrokenGang := strings.Cut(text, "evicting remaining pod: "+inNamespace); isOfBrokenGang {
		pod, _, _ = strings.Cut(rest, " ")
		return strings.TrimRight(pod, ".,"), EithersFault
	}
	return "", NoStop
}
