package diagnose

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Attempt is one of a Job's Pods, whether or not it still exists.
type Attempt struct {
	// Pod is nil if only Events still show the Pod.
	Pod        *corev1.Pod
	Name, Node string
	// Start is when the Pod was created, and End is when it ended. Each is zero if it is not known, or has not come.
	Start, End time.Time
	// Cause is zero if the Pod is well, and for a Pod that is gone and whose Events tell no cause.
	// The blame of a follower is Unknown, because a follower is never said to be at fault itself.
	Cause cause.Cause
	// Follows names the Pod whose failure probably brought this one down. It is empty for a Pod that is no follower.
	Follows string
}

// Attempts returns the Job's Pods in the order of time, with those that are gone but that the Job's Events name.
// A cluster keeps Events for an hour by default. The Pods must be the Job's own.
func Attempts(evidence cause.Evidence, job *batchv1.Job, pods []*corev1.Pod) (attempts []Attempt) {
	facts, o := incident.Open(evidence), owner.OfJob(cmp.Or(job, &batchv1.Job{}), podstate.Distinct(pods))
	withoutCause := slices.DeleteFunc(facts.Gone(o), func(m *incident.Member) bool { return m.Cause.Kind != "" })
	for _, m := range slices.Concat(facts.Read(o, time.Time{})[o], withoutCause) {
		attempt := Attempt{Pod: m.Pod, Name: m.Name, Node: m.Node, Start: m.Created}
		switch {
		case m.Pod != nil:
			attempt.Cause, attempt.End = evidence.Of(m.Pod), m.EndedAt()
		case m.Cause.Kind.IsStall():
			attempt.Cause = m.Cause
		case m.Cause.Kind != "":
			attempt.Cause, attempt.End = m.Cause, m.Cause.Since
		}
		if m.IsFollower {
			attempt.Follows, attempt.Cause.Blame = m.Incident.Culprit.Name, cause.Unknown
		}
		attempts = append(attempts, attempt)
	}
	slices.SortStableFunc(attempts, func(a, b Attempt) int {
		return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Name, b.Name))
	})
	return attempts
}
