package podops_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/podops"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/policytest"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/event"
)

func ownedPod() *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			UID: "a", Finalizers: []string{"f"}, Annotations: map[string]string{"k": "v"},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "Job", Name: "job", UID: "j", Controller: new(true)}},
		},
		Status: corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: "Ready", Status: "True"}}},
	}
}

func TestSlimChangesNoVerdict(t *testing.T) {
	now := time.Date(2026, 1, 10, 12, 0, 0, 0, time.UTC)
	rapid.Check(t, func(t *rapid.T) {
		job := policytest.Job().Draw(t, "job")
		pod := policytest.Pod(job, now).Draw(t, "pod")
		pod.Spec.Volumes, pod.Spec.Containers[0].Args = make([]corev1.Volume, 1), []string{"unread"}
		e, _ := policy.New(policytest.Rules().Draw(t, "rules"))
		e = e.WithEvidence(cause.Gather(policytest.Sources(job, []*corev1.Pod{pod}, now).Draw(t, "sources")))
		cached, _ := podops.SlimUnlessOfJob(pod.DeepCopy())
		slim := cached.(*corev1.Pod)
		if diff := cmp.Diff(e.Pod(job, pod, now), e.Pod(job, slim, now)); diff != "" || slim.Spec.Volumes != nil || slim.Spec.Containers[0].Args != nil {
			t.Fatal(diff, slim.Spec)
		}
	})
}

func TestAPodOfAnotherKindKeepsNoStatus(t *testing.T) {
	pod := ownedPod()
	pod.OwnerReferences[0].Kind = "ReplicaSet"
	if cached, err := podops.SlimUnlessOfJob(pod); err != nil || cached.(*corev1.Pod).UID != "a" || cached.(*corev1.Pod).Status.Phase != "" {
		t.Error(cached, err)
	}
}

func TestSlimDropsManagedFields(t *testing.T) {
	pod := ownedPod()
	pod.ManagedFields = make([]metav1.ManagedFieldsEntry, 1)
	got, err := podops.Slim(pod)
	if diff := cmp.Diff(ownedPod(), got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestIndexFollowsAPod(t *testing.T) {
	index, owned, orphaned := podops.NewIndex(), ownedPod(), ownedPod()
	orphaned.OwnerReferences = nil
	var sizes [][2]int
	note := func(passed bool) {
		if !passed {
			t.Error("an event was filtered")
		}
		sizes = append(sizes, [2]int{len(index.Of(types.NamespacedName{Name: "job"})), len(index.Of(types.NamespacedName{}))})
	}
	note(index.Feed().Create(event.CreateEvent{Object: owned}))
	current := index.Current(ownedPod())
	note(index.Feed().Update(event.UpdateEvent{ObjectOld: owned, ObjectNew: orphaned}))
	note(index.Feed().Delete(event.DeleteEvent{Object: orphaned}))
	if diff := cmp.Diff([][2]int{{1, 0}, {0, 1}, {0, 0}}, sizes); diff != "" || current != owned || index.Current(owned) != nil {
		t.Error(diff, current)
	}
}
