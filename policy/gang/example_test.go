package gang_test

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/gang"
)

// A map stands for the cluster. The node of one worker shuts down during the first attempt.
func Example() {
	const size = 2
	now, cluster := time.Date(2026, 1, 10, 12, 0, 0, 0, time.UTC), map[int32][]*corev1.Pod{}
	var stored gang.State
	for look := range 5 {
		v, err := gang.Next(gang.Input{
			Size: size, Pods: cluster[stored.Attempt], MaxCounted: 3, MaxFree: 100, State: stored, Now: now,
		})
		if err != nil {
			panic(err)
		}
		stored = v.State
		for _, pod := range v.Delete {
			fmt.Println("delete", pod.Name)
		}
		for rank := len(cluster[stored.Attempt]); v.Action == gang.Start && rank < size; rank++ {
			cluster[stored.Attempt] = append(cluster[stored.Attempt], &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("train-%d-%d", stored.Attempt, rank)},
				Spec:       *stored.Advice.Apply(&corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever}),
				Status:     corev1.PodStatus{Phase: corev1.PodRunning},
			})
		}
		fmt.Println(v.Action, "- counted:", stored.Counted, "free:", stored.Free, "avoid:", stored.Advice.AvoidNodes)
		if look == 1 {
			worker := cluster[0][1]
			worker.Spec.NodeName, worker.Status = "spot-7", corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Terminated"}
		}
		now = now.Add(v.RequeueAfter(now))
	}
	// Output:
	// Start - counted: 0 free: 0 avoid: []
	// Run - counted: 0 free: 0 avoid: []
	// delete train-0-0
	// Restart - counted: 0 free: 1 avoid: [spot-7]
	// Start - counted: 0 free: 1 avoid: [spot-7]
	// Run - counted: 0 free: 1 avoid: [spot-7]
}
