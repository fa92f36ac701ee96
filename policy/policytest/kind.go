package policytest

import (
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
)

const (
	gpu         = "nvidia.com/gpu"
	lowOnMemory = "The node was low on resource: memory. " +
		"Container main was using 9Gi, request is 0, has larger consumption of memory. "
)

// Case is a Pod with the Events that its cause rests on. Most kinds need none.
type Case struct {
	Pod    *corev1.Pod
	Events []*corev1.Event
}

// PodOfKind generates one of the Job's Pods whose cause has that kind, given the Events that come with it.
// It panics for a kind that no Pod has by itself, which are CreateRefused and Unresponsive.
// The Job's template must have a container.
func PodOfKind(job *batchv1.Job, kind cause.Kind, now time.Time) *rapid.Generator[Case] {
	if !slices.Contains(podKinds(), kind) {
		panic(fmt.Sprintf("policytest: no Pod has a cause of the kind %q", kind))
	}
	return rapid.Custom(func(t *rapid.T) Case {
		pod, at := newPod(t, job, now)
		suffer(t, pod, kind, at)
		if kind != cause.ProbeFailed && kind != cause.HookFailed {
			return Case{Pod: pod}
		}
		ev := eventAbout(t, "Pod", pod, at.Time)
		ev.Reason, ev.Message, ev.InvolvedObject.FieldPath = "FailedPostStartHook",
			"PostStartHook failed", "spec.containers{"+pod.Spec.Containers[0].Name+"}"
		if kind == cause.ProbeFailed {
			ev.Reason, ev.Message = "Killing", "Container main failed liveness probe"
		}
		return Case{pod, []*corev1.Event{ev}}
	})
}

func podKinds() []cause.Kind {
	return slices.DeleteFunc(cause.Kinds(), func(kind cause.Kind) bool {
		return kind == cause.CreateRefused || kind == cause.Unresponsive
	})
}

// suffer gives a new Pod a status of that kind, which it reached at the time given.
func suffer(t *rapid.T, pod *corev1.Pod, kind cause.Kind, at metav1.Time) {
	pod.Status.Phase = corev1.PodPending
	if kind.IsStall() || kind == cause.SchedulingGated {
		stall(t, pod, kind, at)
		return
	}
	stop := func(reason string, messages ...string) {
		exit(t, pod, 137, "Error", at)
		for i := range pod.Status.InitContainerStatuses { // The kubelet stops all the containers together.
			pod.Status.InitContainerStatuses[i].State.Terminated.FinishedAt = at
		}
		pod.Status.Reason, pod.Status.Message = reason, oneOf(t, "message", messages...)
	}
	switch kind {
	case cause.ExitCode:
		exit(t, pod, oneOf[int32](t, "exit code", 1, 42, 137, 2), "Error", at)
		leaveLastWords(t, pod)
	case cause.ProbeFailed, cause.HookFailed:
		exit(t, pod, 137, "Error", at)
	case cause.OutOfMemory:
		exit(t, pod, 137, "OOMKilled", at)
	case cause.StartError:
		exit(t, pod, 128, "StartError", at)
	case cause.StorageLimit:
		stop("Evicted", "Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. ")
	case cause.PodDeadline:
		stop("DeadlineExceeded", "Pod was active on the node longer than the specified deadline")
	case cause.NodePressure:
		stop("Evicted", "The node was low on resource: memory. ", lowOnMemory)
	case cause.NodeShutdown:
		stop("Terminated", "Pod was terminated in response to imminent node shutdown.")
	case cause.AdmissionRejected:
		pod.Spec.NodeName = "node"
		pod.Status = corev1.PodStatus{
			Phase: corev1.PodFailed, Reason: "OutOfcpu", Message: "Pod was rejected: Node didn't have enough resource: cpu",
		}
	case cause.NodeFault:
		run(t, pod, at)
		for i := range pod.Status.ContainerStatuses {
			pod.Status.ContainerStatuses[i].AllocatedResourcesStatus = []corev1.ResourceStatus{{
				Name: gpu, Resources: []corev1.ResourceHealth{{ResourceID: "GPU-0", Health: corev1.ResourceHealthStatusUnhealthy}},
			}}
		}
	case cause.Unexplained:
		pod.Status.Phase = corev1.PodFailed
	default:
		if reason, isDisruption := map[cause.Kind]string{
			cause.NodeLost: condition.DeletionByPodGC, cause.Preempted: condition.PreemptionByScheduler,
			cause.Drained:       condition.EvictionByEvictionAPI,
			cause.TaintEviction: condition.DeletionByTaintManager, cause.Disrupted: "SomethingNew",
		}[kind]; isDisruption {
			setCondition(pod, corev1.DisruptionTarget, corev1.ConditionTrue, reason, at)
		}
		remove(t, pod, at, 143, 137)
	}
}

func stall(t *rapid.T, pod *corev1.Pod, kind cause.Kind, at metav1.Time) {
	wait := func(reason string, messages ...string) {
		start(pod, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{
			Reason: reason, Message: oneOf(t, "message", messages...),
		}})
	}
	switch kind {
	case cause.SchedulingGated:
		pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/queue"}}
	case cause.Unschedulable:
		setCondition(pod, corev1.PodScheduled, corev1.ConditionFalse, corev1.PodReasonUnschedulable, pod.CreationTimestamp)
	case cause.NodeSilent:
		pod.Spec.NodeName = "node"
	case cause.SandboxNotReady:
		wait("ContainerCreating", "")
		setCondition(pod, corev1.PodReadyToStartContainers, corev1.ConditionFalse, "", pod.CreationTimestamp)
	case cause.InvalidImageName:
		wait("InvalidImageName", "")
	case cause.ImagePull:
		if rarely(t, "back-off") {
			wait("ImagePullBackOff", `Back-off pulling image "app"`)
		} else {
			wait("ErrImagePull", `failed to resolve reference "app": app: not found`, "429 Too Many Requests")
		}
	case cause.ConfigError:
		wait("CreateContainerConfigError", `secret "token" not found`)
	case cause.RuntimeError:
		wait("CreateContainerError", "context deadline exceeded")
	case cause.CrashLoop:
		wait("CrashLoopBackOff", "")
		pod.Status.Phase, pod.Spec.RestartPolicy = corev1.PodRunning, corev1.RestartPolicyOnFailure
		for i := range pod.Status.ContainerStatuses {
			status := &pod.Status.ContainerStatuses[i]
			status.RestartCount, status.LastTerminationState.Terminated = 1,
				&corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", FinishedAt: at}
		}
		leaveLastWords(t, pod)
	default:
		wait("ContainerCreating", "")
	}
}
