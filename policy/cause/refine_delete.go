package cause

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/index"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// tellsOfRemoval picks the Events in which a scheduler or an autoscaler says that it deletes the Pod.
func tellsOfRemoval(ev *corev1.Event) bool {
	return tellsOfPreemption(ev) || ev.Reason == "ScaleDown" || ev.Reason == "Disrupted"
}

// tellsOfPreemption picks the Events of the scheduler, of Volcano and of YuniKorn.
func tellsOfPreemption(ev *corev1.Event) bool {
	switch ev.Reason {
	case "Evict":
		return containsAny(ev.Message, "preempt", "reclaim", "shuffle")
	case "Informational":
		return strings.HasPrefix(event.Text(ev), "Preempted by ")
	}
	return ev.Reason == "Preempted"
}

// explainDeletion finds who deleted a Pod that has no DisruptionTarget.
func (e Evidence) explainDeletion(pod *corev1.Pod, c *Cause) {
	events := e.eventsOf(pod)
	// The autoscaler writes its Event before it tries to evict, and may give up.
	gaveUp := event.Latest(events, event.WithReason("ScaleDownFailed"))
	if ev := event.Latest(events, func(ev *corev1.Event) bool {
		return tellsOfRemoval(ev) && ledToDelete(ev, podstate.GraceSeconds(pod), c.Since) &&
			(ev.Reason != "ScaleDown" || isAfter(ev, gaveUp))
	}); ev != nil {
		c.tell(ev, phrase.Unproven)
		c.Kind, c.Blame = Drained, Infrastructure
		if tellsOfPreemption(ev) {
			c.Kind = Preempted
		}
	} else if stop := cmp.Or(e.groupEviction(pod, c.Since), e.queueStop(pod, c.Since)); stop != nil {
		c.tellOfQueueStop(stop)
	} else if sign := e.removalSign(pod, c.Since); sign != "" {
		c.Kind, c.Blame = Drained, Infrastructure
		c.add("Node " + pod.Spec.NodeName + " is being removed: " + sign)
	}
}

func (c *Cause) tellOfQueueStop(stop *corev1.Event) {
	c.tell(stop, phrase.Unproven)
	_, ofGroup := signal.EvictedIn(stop)
	switch cmp.Or(ofGroup, signal.OfStop(stop)) {
	case signal.Preemption:
		c.Kind, c.Blame = Preempted, Infrastructure
	case signal.ClustersFault:
		c.Kind, c.Blame = Disrupted, Infrastructure
	default:
		c.Kind = Disrupted
	}
}

// OfQueueStop returns the cause of the Pods that were deleted at that time because a queue stopped their owner.
// It is zero if the stop came too long before.
func (r finder) OfQueueStop(stop *corev1.Event, deleted time.Time) Cause {
	if !ledToDelete(stop, corev1.DefaultTerminationGracePeriodSeconds, deleted) {
		return Cause{}
	}
	c := Cause{Since: deleted}
	c.tellOfQueueStop(stop)
	r.evidence().matchSignature(&c, "")
	c.finish()
	return c
}

// queueStop returns the Event in which a queue stopped the Pod's owner, which then deleted the Pod.
func (e Evidence) queueStop(pod *corev1.Pod, deleted time.Time) *corev1.Event {
	return event.Latest(e.index().StopsOfOwners(pod), func(ev *corev1.Event) bool {
		return ledToDelete(ev, podstate.GraceSeconds(pod), deleted) && event.LastSeen(ev) >= pod.CreationTimestamp.Unix()
	})
}

// groupEviction returns the Event on the Pod's PodGroup in which the KAI scheduler says that it deletes the Pod.
// The group of a Pod that is gone is not known, so there the Pod's name has to do.
func (e Evidence) groupEviction(pod *corev1.Pod, deleted time.Time) *corev1.Event {
	return event.Latest(e.index().Naming(pod.Namespace, pod.Name, pod.CreationTimestamp.Time),
		func(ev *corev1.Event) bool {
			group := cmp.Or(pod.Annotations["pod-group-name"], ev.InvolvedObject.Name)
			return ev.InvolvedObject.Kind == "PodGroup" && ev.InvolvedObject.Name == group &&
				ledToDelete(ev, podstate.GraceSeconds(pod), deleted)
		})
}

// ledToDelete reports whether the Event came at about the time of the delete. That
// time may be the one of the kubelet's final delete, which is up to a grace period late.
func ledToDelete(ev *corev1.Event, graceSeconds int64, deleted time.Time) bool {
	beganInTime := event.FirstSeen(ev) <= deleted.Add(window.KubeletStep).Unix()
	return beganInTime && deleted.Add(-window.AnnouncingDelete).Unix()-event.LastSeen(ev) <= graceSeconds
}

// removalSign says what shows that the Pod's Node was being removed by that time.
// A cordon does not show it, because Pods go on running there.
func (e Evidence) removalSign(pod *corev1.Pod, by time.Time) string {
	node := e.nodeAt(pod, by)
	if node == nil {
		return ""
	}
	if node.DeletionTimestamp != nil && !precedes(by, node.DeletionTimestamp.Time) {
		return "it has been deleted"
	}
	for i := range node.Spec.Taints {
		taint := &node.Spec.Taints[i]
		if !isRemovalTaint(taint.Key) {
			continue
		}
		// A taint with no time may have come long after a Pod that has ended, unless an Event dates it.
		if added := index.TaintedAt(taint); (isKnown(added) && !precedes(by, added)) ||
			(!isKnown(added) && (!condition.HasEnded(pod) || e.removalWasAnnounced(node.Name, by))) {
			return "it has the taint " + taint.Key
		}
	}
	return ""
}

func isRemovalTaint(key string) bool {
	return slices.Contains([]string{
		"karpenter.sh/disrupted", "karpenter.sh/disruption", "ToBeDeletedByClusterAutoscaler",
		"cloud.google.com/impending-node-termination", "aws-node-termination-handler/spot-itn",
		"aws-node-termination-handler/asg-lifecycle-termination",
		"node.cloudprovider.kubernetes.io/shutdown", corev1.TaintNodeOutOfService,
	}, key)
}

func (e Evidence) removalWasAnnounced(nodeName string, by time.Time) bool {
	return slices.ContainsFunc([]string{
		"DisruptionTerminating", "SpotInterrupted", "InstanceTerminating", "SpotInterruption", "ASGLifecycle",
	}, func(reason string) bool {
		return e.index().NodeEvent(nodeName, reason, by.Add(-window.AnnouncingDelete), by.Add(window.KubeletStep)) != nil
	})
}
