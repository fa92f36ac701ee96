package kit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/sets"
	toolscache "k8s.io/client-go/tools/cache"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/jobverdict/jobverdict/examples/logtail"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/gang"
	"github.com/jobverdict/jobverdict/policy/plan"
	"github.com/jobverdict/jobverdict/policy/policytest"
)

func ownedPod() *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			UID: "a", Finalizers: []string{"f"}, Annotations: map[string]string{"k": "v"},
			OwnerReferences: []metav1.OwnerReference{
				{APIVersion: "batch/v1", Kind: "Job", Name: "job", UID: "j", Controller: new(true)},
			},
		},
		Status: corev1.PodStatus{
			Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: "Ready", Status: "True"}},
		},
	}
}

var jobKind = schema.GroupKind{Group: "batch", Kind: "Job"}

func cached[O interface{ DeepCopy() O }](object O) O {
	slim, _ := CacheOptions(nil).DefaultTransform(object.DeepCopy())
	return slim.(O)
}

// The Kit has only slim objects, and picks only some of them. Some Pods are gone, and have left their Events.
func TestTheCachesGiveTheSameAnswersAsAllTheObjects(t *testing.T) {
	now := time.Date(2026, 1, 10, 12, 0, 0, 0, time.UTC)
	rapid.Check(t, func(t *rapid.T) {
		job := policytest.Job().Draw(t, "job")
		e, _ := policy.New(policytest.Rules().Draw(t, "rules"))
		before := policytest.Pods(job, now).Draw(t, "pods")
		whole := policytest.Sources(job, before, now).Draw(t, "sources")
		whole.Pods, whole.AllNodes, whole.Logs = before[rapid.IntRange(0, len(before)).Draw(t, "gone"):], true, nil
		for _, pod := range before {
			whole.Events = append(whole.Events, &corev1.Event{
				ObjectMeta: metav1.ObjectMeta{Namespace: job.Namespace},
				Reason:     "SuccessfulCreate", Message: "Created pod: " + pod.Name,
				InvolvedObject: corev1.ObjectReference{Kind: "Job", Namespace: job.Namespace, Name: job.Name, UID: job.UID},
			})
		}
		events := toolscache.NewIndexer(toolscache.MetaNamespaceKeyFunc, toolscache.Indexers{eventIndex: keysOfEvent})
		nodes := toolscache.NewIndexer(toolscache.MetaNamespaceKeyFunc, nil)
		k := kitWith(&sources{events: []toolscache.Indexer{events}, nodes: nodes})
		k.options.Catalog = whole.Catalog
		for i, ev := range whole.Events {
			ev.Name = fmt.Sprint(i)
			_ = events.Add(cached(ev))
		}
		for _, node := range whole.Nodes {
			_ = nodes.Add(cached(node))
		}
		var slimPods []*corev1.Pod
		for _, pod := range whole.Pods {
			pod.Spec.Containers[0].Env = make([]corev1.EnvVar, 1)
			slimPods = append(slimPods, cached(pod))
		}
		answers := func(e policy.Evaluator, pods []*corev1.Pod) string {
			d, _ := diagnose.Job(e, job, pods, now)
			next, _ := plan.Next(plan.Input{Evaluator: e, Job: job, Pods: pods, Now: now})
			first, _ := gang.Next(gang.Input{Size: len(before), Pods: before, Now: now.Add(-time.Hour)})
			v, _ := gang.Next(gang.Input{Evaluator: e, Size: len(before), Pods: pods, State: first.State, Now: now})
			return fmt.Sprintln(d.Summary, d.Advice, d.Warnings, next.Status, len(next.Mark),
				len(next.Delete), next.RecheckAt, v.Action, v.State, v.RecheckAt)
		}
		want, got := answers(e.WithEvidence(cause.Gather(whole)), whole.Pods),
			answers(e.WithEvidence(k.Evidence(context.Background(), job, slimPods)), slimPods)
		if got != want || (len(slimPods) > 0 && slimPods[0].Spec.Containers[0].Env != nil) {
			t.Fatalf("%s\nbecame\n%s", want, got)
		}
	})
}

func TestAPodThatIsNotReadKeepsNoStatus(t *testing.T) {
	got, err := CacheOptions(func(*corev1.Pod) bool { return false }).DefaultTransform(ownedPod())
	if pod := got.(*corev1.Pod); err != nil || pod.UID != "a" || pod.Status.Phase != "" {
		t.Error(got, err)
	}
}

func TestACachedPodLosesItsManagedFields(t *testing.T) {
	pod := ownedPod()
	pod.ManagedFields = make([]metav1.ManagedFieldsEntry, 1)
	if diff := cmp.Diff(ownedPod(), cached(pod)); diff != "" {
		t.Error(diff)
	}
}

