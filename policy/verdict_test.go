package policy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/plan"
)

const perIndexJob = `completionMode: Indexed, completions: 2, backoffLimitPerIndex: 1, podFailurePolicy: {rules: [
	{action: FailJob, onExitCodes: {operator: In, values: [42]}}, {action: Count, onExitCodes: {operator: In, values: [3]}},
	{action: FailIndex, onExitCodes: {operator: In, values: [4]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}`

var podMessages = map[string]string{
	"ready":                                 "None: Pod ns/p is running",
	"succeeded":                             "None: Pod ns/p succeeded",
	"false=PodScheduled:Unschedulable:full": "None: Pod ns/p shows Unschedulable, which no rule acts on: full",
	"index=2 exit": "None: Pod ns/p failed with ExitCode in main (exit 1), " +
		"but has no valid index and is not counted",
	"running preempted": "Wait: Pod ns/p is terminating (Preempted) and has no result yet",
	"exit=1:bad\x1binput": "Count: Pod ns/p failed with ExitCode in main (exit 1), " +
		"which counts toward backoffLimitPerIndex: bad input",
	"counted=1 oom": "FailIndex: Pod ns/p failed " +
		"with OutOfMemory in main (exit 137), which uses up backoffLimitPerIndex",
	"exit=3": "Count: Container main " +
		"for pod ns/p failed with exit code 3 matching Count rule at index 1",
	"counted=1 exit=3": "FailIndex: Container main for pod ns/p failed with exit code 3 matching Count rule at index 1, " +
		"which uses up backoffLimitPerIndex",
	"exit=4":         "FailIndex: Container main for pod ns/p failed with exit code 4 matching FailIndex rule at index 2",
	"preempted exit": "Ignore: Pod ns/p has condition DisruptionTarget matching Ignore rule at index 3",
	"exit=42":        "FailJob: Container main for pod ns/p failed with exit code 42 matching FailJob rule at index 0",
	"at=0 created waiting=InvalidImageName": "Wait: Pod ns/p is waiting on InvalidImageName in main, " +
		"which rule pending[0] invalid-image allows until 2026-01-10T12:01:00Z",
	"waiting=InvalidImageName": "MarkPendingFailed: Pod ns/p is stuck on " +
		"InvalidImageName in main past the limit of rule pending[0] invalid-image",
	"ready true=PendingTimeout": "Unmark: Pod ns/p is no longer given up on",
}

func TestPodMessage(t *testing.T) {
	for words, want := range podMessages {
		v := fixture.Evaluator("defaults").Pod(fixture.Job(perIndexJob, ""), fixture.Pod("p index=0 "+words), fixture.Now)
		if diff := cmp.Diff(want, fmt.Sprint(v.Action, ": ", v.Message())); diff != "" {
			t.Errorf("%q (-want +got):\n%s", words, diff)
		}
	}
}

func TestEvaluatePodDoesNotAllocate(t *testing.T) {
	job := fixture.Job(perIndexJob, "")
	for words := range podMessages {
		for _, pod := range fixture.Pods("p index=0 " + words + "; p index=x " + words) {
			if allocations := testing.AllocsPerRun(10, func() { policy.EvaluatePod(job, pod, fixture.Now) }); allocations > 0 {
				t.Errorf("%q: %v allocations", words, allocations)
			}
		}
	}
}

func TestTimesOfAVerdict(t *testing.T) {
	e, pods := fixture.Evaluator("defaults"),
		fixture.Pods("a at=-15 created waiting=InvalidImageName; b at=-9 in=setup exit")
	stuck, failed := e.Pod(nil, pods[0], fixture.Now), e.Pod(nil, pods[1], fixture.Now)
	job, err := e.Job(fixture.Job("", ""), pods, fixture.Now)
	got := []time.Duration{stuck.RequeueAfter(fixture.Now), job.RequeueAfter(
		fixture.Now), failed.RequeueAfter(fixture.Now), fixture.Now.Sub(failed.FinishedAt)}
	if diff := cmp.Diff([]time.Duration{45 * time.Second, 45 * time.Second, 0, 9 * time.Second}, got); diff != "" ||
		err != nil {
		t.Error(diff, err)
	}
	if v := e.Pod(nil, nil, fixture.Now); v.Action != policy.None {
		t.Errorf("nil: %s", v.Action)
	}
}

