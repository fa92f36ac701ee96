package policy_test

import (
	"fmt"
	"time"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func podIn(phase corev1.PodPhase, state corev1.ContainerState) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ml", Name: "train-0"},
		Status: corev1.PodStatus{
			Phase: phase, ContainerStatuses: []corev1.ContainerStatus{{Name: "trainer", State: state}},
		},
	}
}

func ExampleEvaluateJob() {
	// With no UID, the Job is a stand-in that owns every Pod given.
	job := &batchv1.Job{Spec: batchv1.JobSpec{PodFailurePolicy: &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
		Action:      batchv1.PodFailurePolicyActionFailJob,
		OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{Operator: "In", Values: []int32{42}},
	}}}}}
	pod := podIn(corev1.PodFailed, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 42}})

	verdict, err := policy.EvaluateJob(job, []*corev1.Pod{pod}, time.Now())
	if err != nil {
		panic(err)
	}
	fmt.Println(verdict.Outcome, verdict.Reason)
	fmt.Println(verdict.Message)
	// Output:
	// Failed PodFailurePolicy
	// Container trainer for pod ml/train-0 failed with exit code 42 matching FailJob rule at index 0
}

// A podFailurePolicy sees only exit code 137, which a preemption has too.
func ExampleNew() {
	evaluator, err := policy.New(policy.Rules{Failures: []policy.FailureRule{
		{Name: "oom", Causes: []cause.Kind{cause.OutOfMemory}, Action: policy.FailJob},
		{Name: "not-ours", Blame: []cause.Blame{cause.Infrastructure}, Action: policy.Ignore},
	}})
	if err != nil {
		panic(err)
	}
	pod := podIn(corev1.PodFailed, corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"},
	})

	verdict := evaluator.Pod(nil, pod, time.Now())
	fmt.Println(verdict.Action, "by", verdict.Rule, "for", verdict.Cause)
	// Output: FailJob by failures[0] oom for OutOfMemory in trainer (exit 137)
}

func ExampleEvaluator_Observe() {
	evaluator, err := policy.New(policy.Rules{Pending: policy.DefaultPendingRules()})
	if err != nil {
		panic(err)
	}
	job, pod := &batchv1.Job{}, podIn(corev1.PodPending, corev1.ContainerState{
		Waiting: &corev1.ContainerStateWaiting{Reason: "InvalidImageName"},
	})

	var memory policy.Memory
	now := time.Now()
	for range 2 {
		memory = evaluator.Observe(memory, job, []*corev1.Pod{pod}, now)
		verdict := evaluator.With(memory).Pod(job, pod, now)
		fmt.Println(verdict.Action, verdict.RequeueAfter(now), len(verdict.Conditions))
		now = verdict.RecheckAt
	}
	// Output:
	// Wait 1m0s 0
	// MarkPendingFailed 0s 2
}

func ExampleRules_Validate() {
	rules := policy.Rules{Pending: []policy.PendingRule{{Causes: []cause.Kind{cause.ImagePull}}}}
	fmt.Println(rules.Validate(field.NewPath("spec", "rules")).ToAggregate())
	// Output: spec.rules.pending[0].afterSeconds: Invalid value: 0: must be 1 or more
}
