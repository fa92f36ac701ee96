package diagnose_test

import (
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/diagnose"
)

func ExamplePods() {
	waiting := &corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: `secret "token" not found`}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "worker-0"},
		Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{
			{Name: "main", State: corev1.ContainerState{Waiting: waiting}},
		}},
	}
	d := diagnose.Pods(policy.Evaluator{}, []*corev1.Pod{pod}, time.Now())
	fmt.Println(d.Summary)
	fmt.Println(d.Advice)
	// Output:
	// Pod worker-0 is stuck because the container main cannot be configured, which is the workload's fault. The message is: secret "token" not found.
	// Create the Secret, ConfigMap or key that the message names, or correct the Pod's spec.
}

func ExampleJob() {
	// A Job with no UID stands for any Pods that it is given. A stored Job takes only those that it controls.
	job := &batchv1.Job{Spec: batchv1.JobSpec{BackoffLimit: ptr.To[int32](0)}}
	killed := &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "train-x7k2p"}}
	pod.Status.Phase = corev1.PodFailed
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{
		{Name: "main", State: corev1.ContainerState{Terminated: killed}},
	}

	d, err := diagnose.Job(policy.Evaluator{}, job, []*corev1.Pod{pod}, time.Now())
	fmt.Println(d.Summary)
	fmt.Println(d.Advice)
	fmt.Println(d.Verdict.Outcome, err)
	// Output:
	// Pod train-x7k2p failed because the container main ran out of memory, which is the workload's fault. The Job will fail because it has no retries left.
	// Give the container main more memory, or make it use less.
	// Failed <nil>
}

func ExampleLint() {
	fmt.Println(diagnose.Lint(
		&batchv1.Job{Spec: batchv1.JobSpec{PodFailurePolicy: &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
			Action: batchv1.PodFailurePolicyActionIgnore, OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{
				{Type: "DisruptionTaget"},
			},
		}}}}})[0])
	// Output: podFailurePolicy[0] waits for the condition DisruptionTaget, which Kubernetes does not set on Pods. Did you mean DisruptionTarget?
}
