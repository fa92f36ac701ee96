package cause

import (
	"cmp"
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	corev1 "k8s.io/api/core/v1"
)

// First returns the Pod whose failure came first, and its cause. It returns nil if no Pod has failed.
//
// When one Pod of a gang fails, the others soon exit too, and their exits say nothing.
// So judge the Pod that First returns, and apply its verdict to all of them. The Pods may
// belong to several Jobs. Pass those of one attempt only, since an older failure would win.
//
// A Pod has failed if its phase says so, if it is being deleted, if one of its containers
// has failed for good, or if its Node has stopped answering. The earliest cause wins.
// A plain exit yields to any other cause in the same second. It also yields to a lost
// Node that was noticed within the next minute, because noticing takes about that long.
func (e Evidence) First(pods []*corev1.Pod) (*corev1.Pod, Cause) {
	var first, firstLost failure
	for _, pod := range pods {
		f := e.failureOf(pod)
		if f.pod == nil {
			continue
		}
		if f.isBefore(&first) {
			first = f
		}
		if f.lostNode && f.isBefore(&firstLost) {
			firstLost = f
		}
	}
	if first.cause.Kind == ExitCode && isKnown(firstLost.at) && firstLost.at.Sub(first.at) <= time.Minute {
		first = firstLost
	}
	return first.pod, first.cause
}

type failure struct {
	pod   *corev1.Pod
	cause Cause
	// at is when the trouble began. For a lost Node that can be long before the Pod was evicted.
	at       time.Time
	lostNode bool
}

func (e Evidence) failureOf(pod *corev1.Pod) failure {
	if pod == nil || pod.Status.Phase == corev1.PodSucceeded {
		return failure{}
	}
	c := e.Of(pod)
	if pod.Status.Phase != corev1.PodFailed && pod.DeletionTimestamp == nil && c.Kind != NodeLost && finalFailure(pod).Kind == "" {
		return failure{}
	}
	f := failure{pod, c, c.Since.Truncate(time.Second), c.Kind == NodeLost}
	if since, silent := e.Unreachable(pod.Spec.NodeName); silent && (c.Kind == TaintEviction || c.Kind == NodeLost) && precedes(since, f.at) {
		f.at, f.lostNode = since, true
	}
	return f
}

func (f *failure) isBefore(other *failure) bool {
	return other.pod == nil || cmp.Or(
		byTime(f.at, other.at), cmp.Compare(f.rank(), other.rank()), podstate.ByName(f.pod, other.pod),
		podstate.CompareVersions(other.pod.ResourceVersion, f.pod.ResourceVersion),
	) < 0
}

// rank orders the causes of one second, by how likely each is to have brought about the others.
func (f *failure) rank() int {
	switch f.cause.Kind {
	case ExitCode:
		return 2
	case Deleted:
		return 1
	default:
		return 0
	}
}
