package policy

import (
	"math"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
)

// Memory keeps what a Job and its Pods do not show: the failures since the last
// success, how many failures were ignored, when each stall was first seen, and how
// long its blame has held. For a stand-in Job it also keeps the results of Pods
// that are gone, and the Job's outcome.
//
// A Memory never changes, and the zero Memory is empty. It belongs to one Job UID,
// and any other Job reads it as empty. Keep it in a map, or store its text so that it
// survives a restart. If it is lost, the clocks of pending rules, the retry delay and
// the count of ignored failures start again. Losing it never makes a rule fire.
type Memory memory.Memory

// Observe returns the Memory with what the Pods show now. They must be all of
// the Job's Pods, since a Pod that is left out is taken to be gone. Observing
// the same Pods again counts nothing twice, even after a list that lacked them.
// A result that the Memory holds is final, whatever later evidence shows.
//
// A nil Job is a stand-in whose limits are not known, so that they decide no outcome. It has no
// podFailurePolicy. For a Job that [Evaluator.Job] has no answer for, the Memory is returned as it was.
func (e Evaluator) Observe(before Memory, job *batchv1.Job, pods []*corev1.Pod, now time.Time) Memory {
	if job == nil {
		job = &batchv1.Job{
			Spec: batchv1.JobSpec{Completions: ptr.To[int32](math.MaxInt32), BackoffLimit: ptr.To[int32](math.MaxInt32)},
		}
	}
	c, err := census.Take(judge.Evaluator(e.With(before)), job, pods, now)
	if err != nil {
		return before
	}
	return Memory(c.NextMemory())
}

// MarshalText returns text that begins with a format version, and that this and
// every later release can read. Equal Memories give equal text.
func (m Memory) MarshalText() ([]byte, error) {
	return m.sealed().Text()
}

// UnmarshalText reads what MarshalText wrote. Empty text, and a version from a
// later release, give an empty Memory. Text that cannot be parsed gives an error and
// leaves m as it was. There is no checksum, so a changed digit or letter is mostly not noticed.
func (m *Memory) UnmarshalText(text []byte) error {
	parsed, err := memory.Parse(string(text))
	if err == nil {
		*m = Memory(parsed)
	}
	return err
}

// Trim returns a Memory whose text is at most maxBytes long, for a place with a
// size limit, such as an annotation. Keep the whole Memory in the process, and store the trimmed one.
//
// It drops only what is safe to lose. The youngest stalls go first, which restarts their
// clocks. Then go the Pods that are gone, which only a stale list could bring back. Then go the
// ended Pods of a stored Job, which can shorten a delay or lower the count of ignored failures.
// The results of a stand-in's present Pods are never dropped, so fits is false if those alone are too long.
func (m Memory) Trim(maxBytes int) (trimmed Memory, fits bool) {
	rest, fits := m.sealed().Trim(maxBytes)
	return Memory(rest), fits
}

// Equal reports whether the two Memories hold the same. It lets cmp.Diff compare them.
func (m Memory) Equal(other Memory) bool { return m.sealed().Equal(other.sealed()) }

func (m Memory) sealed() memory.Memory { return memory.Memory(m) }
