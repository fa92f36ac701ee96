package census

import (
	corev1 "k8s.io/api/core/v1"
)

// Pod is a Pod with what has been read off it, so that later steps need not touch it again.
type Pod struct {
	*corev1.Pod
	// key is one more than the index in an Indexed Job, and a hash in any other.
	key    uint32
	traits Traits
}

// Traits is a set of facts about a Pod.
type Traits uint32

// The traits. A Pod that its Job does not wait for is both Terminating and Failed.
const (
	Active Traits = 1 << iota
	Ready
	Terminating
	Succeeded
	Failed
	// Tracked means the Pod has the finalizer, or that a stand-in Job needs none.
	Tracked
	// Countable is false only without a valid index in an Indexed Job.
	Countable
	// Listed means the status already has the Pod's UID as uncounted.
	Listed
	// Matched means a rule matched the failure. Ignored, Fatal and FailsIndex are what comes of it.
	Matched
	Ignored
	Fatal
	FailsIndex
	// Free means a failure rule ignores the failure, and Memory lacks it.
	// Escalated means that one fails the Job or the index.
	Free
	Escalated
	// Held means the Pod keeps its finalizer, as it carries its index's failure counts.
	Held
	// AwaitsProof means that the Pod has failed, but is neither counted nor replaced yet.
	// It does not have the trait Failed.
	AwaitsProof
	foreign
)

// Is reports whether the Pod has all the traits.
func (p Pod) Is(traits Traits) bool { return p.traits&traits == traits }

// IsAny reports whether the Pod has one of the traits.
func (p Pod) IsAny(traits Traits) bool { return p.traits&traits != 0 }

// Index returns the index of a Pod of an Indexed Job, or jobspec.NoIndex.
func (p Pod) Index() int32 { return int32(p.key) - 1 }
