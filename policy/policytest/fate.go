package policytest

import (
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
)

// live takes a new Pod to a drawn state, which it reached at the time given.
func live(t *rapid.T, pod *corev1.Pod, at metav1.Time) {
	pod.Status.Phase = corev1.PodPending
	switch fate := oneOf(t, "fate", "running", "ExitCode", "succeeded", "stuck", "any", "ExitCode", "Unschedulable",
		"disrupted", "deleted", "OutOfMemory", "any", "doomed", "marked", "any"); fate {
	case "doomed":
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "helper", Image: "app"})
		run(t, pod, pod.CreationTimestamp)
		pod.Status.ContainerStatuses[0].State = corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", FinishedAt: at},
		}
	case "marked": // It has started after all, before it could be deleted.
		run(t, pod, at)
		setCondition(pod, condition.PendingTimeout, corev1.ConditionTrue, "ImagePull", at)
	case "running":
		run(t, pod, at)
	case "succeeded":
		exit(t, pod, 0, "Completed", at)
	case "disrupted":
		reason := oneOf(t, "reason", condition.PreemptionByScheduler,
			condition.EvictionByEvictionAPI, condition.DeletionByTaintManager)
		setCondition(pod, corev1.DisruptionTarget, corev1.ConditionTrue, reason, at)
		fallthrough
	case "deleted":
		remove(t, pod, at, 143, 137, 0)
	case "stuck":
		suffer(t, pod, oneOf(t, "kind", cause.ImagePull, cause.SandboxNotReady,
			cause.ConfigError, cause.InvalidImageName, cause.RuntimeError), at)
	case "any":
		suffer(t, pod, oneOf(t, "kind", podKinds()...), at)
	default:
		suffer(t, pod, cause.Kind(fate), at)
	}
}

// remove deletes a running Pod, which may since have ended with one of the codes.
func remove(t *rapid.T, pod *corev1.Pod, at metav1.Time, exitCodes ...int32) {
	pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = &metav1.Time{Time: at.Add(30 * time.Second)}, ptr.To[int64](30)
	if rapid.Bool().Draw(t, "ended") {
		exit(t, pod, oneOf(t, "exit code", exitCodes...), "Error", at)
	} else {
		run(t, pod, at)
	}
}

// start binds the Pod, takes it through its init containers, and gives its app containers the state.
func start(pod *corev1.Pod, state corev1.ContainerState) {
	began := pod.CreationTimestamp
	pod.Spec.NodeName, pod.Status.StartTime = "node", &began
	setCondition(pod, corev1.PodInitialized, corev1.ConditionTrue, "", began)
	for _, c := range pod.Spec.InitContainers {
		status := corev1.ContainerStatus{Name: c.Name}
		if c.RestartPolicy != nil {
			status.State.Running = &corev1.ContainerStateRunning{StartedAt: began}
		} else {
			status.State.Terminated = &corev1.ContainerStateTerminated{Reason: "Completed", FinishedAt: began}
		}
		pod.Status.InitContainerStatuses = append(pod.Status.InitContainerStatuses, status)
	}
	for _, c := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses,
			corev1.ContainerStatus{Name: c.Name, State: *state.DeepCopy()})
	}
}

func run(t *rapid.T, pod *corev1.Pod, at metav1.Time) {
	start(pod, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: at}})
	pod.Status.Phase = corev1.PodRunning
	setCondition(pod, corev1.PodReady, oneOf(t, "ready", corev1.ConditionTrue, corev1.ConditionFalse), "", at)
	if pod.Spec.RestartPolicy == corev1.RestartPolicyOnFailure && len(pod.Status.ContainerStatuses) > 0 {
		pod.Status.ContainerStatuses[0].RestartCount = rapid.Int32Range(0, 3).Draw(t, "restarts")
	}
}

func exit(t *rapid.T, pod *corev1.Pod, code int32, reason string, at metav1.Time) {
	start(pod, corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason, FinishedAt: at},
	})
	pod.Status.Phase = corev1.PodFailed
	if code == 0 {
		pod.Status.Phase = corev1.PodSucceeded
	}
	setCondition(pod, corev1.PodReady, corev1.ConditionFalse, "", at)
	for i := range pod.Status.InitContainerStatuses {
		if state := &pod.Status.InitContainerStatuses[i].State; state.Running != nil {
			late := time.Duration(rapid.IntRange(0, 30).Draw(t, "sidecar late by")) * time.Second
			*state = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
				ExitCode: oneOf[int32](t, "sidecar exit code", 0, 143), FinishedAt: metav1.NewTime(at.Add(late)),
			}}
		}
	}
}

func setCondition(pod *corev1.Pod, conditionType corev1.PodConditionType,
	status corev1.ConditionStatus, reason string, at metav1.Time) {
	pod.Status.Conditions, _ = condition.SetForPod(pod.Status.Conditions,
		corev1.PodCondition{Type: conditionType, Status: status, Reason: reason}, at.Time)
}
