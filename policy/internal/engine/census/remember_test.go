package census_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

func TestMemory(t *testing.T) {
	const stored, standIn types.UID = "job-uid", ""
	const free, ignored = "maxIgnored: 2", "preempted exit"
	const anyStall = "pending: [{causes: [Unschedulable], afterSeconds: 1}]"
	const marked = "a true=PendingTimeout:Unschedulable"
	const twoFree = "failures: [{blame: [Infrastructure], action: Ignore}], freeRetries: {base: 1, perPod: 1}"
	onStall := func(action string) string { return ", failures: [{causes: [Unschedulable], action: " + action + "}]" }
	cases := []struct {
		name, rules, spec string
		uid               types.UID
		// seen is the Pods at each of several looks. The verdict is on the last, with the Memory of those before.
		seen []string
		want string
	}{
		{"a Pod feeds the streak once", "", "", stored, []string{
			"a at=0 exit", "a at=0 exit", "a at=0 exit",
		}, "Undecided recheck=10 failed=1"},
		{"the streak outlives its Pods", "", "", stored, []string{"a exit", "", "b at=0 exit", ""}, "Undecided recheck=20"},
		{"a success resets it", "", "completions: 2", stored, []string{"a at=0 exit", "b succeeded", ""}, "Undecided"},
		{"only once", "", "completions: 2", stored, []string{
			"a succeeded", "a succeeded; b at=-1 exit", "a succeeded",
		}, "Undecided recheck=9 succeeded=1"},
		{"at maxIgnored", free, failOn42, stored, []string{
			"a " + ignored, "a " + ignored, "b " + ignored, "b " + ignored,
		}, "Undecided ignored=2"},
		{"past it", free, failOn42, stored, []string{
			"a " + ignored, "b " + ignored, "c " + ignored + "; d exit",
		}, "Failed MaxIgnoredExceeded c failed=1 ignored=3"},
		{"per index too", free, join(perIndex, failOn42), stored, []string{
			"a index=0 " + ignored, "a index=0 " + ignored,
		}, "Undecided ignored=1"},

		{"a stand-in owns every Pod", "", "completions: 2", standIn, []string{
			"a foreign untracked succeeded; b untracked exit",
		}, "Undecided succeeded=1 failed=1"},
		{"and those that are gone", "", "completions: 3", standIn, []string{
			"a succeeded; b exit", "b exit; c succeeded", "c succeeded; d exit",
		}, "Undecided succeeded=2 failed=2"},
		{"a result is final", "", "", standIn, []string{"a deleted", "a deleted succeeded"}, "Undecided failed=1"},
		{"a success too", "", "completions: 2", standIn, []string{
			"a succeeded", "a running deleted",
		}, "Undecided terminating=1 succeeded=1"},
		{"even if its own policy would now ignore it", "", failOn42, standIn, []string{
			"a exit", "a exit at=-5 preempted",
		}, "Undecided failed=1"},
		{"a stale list lacks a Pod", "", "completions: 2", standIn, []string{
			"a exit; b succeeded", "", "", "a exit; b succeeded",
		}, "Undecided succeeded=1 failed=1"},
		{"or has an older version", "", "", standIn, []string{"a exit", "a running", "a exit"}, "Undecided failed=1"},
		{"or brings back a marked Pod", anyStall, "", standIn, []string{
			marked, "", marked, "",
		}, "Undecided recheck=10 failed=1"},
		{"or an ignored Pod of a stored Job", free, failOn42, stored, []string{
			"a " + ignored, "", "a " + ignored,
		}, "Undecided ignored=1"},
		{"free retries run out", twoFree, "", stored, []string{
			"a " + ignored, "b " + ignored, "c " + ignored,
		}, "Undecided failed=1 ignored=2"},
		{"also within one look", twoFree, "", stored, []string{
			"a " + ignored + "; b " + ignored + "; c " + ignored,
		}, "Undecided failed=1 ignored=2"},
		{"and stay as they were given", twoFree, "", stored, []string{
			"a " + ignored + "; b " + ignored, "a " + ignored + "; b " + ignored,
		}, "Undecided ignored=2"},
		{"the last to fail is counted", twoFree, "completionMode: Indexed, completions: 3, backoffLimitPerIndex: 0", stored,
			[]string{"a index=0 " + ignored + "; b index=1 at=-900 " + ignored + "; c index=2 " + ignored},
			"Undecided failed=1 ignored=2 indexes=|1"},
		{"they grow with the Job", twoFree, "parallelism: 2, completions: 2", stored, []string{
			"a " + ignored, "b " + ignored, "c " + ignored,
		}, "Undecided ignored=3"},
		{"and leave out what its own policy ignores", twoFree, failOn42, stored, []string{
			"a " + ignored, "b " + ignored, "c " + ignored, "d lost reason=OutOfcpu",
		}, "Undecided ignored=4"},
		{"a vanished Pod takes one too", anyStall + onStall("Ignore") + ", freeRetries: {base: 1}", "", standIn, []string{
			marked + "; b" + marked[1:], "",
		}, "Undecided recheck=20 failed=1 ignored=1"},
		{"and so does one that vanishes later", anyStall + onStall("Ignore") + ", freeRetries: {base: 2}", "", standIn,
			[]string{marked, "b" + marked[1:], ""}, "Undecided recheck=20 ignored=2"},
		{"its indexes", "", perIndex, standIn, []string{
			"a index=0 succeeded; b index=1 counted=1 exit", "b index=1 counted=1 exit", "",
		}, "Undecided succeeded=1 failed=1 indexes=0|1"},
		{"a success stands when a leftover worker is deleted", "", "backoffLimit: 0", standIn, []string{
			"a succeeded; b ready", "b deleted",
		}, "Succeeded CompletionsReached terminating=1 succeeded=1 failed=1"},
		{"and needs no look at its deadline", "", "activeDeadlineSeconds: 3700", standIn, []string{
			"a succeeded", "",
		}, "Succeeded CompletionsReached succeeded=1"},
		{"a failure stands too", "", join(restarts, "backoffLimit: 1"), standIn, []string{
			"a running restarts=1", "b succeeded",
		}, "Failed BackoffLimitExceeded succeeded=1"},
		{"with its culprit, though that was deleted", "", "backoffLimit: 0", standIn, []string{
			"a deleted", "a deleted; b at=0 deleted",
		}, "Failed BackoffLimitExceeded a terminating=2 failed=2"},
		{"but never a victim", "", "backoffLimit: 0", standIn, []string{
			"a exit", "b at=0 deleted",
		}, "Failed BackoffLimitExceeded terminating=1 failed=2"},
		{"a marked Pod that vanishes", anyStall, "", standIn, []string{marked, "", ""}, "Undecided recheck=10 failed=1"},
		{"after it was seen terminating", anyStall, failOn42, standIn, []string{
			marked + " deleted", marked + " deleted", "",
		}, "Undecided recheck=10 failed=1"},
		{"or seen failed", anyStall, failOn42, standIn, []string{marked, marked + " deleted lost", ""}, "Undecided failed=1"},
		{"not while it is there", anyStall, "", standIn, []string{marked, marked}, "Undecided active=1"},
		{"not once it has recovered", anyStall, "", standIn, []string{marked, "a ready", ""}, "Undecided"},
		{"nor a Pod that nobody gave up on", anyStall, failOn42, standIn, []string{"a deleted; b", ""}, "Undecided"},
		{"its rule can ignore it", anyStall + onStall("Ignore"), "", standIn, []string{
			marked, "",
		}, "Undecided recheck=10 ignored=1"},
		{"without a delay", anyStall + onStall("Ignore") + ", backoff: {skipIgnored: true}", "", standIn, []string{
			marked, "",
		}, "Undecided ignored=1"},
		{"or fail the Job", anyStall + onStall("FailJob"), "", standIn, []string{
			marked, "",
		}, "Failed PodFailurePolicy_0 failed=1"},
		{"or its index", anyStall + onStall("FailIndex"), perIndex, standIn, []string{
			marked + " index=1", "",
		}, "Undecided failed=1 indexes=|1"},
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
		memory := e.Observe(policy.Memory{}, job,
			fixture.Pods("stuck index=2 waiting=ErrImagePull; done index=0 succeeded"), fixture.Now)
		if after := e.Observe(memory, job, fixture.Pods(pods), fixture.Now); reflect.DeepEqual(memory, after) ||
			!reflect.DeepEqual(after, policy.Memory{}) {
			t.Errorf("%s: %+v became %+v", spec, memory, after)
		}
	}
}