func TestMessagesOfClocks(t *testing.T) {
	e := fixture.Evaluator(
		"pending: [{causes: [ImagePull], afterSeconds: 1}], timeouts: {doomedSeconds: 60, terminatingSeconds: 60}")
	pulling := fixture.Evidence("Failed in=main; Pulling at=-5 in=main", "")
	for _, c := range []struct {
		words    string
		evidence cause.Evidence
		want     string
	}{
		{"exit in=helper running", pulling, "has failed with ExitCode in main (exit 1), " +
			"but is still running past the limit of rule timeouts.doomedSeconds"},
		{"at=0 exit in=helper running", pulling, "is waiting on ExitCode in main (exit 1), " +
			"which rule timeouts.doomedSeconds allows until 2026-01-10T12:01:00Z"},
		{"waiting=ErrImagePull", pulling, "is past the limit of rule pending[0], but may be about to start"},
		{"running preempted", fixture.Evidence("", "silent"),
			"is terminating (Preempted) on a node that has stopped answering, " +
				"past the limit of rule timeouts.terminatingSeconds"},
	} {
		if got := e.WithEvidence(c.evidence).Pod(nil, fixture.Pod("p "+c.words),
			fixture.Now).Message(); got != "Pod ns/p "+c.want {
			t.Errorf("%s: %s", c.words, got)
		}
	}
}

func TestCauseOfAJob(t *testing.T) {
	e := policy.Evaluator{}.WithEvidence(fixture.Evidence("FailedCreate of=job-uid | exceeded quota", ""))
	for pods, want := range map[string]cause.Kind{"": cause.CreateRefused, "a": "", "a oom": cause.OutOfMemory} {
		if v, err := e.Job(fixture.Job("backoffLimit: 0", ""), fixture.Pods(pods), fixture.Now); err != nil ||
			v.Cause.Kind != want {
			t.Errorf("%q: %s, %v", pods, v.Cause, err)
		}
	}
}

func TestCondition(t *testing.T) {
	long := strings.Repeat("x", 32*1024-1)
	for _, c := range []struct {
		verdict policy.JobVerdict
		want    metav1.Condition
	}{
		{policy.JobVerdict{}, metav1.Condition{
			Status: "Unknown", Reason: "Undecided", Message: "Undecided: 0 active, 0 succeeded, 0 failed",
		}},
		{policy.JobVerdict{Outcome: policy.Succeeded}, metav1.Condition{Status: "True", Reason: "Succeeded"}},
		{policy.JobVerdict{Outcome: policy.Failed, Reason: "PodFailurePolicy_out-of.memory", Message: "why"},
			metav1.Condition{
				Status: "False", Reason: "PodFailurePolicy_out_of_memory", Message: "why",
			}},
		{policy.JobVerdict{Outcome: policy.Failed, Reason: "09azAZ/:@[`{é"}, metav1.Condition{
			Status: "False", Reason: "Failed09azAZ_______",
		}},
		{policy.JobVerdict{Outcome: policy.Failed, Reason: long, Message: long + "é"}, metav1.Condition{
			Status: "False", Reason: long[:1024], Message: long,
		}},
	} {
		c.want.Type = "Succeeded"
		if diff := cmp.Diff(c.want, c.verdict.Condition()); diff != "" {
			t.Errorf("%.500s", diff)
		}
	}
}

func TestResultsCanBeCompared(t *testing.T) {
	e, job := fixture.Evaluator("defaults"), fixture.Job("", "")
	results := func(words string) []any {
		pods := fixture.Pods(words)
		p, err := plan.Next(plan.Input{Evaluator: e, Job: job, Pods: pods, Now: fixture.Now})
		if err != nil {
			t.Fatal(err)
		}
		return []any{e.Pod(job, pods[0], fixture.Now), p.Memory, p}
	}
	distinct := []string{"a waiting=InvalidImageName", "b waiting=InvalidImageName", "a exit", "a at=-5 exit"}
	for i, first := range distinct {
		for j, second := range distinct {
			for k, result := range results(first) {
				if cmp.Equal(result, results(second)[k]) != (i == j) {
					t.Errorf("%T of %q and of %q", result, first, second)
				}
			}
		}
	}
	v := e.Pod(job, fixture.Pod("a waiting=InvalidImageName"), fixture.Now)
	elsewhere := v
	elsewhere.Cause.Since = v.Cause.Since.In(time.FixedZone("", 3600))
	if !v.Equal(elsewhere) {
		t.Error("a time zone makes a difference")
	}
	for i, change := range []func(*policy.PodVerdict){
		func(v *policy.PodVerdict) { v.Cause.Since = fixture.Now }, func(v *policy.PodVerdict) { v.FinishedAt = fixture.Now },
		func(v *policy.PodVerdict) { v.RecheckAt = fixture.Now }, func(v *policy.PodVerdict) { v.Cause.Ran = true },
		func(v *policy.PodVerdict) { v.AfterDeletion = "" }, func(v *policy.PodVerdict) { v.Conditions = nil },
	} {
		other := v
		change(&other)
		if v.Equal(other) {
			t.Errorf("change %d makes no difference", i)
		}
	}
}

