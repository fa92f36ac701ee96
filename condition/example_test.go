package condition_test

import (
	"fmt"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	corev1 "k8s.io/api/core/v1"
)

func ExampleDisruption() {
	pod := &corev1.Pod{}
	pod.Status.Conditions, _ = condition.SetForPod(pod.Status.Conditions, corev1.PodCondition{
		Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "PreemptionByKubeScheduler",
	}, time.Now())

	if target, disrupted := condition.Disruption(pod); disrupted {
		fmt.Println(target.Reason)
	}
	// Output: PreemptionByScheduler
}

func ExampleRollout() {
	w := rolledOut()
	w.add("web-old-x7k2p", "old") // still within its grace period

	rollout := condition.Rollout(w.d, w.sets, w.pods)
	fmt.Println(rollout.Done, rollout.Reason)
	fmt.Println(rollout.Message)
	// Output:
	// false PreviousGenPodsPresent
	// Waiting for 1 Pod(s) of older revisions to end, such as web-old-x7k2p. Old Pod web-old-x7k2p is terminating, and its grace period runs until 2026-01-10T11:00:00Z
}
