package cause

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/finishtime"
)

// This file reads what stopped a Pod from outside, as the one who stopped it tells it.

// stoppedByKubelet reads status.reason, or else the kubelet's own DisruptionTarget.
// The kubelet writes both only after it has stopped the Pod, so their time says little.
func stoppedByKubelet(pod *corev1.Pod) Cause {
	c := Cause{Reason: pod.Status.Reason, Message: pod.Status.Message}
	c.Kind, c.Blame = ofPodReason(c.Reason, c.Message)
	target, disrupted := condition.Disruption(pod)
	if c.Kind == "" {
		if target.Reason != condition.TerminationByKubelet {
			return Cause{}
		}
		return Cause{
			Kind: kubeletKind(target.Message), Blame: Infrastructure, Since: target.LastTransitionTime.Time,
			Reason: target.Reason, Message: target.Message,
		}
	}
	if c.Kind == NodePressure && disrupted {
		c.Blame = Infrastructure
	}
	c.Since = finishtime.Pod(pod).Time
	return c
}

const rejected = "Pod was rejected"

func ofPodReason(reason, message string) (Kind, Blame) {
	switch reason {
	case "":
		return "", ""
	case evicted:
		return ofEviction(message)
	case "Terminated", "NodeShutdown", "Shutdown":
		return NodeShutdown, Infrastructure
	case "Preempting":
		return Preempted, Infrastructure
	case "DeadlineExceeded":
		return PodDeadline, Workload
	case "NodeLost", "NotFound": // The second is from a virtual kubelet that has lost the Pod.
		return NodeLost, Infrastructure
	case "SysctlForbidden", "AppArmor", "PodOSNotSupported", "PodOSSelectorNodeLabelDoesNotMatch":
		return AdmissionRejected, Workload
	case "UnexpectedAdmissionError", "NodeAffinity", "NodePorts", "TaintToleration",
		"TopologyAffinityError", "VolumeAttachmentLimitExceeded", "InvalidNodeInfo",
		"PodFeatureUnsupported":
		return AdmissionRejected, Infrastructure
	}
	switch {
	case strings.HasPrefix(reason, "OutOf"), strings.Contains(message, "not enough free physical CPUs"):
		return AdmissionRejected, Infrastructure
	case strings.Contains(message, "not multiple cpus per core"):
		return AdmissionRejected, Workload
	case reason == "SMTAlignmentError", strings.HasPrefix(message, rejected):
		return AdmissionRejected, Unknown
	}
	return "", ""
}

// ofEviction tells apart the three things that the kubelet calls Evicted.
func ofEviction(message string) (Kind, Blame) {
	switch {
	case containsAny(message, rejected, "The node had condition"):
		return AdmissionRejected, Infrastructure
	case containsAny(message, "local ephemeral storage limit",
		"ephemeral local storage usage exceeds", "Usage of EmptyDir volume"):
		return StorageLimit, Workload
	case kubeletKind(message) == NodePressure:
		return NodePressure, Infrastructure
	}
	return NodePressure, Unknown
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

// disruption reads the DisruptionTarget that the control plane sets before it deletes a Pod.
func disruption(pod *corev1.Pod) Cause {
	target, disrupted := condition.Disruption(pod)
	if !disrupted {
		return Cause{}
	}
	c := Cause{
		Kind: Disrupted, Blame: Infrastructure, Since: target.LastTransitionTime.Time,
		Reason: target.Reason, Message: target.Message,
	}
	switch target.Reason {
	case condition.PreemptionByScheduler:
		c.Kind = Preempted
	case condition.DeletionByTaintManager, condition.DeletionByDeviceTaintManager:
		c.Kind = TaintEviction
	case condition.EvictionByEvictionAPI:
		c.Kind = Drained
	case condition.DeletionByPodGC, condition.DeletionOnUnreachableNode:
		c.Kind = NodeLost
	}
	return c
}

// stoppedByKueue reads the conditions that Kueue sets in place of DisruptionTarget.
func stoppedByKueue(pod *corev1.Pod) Cause {
	recovery, _ := condition.OfPod(pod, "KueueFailureRecovery")
	target, _ := condition.OfPod(pod, "TerminationTarget")
	c := Cause{Kind: Disrupted, Blame: Infrastructure}
	switch why, evicted := strings.CutPrefix(target.Reason, "WorkloadEvictedDueTo"); {
	case recovery.Status == corev1.ConditionTrue:
		c.Kind, target = NodeLost, recovery
	case target.Status != corev1.ConditionTrue:
		return Cause{}
	case why == "Preempted", strings.HasPrefix(target.Message, "Preempted to accommodate"):
		c.Kind = Preempted
	case !evicted:
		c.Kind, c.Blame = Deleted, Unknown
	case !strings.HasSuffix(why, "QueueStopped") && why != "NodeFailures":
		c.Blame = Unknown // Kueue also evicts a workload that is too slow to get ready, or that its owner deactivates.
	}
	c.Since, c.Reason, c.Message = target.LastTransitionTime.Time,
		cmp.Or(target.Reason, string(target.Type)), target.Message
	return c
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
