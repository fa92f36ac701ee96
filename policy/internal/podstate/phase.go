package podstate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// The reasons that a failing pull moves between. Only an Event can tell of Pulling, Pulled and Started.
const (
	ErrImagePull     = "ErrImagePull"
	ImagePullBackOff = "ImagePullBackOff"
	Pulling          = "Pulling"
	Pulled           = "Pulled"
	Started          = "Started"
)

// IsPending reports whether the Pod has yet to start.
func IsPending(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodPending || pod.Status.Phase == ""
}

// IsBareBackOff reports whether a failing pull shows only that the kubelet is
// waiting to try again. Older kubelets do not repeat the error in that message.
func IsBareBackOff(reason, message string) bool {
	if reason != ImagePullBackOff {
		return false
	}
	image, isBackOff := strings.CutPrefix(message, `Back-off pulling image "`)
	return message == "" || (isBackOff && strings.IndexByte(image, '"') == len(image)-1)
}

// IsWaitingToStart reports whether the Pod is Pending, and nobody has deleted it.
func IsWaitingToStart(pod *corev1.Pod) bool { return IsPending(pod) && pod.DeletionTimestamp == nil }

// GraceSeconds returns how long the Pod's containers get to answer SIGTERM.
func GraceSeconds(pod *corev1.Pod) int64 {
	return ptr.Deref(pod.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
}

// IsProgress reports whether the reason of a cause says that the kubelet has moved on.
func IsProgress(reason string) bool {
	return reason == Pulling || reason == Pulled || reason == Started
}

// IsOrdinaryWait reports whether a container waits only for its turn.
func IsOrdinaryWait(reason string) bool {
	return reason == "" || reason == "ContainerCreating" || reason == "PodInitializing" || reason == RestartingAll
}

// TolerationsOf returns the tolerations in the spec that match the taint.
// Toleration.ToleratesTaint would do, but its signature differs between the versions of k8s.io/api
// that this module supports.
func TolerationsOf(spec *corev1.PodSpec, taint *corev1.Taint) (matching []corev1.Toleration) {
	for _, t := range spec.Tolerations {
		isEqual := t.Operator == "" || t.Operator == corev1.TolerationOpEqual
		if (t.Key == "" || t.Key == taint.Key) && (t.Effect == "" || t.Effect == taint.Effect) &&
			(!isEqual || t.Value == taint.Value) {
			matching = append(matching, t)
		}
	}
	return matching
}
