package podstate

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// LastRun returns the end of the container's last run that has ended, or nil.
func LastRun(pod *corev1.Pod, name string) *corev1.ContainerStateTerminated {
	status := statusOf(pod, name)
	if status == nil {
		return nil
	}
	return cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
}

// LastStart returns when the Pod last started a container. It is zero if the Pod has started none.
func LastStart(pod *corev1.Pod) (last time.Time) {
	for status := range Containers(pod) {
		if running := status.State.Running; running != nil {
			last = Later(last, running.StartedAt.Time)
		} else if end := status.State.Terminated; end != nil && HasRun(status) {
			last = Later(last, end.StartedAt.Time)
		}
	}
	return last
}

// RunOfLog returns the end of the run whose log the kubelet serves for that request.
// It is nil if that run has not ended.
func RunOfLog(pod *corev1.Pod, name string, previous bool) *corev1.ContainerStateTerminated {
	switch status := statusOf(pod, name); {
	case status == nil, !previous && status.State.Running != nil:
		return nil
	case previous:
		return status.LastTerminationState.Terminated
	}
	return LastRun(pod, name)
}

func statusOf(pod *corev1.Pod, name string) *corev1.ContainerStatus {
	for status := range Containers(pod) {
		if status.Name == name {
			return status
		}
	}
	return nil
}

// MountsSharedMemory reports whether the container has a volume in place of the runtime's small /dev/shm.
func MountsSharedMemory(container *corev1.Container) bool {
	return slices.ContainsFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool {
		return strings.TrimSuffix(m.MountPath, "/") == "/dev/shm"
	})
}
