package podops_test

import (
	"strconv"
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
		pod.Spec.Volumes, pod.Spec.Containers[0].Env = make([]corev1.Volume, 1), make([]corev1.EnvVar, 1)
		e, _ := policy.New(policytest.Rules().Draw(t, "rules"))
		e = e.WithEvidence(cause.Gather(policytest.Sources(job, []*corev1.Pod{pod}, now).Draw(t, "sources")))
		cached, _ := podops.SlimUnlessOfJob(pod.DeepCopy())
		slim := cached.(*corev1.Pod)
		if diff := cmp.Diff(e.Pod(job, pod, now), e.Pod(job, slim, now)); diff != "" || slim.Spec.Volumes != nil || slim.Spec.Containers[0].Env != nil {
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
	orphaned.OwnerReferences, orphaned.Spec.NodeName = nil, "n1"
	var sizes [][3]int
	note := func(passed bool) {
		if !passed {
			t.Error("an event was filtered")
		}
		sizes = append(sizes, [3]int{len(index.Of(types.NamespacedName{Name: "job"})), len(index.Of(types.NamespacedName{})), len(index.On("n1"))})
	}
	note(index.Feed().Create(event.CreateEvent{Object: owned}))
	current := index.Current(ownedPod())
	note(index.Feed().Update(event.UpdateEvent{ObjectOld: owned, ObjectNew: orphaned}))
	note(index.Feed().Delete(event.DeleteEvent{Object: orphaned}))
	if diff := cmp.Diff([][3]int{{1, 0, 0}, {0, 1, 1}, {0, 0, 0}}, sizes); diff != "" || current != owned || index.Current(owned) != nil {
		t.Error(diff, current)
	}
}

// BenchmarkEveryNodeChanges has twenty Pods on each node. Ten times as many nodes should take about ten times as long.
func BenchmarkEveryNodeChanges(b *testing.B) {
	for _, nodes := range []int{500, 5000} {
		index := podops.NewIndex()
		for i := range 20 * nodes {
			pod := ownedPod()
			pod.UID, pod.Spec.NodeName = types.UID(strconv.Itoa(i)), strconv.Itoa(i%nodes)
			index.Feed().Create(event.CreateEvent{Object: pod})
		}
		b.Run(strconv.Itoa(nodes), func(b *testing.B) {
			for b.Loop() {
				for node := range nodes {
					index.On(strconv.Itoa(node))
				}
			}
		})
	}
}
