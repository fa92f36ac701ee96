package cause

import (
	"strings"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/finishtime"
	corev1 "k8s.io/api/core/v1"
)

func ofEnded(pod *corev1.Pod) Cause {
	return firstOf(pod, givenUp, podReason, disruption, oomKill, deletion, firstExit, sidecarExit, containerError, unexplained)
}

// givenUp reads a pending rule's mark: its reason is the kind, and its message begins with the blame.
func givenUp(pod *corev1.Pod) Cause {
	mark, _ := condition.OfPod(pod, condition.PendingTimeout)
	if pod.DeletionTimestamp == nil || mark.Status != corev1.ConditionTrue || !Kind(mark.Reason).IsStall() {
		return Cause{}
	}
	c := Cause{Kind: Kind(mark.Reason), Since: mark.LastTransitionTime.Time, Message: mark.Message}
	if waiting := containerError(pod); waiting.Kind == c.Kind {
		c.Container, c.Blame = waiting.Container, waiting.Blame
	}
	head, _, _ := strings.Cut(strings.TrimPrefix(mark.Message, "Blame: "), ".")
	if blame := Blame(head); blame == Workload || blame == Infrastructure || blame == Unknown {
		c.Blame = blame
	}
	// The kubelet wipes the waiting state when it fails the Pod, so the mark names the container too.
	if _, rest, found := strings.Cut(mark.Message, ". "+mark.Reason+" in "); found {
		c.Container, _, _ = strings.Cut(rest, " ")
	}
	return c
}

func podReason(pod *corev1.Pod) Cause {
	reason := pod.Status.Reason
	c := Cause{Message: pod.Status.Message}
	switch reason {
	case "Evicted":
		c.Kind = evictionKind(c.Message)
	case "Terminated", "NodeShutdown", "Shutdown":
		c.Kind = NodeShutdown
	case "Preempting":
		c.Kind = Preempted
	case "DeadlineExceeded":
		c.Kind = PodDeadline
	case "NodeLost":
		c.Kind = NodeLost
	case "SysctlForbidden", "AppArmor", "PodOSNotSupported", "SMTAlignmentError", "PodFeatureUnsupported":
		c.Kind, c.Blame = AdmissionRejected, Workload
	case "UnexpectedAdmissionError", "NodeAffinity", "TopologyAffinityError", "VolumeAttachmentLimitExceeded", "InvalidNodeInfo":
		c.Kind = AdmissionRejected
	default:
		if !strings.HasPrefix(reason, "OutOf") && !strings.HasPrefix(c.Message, rejected) {
			return Cause{}
		}
		c.Kind = AdmissionRejected
	}
	c.Since = finishtime.Pod(pod).Time
	return c
}

const rejected = "Pod was rejected"

// evictionKind tells apart the three things that the kubelet calls Evicted.
func evictionKind(message string) Kind {
	switch {
	case containsAny(message, rejected, "The node had condition"):
		return AdmissionRejected
	case containsAny(message, "local ephemeral storage limit", "ephemeral local storage usage exceeds", "Usage of EmptyDir volume"):
		return StorageLimit
	}
	return NodePressure
}

func disruption(pod *corev1.Pod) Cause {
	target, disrupted := condition.Disruption(pod)
	if !disrupted {
		return Cause{}
	}
	c := Cause{Kind: Disrupted, Since: target.LastTransitionTime.Time, Message: target.Message}
	switch target.Reason {
	case condition.PreemptionByScheduler:
		c.Kind = Preempted
	case condition.DeletionByTaintManager, condition.DeletionByDeviceTaintManager:
		c.Kind = TaintEviction
	case condition.EvictionByEvictionAPI:
		c.Kind = Drained
	case condition.DeletionByPodGC:
		c.Kind = NodeLost
	case condition.TerminationByKubelet:
		c.Kind = kubeletKind(c.Message)
	}
	return c
}

func kubeletKind(message string) Kind {
	switch {
	case strings.Contains(message, "node was low on"):
		return NodePressure
	case strings.Contains(message, "node shutdown"):
		return NodeShutdown
	case strings.Contains(message, "critical pod"):
		return Preempted
	}
	return Disrupted
}

// deletion explains every exit that followed it. Times have whole seconds, and
// within the same second the exit is most likely the answer to SIGTERM.
func deletion(pod *corev1.Pod) Cause {
	if pod.DeletionTimestamp == nil {
		return Cause{}
	}
	requested := finishtime.DeletionRequestedAt(pod)
	if exit := firstExit(pod); exit.Since.Unix() > 0 && exit.Since.Before(requested) {
		return Cause{}
	}
	return Cause{Kind: Deleted, Since: requested}
}

func unexplained(pod *corev1.Pod) Cause {
	return Cause{Kind: Unexplained, Since: finishtime.Pod(pod).Time, Message: pod.Status.Message}
}
