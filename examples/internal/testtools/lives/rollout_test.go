package lives_test

import (
	"fmt"
	"testing"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/testtools/lives"
	corev1 "k8s.io/api/core/v1"
)

// rollouts returns every answer that the library has for the scene's workload, and what that workload wants.
// Each scenario puts its version in an annotation, which tells old Pods apart without the library.
func rollouts(s scene) (statuses []condition.RolloutStatus, version string, replicas int32, generation int64) {
	for _, d := range s.deployments {
		statuses = []condition.RolloutStatus{
			condition.Rollout(d, s.replicaSets, s.pods), condition.DeploymentRollout(d, s.pods),
		}
		return statuses, d.Spec.Template.Annotations["version"], *d.Spec.Replicas, d.Generation
	}
	for _, set := range s.statefulSets {
		return []condition.RolloutStatus{condition.StatefulSetRollout(set, s.pods)},
			set.Spec.Template.Annotations["version"], *set.Spec.Replicas, set.Generation
	}
	for _, d := range s.daemonSets {
		statuses = []condition.RolloutStatus{condition.DaemonSetRollout(d, s.revisions, s.pods)}
		return statuses, d.Spec.Template.Annotations["version"], d.Status.DesiredNumberScheduled, d.Generation
	}
	return nil, "", 0, 0
}

// checkRollouts wants no rollout done while a Pod of another version has not ended,
// nor before enough new Pods have been ready.
func checkRollouts(t *testing.T, wants []lives.Answers, scenes []scene) {
	var readyAt int64
	for _, s := range scenes {
		statuses, version, missing, generation := rollouts(s)
		old := 0
		for _, pod := range s.pods {
			switch {
			case pod.Status.Phase == corev1.PodFailed, pod.Status.Phase == corev1.PodSucceeded:
			case pod.Annotations["version"] != version:
				old++
			case pod.DeletionTimestamp == nil && condition.PodHas(pod, corev1.PodReady):
				missing--
			}
		}
		if missing <= 0 {
			readyAt = generation
		}
		for _, status := range statuses {
			if status.Done && (old > 0 || readyAt != generation) {
				t.Fatalf("at %s, the rollout is done with %d old Pods and %d missing", s.now, old, missing)
			}
		}
	}
	statuses, _, _, _ := rollouts(scenes[len(scenes)-1])
	if len(statuses) == 0 {
		t.Fatal("there is no workload")
	}
	for _, status := range statuses {
		for _, want := range wants {
			expect(t, want, map[string]string{"done": fmt.Sprint(status.Done)})
		}
	}
}
