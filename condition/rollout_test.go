package condition_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/condition"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
)

type world struct {
	d    *appsv1.Deployment
	sets []*appsv1.ReplicaSet
	pods []*corev1.Pod
}

func controlledBy(uid string) []metav1.OwnerReference {
	return []metav1.OwnerReference{{UID: types.UID(uid), Controller: ptr.To(true)}}
}

func template(image string, labels map[string]string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{
		Containers: []corev1.Container{{Image: image}},
	}}
}

func labelled(hash string) map[string]string {
	return map[string]string{"app": "web", "pod-template-hash": hash}
}

func revision(n string) map[string]string {
	return map[string]string{"deployment.kubernetes.io/revision": n}
}

func replicaSet(hash, image, n string) *appsv1.ReplicaSet {
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Name: "web-" + hash, UID: types.UID(hash), Labels: labelled(hash),
			Annotations: revision(n), OwnerReferences: controlledBy("web"),
		},
		Spec: appsv1.ReplicaSetSpec{Template: template(image, labelled(hash))},
	}
}

// rolledOut is a Deployment that has just gone from revision "old" to "new".
func rolledOut() *world {
	d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{
		Name: "web", UID: "web", Generation: 2, Annotations: revision("2"),
	}}
	app := map[string]string{"app": "web"}
	d.Spec = appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: app}, Template: template("v2", app)}
	d.Status = appsv1.DeploymentStatus{ObservedGeneration: 2, Replicas: 1, UpdatedReplicas: 1, AvailableReplicas: 1}
	w := &world{d: d, sets: []*appsv1.ReplicaSet{replicaSet("old", "v1", "1"), replicaSet("new", "v2", "2")}}
	w.reports("NewReplicaSetAvailable", "new")
	w.add("current", "new")
	return w
}

func (w *world) reports(reason, hash string) {
	w.d.Status.Conditions = []appsv1.DeploymentCondition{
		{Type: appsv1.DeploymentAvailable, Reason: "MinimumReplicasAvailable"},
		{Type: appsv1.DeploymentProgressing, Reason: reason, Message: `ReplicaSet "web-` + hash + `" has news.`},
	}
}

func (w *world) add(name, hash string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Name: name, Labels: labelled(hash), OwnerReferences: controlledBy(hash), DeletionTimestamp: &now,
	}}
	w.pods = append(w.pods, pod)
	return pod
}

func (w *world) judge() string {
	s := condition.Rollout(w.d, w.sets, w.pods)
	words := []string{s.Reason, string(s.Condition().Status)}
	for _, pod := range s.OldPods {
		words = append(words, pod.Name)
	}
	if s.Done != (s.Reason == "RolloutComplete") || s.Message == "" ||
		s.Condition().Type != "Progressing" || s.Condition().Reason != s.Reason {
		words = append(words, "inconsistent")
	}
	return strings.Join(words, " ")
}

