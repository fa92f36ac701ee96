package census_test

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"k8s.io/apimachinery/pkg/types"
)

func TestMemory(t *testing.T) {
	const stored, standIn types.UID = "job-uid", ""
	const free, ignored = "maxIgnored: 2", "preempted exit"
	const anyStall = "pending: [{causes: [Unschedulable], afterSeconds: 1}]"
	const marked, doomed = "a true=PendingTimeout:Unschedulable", "a exit=42 in=helper running"
	onStall := func(action string) string { return ", failures: [{causes: [Unschedulable], action: " + action + "}]" }
	cases := []struct {
		name, rules, spec string
		uid               types.UID
		// seen is the Pods at each of several looks. The verdict is on the last, with the Memory of those before.
		seen []string
		want string
	}{
		{"a Pod feeds the streak once", "", "", stored, []string{"a at=0 exit", "a at=0 exit", "a at=0 exit"}, "Undecided recheck=10 failed=1"},
		{"the streak outlives its Pods", "", "", stored, []string{"a exit", "", "b at=0 exit", ""}, "Undecided recheck=20"},
		{"a success resets it", "", "completions: 2", stored, []string{"a at=0 exit", "b succeeded", ""}, "Undecided"},
		{"only once", "", "completions: 2", stored, []string{"a succeeded", "a succeeded; b at=-1 exit", "a succeeded"}, "Undecided recheck=9 succeeded=1"},
		{"at maxIgnored", free, failOn42, stored, []string{"a " + ignored, "a " + ignored, "b " + ignored, "b " + ignored}, "Undecided ignored=2"},
		{"past it", free, failOn42, stored, []string{"a " + ignored, "b " + ignored, "c " + ignored + "; d exit"}, "Failed MaxIgnoredExceeded c failed=1 ignored=3"},
		{"per index too", free, join(perIndex, failOn42), stored, []string{"a index=0 " + ignored, "a index=0 " + ignored}, "Undecided ignored=1"},

		{"a stand-in owns every Pod", "", "completions: 2", standIn, []string{"a foreign untracked succeeded; b untracked exit"}, "Undecided succeeded=1 failed=1"},
		{"and those that are gone", "", "completions: 3", standIn, []string{"a succeeded; b exit", "b exit; c succeeded", "c succeeded; d exit"}, "Undecided succeeded=2 failed=2"},
		{"a Pod counts as it stands", "", "", standIn, []string{"a deleted", "a deleted succeeded"}, "Succeeded CompletionsReached succeeded=1"},
		{"its indexes", "", perIndex, standIn, []string{"a index=0 succeeded; b index=1 counted=1 exit", "b index=1 counted=1 exit", ""}, "Undecided succeeded=1 failed=1 indexes=0|1"},
		{"a success stands when a leftover worker is deleted", "", "backoffLimit: 0", standIn, []string{"a succeeded; b ready", "b deleted"}, "Succeeded CompletionsReached terminating=1 succeeded=1 failed=1"},
		{"and needs no look at its deadline", "", "activeDeadlineSeconds: 3700", standIn, []string{"a succeeded", ""}, "Succeeded CompletionsReached succeeded=1"},
		{"a failure stands too", "", join(restarts, "backoffLimit: 1"), standIn, []string{"a running restarts=1", "b succeeded"}, "Failed BackoffLimitExceeded succeeded=1"},
		{"with its culprit, though that was deleted", "", "backoffLimit: 0", standIn, []string{"a deleted", "a deleted; b at=0 deleted"}, "Failed BackoffLimitExceeded a terminating=2 failed=2"},
		{"but never a victim", "", "backoffLimit: 0", standIn, []string{"a exit", "b at=0 deleted"}, "Failed BackoffLimitExceeded terminating=1 failed=2"},
		{"a marked Pod that vanishes", anyStall, "", standIn, []string{marked, "", ""}, "Undecided recheck=10 failed=1"},
		{"after it was seen terminating", anyStall, failOn42, standIn, []string{marked + " deleted", marked + " deleted", ""}, "Undecided recheck=10 failed=1"},
		{"or seen failed", anyStall, failOn42, standIn, []string{marked, marked + " deleted lost", ""}, "Undecided failed=1"},
		{"not while it is there", anyStall, "", standIn, []string{marked, marked}, "Undecided active=1"},
		{"not once it has recovered", anyStall, "", standIn, []string{marked, "a ready", ""}, "Undecided"},
		{"nor a Pod that nobody gave up on", anyStall, failOn42, standIn, []string{"a deleted; b", ""}, "Undecided"},
		{"its rule can ignore it", anyStall + onStall("Ignore"), "", standIn, []string{marked, ""}, "Undecided recheck=10 ignored=1"},
		{"without a delay", anyStall + onStall("Ignore") + ", backoff: {skipIgnored: true}", "", standIn, []string{marked, ""}, "Undecided ignored=1"},
		{"or fail the Job", anyStall + onStall("FailJob"), "", standIn, []string{marked, ""}, "Failed PodFailurePolicy_0 failed=1"},
		{"or its index", anyStall + onStall("FailIndex"), perIndex, standIn, []string{marked + " index=1", ""}, "Undecided failed=1 indexes=|1"},
		{"a stopped Pod that vanishes", "timeouts: {doomedSeconds: 1}", failOn42, standIn, []string{doomed, doomed + " at=0 deleted", ""}, "Failed PodFailurePolicy failed=1"},
		{"a stored Job has its finalizer for that", anyStall, "", stored, []string{marked, ""}, "Undecided"},
		{"a node's clock that is a year ahead", "", "", stored, []string{"a at=31536000 exit", ""}, "Undecided recheck=10"},
		{"its fatal Pod", "", failOn42, standIn, []string{"a exit=42", "", ""}, "Failed PodFailurePolicy failed=1"},
	}
	for _, c := range cases {
		e, job := fixture.Evaluator(c.rules), fixture.Job(c.spec, "")
		job.UID = c.uid
		var memory policy.Memory
		for _, pods := range c.seen[:len(c.seen)-1] {
			memory = e.Observe(memory, job, fixture.Pods(pods), fixture.Now)
		}
		v := evaluate(t, e.With(memory), job, fixture.Pods(c.seen[len(c.seen)-1]))
		if diff := cmp.Diff(c.want, line(outcome(v), counts(v))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestMemoryIsNoLargerThanNeeded(t *testing.T) {
	e := fixture.Evaluator("defaults")
	for spec, pods := range map[string]string{
		perIndex:         "a index=0 succeeded; b index=1 exit; c index=2 waiting=ContainerCreating",
		"completions: 9": "a untracked exit; b ready; c",
	} {
		job := fixture.Job(spec, "")
		memory := e.Observe(policy.Memory{}, job, fixture.Pods("stuck index=2 waiting=ErrImagePull; done index=0 succeeded"), fixture.Now)
		if after := e.Observe(memory, job, fixture.Pods(pods), fixture.Now); reflect.DeepEqual(memory, after) || !reflect.DeepEqual(after, policy.Memory{}) {
			t.Errorf("%s: %+v became %+v", spec, memory, after)
		}
	}
}

func TestAStandInForgetsIndexesBeyondItsCompletions(t *testing.T) {
	job := fixture.Job(indexed, "")
	job.UID = ""
	memory := policy.Evaluator{}.Observe(policy.Memory{}, job, fixture.Pods("a index=0 succeeded; b index=2 succeeded"), fixture.Now)
	fixture.Decode(&job.Spec, "completions: 2")
	if got := counts(evaluate(t, policy.Evaluator{}.With(memory), job, nil)); got != "succeeded=1 indexes=0|" {
		t.Error(got)
	}
}

func TestAStandInThatSucceededOutlastsItsDeadline(t *testing.T) {
	var e policy.Evaluator
	job, pods := fixture.Job("activeDeadlineSeconds: 3700", ""), fixture.Pods("a succeeded")
	job.UID = ""
	if v, err := e.With(e.Observe(policy.Memory{}, job, pods, fixture.Now)).Job(job, pods, fixture.In(500)); err != nil || v.Outcome != policy.Succeeded {
		t.Error(v, err)
	}
}

func TestANilJobDecidesNothing(t *testing.T) {
	var e policy.Evaluator
	job := fixture.Job("completions: 2, backoffLimit: 9", "")
	job.UID = ""
	memory := e.Observe(policy.Memory{}, nil, fixture.Pods("a succeeded; b exit; c exit; d exit; e exit; f exit; g exit; h exit"), fixture.Now)
	if v := evaluate(t, e.With(memory), job, nil); v.Decided() || v.Failed != 7 {
		t.Error(v)
	}
}

// The first release stored such times.
func TestAStoredTimeThatIsFarAheadIsNotBelieved(t *testing.T) {
	var memory policy.Memory
	if err := memory.UnmarshalText([]byte(`v1:{"job":"job-uid","streak":1,"lastFailure":[1799582400,0]}`)); err != nil {
		t.Fatal(err)
	}
	var e policy.Evaluator
	job := fixture.Job("", "")
	v, err := e.With(e.Observe(memory, job, nil, fixture.Now)).Job(job, nil, fixture.In(4))
	if err != nil || !v.RetryAt.Equal(fixture.In(10)) {
		t.Error(v.RetryAt, err)
	}
}
