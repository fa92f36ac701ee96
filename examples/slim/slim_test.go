package slim_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/randfill"
	"sigs.k8s.io/yaml"

	"github.com/jobverdict/jobverdict/examples/slim"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/policytest"
)

var now = time.Date(2026, 1, 10, 12, 0, 0, 0, time.UTC)

func ExampleObject() {
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "n1", Volumes: make([]corev1.Volume, 3)}}
	slim.Object(pod)
	fmt.Println(pod.Spec.NodeName, len(pod.Spec.Volumes))
	// Output: n1 0
}

func slimmed[O interface {
	metav1.Object
	DeepCopy() O
}](whole []O) (list []O) {
	for _, object := range whole {
		list = append(list, object.DeepCopy())
		slim.Object(list[len(list)-1])
	}
	return list
}

// differences compares the answers on whole and on slimmed objects.
func differences(e policy.Evaluator, job *batchv1.Job, whole cause.Sources) string {
	answers := func(s cause.Sources) (verdicts []policy.PodVerdict, words []string) {
		informed := e.WithEvidence(cause.Gather(s))
		for _, pod := range s.Pods {
			d, _ := diagnose.Job(informed, job, []*corev1.Pod{pod}, now)
			verdicts, words = append(verdicts, informed.Pod(job, pod, now)), append(words, d.Summary, d.Advice)
		}
		return verdicts, words
	}
	less := whole
	less.Pods, less.Nodes, less.Events = slimmed(whole.Pods), slimmed(whole.Nodes), slimmed(whole.Events)
	wantVerdicts, wantWords := answers(whole)
	verdicts, words := answers(less)
	return cmp.Diff(wantVerdicts, verdicts) + cmp.Diff(wantWords, words)
}

func TestSlimmingChangesNoAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		job := policytest.Job().Draw(t, "job")
		e, _ := policy.New(policytest.Rules().Draw(t, "rules"))
		if diff := differences(e, job,
			policytest.Sources(job, policytest.Pods(job, now).Draw(t, "pods"), now).Draw(t, "sources")); diff != "" {
			t.Fatal(diff)
		}
	})
}

// Each of these has an answer that rests on one part of the spec which the generators leave empty.
func TestThePartsThatAreRead(t *testing.T) {
	const (
		at   = "'2026-01-10T11:00:00Z'"
		node = "nodes: [{metadata: {name: n1, labels: {pool: a}}, status: {conditions: [{type: XidCriticalError, status: " +
			"'True', reason: Xid 79, lastTransitionTime: " + at + "}]}}], allNodes: true"
		owned   = "metadata: {creationTimestamp: " + at + ", ownerReferences: [{uid: j, controller: true}]}"
		refused = "status: {conditions: [{type: PodScheduled, status: 'False', message: no}]}"
		pulling = "status: {containerStatuses: [{name: main, " +
			"state: {waiting: {reason: ErrImagePull, message: '\"data\" i/o timeout'}}}]}"
		sibling = "{" + owned + ", spec: {nodeName: n2, containers: [{name: main}]}, status: {containerStatuses: " +
			"[{name: main, state: {running: {startedAt: " + at + "}}}]}}"
	)
	ended := func(reason string) string {
		return "status: {phase: Failed, containerStatuses: [{name: main, state: {terminated: {exitCode: 1, reason: " +
			reason + ", finishedAt: " + at + "}}}]}"
	}
	for _, c := range []struct{ spec, status string }{
		{"resourceClaims: [{name: gpu}]", ended("Error")},
		{"resources: {limits: {memory: 1Gi}}", ended("OOMKilled")},
		{"volumes: [{name: a}, {name: v, image: {reference: data}}]", pulling},
		{"containers: [{name: main, command: [other]}]", pulling},
		{"containers: [{name: main, args: [other]}]", pulling},
		{"containers: [{name: main, terminationMessagePolicy: FallbackToLogsOnError}]", strings.Replace(ended("Error"),
			"11:00", "09:00", 1)},
		{"containers: [{name: main, volumeMounts: [{mountPath: /dev/shm}]}]", strings.Replace(
			ended("Error, message: Bus error"), "11:00", "09:00", 1)},
		{"nodeName: '', nodeSelector: {pool: b}", refused},
		{"nodeName: '', affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: " +
			"[{matchExpressions: [{key: zone, operator: Exists}]}]}}}", refused},
	} {
		var sources cause.Sources
		err := yaml.UnmarshalStrict([]byte("{"+node+", pods: [{"+owned+
			", spec: {nodeName: n1, restartPolicy: Never, containers: [{name: main}]}, "+
			c.status+"}, "+sibling+"]}"), &sources)
		if err == nil {
			err = yaml.UnmarshalStrict([]byte("{"+c.spec+"}"), &sources.Pods[0].Spec)
		}
		if diff := differences(policy.Evaluator{}, &batchv1.Job{}, sources); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", c.spec, err, diff)
		}
	}
}

