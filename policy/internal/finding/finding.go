// Package finding has the one record that is read of each Pod. Package cause makes and orders findings,
// and the packages above it use them, so that all agree on what state a Pod is in.
package finding

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/finishtime"
)

// State is how a Pod stands toward the other Pods that depend on it.
type State int

const (
	// Well means that the Pod holds nobody up.
	// It may still show a cause, such as a scheduling gate or an earlier OOM kill.
	Well State = iota
	// Finished means that the Pod has succeeded by itself.
	Finished
	// Stalled means that the Pod is Pending on a stall.
	Stalled
	// Hung means that the Pod still runs, but cannot be doing its work.
	Hung
	// Failed means that the Pod has failed, or that it is certain to.
	Failed
	// Interrupted means that the Pod exited with 0 because it was told to stop.
	Interrupted
)

// Of is the finding on one Pod. C is always cause.Cause,
// which this package cannot name because package cause imports it.
type Of[C comparable] struct {
	Identity
	// Pod is nil if the Pod is gone. The finding then comes from its Events, or from what was remembered.
	Pod   *corev1.Pod
	Cause C
	State State
	// IsPlain is true of a failure that may be no more than the answer to another one, such as an exit with code 1.
	IsPlain bool
	// ShowedAt is when the trouble showed. It is zero if that is not known.
	ShowedAt time.Time
	// Earliest is when the trouble may have begun to harm other Pods. It is zero if that can have been at any time.
	Earliest time.Time
	// Latest is the last time at which another Pod's failure can be put down to this trouble.
	// It is zero if there is no such limit.
	Latest time.Time
	// AwaitsProof is true of a failure whose blame an agent's report may still change, for window.LateProof after it.
	AwaitsProof bool
}

// Identity is what is known of a Pod whether or not it still exists. Any part may be empty for a Pod that is gone.
type Identity struct {
	Namespace, Name string
	UID             types.UID
	Node            string
	// Spec is the Pod's own spec. For a Pod that is gone, it is the spec that the Pod was made from.
	Spec    *corev1.PodSpec
	Created time.Time
}

// IdentityOf returns the identity of a Pod that exists.
func IdentityOf(pod *corev1.Pod) Identity {
	return Identity{
		Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID,
		Node: pod.Spec.NodeName, Spec: &pod.Spec, Created: pod.CreationTimestamp.Time,
	}
}

// Compare orders identities as podstate.ByName orders Pods.
func (id *Identity) Compare(other *Identity) int {
	if id.Name != other.Name {
		return cmp.Compare(id.Name, other.Name)
	}
	return cmp.Or(cmp.Compare(id.Namespace, other.Namespace), cmp.Compare(id.UID, other.UID))
}

// HasFailed reports whether the Pod's work is lost.
func (f *Of[C]) HasFailed() bool { return f.State == Failed || f.State == Interrupted }

// MayHarmPeers reports whether other Pods can have failed because of this one.
func (f *Of[C]) MayHarmPeers() bool { return f.State != Well && f.State != Finished }

// EndedAt returns when the Pod ended. It is zero for a Pod that has not ended.
func (f *Of[C]) EndedAt() time.Time {
	if f.Pod != nil {
		return finishtime.Pod(f.Pod).Time
	}
	if f.HasFailed() {
		return f.ShowedAt
	}
	return time.Time{}
}

// FewestWorkloads is how many workloads must have failed on a node before it is a suspect.
const FewestWorkloads = 3
