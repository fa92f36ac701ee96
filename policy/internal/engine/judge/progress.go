package judge

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// showsProgress is true while the error that a Pod shows may be over: the kubelet
// has begun a new attempt, or the scheduler has chosen a node.
func showsProgress(s *Subject) bool {
	switch c := s.Cause(); c.Kind {
	case cause.ImagePull, cause.ConfigError, cause.RuntimeError:
		return podstate.IsProgress(c.Reason)
	case cause.Unschedulable:
		return s.Pod.Status.NominatedNodeName != ""
	default:
		return false
	}
}

// isMovingOn is showsProgress with a Memory. A pull can outlast its Event, so it is taken
// to go on until the container shows another state, or until an Event tells of a later error.
func (j *Judge) isMovingOn(s *Subject, history *memory.History, next *memory.State) bool {
	shown, c := showsProgress(s), s.Cause()
	if c.Container == "" || (!shown && len(j.Memory.Notes) == 0) {
		return shown
	}
	state, events := cause.OfContainer(s.Pod, c.Container), j.eventsOf(s.Pod)
	topic := memory.NewTopic("progress", state.Reason, state.Message)
	since, noted := j.Memory.Note(history, topic)
	if shown {
		since = time.Unix(event.LastSeenOf(events, event.WithReason(c.Reason)), 0)
	} else if !noted || event.LastError(events, c.Container) >= since.Unix() {
		return false
	}
	if next != nil {
		next.KeepNote(history, topic, since)
	}
	return true
}

func (j *Judge) eventsOf(pod *corev1.Pod) []*corev1.Event {
	return finding.Open(j.Evidence).Index.Events(pod.Namespace, pod.UID)
}