func TestAStandInForgetsIndexesBeyondItsCompletions(t *testing.T) {
	job := fixture.Job(indexed, "")
	job.UID = ""
	memory := policy.Evaluator{}.Observe(policy.Memory{}, job,
		fixture.Pods("a index=0 succeeded; b index=2 succeeded"), fixture.Now)
	fixture.Decode(&job.Spec, "completions: 2")
	if got := counts(evaluate(t, policy.Evaluator{}.With(memory), job, nil)); got != "succeeded=1 indexes=0|" {
		t.Error(got)
	}
}

func TestAStandInThatSucceededOutlastsItsDeadline(t *testing.T) {
	var e policy.Evaluator
	job, pods := fixture.Job("activeDeadlineSeconds: 3700", ""), fixture.Pods("a succeeded")
	job.UID = ""
	if v, err := e.With(e.Observe(policy.Memory{}, job, pods, fixture.Now)).Job(job,
		pods, fixture.In(500)); err != nil || v.Outcome != policy.Succeeded {
		t.Error(v, err)
	}
}

func TestANilJobDecidesNothing(t *testing.T) {
	var e policy.Evaluator
	job := fixture.Job("completions: 2, backoffLimit: 9", "")
	job.UID = ""
	memory := e.Observe(policy.Memory{}, nil,
		fixture.Pods("a succeeded; b exit; c exit; d exit; e exit; f exit; g exit; h exit"), fixture.Now)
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

func TestAStoppedPodThatVanishesIsCounted(t *testing.T) {
	const doomed = "a exit=42 in=helper running"
	e, job := fixture.Evaluator("timeouts: {doomedSeconds: 1}"), fixture.Job(failOn42, "")
	job.UID = ""
	var memory policy.Memory
	for i, pods := range []string{doomed, doomed, doomed + " at=0 deleted"} {
		memory = e.Observe(memory, job, fixture.Pods(pods), fixture.In(i-2))
	}
	if v := evaluate(t, e.With(memory), job, nil); v.Reason != "PodFailurePolicy" || v.Failed != 1 {
		t.Error(v)
	}
}

func TestEvidenceThatComesOrGoesChangesNoResult(t *testing.T) {
	const ignoring, failing = "failures: [{blame: [Infrastructure], action: Ignore}, ",
		"{blame: [Workload], action: FailJob}]"
	for _, c := range []struct{ name, rules, spec, events, laterEvents, laterPod, want string }{
		{"ignored", ignoring + failing, "", "Rebooted node", "", "", "Undecided ignored=1 Ignore"},
		{"and released", ignoring + failing, "", "Rebooted node", "", "untracked", "Undecided ignored=1 Ignore"},
		{"counted", ignoring + "]", "", "", "Rebooted node", "", "Undecided failed=1 Count"},
		{"for an index", ignoring + "]", perIndex, "", "Rebooted node", "", "Undecided failed=1 Count"},
		{"counted, and not fatal", "failures: [" + failing, "", "Rebooted node", "", "", "Undecided failed=1 Count"},
		{"fatal", "failures: [" + failing, "", "", "", "", "Failed PodFailurePolicy_0 a failed=1 FailJob"},
	} {
		for _, uid := range []types.UID{"job-uid", ""} {
			e, job, pods := fixture.Evaluator(c.rules), fixture.Job(c.spec, ""), fixture.Pods("a index=0 exit=255")
			job.UID = uid
			memory := e.WithEvidence(fixture.Evidence(c.events, "")).Observe(policy.Memory{}, job, pods, fixture.Now)
			e = e.WithEvidence(fixture.Evidence(c.laterEvents, ""))
			fixture.Change(pods[0], c.laterPod)
			e = e.With(e.Observe(memory, job, pods, fixture.Now))
			v := evaluate(t, e, job, pods)
			if got := line(outcome(v), counts(v), string(e.Pod(job, pods[0], fixture.Now).Action)); got != c.want {
				t.Errorf("%s, with the UID %q: %s", c.name, uid, got)
			}
		}
	}
}

func TestAReleasedPodFailsNoJobEvenIfMemoryIsLost(t *testing.T) {
	e := fixture.Evaluator("failures: [{blame: [Workload], action: FailJob}]").With(policy.Memory{})
	if v := evaluate(t, e, fixture.Job("", ""), fixture.Pods("a untracked exit=255")); v.Decided() {
		t.Error(v)
	}
	if v := evaluate(t, e, fixture.Job("", "conditions: [{type: Failed, status: 'True', reason: PodFailurePolicy_0}]"),
		fixture.Pods("a untracked exit=255")); v.Culprit == nil {
		t.Error("a Job that has failed has lost its culprit")
	}
}

func TestANilJobKeepsTheIndexes(t *testing.T) {
	var e policy.Evaluator
	job := fixture.Job(perIndex, "")
	job.UID = ""
	memory := e.Observe(policy.Memory{}, job, fixture.Pods("a index=0 succeeded; b index=1 counted=1 exit"), fixture.Now)
	memory = e.Observe(memory, nil, fixture.Pods("c index=2 succeeded; d succeeded"), fixture.Now)
	if v := evaluate(t, e.With(memory), job, nil); v.CompletedIndexes != "0,2" || v.FailedIndexes != "1" {
		t.Errorf("%#v", v)
	}
}

func TestPodsThatAreGoneAreForgottenInTheEnd(t *testing.T) {
	var e policy.Evaluator
	var pods []*corev1.Pod
	for i := range 2000 {
		pods = append(pods, fixture.Pod(fmt.Sprint("p", i, " exit")))
	}
	memory := e.Observe(e.Observe(policy.Memory{}, nil, pods, fixture.Now), nil, nil, fixture.Now)
	job := fixture.Job("backoffLimit: 9999", "")
	job.UID = ""
	for at, want := range map[int]int32{3600: 2000, 3601: 3000} {
		if v := evaluate(t, e.With(e.Observe(memory, nil, nil, fixture.In(at))), job, pods); v.Failed != want {
			t.Errorf("after %d seconds, a list that has them again gives %d failures", at, v.Failed)
		}
	}
}
