package condition_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/condition"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func secondsFromNow(n int) metav1.Time {
	return metav1.NewTime(now.Add(time.Duration(n) * time.Second))
}

// live adds a Pod that is not being deleted, created that many seconds after the Deployment's report.
func (w *world) live(name, hash, image string, created int) *corev1.Pod {
	pod := w.add(name, hash)
	pod.DeletionTimestamp, pod.CreationTimestamp, pod.Spec = nil, secondsFromNow(created), template(image, nil).Spec
	return pod
}

// nothingAvailable is a Deployment that calls itself complete, though its only Pod is new and not ready.
func nothingAvailable() *world {
	w := rolledOut()
	w.pods, w.d.Status.AvailableReplicas, w.d.Status.Conditions[1].LastUpdateTime = nil, 0, now
	w.sets[1].CreationTimestamp, w.sets[1].Generation = secondsFromNow(-60), 2
	w.live("fresh", "new", "v2", 5)
	return w
}

func TestAReportThatMayBeStale(t *testing.T) {
	const done, moving = "RolloutComplete", "RolloutInProgress"
	ready := []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	redo := func(w *world) {
		w.d.Spec.Strategy.Type, w.d.Generation, w.d.Status.ObservedGeneration, w.d.Annotations = appsv1.RecreateDeploymentStrategyType, 4, 4, revision("4")
		w.sets[1].Annotations["deployment.kubernetes.io/revision-history"] = "2"
	}
	fromZero := func(w *world) {
		w.d.Generation, w.d.Status.ObservedGeneration, w.sets[1].CreationTimestamp = 3, 3, secondsFromNow(-5)
	}
	for _, c := range []struct {
		name, withSets, without string
		change                  func(*world)
	}{
		{"a drain", done, done, func(*world) {}},
		{"a drain under Recreate", done, done, func(w *world) {
			w.d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		}},
		{"a drain after a rolling undo", done, done, func(w *world) { redo(w); w.d.Spec.Strategy.Type = "" }},
		{"a drain after scaling", done, moving, func(w *world) {
			fromZero(w)
			w.sets[1].CreationTimestamp = secondsFromNow(-6)
		}},
		{"a drain after a quick rollout", done, done, func(w *world) {
			w.sets[1].CreationTimestamp, w.sets[1].Generation = now, 1
		}},
		{"undone and redone", moving, moving, redo},
		{"while its earlier Pod terminates", moving, moving, func(w *world) { redo(w); w.add("earlier", "new") }},
		{"but an evicted one is a witness", done, done, func(w *world) {
			redo(w)
			w.add("earlier", "new").Status.Conditions = []corev1.PodCondition{
				{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue},
			}
		}},
		{"and so is a survivor", done, done, func(w *world) {
			redo(w)
			w.live("survivor", "new", "v2", 0).Status.Conditions = ready
		}},
		{"scaled up from zero", moving, moving, fromZero},
		{"in the report's own second", moving, moving, func(w *world) { fromZero(w); w.pods[0].CreationTimestamp = now }},
		{"until it is available", done, done, func(w *world) { fromZero(w); w.d.Status.AvailableReplicas = 1 }},
	} {
		w := nothingAvailable()
		c.change(w)
		got := []string{describe(condition.Rollout(w.d, w.sets, w.pods)), describe(condition.DeploymentRollout(w.d, w.pods))}
		if diff := cmp.Diff([]string{c.withSets + " unready=fresh", c.without + " unready=fresh"}, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestDeploymentRollout(t *testing.T) {
	const done, moving = "RolloutComplete unready=a", "RolloutInProgress"
	for _, c := range []struct {
		name, want string
		change     func(*world)
	}{
		{"only the current revision", done, func(*world) {}},
		{"an old Pod terminates", "PreviousGenPodsPresent old=b unready=a", func(w *world) {
			w.add("b", "old").OwnerReferences[0].Name = "web-old"
		}},
		{"another Deployment's Pod", done, func(w *world) { w.add("b", "old").OwnerReferences[0].Name = "canary-old" }},
		{"a name too long to keep whole", "PreviousGenPodsPresent old=b unready=a", func(w *world) {
			w.d.Name, w.d.Status.Conditions = strings.Repeat("w", 253), nil
			w.add("b", "old").OwnerReferences[0].Name = strings.Repeat("w", 249) + "-old"
		}},
		{"under way", moving + " old=b unready=a", func(w *world) {
			w.reports("ReplicaSetUpdated", "new")
			w.live("b", "old", "v1", 0)
			w.d.Status.Replicas = 2
		}},
		{"just begun", moving + " old=a", func(w *world) {
			w.d.Status.Conditions[1].Reason, w.d.Status.Conditions[1].Message, w.d.Status.UpdatedReplicas = "NewReplicaSetCreated", `Created new replica set "web-newer"`, 0
		}},
		{"not observed", "GenerationNotObserved", func(w *world) { w.d.Generation = 3 }},
		{"the report names the Pod, whatever a webhook did to it", done, func(w *world) {
			w.pods[0].Spec.Containers[0].Image = "other"
		}},
		{"no report, but the Pod is like the template", done, func(w *world) {
			w.d.Status.Conditions, w.pods[0].Spec.Containers[0].Image = nil, "mirror/v2@sha256:1"
		}},
		{"a report from before an undo", done, func(w *world) { w.reports("NewReplicaSetAvailable", "old") }},
		{"a stale cache shows only the old Pod", "PreviousGenPodsPresent old=b", func(w *world) {
			w.pods = nil
			w.live("b", "old", "v1", 0)
		}},
		{"or one without the template's annotation", moving, func(w *world) {
			w.d.Status.Conditions, w.d.Spec.Template.Annotations = nil, revision("x")
		}},
		{"or two revisions", moving, func(w *world) { w.d.Status.Conditions = nil; w.live("b", "old", "v2", 0) }},
		{"Recreate is scaling down", moving, func(w *world) {
			w.d.Spec.Strategy.Type, w.d.Status.UpdatedReplicas = appsv1.RecreateDeploymentStrategyType, 0
		}},
		{"Recreate is scaled to zero", "RolloutComplete", func(w *world) {
			w.d.Spec.Strategy.Type, w.d.Spec.Replicas, w.pods[0].DeletionTimestamp = appsv1.RecreateDeploymentStrategyType,
				new(int32), &now
			w.d.Status.Replicas, w.d.Status.UpdatedReplicas = 0, 0
		}},
		{"nothing is wanted and nothing is there", "RolloutComplete", func(w *world) {
			w.d.Spec.Replicas, w.d.Status, w.pods = new(int32), appsv1.DeploymentStatus{ObservedGeneration: 2}, nil
		}},
		{"nothing is there yet", moving, func(w *world) {
			w.d.Status, w.pods = appsv1.DeploymentStatus{ObservedGeneration: 2}, nil
		}},
	} {
		w := rolledOut()
		w.pods = nil
		w.live("a", "new", "v2", 0)
		c.change(w)
		if diff := cmp.Diff(c.want, describe(condition.DeploymentRollout(w.d, w.pods))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}
