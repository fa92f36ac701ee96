package podstate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// The reasons that a failing pull moves between. Only an Event can tell of Pulling and Pulled.
const (
	ErrImagePull     = "ErrImagePull"
	ImagePullBackOff = "ImagePullBackOff"
	Pulling          = "Pulling"
	Pulled           = "Pulled"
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
	return message == "" || isBackOff && strings.IndexByte(image, '"') == len(image)-1
}
