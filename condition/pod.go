package condition

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// PendingTimeout marks a Pending Pod that a controller has given up on. Its
	// reason is the kind of stall, such as ImagePull.
	PendingTimeout corev1.PodConditionType = "PendingTimeout"
	// ConfigIssue is added by the default pending rules when the Pod's own spec
	// is why it cannot start, so that a podFailurePolicy can skip the retries.
	ConfigIssue corev1.PodConditionType = "ConfigIssue"
)

// OfPod returns a copy of the Pod's condition of that type, whatever its status.
func OfPod(pod *corev1.Pod, conditionType corev1.PodConditionType) (c corev1.PodCondition, found bool) {
	if c := findInPod(pod, conditionType); c != nil {
		return *c, true
	}
	return c, false
}

// PodHas reports whether the Pod's condition of that type is True.
func PodHas(pod *corev1.Pod, conditionType corev1.PodConditionType) bool {
	c := findInPod(pod, conditionType)
	return c != nil && c.Status == corev1.ConditionTrue
}

// SetForPod returns a new list in which c replaces the condition of its type, or
// comes last, and whether that changed the status, reason or message. The later
// writer always wins. The transition time becomes now only if the status moves;
// c's own transition time is not read.
func SetForPod(conditions []corev1.PodCondition, c corev1.PodCondition,
	now time.Time) (updated []corev1.PodCondition, changed bool) {
	updated = slices.Clone(conditions)
	c.LastTransitionTime = metav1.NewTime(now)
	i := slices.IndexFunc(updated, func(old corev1.PodCondition) bool { return old.Type == c.Type })
	if i < 0 {
		return append(updated, c), true
	}
	if old := updated[i]; old.Status == c.Status {
		if old.Reason == c.Reason && old.Message == c.Message {
			return updated, false
		}
		c.LastTransitionTime = old.LastTransitionTime
	}
	updated[i] = c
	return updated, true
}

func findInPod(pod *corev1.Pod, conditionType corev1.PodConditionType) *corev1.PodCondition {
	if pod == nil {
		return nil
	}
	for i := range pod.Status.Conditions {
		if c := &pod.Status.Conditions[i]; c.Type == conditionType {
			return c
		}
	}
	return nil
}

// IsSidecar reports whether the Pod's container of that name is a sidecar: an
// init container with restartPolicy Always, which runs beside the app containers.
func IsSidecar(pod *corev1.Pod, name string) bool {
	if pod == nil {
		return false
	}
	for i := range pod.Spec.InitContainers {
		if c := &pod.Spec.InitContainers[i]; c.Name == name {
			return c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
		}
	}
	return false
}

// HasEnded reports whether the Pod has succeeded or failed. It is false for nil.
func HasEnded(pod *corev1.Pod) bool {
	return pod != nil && (pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed)
}
