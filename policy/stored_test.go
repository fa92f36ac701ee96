package policy_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

func readStored[T policy.Rules | []corev1.PodCondition](t *testing.T, name string) (stored T, text []byte) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err == nil {
		err = yaml.UnmarshalStrict(text, &stored)
	}
	if err != nil {
		t.Fatal(err)
	}
	return stored, text
}

func TestStoredRulesOpenWhole(t *testing.T) {
	rules, text := readStored[policy.Rules](t, "rules-v1alpha1.yaml")
	written, _ := yaml.Marshal(rules) // a failure shows as a difference
	want, _ := yaml.YAMLToJSON(text)
	got, _ := yaml.YAMLToJSON(written)
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("(-stored +written again):\n%s", diff)
	}
	e, err := policy.New(rules)
	if err != nil {
		t.Fatal(err)
	}
	for words, want := range map[string]string{
		"waiting=InvalidImageName":     "MarkPendingFailed pending[0] bad-image",
		"":                             "Wait pending[1]",
		"oom":                          "FailJob failures[0] out-of-memory",
		"exit=3:uncorrectable_ECC":     "Ignore failures[1] flaky.gpu_1",
		"preempted exit":               "Ignore failures[2]",
		"exit=2":                       "Count failures[3]",
		"lost reason=DeadlineExceeded": "Count failures[4]",
	} {
		if v := e.Pod(nil, fixture.Pod("p "+words), fixture.Now); fmt.Sprint(v.Action, " ", v.Rule) != want {
			t.Errorf("%s: %s by %s, want %s", words, v.Action, v.Rule, want)
		}
	}
}

func TestStoredMarkIsWrittenAndReadTheSame(t *testing.T) {
	stored, _ := readStored[[]corev1.PodCondition](t, "mark-v1.yaml")
	e, pod := fixture.Evaluator("defaults"), fixture.Pod("p waiting=ErrImagePull:manifest_unknown")
	if diff := cmp.Diff(stored, e.Pod(nil, pod, fixture.Now).Conditions); diff != "" {
		t.Errorf("(-stored +written now):\n%s", diff)
	}

	// The back-off message proves no blame, so only the mark can tell which rule applies.
	pod.Status.Conditions = stored
	if v := e.Pod(nil, fixture.Change(pod, "waiting=ImagePullBackOff"),
		fixture.Now); v.Action != policy.MarkPendingFailed ||
		v.Rule.Name != "missing-image" || len(v.Conditions) > 0 {
		t.Errorf("a marked Pod gets %s by %s with %v", v.Action, v.Rule, v.Conditions)
	}
	if c := cause.Of(fixture.Change(pod, "at=1 deleted lost")); c.Kind != cause.ImagePull ||
		c.Blame != cause.Workload || c.Container != "main" {
		t.Errorf("a marked and deleted Pod has the cause %+v", c)
	}
}

// Users store these values and compare them with text. The internal packages repeat them.
func TestValuesOfTheConstantsInUse(t *testing.T) {
	e := fixture.Evaluator("failures: [{causes: [OutOfMemory], action: Ignore}]")
	source := func(spec, words string) policy.RuleSource {
		return e.Pod(fixture.Job(spec, ""), fixture.Pod("p index=0 "+words), fixture.Now).Rule.Source
	}
	if diff := cmp.Diff(
		[]policy.RuleSource{
			policy.PodFailurePolicy, policy.PodReplacementPolicy, policy.BackoffLimit,
			policy.BackoffLimitPerIndex, policy.FailureRules,
		},
		[]policy.RuleSource{source(perIndexJob, "exit=42"), source(perIndexJob,
			"deleted"), source("", "exit"), source(perIndexJob, "exit"), source("", "oom")},
	); diff != "" {
		t.Error(diff)
	}
	for status, want := range map[string]policy.Stage{
		"succeeded: 1": policy.Predicted,
		"conditions: [{type: FailureTarget, status: 'True'}]": policy.Recorded,
		"conditions: [{type: Complete, status: 'True'}]":      policy.Finished,
	} {
		if v, err := e.Job(fixture.Job("", status), nil, fixture.Now); err != nil || v.Stage != want {
			t.Errorf("%s: stage %q, %v; want %q", status, v.Stage, err, want)
		}
	}
}

// The file is as the first release with signatures could read it. It must never change.
func TestStoredSignaturesOpenWhole(t *testing.T) {
	const stored = `{"messages":[{"name":"a","causes":["ExitCode"],"messageRegex":"x\n","blame":"Infrastructure","scope":"Shared"}],"nodes":[` +
		`{"name":"b","conditionType":"C","status":"False","resource":"rdma/ib"},{"name":"c","eventReason":"R","withinSeconds":30},{"name":"d","taintKey":"k"}]}`
	var signatures cause.Signatures
	err := yaml.UnmarshalStrict([]byte(stored), &signatures)
	catalog, invalid := signatures.Compile()
	again, _ := json.Marshal(signatures)
	c := cause.Gather(cause.Sources{Catalog: catalog}).Of(fixture.Pod("p exit=1:xy"))
	if err != nil || invalid != nil || string(again) != stored || c.Proof != "a" {
		t.Errorf("%v, %v, %s, %+v", err, invalid, again, c)
	}
}
