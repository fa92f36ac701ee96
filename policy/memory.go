package policy

import (
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/census"
	"github.com/jobverdict/jobverdict/policy/internal/judge"
	"github.com/jobverdict/jobverdict/policy/internal/memory"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// Memory is what a Job and its Pods cannot tell: the failure streak, how many
// failures were ignored, and when each stall was first seen and whose fault it
// last was. For a stand-in Job it also keeps the results of Pods that are gone.
//
// It is an immutable value, empty when zero, and no larger than the live Pods
// need. It belongs to one Job UID; any other Job reads it as empty. Keep it in a
// map or, to outlast a restart, store its text. Losing it restarts pending
// clocks, delays and the count of ignored failures; it never fires a rule.
type Memory memory.Memory

// Observe returns the Memory with what the Pods show now. They must be all of
// the Job's Pods, since a Pod that is left out is taken to be gone. Observing
// the same Pods again changes nothing.
//
// A nil Job is a stand-in with every default. For a Job that [Evaluator.Job]
// has no answer for, the Memory is returned as it was.
func (e Evaluator) Observe(before Memory, job *batchv1.Job, pods []*corev1.Pod, now time.Time) Memory {
	if job == nil {
		job = &batchv1.Job{}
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
// later release, give an empty Memory. Damaged text gives an error and leaves m as it was.
func (m *Memory) UnmarshalText(text []byte) error {
	parsed, err := memory.Parse(string(text))
	if err == nil {
		*m = Memory(parsed)
	}
	return err
}

func (m Memory) sealed() memory.Memory { return memory.Memory(m) }
