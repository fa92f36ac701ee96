package condition

import corev1 "k8s.io/api/core/v1"

// The reasons of a DisruptionTarget condition. An OOM kill, a storage limit, a
// kubelet's refusal, a Pod's own deadline and a plain delete set no condition.
const (
	// PreemptionByScheduler means the scheduler made room for a Pod of higher priority.
	PreemptionByScheduler = corev1.PodReasonPreemptionByScheduler
	// DeletionByTaintManager means the node has a NoExecute taint that the Pod does not tolerate.
	DeletionByTaintManager = "DeletionByTaintManager"
	// DeletionByDeviceTaintManager means the same of a device that the Pod uses.
	DeletionByDeviceTaintManager = "DeletionByDeviceTaintManager"
	// EvictionByEvictionAPI means someone evicted the Pod, as kubectl drain does.
	EvictionByEvictionAPI = "EvictionByEvictionAPI"
	// DeletionByPodGC means the Pod's node no longer exists.
	DeletionByPodGC = "DeletionByPodGC"
	// TerminationByKubelet means node pressure, node shutdown, or room made for a critical Pod.
	TerminationByKubelet = corev1.PodReasonTerminationByKubelet
	// DeletionOnUnreachableNode means a controller failed the Pod by force, because
	// its node no longer answers. The ForceFail verdict sets it; Kubernetes never does.
	DeletionOnUnreachableNode = "DeletionOnUnreachableNode"
)

// Disruption returns the Pod's DisruptionTarget condition if it is True, with a
// reason from an older release respelled as it is today.
//
// The condition alone does not prove that the Pod will end: Kubernetes withdraws
// it after two minutes if no deletion follows. To set one, use [SetForPod].
func Disruption(pod *corev1.Pod) (c corev1.PodCondition, disrupted bool) {
	c, _ = OfPod(pod, corev1.DisruptionTarget)
	if c.Status != corev1.ConditionTrue {
		return corev1.PodCondition{}, false
	}
	switch c.Reason {
	case "PreemptionByKubeScheduler":
		c.Reason = PreemptionByScheduler
	case "DeletionByKubelet":
		c.Reason = TerminationByKubelet
	}
	return c, true
}