// droppedFields fills every field of the struct, has it slimmed,
// and returns the names of the fields that are then always empty.
func droppedFields[T any](slimmed func(*T) *T) (dropped []string) {
	filler := randfill.NewWithSeed(1).NilChance(0).NumElements(1, 1).MaxDepth(6).Funcs(
		func(s *string, _ randfill.Continue) { *s = "/dev/shm" })
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if len(field.Index) == 1 {
			dropped = append(dropped, field.Name)
		}
	}
	for range 20 { // A random value can be empty by chance.
		whole := new(T)
		filler.Fill(whole)
		kept := reflect.ValueOf(slimmed(whole)).Elem()
		dropped = slices.DeleteFunc(dropped, func(name string) bool { return !kept.FieldByName(name).IsZero() })
	}
	return dropped
}

// The generators cannot fill a field that nobody has thought of.
// So this reads the library's source for any mention of a field that is dropped.
func TestTheLibraryNamesNoFieldThatIsDropped(t *testing.T) {
	pod := func(spec *corev1.PodSpec) *corev1.PodSpec { return &slimmed([]*corev1.Pod{{Spec: *spec}})[0].Spec }
	dropped := slices.Concat(
		droppedFields(pod),
		droppedFields(func(c *corev1.Container) *corev1.Container {
			return &pod(&corev1.PodSpec{Containers: []corev1.Container{*c}}).Containers[0]
		}),
		droppedFields(func(s *corev1.NodeSpec) *corev1.NodeSpec { return &slimmed([]*corev1.Node{{Spec: *s}})[0].Spec }),
		droppedFields(func(s *corev1.NodeStatus) *corev1.NodeStatus {
			return &slimmed([]*corev1.Node{{Status: *s}})[0].Status
		}),
		droppedFields(func(ev *corev1.Event) *corev1.Event { return slimmed([]*corev1.Event{ev})[0] }),
	)
	// These are also the names of other things, or are read only in a Job's template, which is kept whole.
	namesakes := []string{"ActiveDeadlineSeconds", "Action", "Config", "Env", "Hostname", "Phase"}
	dropped = slices.DeleteFunc(dropped, func(name string) bool { return slices.Contains(namesakes, name) })
	mention := regexp.MustCompile(`\w\.(` + strings.Join(dropped, "|") + `)\b`)
	files := 0
	for _, pattern := range []string{
		"condition/*.go", "finishtime/*.go", "policy/*.go", "policy/*/*.go",
		"policy/internal/*/*.go", "policy/internal/engine/*/*.go",
	} {
		paths, _ := filepath.Glob("../../" + pattern)
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") || strings.Contains(path, "policytest") || strings.Contains(path, "fixture") {
				continue
			}
			source, err := os.ReadFile(path)
			if found := mention.FindAll(source, -1); err != nil || found != nil {
				t.Errorf("%s reads %s; %v", path, found, err)
			}
			files++
		}
	}
	if files < 100 || !slices.Contains(dropped, "ServiceAccountName") {
		t.Errorf("%d files were searched for %v", files, dropped)
	}
}
