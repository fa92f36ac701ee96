package gang

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// attempt is the Pods that one look sees.
type attempt struct {
	byKey map[memory.Key]*corev1.Pod
	// finished are those that have done their work, and troubled those of the others that are not simply running.
	finished []*corev1.Pod
	troubled []*incident.Finding
	// unfinished has the keys of all the Pods that have not finished, in no order.
	unfinished []memory.Key
	// running has the rest.
	running []*corev1.Pod
	// sample is the first of the Pods by name, or nil.
	sample *corev1.Pod
	// isShort means that a Pod has vanished before it had finished.
	isShort bool
}

func (l *look) readPods() attempt {
	a := l.read(l.Pods)
	if len(a.byKey) < len(a.finished)+len(a.unfinished) { // Some Pod is listed twice.
		a = l.read(podstate.Distinct(l.Pods))
	}
	return a
}

func (l *look) read(pods []*corev1.Pod) attempt {
	a := attempt{byKey: make(map[memory.Key]*corev1.Pod, len(pods)), unfinished: make([]memory.Key, 0, len(pods))}
	a.running = make([]*corev1.Pod, 0, len(pods))
	for _, pod := range pods {
		if pod == nil {
			continue
		}
		key, f := memory.PodKey(pod), l.facts.Find(pod)
		a.byKey[key] = pod
		if a.sample == nil || podstate.ByName(pod, a.sample) < 0 {
			a.sample = pod
		}
		if l.hasFinished(&f, key) {
			a.finished = append(a.finished, pod)
			continue
		}
		a.unfinished = append(a.unfinished, key)
		if f.State == finding.Finished {
			f = asDeleted(pod)
		}
		if pod.Status.Phase != corev1.PodRunning || f.Cause.Kind != "" || hasPartlyEnded(pod) || l.mayBeBetweenCrashes(pod) {
			a.troubled = append(a.troubled, ptr.To(f))
		} else {
			a.running = append(a.running, pod)
		}
	}
	return a
}

func (l *look) hasFinished(f *incident.Finding, key memory.Key) bool {
	switch k := &l.known; {
	case f.State != finding.Finished && f.State != finding.Interrupted:
		return false
	case k.Roll.Seen > 0 && !k.Roll.Unfinished.has(key):
		// A Pod that was seen to have finished stays so, even if it is drained afterwards.
		return true
	case f.State == finding.Interrupted:
		return false
	default: // The kubelet's final delete can hide that a Pod was told to stop.
		return f.Pod.DeletionTimestamp == nil || (k.EndedAt.IsZero() && !mayHaveAnsweredADelete(f.Pod))
	}
}

// mayHaveAnsweredADelete is true of a succeeded Pod whose delete came as soon after its end as the
// kubelet's final delete does.
// A kubelet that reports the generation which it has seen leaves no such doubt.
func mayHaveAnsweredADelete(pod *corev1.Pod) bool {
	delay := finishtime.DeletionRequestedAt(pod).Sub(finishtime.Pod(pod).Time)
	return pod.Status.ObservedGeneration == 0 && delay <= window.FinalDelete+window.ClockSkew
}

// asDeleted returns the finding on a succeeded Pod that is taken to have been told to stop.
func asDeleted(pod *corev1.Pod) incident.Finding {
	c := cause.Cause{Kind: cause.Deleted, Blame: cause.Unknown, Since: finishtime.Pod(pod).Time, Ran: true}
	f := incident.Recall(finding.IdentityOf(pod), c)
	f.Pod, f.State = pod, finding.Interrupted
	return f
}

func hasPartlyEnded(pod *corev1.Pod) bool {
	statuses := pod.Status.ContainerStatuses
	return len(statuses) > 1 && slices.ContainsFunc(statuses, func(s corev1.ContainerStatus) bool {
		return s.State.Terminated != nil
	})
}

// hasStarted is false of a Pod that failed before its program ran.
func hasStarted(f *incident.Finding) bool {
	return f.Pod.Status.Phase == corev1.PodRunning || (podstate.HasAppRun(f.Pod) && !podstate.IsPending(f.Pod))
}
