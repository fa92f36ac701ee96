package docs_test

import (
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/retry"
)

var noon = time.Date(2026, 1, 10, 12, 0, 0, 0, time.UTC)

// cluster stands for the caller's client, and prints what it is asked to do.
type cluster struct{}

func (cluster) CacheBehind(*batchv1.Job) bool { return false }
func (cluster) Release(pod *corev1.Pod) error { return say("release", pod.Name) }
func (cluster) Delete(pod *corev1.Pod) error  { return say("delete", pod.Name) }
func (cluster) Create(pod *corev1.Pod) error  { return say("create", pod.GenerateName) }

func (cluster) EventsOf([]*corev1.Pod) []*corev1.Event { return nil }

func (cluster) DeleteIfUnchanged(pod *corev1.Pod) error { return say("delete", pod.Name) }

func (cluster) UpdateStatus(job *batchv1.Job, _ *batchv1.JobStatus) error {
	return say("update", job.Name)
}

func (cluster) SetConditions(pod *corev1.Pod, conditions []corev1.PodCondition) error {
	pod.Status.Conditions = append(pod.Status.Conditions, conditions...)
	return say("mark", pod.Name)
}

func say(verb, name string) error {
	_, err := fmt.Println(verb, name)
	return err
}

func podIn(name string, phase corev1.PodPhase, state corev1.ContainerState) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ml", Name: name},
		Status:     corev1.PodStatus{Phase: phase, ContainerStatuses: []corev1.ContainerStatus{{Name: "main", State: state}}},
	}
}

func failed(name string) *corev1.Pod {
	return podIn(name, corev1.PodFailed, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, FinishedAt: metav1.NewTime(noon)}})
}

func Example_readme() {
	fmt.Println(report(&batchv1.Job{Spec: batchv1.JobSpec{BackoffLimit: ptr.To[int32](0)}}, []*corev1.Pod{failed("a")}))
	// Output:
	// Count - Pod ml/a failed with ExitCode in main (exit 1), which counts toward backoffLimit
	// Failed BackoffLimitExceeded - Job has reached the specified backoff limit
	// 0s <nil>
}

func Example_observer() {
	list := &corev1.PodList{Items: []corev1.Pod{*failed("a")}}
	fmt.Println(observe(&batchv1.Job{}, list, noon))
	fmt.Println(observe(&batchv1.Job{Status: batchv1.JobStatus{Failed: 6}}, list, noon))
	// Output:
	// retrying in 10s <nil>
	// Failed because of ExitCode in main (exit 1) <nil>
}

func Example_companion() {
	e, _ := policy.New(policy.Rules{Pending: policy.DefaultPendingRules()})
	pods := []*corev1.Pod{podIn("a", corev1.PodPending, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "InvalidImageName"}})}
	var memory policy.Memory
	for minutes := range time.Duration(3) {
		fmt.Println(giveUp(cluster{}, e, &memory, &batchv1.Job{}, pods, noon.Add(minutes*time.Minute)))
	}
	// Output:
	// 1m0s <nil>
	// mark a
	// 0s <nil>
	// delete a
	// 0s <nil>
}

func Example_owner() {
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: "render", UID: "6f1c2a9e"}, Spec: batchv1.JobSpec{ManagedBy: ptr.To("example.com/farm")}}
	fmt.Println(own(cluster{}, &policy.Memory{}, job, nil, noon))
	// Output:
	// update render
	// create render-
	// 0s <nil>
}

func Example_operator() {
	var stored string
	for _, name := range []string{"first", "second"} { // the first is gone when the second fails
		fmt.Println(judge(policy.Rules{}, &stored, []*corev1.Pod{failed(name)}, noon))
	}
	// Output:
	// Undecided: 0 active, 0 succeeded, 1 failed <nil>
	// Failed (Predicted): BackoffLimitExceeded: Job has reached the specified backoff limit <nil>
}

func preempted(name string, at time.Time) *corev1.Pod {
	pod := failed(name)
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "PreemptionByScheduler", LastTransitionTime: metav1.NewTime(at)}}
	return pod
}

func Example_classifier() {
	stuck := podIn("a", corev1.PodPending, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}})
	stuck.Namespace, stuck.UID, stuck.CreationTimestamp = "ml", "0c4e8a71", metav1.NewTime(noon)
	events := []*corev1.Event{{
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: "ml", Name: "a", UID: stuck.UID}, LastTimestamp: metav1.NewTime(noon),
		Type: corev1.EventTypeWarning, Reason: "FailedMount", Message: `secret "creds" not found`,
	}}
	fmt.Println(classify(stuck, events, time.Hour, noon.Add(time.Minute)))
	fmt.Println(classify(stuck, events, time.Hour, noon.Add(time.Hour)))
	for _, pod := range []*corev1.Pod{stuck, failed("b"), preempted("c", noon)} {
		class, _ := classify(pod, nil, time.Hour, noon.Add(time.Hour))
		fmt.Println(class)
	}
	// Output:
	// waiting FailedMount: secret "creds" not found
	// permanent, the user's FailedMount: secret "creds" not found
	// waiting
	// retryable, the user's
	// retryable, the system's
}

func Example_gang() {
	fmt.Println(restartIsFree([]*corev1.Pod{failed("driver"), preempted("worker", noon.Add(-time.Minute))}, nil, nil))
	fmt.Println(restartIsFree([]*corev1.Pod{failed("driver"), preempted("worker", noon.Add(time.Minute))}, nil, nil))
	// Output:
	// true worker failed first, with Preempted
	// false driver failed first, with ExitCode in main (exit 1)
}

func Example_retryAdvice() {
	pod := podIn("a", corev1.PodFailed, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"}})
	pod.Spec.Containers = []corev1.Container{{Name: "main", Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{"memory": resource.MustParse("2Gi")}}}}
	fmt.Println(nextAttempt(&retry.Advice{}, &pod.Spec, pod).Containers[0].Resources.Limits.Memory())
	// Output: 3Gi
}