func TestIndexFollowsAPod(t *testing.T) {
	index, owned, orphaned := newPodIndex(jobKind), ownedPod(), ownedPod()
	orphaned.OwnerReferences, orphaned.Spec.NodeName = nil, "n1"
	var sizes [][3]int
	note := func(passed bool) {
		if !passed {
			t.Error("an event was filtered")
		}
		own, _ := index.of(types.NamespacedName{Name: "job"}, "j")
		_, orphans := index.of(types.NamespacedName{}, "")
		sizes = append(sizes, [3]int{len(own), len(orphans), len(index.on("n1"))})
	}
	note(index.feed().Create(event.CreateEvent{Object: owned}))
	current := index.current(ownedPod())
	note(index.feed().Update(event.UpdateEvent{ObjectOld: owned, ObjectNew: orphaned}))
	note(index.feed().Delete(event.DeleteEvent{Object: orphaned}))
	if diff := cmp.Diff([][3]int{{1, 0, 0}, {0, 1, 1}, {0, 0, 0}}, sizes); diff != "" ||
		current != owned || len(index.store.ListKeys()) > 0 {
		t.Error(diff, current)
	}
}

func kitWith(from *sources) *Kit {
	return &Kit{sourcesFor: func(context.Context, sets.Set[string]) *sources { return from }}
}

func kitWithLogs(request logtail.Request) *Kit {
	k := kitWith(&sources{mayReadLogs: true})
	k.logs = &logCache{request, cache.NewLRUExpireCache(mostLogs)}
	return k
}

func failedPod(uid types.UID) *corev1.Pod {
	pod := ownedPod()
	pod.Name, pod.UID, pod.Status.Phase = string(uid), uid, corev1.PodFailed
	exit := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1}}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{State: exit}}
	return pod
}

func TestLogsAreFetchedInRoundsUntilOneShowsTheCulprit(t *testing.T) {
	const lostPeer, bug = "RuntimeError: gloo: Connection closed by peer\n", "KeyError: 'labels'\n"
	var pods []*corev1.Pod
	for rank := range 200 {
		pods = append(pods, failedPod(types.UID(fmt.Sprintf("%03d", rank))))
	}
	for others, want := range map[string]string{
		lostPeer: "070 Workload after 96 logs", bug: "000 Workload after 32 logs",
	} {
		var fetched atomic.Int32
		k := kitWithLogs(func(_ context.Context, log cause.Log, read func(io.Reader) error) error {
			fetched.Add(1)
			if log.Pod.Name == "070" {
				return read(strings.NewReader(bug))
			}
			return read(strings.NewReader(others))
		})
		first, c := k.Evidence(t.Context(), nil, pods).First(pods)
		if got := fmt.Sprint(first.Name, " ", c.Blame, " after ", fetched.Load(), " logs"); got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
}

func TestANilPodIsNotCreatedYet(t *testing.T) {
	lacking := lackingPods(&gang.Input{Size: 2}, func(rank int) *corev1.Pod {
		return []*corev1.Pod{nil, ownedPod()}[rank]
	})
	if diff := cmp.Diff([]*corev1.Pod{ownedPod()}, lacking); diff != "" {
		t.Error(diff)
	}
}

func TestALogIsFetchedOnceForEachRun(t *testing.T) {
	var requests []string
	var request logtail.Request = func(_ context.Context, log cause.Log, read func(io.Reader) error) error {
		requests = append(requests, string(log.Pod.UID))
		if log.Pod.UID == "on a dead node" {
			return errors.New("i/o timeout")
		}
		return read(strings.NewReader("KeyError: 'labels'\n"))
	}
	k := kitWithLogs(request)
	var symptoms []cause.Symptom
	for _, uid := range []types.UID{"a", "a", "on a dead node", "on a dead node"} {
		pod := failedPod(uid)
		symptoms = append(symptoms, k.Evidence(t.Context(), nil, []*corev1.Pod{pod}).Of(pod).Symptom)
	}
	if diff := cmp.Diff([]string{"a", "on a dead node"}, requests) + cmp.Diff([]cause.Symptom{
		cause.ProgramError, cause.ProgramError, "", "",
	}, symptoms); diff != "" {
		t.Error(diff)
	}
}

// BenchmarkEveryNodeChanges has twenty Pods on each node. Ten times as many nodes should take about ten times as long.
func BenchmarkEveryNodeChanges(b *testing.B) {
	for _, nodes := range []int{500, 5000} {
		index := newPodIndex(jobKind)
		for i := range 20 * nodes {
			pod := ownedPod()
			pod.UID, pod.Spec.NodeName = types.UID(strconv.Itoa(i)), strconv.Itoa(i%nodes)
			index.feed().Create(event.CreateEvent{Object: pod})
		}
		b.Run(strconv.Itoa(nodes), func(b *testing.B) {
			for b.Loop() {
				for node := range nodes {
					index.on(strconv.Itoa(node))
				}
			}
		})
	}
}
