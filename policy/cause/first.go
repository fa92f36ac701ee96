package cause

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// First returns the Pod whose failure came first, and its cause. It returns nil until some Pod has failed or been disrupted.
//
// When one Pod of a gang fails, the others soon exit too, and their exits say nothing.
// So judge the Pod that First returns, and apply its verdict to all of them. The Pods may
// belong to several Jobs. Pass those of one attempt only, since an older failure would win.
//
// A Pod has failed if its phase says so, if it is being deleted or evicted, if one of its containers has failed for good,
// or if its Node is lost. A Pod that exited 0 because it was told to stop counts too, with the cause that stopped it.
//
// The earliest failure wins, but a plain exit or delete yields to a cause that may have begun before it and was dated late:
//
//   - an OOM kill or a fault of the infrastructure within 5 seconds, since the clocks of nodes differ
//   - a lost Node that was noticed within a minute, or a deleted or rebooted one within a few
//   - an eviction for pressure or a shutdown, which the kubelet reports only once the Pod has ended
//   - a Pod that hangs on a failed device, or that had been stalled for long enough to make its peers time out
//
// Within one second, a plain exit comes last, and then the name decides.
func (e Evidence) First(pods []*corev1.Pod) (*corev1.Pod, Cause) {
	var first failure
	var rivals []failure
	for _, pod := range pods {
		f := e.failureOf(pod)
		if f.hasFailed && f.isBefore(&first) {
			first = f
		}
		if f.pod != nil && !f.isPlain() {
			rivals = append(rivals, f)
		}
	}
	if first.pod == nil || !first.isPlain() {
		return first.pod, first.cause
	}
	var earlier failure
	for _, f := range rivals {
		if (!isKnown(first.at) && f.hasFailed || !f.earliest.After(first.at)) && f.isBefore(&earlier) {
			earlier = f
		}
	}
	if earlier.pod != nil {
		first = earlier
	}
	return first.pod, first.cause
}

type failure struct {
	pod   *corev1.Pod
	cause Cause
	// hasFailed is false for a Pod that only stalls or hangs.
	hasFailed bool
	// at is when the trouble showed. earliest is when it may have begun to harm other Pods, and zero if it can have been at any time.
	at, earliest time.Time
}

// isPlain is true of a failure that may be no more than the answer to another one.
func (f *failure) isPlain() bool {
	return (f.cause.Kind == ExitCode || f.cause.Kind == Deleted || f.cause.Kind == Unexplained) && f.cause.Blame != Infrastructure
}

func (e Evidence) failureOf(pod *corev1.Pod) failure {
	if pod == nil {
		return failure{}
	}
	f := failure{pod: pod, hasFailed: true}
	if pod.Status.Phase == corev1.PodSucceeded {
		f.cause = e.interruption(pod)
	} else if f.cause = e.Of(pod); f.cause.Kind != "" && pod.Status.Phase != corev1.PodFailed && pod.DeletionTimestamp == nil {
		f.hasFailed = f.cause.Kind == NodeLost || f.cause.Reason == evicted || finalFailure(pod).Kind != ""
	}
	isStuck := f.cause.Kind == NodeFault || f.cause.Kind.IsStall() && podstate.IsPending(pod)
	if f.cause.Kind == "" || !f.hasFailed && !isStuck {
		return failure{}
	}
	e.date(&f)
	return f
}

func (f *failure) isBefore(other *failure) bool {
	return other.pod == nil || cmp.Or(
		byTime(f.at, other.at), cmp.Compare(f.rank(), other.rank()),
		podstate.ByName(f.pod, other.pod), podstate.CompareVersions(other.pod.ResourceVersion, f.pod.ResourceVersion),
	) < 0
}

// rank orders the causes of one second, by how likely each is to have brought about the others.
func (f *failure) rank() int {
	switch {
	case f.cause.Blame == Infrastructure:
		return 0
	case !f.isPlain():
		return 1
	case f.cause.Kind == Deleted:
		return 2
	default:
		return 3
	}
}
