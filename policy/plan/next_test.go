package plan_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/plan"
	"github.com/jobverdict/jobverdict/policy/policytest"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
)

func next(t testing.TB, in plan.Input) plan.Plan {
	t.Helper()
	in.Now = fixture.Now
	p, err := plan.Next(in)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// many builds n Pods. The words may use the Pod's number as %[1]d.
func many(n int, prefix, words string) (pods []*corev1.Pod) {
	for i := range n {
		pods = append(pods, fixture.Pod(fmt.Sprintf(prefix+"%[1]d "+words, i)))
	}
	return pods
}

func TestLimitsOfAPass(t *testing.T) {
	const large, indexed = "parallelism: 600, completions: 2000000000, backoffLimit: 9999", ", completionMode: Indexed"
	const overdue = "waiting=InvalidImageName true=PendingTimeout:InvalidImageName true=ConfigIssue"
	type sizes struct{ Listed, Release, Delete, Create int }
	cases := []struct {
		name, spec, status string
		pods               []*corev1.Pod
		want               sizes
	}{
		{"creating", large + indexed, "", nil, sizes{Create: 500}},
		{"scaling down", large, "", many(1200, "a", ""), sizes{Release: 500, Delete: 500}},
		{"suspending has none", "suspend: true", "", many(600, "a", ""), sizes{Release: 600, Delete: 600}},
		{"counting", large, "", slices.Concat(many(300, "a", "exit"), many(300, "b", "succeeded")), sizes{500, 500, 0, 500}},
		{"with some listed already", large, "uncountedTerminatedPods: {succeeded: [b0, gone], failed: [a0, a1]}",
			slices.Concat(many(300, "a", "exit"), many(300, "b", "succeeded")), sizes{500, 500, 0, 500}},
		{"completing indexes", large + indexed, "", many(600, "a", "index=%[1]d succeeded"), sizes{0, 500, 0, 500}},
		{"those recorded need no room", large + indexed, "completedIndexes: 0-599", many(600,
			"a", "index=%[1]d succeeded"), sizes{0, 600, 0, 500}},
		{"failing", "backoffLimit: 0", "failed: 1", many(600, "a", "ready"), sizes{500, 500, 600, 0}},
		{"giving up", large, "", many(600, "a", overdue), sizes{Delete: 500}},
	}
	for _, c := range cases {
		p := next(t, plan.Input{Evaluator: fixture.Evaluator("defaults"), Job: fixture.Job(c.spec, c.status), Pods: c.pods})
		lists := p.Status.UncountedTerminatedPods
		if diff := cmp.Diff(c.want,
			sizes{len(lists.Succeeded) + len(lists.Failed), len(p.Release), len(p.Delete), len(p.Create)}); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestTheRoomGoesByIndexOrByName(t *testing.T) {
	for spec, last := range map[string]string{
		"completions: 600": "a548", "completions: 600, completionMode: Indexed": "a499",
	} {
		if p := next(t,
			plan.Input{Job: fixture.Job(spec, ""), Pods: many(600, "a", "index=%[1]d succeeded")}); p.Release[499].Name != last {
			t.Errorf("%s: the last is %s", spec, p.Release[499].Name)
		}
	}
}

func TestAZeroTimeIsTheNewest(t *testing.T) {
	pods := fixture.Pods("a at=0 created; b; c at=-5 created")
	pods[1].CreationTimestamp = metav1.Time{}
	if got := fixture.Names(next(t, plan.Input{
		Job: fixture.Job("suspend: true", ""), Pods: pods,
	}).Delete...); !slices.Equal(got, []string{"b", "a", "c"}) {
		t.Error(got)
	}
}

func TestNewPod(t *testing.T) {
	job := fixture.Job(`completionMode: Indexed, completions: 100, backoffLimitPerIndex: 1, template: {
		metadata: {name: unused, labels: {app: a}, annotations: {note: b}, finalizers: [example.com/theirs]},
		spec: {initContainers: [{name: setup}], containers: [{name: main, env: [{name: JOB_COMPLETION_INDEX, value: own}]}]}}`, "completedIndexes: 0-11")
	job.Name = strings.Repeat("j", 60)
	e, err := policy.New(policy.Rules{}, policy.WithFinalizer("example.com/ours"))
	if err != nil {
		t.Fatal(err)
	}
	const key = "batch.kubernetes.io/job-completion-index"
	want := fixture.Decode(&corev1.Pod{}, fmt.Sprintf(`
		metadata: {namespace: ns, generateName: %s-12-, finalizers: [example.com/theirs, example.com/ours],
			labels: {app: a, %[2]s: "12"}, annotations: {note: b, %[2]s: "12", batch.kubernetes.io/job-index-failure-count: "0"},
			ownerReferences: [{apiVersion: batch/v1, kind: Job, name: %[3]s, uid: job-uid, controller: true, blockOwnerDeletion: true}]},
		spec: {hostname: %[3]s-12, restartPolicy: Never, containers: [{name: main, env: [{name: JOB_COMPLETION_INDEX, value: own}]}],
			initContainers: [{name: setup, env: [{name: JOB_COMPLETION_INDEX, valueFrom: {fieldRef: {fieldPath: "metadata.labels['%[2]s']"}}}]}]}`,
		job.Name[:54], key, job.Name))
	if diff := cmp.Diff([]*corev1.Pod{want}, next(t, plan.Input{Evaluator: e, Job: job}).Create); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	plain := next(t,
		plan.Input{Job: fixture.Job("template: {metadata: {finalizers: [batch.kubernetes.io/job-tracking]}}", "")}).Create[0]
	if plain.GenerateName != "job-" || len(plain.Finalizers) != 1 ||
		plain.Spec.Hostname != "" || len(plain.Annotations) > 0 {
		t.Errorf("%+v", plain)
	}
}

func TestErrors(t *testing.T) {
	standIn, managed := fixture.Job("", ""), fixture.Job("managedBy: example.com/x", "")
	standIn.UID = ""
	memory := policy.Evaluator{}.Observe(policy.Memory{}, managed, fixture.Pods("a exit"), fixture.Now)
	cases := []struct {
		in   plan.Input
		want string
	}{
		{plan.Input{Job: managed, ManagedBy: "example.com/x"}, "<nil>"},
		{plan.Input{Job: fixture.Job("managedBy: kubernetes.io/job-controller", "")}, "<nil>"},
		{plan.Input{Job: managed}, "job ns/job: not managed by this controller, but by example.com/x"},
		{plan.Input{Job: fixture.Job("",
			""), ManagedBy: "example.com/x"}, "job ns/job: not managed by this controller, but by kubernetes.io/job-controller"},
		{plan.Input{}, "the Job is nil"},
		{plan.Input{Job: standIn}, "job ns/job: a plan needs a stored Job, and this one has no UID"},
		{plan.Input{
			Job: fixture.Job("completionMode: Indexed", ""),
		}, "job ns/job: spec.completions is required for an Indexed Job"},
		{plan.Input{
			Job: fixture.Job("", ""), Pods: fixture.Pods("a uid= exit"),
		}, "pod ns/a cannot be counted: it has no UID"},
	}
	for _, c := range cases {
		c.in.Memory = memory
		p, err := plan.Next(c.in)
		if fmt.Sprint(err) != c.want || errors.Is(err, plan.ErrNotManaged) != strings.Contains(c.want, "not managed") {
			t.Errorf("%v, want %s", err, c.want)
		}
		if err != nil && !reflect.DeepEqual(p, plan.Plan{Memory: memory}) {
			t.Errorf("%v came with %+v", err, p)
		}
	}
}

func TestInputMemoryWins(t *testing.T) {
	job := fixture.Job("", "")
	delayed := policy.Evaluator{}.Observe(policy.Memory{}, job, fixture.Pods("a at=0 exit"), fixture.Now)
	if p := next(t, plan.Input{Evaluator: policy.Evaluator{}.With(delayed), Job: job}); len(p.Create) != 1 {
		t.Error("the Evaluator's Memory delayed the Pod")
	}
}

func TestOrphans(t *testing.T) {
	pods := fixture.Pods("own; earlier foreign; released foreign untracked; ownerless; other-job foreign; " +
		"other-kind foreign; other-group foreign; elsewhere foreign")
	pods[3].OwnerReferences, pods[7].Namespace = nil, "other"
	pods[4].OwnerReferences[0].Name, pods[5].OwnerReferences[0].Kind, pods[6].OwnerReferences[0].APIVersion = "other",
		"CronJob", "example.com/v1"
	for current, want := range map[*batchv1.Job][]string{
		nil: {"earlier", "own", "ownerless"}, fixture.Job("", ""): {"earlier", "ownerless"},
	} {
		got := plan.Orphans(policy.Evaluator{}, types.NamespacedName{Namespace: "ns", Name: "job"},
			current, slices.Concat(pods, pods, []*corev1.Pod{nil}))
		if diff := cmp.Diff(want, fixture.Names(got...)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestNextIsPureOnAnyObjects(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		job := rapid.OneOf(policytest.Job(), policytest.HostileJob()).Draw(t, "job")
		anyPod := rapid.OneOf(policytest.Pod(job, fixture.Now), policytest.HostilePod(job, fixture.Now))
		pods := rapid.SliceOfNDistinct(anyPod, 0, 8, (*corev1.Pod).GetName).Draw(t, "pods")
		e, _ := policy.New(policytest.Rules().Draw(t, "rules"))
		in := plan.Input{Evaluator: e, Job: job, Pods: pods, Now: fixture.Now, CacheBehind: rapid.Bool().Draw(t, "behind")}
		copied := in
		copied.Job, copied.Pods = job.DeepCopy(), slices.Clone(pods)
		for i, pod := range pods {
			copied.Pods[i] = pod.DeepCopy()
		}

		p, err := plan.Next(in)
		shuffled := copied
		shuffled.Pods = rapid.Permutation(slices.Concat(pods, copied.Pods)).Draw(t, "order")
		if again, errAgain := plan.Next(shuffled); !reflect.DeepEqual(p, again) || fmt.Sprint(err) != fmt.Sprint(errAgain) {
			t.Fatalf("%+v, %v\nbecame\n%+v, %v", p, err, again, errAgain)
		}
		scribble(reflect.ValueOf(p.Status))
		scribble(reflect.ValueOf(p.Create))
		if !reflect.DeepEqual(in, copied) {
			t.Fatal("the arguments changed, or share memory with the plan")
		}
	})
}

// scribble overwrites all that can be reached from a value.
func scribble(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		scribble(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			scribble(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				scribble(v.Field(i))
			}
		}
	case reflect.Map:
		v.Clear()
	default:
	}
	if v.CanSet() {
		v.SetZero()
	}
}

func TestLimitsOfMarksAndStops(t *testing.T) {
	e := fixture.Evaluator("pending: [{causes: [InvalidImageName], afterSeconds: 1}], timeouts: {doomedSeconds: 1}")
	job := fixture.Job("parallelism: 1200, completions: 1200", "")
	pods := slices.Concat(many(600, "a", "waiting=InvalidImageName"), many(600, "b", "at=-60 exit=3 in=helper running"))
	seen := e.Observe(policy.Memory{}, job, pods, fixture.In(-60))
	if p := next(t, plan.Input{Evaluator: e, Job: job, Pods: pods, Memory: seen}); len(p.Mark) != 500 ||
		len(p.Stop) != 500 {
		t.Errorf("%d marks and %d stops", len(p.Mark), len(p.Stop))
	}
}