func TestPresets(t *testing.T) {
	recommended, defaults := policy.RecommendedRules(), policy.DefaultPendingRules()
	if !cmp.Equal(recommended.Pending[:len(defaults)], defaults) ||
		recommended.Timeouts != nil || recommended.MaxIgnored != nil {
		t.Errorf("%+v", recommended)
	}
	const noSandbox = "at=0 created waiting=ContainerCreating false=PodReadyToStartContainers"
	for _, c := range []struct{ words, events, want string }{
		{noSandbox, `FailedMount | secret "s" not found`, "Wait 5m0s"},
		{noSandbox, "FailedCreatePodSandBox | no IP addresses available", "Wait 15m0s"},
		{noSandbox, "", "None 0s"},
		{"at=0 created false=PodScheduled:Unschedulable:persistentvolumeclaim_c_not_found", "", "Wait 5m0s"},
		{"preempted exit", "", "Ignore 0s"},
		{"exit=137", "", "Count 0s"},
	} {
		v := fixture.Evaluator("recommended").WithEvidence(fixture.Evidence(c.events, "")).Pod(nil,
			fixture.Pod("p "+c.words), fixture.Now)
		if got := fmt.Sprint(v.Action, " ", v.RequeueAfter(fixture.Now)); got != c.want {
			t.Errorf("%s with %s: %s, want %s", c.words, c.events, got, c.want)
		}
	}
}

func TestJobString(t *testing.T) {
	for pods, want := range map[string]string{
		"a; b exit":   "Undecided: 1 active, 0 succeeded, 1 failed",
		"a succeeded": "Succeeded (Predicted): CompletionsReached: Reached expected number of succeeded pods",
		"a oom":       "Failed (Predicted): MaxIgnoredExceeded: Job has exceeded the limit of 0 ignored Pod failures",
	} {
		v, err := fixture.Evaluator("maxIgnored: 0, failures: [{causes: [OutOfMemory], action: Ignore}]").Job(
			fixture.Job("", ""), fixture.Pods(pods), fixture.Now)
		if v.String() != want || err != nil || (v.Reason == policy.MaxIgnoredExceeded) != (pods == "a oom") {
			t.Errorf("%s: %s, %v", pods, v, err)
		}
	}
}

func TestNewCompilesEveryField(t *testing.T) {
	rules := fixture.Decode(&policy.Rules{}, `backoff: {baseSeconds: 7}, failures: [
		{action: Ignore, exitCodes: {operator: In, values: [1]}, podConditions: [{type: A}], messageRegex: x}]`)
	e, err := policy.New(*rules, policy.Option{})
	rules.Failures[0].ExitCodes.Values[0] = 2 // the Evaluator has its own copy
	v, jobErr := e.Job(fixture.Job("", ""),
		fixture.Pods("a true=A exit=1:x; b true=A exit=1:y; c exit=1:x; d at=0 true=A exit=3:x"), fixture.Now)
	if err != nil || jobErr != nil || v.Ignored != 1 || v.Failed != 3 || !v.RetryAt.Equal(fixture.In(56)) {
		t.Errorf("%#v, %v, %v", v, err, jobErr)
	}
}

func TestWithFinalizer(t *testing.T) {
	pods := fixture.Pods("ours exit; theirs exit; also-theirs exit")
	pods[0].Finalizers = []string{"example.com/ours"}
	e, err := policy.New(policy.Rules{}, policy.WithFinalizer("example.com/ours"))
	if v, jobErr := e.Job(fixture.Job("", ""), pods, fixture.Now); err != nil || jobErr != nil || v.Failed != 1 {
		t.Errorf("%v, %v, %v", v, err, jobErr)
	}
	for _, name := range []string{"", "plain", "example.com/no good"} {
		if _, err := policy.New(policy.Rules{}, policy.WithFinalizer(name)); !strings.Contains(fmt.Sprint(err),
			"domain-prefixed") {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestPodPointers(t *testing.T) {
	items := make([]corev1.Pod, 2)
	if pods := policy.PodPointers(items); len(pods) != 2 || pods[0] != &items[0] || pods[1] != &items[1] {
		t.Error("the pointers are not to the items")
	}
}

func TestPodsGivesAVerdictOnEachPodInItsOrder(t *testing.T) {
	var e policy.Evaluator
	verdicts, err := e.Pods(fixture.Job("", ""), append(fixture.Pods("b exit; a running"), nil), fixture.Now)
	var got []policy.Action
	for _, v := range verdicts {
		got = append(got, v.Action)
	}
	if diff := cmp.Diff([]policy.Action{policy.Count, policy.None, policy.None}, got); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}