func TestRollout(t *testing.T) {
	const done, moving = "RolloutComplete False", "RolloutInProgress True"
	cases := []struct {
		name, want string
		change     func(*world)
	}{
		{"only the current revision", done, func(*world) {}},
		{"old Pods terminate", "PreviousGenPodsPresent True a b", func(w *world) { w.add("b", "old"); w.add("a", "old") }},
		{"an old Pod outlives its ReplicaSet", "PreviousGenPodsPresent True a", func(w *world) { w.add("a", "older") }},
		{"its ReplicaSet was orphaned", "PreviousGenPodsPresent True a", func(w *world) {
			w.add("a", "old")
			w.sets[0].OwnerReferences = nil
		}},
		{"a surplus current Pod", done, func(w *world) { w.add("a", "new") }},
		{"finished old Pods", done, func(w *world) {
			w.add("a", "old").Status.Phase, w.add("b", "old").Status.Phase = corev1.PodFailed, corev1.PodSucceeded
		}},
		{"another app", done, func(w *world) { w.add("a", "old").Labels["app"] = "db" }},
		{"another namespace", done, func(w *world) { w.add("a", "old").Namespace = "other" }},
		{"a bare Pod", done, func(w *world) { w.add("a", "").OwnerReferences = nil }},
		{"another Deployment with the same selector", done, func(w *world) {
			w.add("a", "old")
			w.sets[0].OwnerReferences = controlledBy("canary")
		}},
		{"a later drain", done, func(w *world) { w.d.Status.AvailableReplicas = 0 }},
		{"nils in the lists", done, func(w *world) { w.sets, w.pods = append(w.sets, nil), append(w.pods, nil) }},
		{"a manifest without a UID", done, func(w *world) { w.d.UID = "" }},
		{"not yet observed", "GenerationNotObserved True", func(w *world) { w.d.Generation = 3 }},
		{"paused", "DeploymentPaused Unknown", func(w *world) { w.d.Spec.Paused = true }},
		{"the cache lacks the new ReplicaSet", "CurrentReplicaSetMissing True", func(w *world) { w.sets = w.sets[:1] }},
		{"Recreate has yet to make it", "CurrentReplicaSetMissing True", func(w *world) {
			w.d.Spec.Template.Spec.Containers[0].Image = "v3"
		}},
		{"only another namespace has it", "CurrentReplicaSetMissing True", func(w *world) { w.sets[1].Namespace = "other" }},
		{"equal templates go by revision", done, func(w *world) { w.sets = append(w.sets, replicaSet("alike", "v2", "0")) }},
		{"and then by age", done, func(w *world) {
			w.sets, w.d.Annotations = append(w.sets, replicaSet("alike", "v2", "3")), nil
			w.sets[2].CreationTimestamp = now
		}},
		{"still rolling", moving + " a", func(w *world) { w.reports("ReplicaSetUpdated", "new"); w.add("a", "old") }},
		{"old replicas that the cache lacks", moving, func(w *world) { w.d.Status.Replicas = 2 }},
		{"timed out", "ProgressDeadlineExceeded False", func(w *world) { w.reports("ProgressDeadlineExceeded", "new") }},
		{"timed out before an undo", done, func(w *world) { w.reports("ProgressDeadlineExceeded", "old") }},
		{"only the previous rollout is complete", moving, func(w *world) {
			w.reports("NewReplicaSetAvailable", "old")
			w.d.Status.AvailableReplicas = 0
		}},
		{"no progress deadline, so no report", done, func(w *world) { w.d.Status.Conditions = nil }},
		{"no report and too few updated", moving, func(w *world) {
			w.d.Status = appsv1.DeploymentStatus{ObservedGeneration: 2, AvailableReplicas: 1}
		}},
		{"nil", "InvalidDeployment Unknown", func(w *world) { w.d = nil }},
		{"a bad selector", "InvalidDeployment Unknown", func(w *world) {
			w.d.Spec.Selector.MatchLabels = map[string]string{"no good": ""}
		}},
	}
	for _, c := range cases {
		w := rolledOut()
		c.change(w)
		if diff := cmp.Diff(c.want, w.judge()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestRolloutIgnoresOrderAndCopies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := rolledOut()
		anyOld := false
		for _, name := range []string{"a", "b", "c"} {
			hash := rapid.SampledFrom([]string{"new", "old", "older"}).Draw(t, "hash")
			w.add(name, hash)
			anyOld = anyOld || hash != "new"
		}
		want, before := w.judge(), w.sets[1].DeepCopy()
		if strings.HasPrefix(want, "RolloutComplete") == anyOld || !cmp.Equal(before, replicaSet("new", "v2", "2")) {
			t.Fatalf("%s with old Pods: %v, and ReplicaSet %v", want, anyOld, before)
		}
		w.pods = rapid.Permutation(slices.Concat(w.pods, w.pods)).Draw(t, "pods")
		w.sets = rapid.Permutation(w.sets).Draw(t, "sets")
		if got := w.judge(); got != want {
			t.Fatalf("%s became %s", want, got)
		}
	})
}
