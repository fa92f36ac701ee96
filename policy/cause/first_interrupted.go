package cause

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// interruption returns what told a succeeded Pod to stop before its work was done, or the zero Cause.
// Kubernetes counts such a Pod as succeeded, because its program answered SIGTERM with exit 0.
func (e Evidence) interruption(pod *corev1.Pod) Cause {
	if pod.DeletionTimestamp == nil && pod.Status.Reason == "" && !condition.PodHas(pod, corev1.DisruptionTarget) {
		return Cause{}
	}
	main := podstate.MainStatus(pod)
	if main == nil || main.State.Terminated == nil {
		return Cause{}
	}
	ended := main.State.Terminated.FinishedAt.Time
	c := stoppedByKubelet(pod)
	if c.Kind == "" {
		c = e.deletionBefore(pod, ended)
	} else if podOutlived(pod, &Cause{Since: ended}) {
		return Cause{}
	}
	if c.Kind == "" {
		return c
	}
	c.weighResources(pod)
	c = e.refine(pod, c)
	c.finish()
	c.Ran = true
	return c
}

// deletionBefore returns the cause of the Pod's deletion, unless the work had ended by then.
func (e Evidence) deletionBefore(pod *corev1.Pod, ended time.Time) Cause {
	c := firstOf(pod, disruption, stoppedByKueue)
	// A deletion raises the generation, and the kubelet stops reporting once the Pod has ended.
	seen := pod.Status.ObservedGeneration
	hasGrace, kubeletSawIt := ptr.Deref(pod.DeletionGracePeriodSeconds, 1) != 0, seen > 0 && seen >= pod.Generation
	switch {
	case c.Kind == "" && pod.DeletionTimestamp == nil:
		return Cause{}
	case c.Kind != "":
	case hasGrace:
		c = Cause{Kind: Deleted, Since: finishtime.DeletionRequestedAt(pod)}
	case kubeletSawIt, slices.ContainsFunc(e.eventsOf(pod), func(ev *corev1.Event) bool {
		return ev.Reason == "Killing" && event.IsAbout(ev, podstate.MainContainer(pod)) &&
			ended.Unix()-event.LastSeen(ev) <= podstate.GraceSeconds(pod)
	}):
		return Cause{Kind: Deleted, Since: ended} // The kubelet's final delete has hidden the time of the first.
	default:
		return Cause{}
	}
	if precedes(ended.Add(skewOfStop(pod)), c.Since) {
		return Cause{}
	}
	return c
}
