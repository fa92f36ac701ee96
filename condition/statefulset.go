package condition

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// StatefulSetRollout reports whether the StatefulSet's wanted revision is available,
// and no Pod of another revision is left. Pods below the partition may stay old.
// Available means ready for minReadySeconds. The slice may hold other Pods too.
//
// A StatefulSet keeps no record that its rollout once ended. So a Pod that later
// stops being ready makes the rollout read as in progress again.
func StatefulSetRollout(set *appsv1.StatefulSet, pods []*corev1.Pod) RolloutStatus {
	if set == nil {
		return RolloutStatus{Reason: InvalidWorkload, Message: "There is no StatefulSet"}
	}
	selector, s := parseSelector(set.Spec.Selector, InvalidWorkload)
	if selector == nil {
		return s
	}
	status, wanted := &set.Status, max(ptr.Deref(set.Spec.Replicas, 1), 0)
	onDelete := set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
	var heldBack int32
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil && !onDelete {
		heldBack = min(max(ptr.Deref(rolling.Partition, 0), 0), wanted)
	}
	// isAmongFirst counts from ordinals.start, as the partition does.
	isAmongFirst := func(pod *corev1.Pod, n int32) bool {
		ordinal, _ := ordinalOf(set, pod)
		position := ordinal - int64(ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
		return position >= 0 && position < int64(n)
	}
	own := membersOf(set.Namespace, selector, pods, func(pod *corev1.Pod) bool {
		_, isNamedSo := ordinalOf(set, pod)
		return isNamedSo && ownedBy(set)(pod)
	})
	if status.UpdateRevision != "" {
		s = own.split(labelled(appsv1.ControllerRevisionHashLabelKey, status.UpdateRevision))
		s.OldPods = slices.DeleteFunc(s.OldPods, func(pod *corev1.Pod) bool { return isAmongFirst(pod, heldBack) })
		s.UnreadyPods = slices.DeleteFunc(s.UnreadyPods, func(pod *corev1.Pod) bool { return !isAmongFirst(pod, wanted) })
	}
	// The status also counts the Pods that are on their way out.
	available := status.AvailableReplicas
	for _, pod := range own {
		if (isTerminating(pod) || !isAmongFirst(pod, wanted)) && PodHas(pod, corev1.PodReady) {
			available = max(available, 1) - 1
		}
	}
	switch waiting := awaitsDeletion(s.OldPods); {
	case status.ObservedGeneration < set.Generation:
		s.Reason, s.Message = notObserved(set.Generation)
	case status.UpdateRevision == "":
		s.Reason, s.Message = CurrentRevisionMissing, "The status names no revision yet"
	case onDelete && waiting != "":
		s.Reason, s.Message = WaitingForPodDeletion, waiting
	case status.UpdatedReplicas < wanted-heldBack, available < wanted, len(s.UnreadyPods) > 0:
		s.Reason, s.Message = inProgress(status.UpdatedReplicas, wanted, available)
	default:
		s.Reason, s.Message = ending("Revision "+status.UpdateRevision, s.OldPods)
		if heldBack > 0 && len(s.OldPods) == 0 {
			s.Message += ", apart from any below the partition"
		}
	}
	return own.conclude(s)
}

func ordinalOf(set *appsv1.StatefulSet, pod *corev1.Pod) (ordinal int64, found bool) {
	digits, found := strings.CutPrefix(pod.Name, set.Name+"-")
	ordinal, err := strconv.ParseInt(digits, 10, 64)
	return ordinal, found && err == nil
}
