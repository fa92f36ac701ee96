package conformance

import (
	"cmp"
	"context"
	"slices"
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// report does the scheduler's and the kubelet's part: it binds the Pod if need
// be, writes its status once, and returns it as stored.
func (p *plane) report(ctx context.Context, known *corev1.Pod, changes ...change) (*corev1.Pod, error) {
	if known.Spec.NodeName == "" {
		binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{
			Name: known.Name,
		}, Target: corev1.ObjectReference{Kind: "Node", Name: node}}
		if err := p.SubResource("binding").Create(ctx, known.DeepCopy(), binding); err != nil {
			return nil, err
		}
	}
	var pod *corev1.Pod
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		pod = &corev1.Pod{}
		if err := p.Get(ctx, client.ObjectKeyFromObject(known), pod); err != nil {
			return err
		}
		for _, apply := range changes {
			apply(pod)
		}
		return p.Status().Update(ctx, pod)
	})
	return pod, err
}

// bindTo binds the Pod to a node other than the usual one.
func (p *plane) bindTo(t *testing.T, pod *corev1.Pod, nodeName string) *corev1.Pod {
	t.Helper()
	must(t, p.SubResource("binding").Create(t.Context(), pod.DeepCopy(), &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Name: nodeName},
	}))
	return p.awaitPod(t, pod, "it bound", func(pod *corev1.Pod) bool { return pod.Spec.NodeName == nodeName })
}

// newNode creates a ready Node with room for Pods, and labels it with the pool. Each pool is a zone.
func (p *plane) newNode(t *testing.T, name, pool string) *corev1.Node {
	t.Helper()
	n := fromYAML[corev1.Node](t,
		"{status: {allocatable: {cpu: 8, memory: 8Gi, pods: 50}, conditions: [{type: Ready, status: 'True'}]}}")
	n.Name, n.Labels = name, map[string]string{"pool": pool, corev1.LabelTopologyZone: cmp.Or(pool, name)}
	must(t, p.Create(t.Context(), n))
	n.Spec.Taints = nil // The API server adds one, and no node controller runs to remove it.
	must(t, p.Update(t.Context(), n))
	return n
}

// tell writes an Event about the Pod, as a kubelet would.
func (p *plane) tell(t *testing.T, pod *corev1.Pod, reason, message string) {
	t.Helper()
	p.create(t, pod.Namespace, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{GenerateName: "kubelet-"},
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Type:           corev1.EventTypeWarning, Reason: reason, Message: message,
		Count: 1, FirstTimestamp: metav1.Now(), LastTimestamp: metav1.Now(),
	})
}

// lacksAVolume makes the Pod wait for a Secret that does not exist, which only an Event tells.
func (p *plane) lacksAVolume(t *testing.T, pod *corev1.Pod) *corev1.Pod {
	t.Helper()
	pod = p.mustReport(t, pod, waiting("ContainerCreating", ""),
		withCondition(corev1.PodReadyToStartContainers, corev1.ConditionFalse, "", time.Now()))
	p.tell(t, pod, "FailedMount", `MountVolume.SetUp failed for volume "v" : secret "creds" not found`)
	return pod
}

// change is something that a kubelet reports.
type change func(*corev1.Pod)

func setContainers(pod *corev1.Pod, app, sidecar corev1.ContainerState, initEnd time.Time) {
	var restarts int32
	if len(pod.Status.ContainerStatuses) > 0 {
		restarts = pod.Status.ContainerStatuses[0].RestartCount
	}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: app, RestartCount: restarts}}
	earlier := pod.Status.InitContainerStatuses
	pod.Status.InitContainerStatuses = nil
	for i, c := range pod.Spec.InitContainers {
		status := corev1.ContainerStatus{Name: c.Name, State: sidecar}
		if c.RestartPolicy == nil {
			status.State = terminated(0, initEnd)
			if i < len(earlier) {
				status = earlier[i]
			}
		}
		pod.Status.InitContainerStatuses = append(pod.Status.InitContainerStatuses, status)
	}
}

func terminated(code int32, at time.Time) corev1.ContainerState {
	return corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{ExitCode: code, FinishedAt: metav1.NewTime(at)},
	}
}

func waiting(reason, message string) change {
	return func(pod *corev1.Pod) {
		pod.Status.StartTime = &pod.CreationTimestamp
		state := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
		setContainers(pod, state, state, pod.CreationTimestamp.Time)
	}
}

func running(ready corev1.ConditionStatus, since time.Time) change {
	return func(pod *corev1.Pod) {
		pod.Status.Phase = corev1.PodRunning
		state := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(since)}}
		setContainers(pod, state, state, since)
		withCondition(corev1.PodReady, ready, "", since)(pod)
	}
}

func restarted(pod *corev1.Pod) { pod.Status.ContainerStatuses[0].RestartCount++ }

// exited ends the app container, and then any sidecar with SIGTERM's code.
func exited(code int32, at, sidecarAt time.Time) change {
	return func(pod *corev1.Pod) {
		pod.Status.Phase = corev1.PodFailed
		if code == 0 {
			pod.Status.Phase = corev1.PodSucceeded
		}
		setContainers(pod, terminated(code, at), terminated(143, sidecarAt), at)
		withCondition(corev1.PodReady, corev1.ConditionFalse, "", at)(pod)
	}
}

func withCondition(
	conditionType corev1.PodConditionType, status corev1.ConditionStatus, reason string, since time.Time,
) change {
	return func(pod *corev1.Pod) {
		others := slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == conditionType
		})
		pod.Status.Conditions, _ = condition.SetForPod(others,
			corev1.PodCondition{Type: conditionType, Status: status, Reason: reason}, since)
	}
}
