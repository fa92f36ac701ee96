package workload_test

import (
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// One rank of a JobSet is preempted, and the other exits ten seconds later. That is one incident.
func ExampleRead() {
	now := time.Date(2026, 1, 10, 12, 0, 0, 0, time.UTC)
	rank := func(name string, endedAt time.Time, conditions ...corev1.PodCondition) *corev1.Pod {
		pod := &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed, Conditions: conditions}}
		pod.Name, pod.OwnerReferences = name, []metav1.OwnerReference{{Kind: "JobSet", Name: "train", UID: "1"}}
		exit := &corev1.ContainerStateTerminated{ExitCode: 1, FinishedAt: metav1.NewTime(endedAt)}
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{
			{Name: "main", State: corev1.ContainerState{Terminated: exit}},
		}
		return pod
	}
	preempted := corev1.PodCondition{
		Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue,
		Reason: corev1.PodReasonPreemptionByScheduler, LastTransitionTime: metav1.NewTime(now),
	}

	pods := []*corev1.Pod{rank("rank-0", now.Add(10*time.Second)), rank("rank-1", now, preempted)}
	for _, w := range workload.Read(workload.Input{Pods: pods, Now: now.Add(time.Minute)}) {
		for _, i := range w.Incidents {
			fmt.Println(w.Owner.Name, i.Culprit, i.Cause.Kind, i.Cause.Blame, i.Followers)
		}
	}
	// Output: train rank-1 Preempted Infrastructure [rank-0]
}

// A Job's budget is zero, and its program has failed. The controller stores the books, and then marks the Pod.
func ExampleEnter() {
	now := time.Date(2026, 1, 10, 12, 0, 0, 0, time.UTC)
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{
		Name: "train", UID: "1", Annotations: map[string]string{condition.MaxCounted: "0"},
	}}
	job.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
		Action: batchv1.PodFailurePolicyActionFailJob,
		OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{
			{Type: condition.RetriesExhausted, Status: corev1.ConditionTrue},
		},
	}}}
	pod := &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed}}
	pod.Name, pod.OwnerReferences = "train-x", []metav1.OwnerReference{{Kind: "Job", Name: "train", UID: "1"}}
	exit := &corev1.ContainerStateTerminated{ExitCode: 1, FinishedAt: metav1.NewTime(now.Add(-time.Minute))}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Terminated: exit}}}

	in := workload.Input{Owners: []runtime.Object{job}, Pods: []*corev1.Pod{pod}, Now: now}
	posting, err := workload.Enter(in, workload.Read(in)[0].Owner, workload.Books{})
	fmt.Println(posting.Books.Counted, posting.Entered[0].Charge, posting.Mark[0].Name, posting.Condition.Type, err)
	// Output: 1 Final train-x RetriesExhausted <nil>
}
