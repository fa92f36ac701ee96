package incident

import (
	"path"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/note"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// Stop says whether a Pod was ended by its owner, so that it has not failed.
type Stop int

const (
	// NotStopped is for a Pod that runs, or that has ended for any other reason.
	NotStopped Stop = iota
	// OnPurpose means that the owner was suspended or deleted, has succeeded, or has run out of time.
	OnPurpose
	// AfterFailure means that the owner has failed or restarts, because of another Pod.
	AfterFailure
)

// moment is when an owner began to end its Pods.
type moment struct {
	// at is the earliest time that an owner has written down. It is zero if none has.
	at      time.Time
	hasCome bool
}

func (m *moment) note(at time.Time) { m.at, m.hasCome = podstate.Earliest(m.at, at), true }

// covers reports whether the moment can have ended the Pod,
// if the owner acts up to that long before it writes down why.
func (m *moment) covers(member *Member, lead time.Duration) bool {
	ended := member.Cause.Since
	if m.at.IsZero() || ended.IsZero() {
		return m.hasCome
	}
	return !ended.Before(m.at.Add(-lead)) && !member.Created.After(m.at.Add(window.OwnersDelete))
}

// stops is what an owner, and those above it, say about ending their Pods.
type stops struct {
	wish, failure moment
	ranOutOfTime  bool
	// resumedAt is when an owner was last resumed, and restarts is how often one has restarted its Pods.
	resumedAt time.Time
	restarts  int32
	// deleted has the names of the Pods that the nearest owner says it has deleted.
	deleted sets.Set[string]
	byQueue []*corev1.Event
}

func (f Facts) stopsOf(o *owner.Owner, s stops) stops {
	s.noteConditions(o)
	if o.DeletionTimestamp != nil {
		s.wish.note(o.DeletionTimestamp.Time)
	}
	if o.IsSuspended() && o.Shape() != owner.Schedule {
		s.wish.note(time.Time{})
	}
	if job := o.Job(); job != nil && job.Status.StartTime != nil { // A Job gets a new one when it is resumed.
		s.resumedAt = podstate.Later(s.resumedAt, job.Status.StartTime.Time)
	}
	if o.Shape() == owner.Gang {
		s.restarts = o.Restarts()
	}
	s.deleted = sets.New[string]()
	for _, ev := range f.Index.Events(o.Namespace, o.UID) {
		if (!strings.HasPrefix(ev.Reason, "SuccessfulDelete") && !strings.HasPrefix(ev.Reason, "Deleted")) ||
			ev.Reason == note.Deleted {
			continue
		}
		for word := range strings.FieldsSeq(ev.Message) { // Operators write NAME or NAMESPACE/NAME, anywhere in the message.
			s.deleted.Insert(path.Base(strings.TrimRight(word, ";,.")))
		}
	}
	s.byQueue = slices.Concat(s.byQueue, f.queueStopsOf(o))
	return s
}

func (s *stops) noteConditions(o *owner.Owner) {
	switch outcome, _ := o.Outcome(); {
	case outcome == policy.Succeeded && o.Shape() != owner.Server:
		s.wish.note(time.Time{})
	case outcome == policy.Failed:
		s.failure.note(time.Time{})
	}
	for _, c := range o.Status.Conditions {
		at := c.LastTransitionTime.Time
		switch c.Type + "=" + c.Status {
		case "Failed=True", "FailureTarget=True", "Restarting=True", "RestartingJobSet=True":
			s.failure.note(at)
			s.ranOutOfTime = s.ranOutOfTime || c.Reason == batchv1.JobReasonDeadlineExceeded
		case "Suspended=True", "SuccessCriteriaMet=True", "Complete=True", "Completed=True", "Succeeded=True":
			s.wish.note(at)
		case "Suspended=False":
			s.resumedAt = podstate.Later(s.resumedAt, at)
		}
	}
}

// applyStops is the one answer to "did its owner stop it".
func (f Facts) applyStops(s *stops, m *Member) {
	if !m.HasFailed() {
		return
	}
	if m.Cause.Kind == cause.Deleted && hadExitedBy(m.Pod, s.failure.at) {
		// The kubelet's final delete looks the same, but the owner's failure shows that the exit came first.
		pod := *m.Pod
		pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = nil, nil
		exit := f.Find(&pod)
		exit.Identity, exit.Pod = m.Identity, m.Pod
		m.Finding = exit
	}
	m.Stop = s.of(m)
	if m.Cause.Kind == cause.Deleted {
		f.applyQueueStop(s.byQueue, m)
	}
	m.IsByQueue = m.Cause.Reason == signal.Stopped || condition.PodHas(m.Pod, "TerminationTarget")
}

// findDeleteThatFailed is for a Job that has used up its retries,
// although all its Pods seem to have been stopped by it.
// A Pod that is gone, and that somebody else deleted in the very second of the failure, is then what failed it.
func (s *stops) findDeleteThatFailed(o *owner.Owner, members []*Member) {
	failure := o.Condition(string(batchv1.JobFailureTarget), metav1.ConditionTrue)
	if failure == nil || s.ranOutOfTime || slices.ContainsFunc(members, (*Member).opensIncident) {
		return
	}
	suspects := slices.DeleteFunc(slices.Clone(members), func(m *Member) bool {
		return m.Pod != nil || m.Stop != AfterFailure || s.deleted.Has(m.Name) ||
			!m.Cause.Since.Equal(failure.LastTransitionTime.Time)
	})
	if len(suspects) == 1 { // If there are several, the Job's Events may only lack some of its deletes.
		suspects[0].Stop = NotStopped
	}
}

// hadExitedBy is true of a failed Pod whose program had ended by that time,
// before the Pod's last delete and not of a signal.
func hadExitedBy(pod *corev1.Pod, at time.Time) bool {
	if pod == nil || pod.Status.Phase != corev1.PodFailed || ptr.Deref(pod.DeletionGracePeriodSeconds, 1) != 0 {
		return false
	}
	main := podstate.MainStatus(pod)
	if main == nil || main.State.Terminated == nil {
		return false
	}
	end := main.State.Terminated
	return !podstate.IsSignal(end.ExitCode) && !end.FinishedAt.After(at) && !finishtime.DeletionRequestedAt(pod).Before(at)
}

func (s *stops) of(m *Member) Stop {
	if m.Cause.Kind != cause.Deleted {
		// An owner deletes many Pods one after another, and the last ones lose their peers first.
		if m.IsPlain && !s.wish.at.IsZero() && !m.Cause.Since.IsZero() && !s.failure.hasCome && s.wish.covers(m, 0) {
			return OnPurpose
		}
		return NotStopped
	}
	wasResumedSince := m.Created.Before(s.resumedAt.Add(-window.OwnersDelete))
	mark, _ := condition.OfPod(m.Pod, condition.RetriesExhausted)
	switch {
	case mark.Status == corev1.ConditionTrue && !mark.LastTransitionTime.After(m.Cause.Since.Add(window.ClockSkew)):
		return OnPurpose // The keeper of the books has deleted it, to end the workload.
	case s.ranOutOfTime && s.failure.covers(m, window.LongestStop):
		return OnPurpose
	// A delete that came before the owner's failure may be what caused it, so this allows no lead.
	case m.attempt < s.restarts, s.failure.covers(m, 0):
		return AfterFailure
	case wasResumedSince, s.deleted.Has(m.Name), !s.failure.hasCome && s.wish.covers(m, window.OwnersDelete):
		return OnPurpose
	}
	return NotStopped
}
