package finishtime

import (
	"math"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Pod returns when a Succeeded or Failed Pod ended, and zero for any other.
//
// It is [ForBackoff] unless a container really ended later, as a failed init
// container does, or that answer is a runtime's 1970 placeholder.
func Pod(pod *corev1.Pod) Finish {
	if pod == nil || (pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed) {
		return Finish{}
	}
	finish := ForBackoff(pod)
	if finish.Time.Unix() <= 0 {
		finish = withoutContainers(pod, func(t time.Time) bool { return t.Unix() > 0 })
	}
	consider := func(status *corev1.ContainerStatus, source Source) {
		if end := endOf(status); end.Unix() > 0 && end.After(finish.Time) {
			finish = Finish{end, source}
		}
	}
	for i := range pod.Status.ContainerStatuses {
		consider(&pod.Status.ContainerStatuses[i], AppContainer)
	}
	for i := range pod.Status.InitContainerStatuses {
		if status := &pod.Status.InitContainerStatuses[i]; condition.IsSidecar(pod, status.Name) {
			consider(status, Sidecar)
		} else {
			consider(status, InitContainer)
		}
	}
	return finish
}

// ForBackoff returns the time from which the Job controller counts the delay
// before it replaces the Pod. It answers for a Pod in any phase, since a
// terminating Pod can already count as failed. The first of these wins:
//
//  1. the last end among app containers and sidecars, if all have one; or among
//     the sidecars alone, if all of those have one
//  2. when Ready turned False
//  3. when the deletion was asked for
//  4. the creation time
func ForBackoff(pod *corev1.Pod) Finish {
	if pod == nil {
		return Finish{}
	}
	if finish := fromContainers(pod); !finish.Time.IsZero() {
		return finish
	}
	return withoutContainers(pod, func(t time.Time) bool { return !t.IsZero() })
}

func fromContainers(pod *corev1.Pod) (finish Finish) {
	for i := range pod.Status.ContainerStatuses {
		end := endOf(&pod.Status.ContainerStatuses[i])
		if end.IsZero() {
			finish = Finish{}
			break
		}
		if end.After(finish.Time) {
			finish = Finish{end, AppContainer}
		}
	}
	for i := range pod.Status.InitContainerStatuses {
		status := &pod.Status.InitContainerStatuses[i]
		if !condition.IsSidecar(pod, status.Name) {
			continue
		}
		end := endOf(status)
		if end.IsZero() {
			return Finish{}
		}
		if end.After(finish.Time) {
			finish = Finish{end, Sidecar}
		}
	}
	return finish
}

func withoutContainers(pod *corev1.Pod, usable func(time.Time) bool) Finish {
	if ready, _ := condition.OfPod(pod, corev1.PodReady); ready.Status == corev1.ConditionFalse &&
		usable(ready.LastTransitionTime.Time) {
		return Finish{ready.LastTransitionTime.Time, ReadyCondition}
	}
	if requested := DeletionRequestedAt(pod); usable(requested) {
		return Finish{requested, Deletion}
	}
	if usable(pod.CreationTimestamp.Time) {
		return Finish{pod.CreationTimestamp.Time, Creation}
	}
	return Finish{}
}

// DeletionRequestedAt returns when the Pod's deletion was asked for, or zero if it
// was not. The deletionTimestamp itself is later, at the end of the grace period.
func DeletionRequestedAt(pod *corev1.Pod) time.Time {
	if pod == nil || pod.DeletionTimestamp.IsZero() {
		return time.Time{}
	}
	grace := min(max(ptr.Deref(pod.DeletionGracePeriodSeconds, 0), 0), math.MaxInt32)
	return pod.DeletionTimestamp.Add(-time.Duration(grace) * time.Second)
}

func endOf(status *corev1.ContainerStatus) time.Time {
	if status.State.Terminated == nil {
		return time.Time{}
	}
	return status.State.Terminated.FinishedAt.Time
}
