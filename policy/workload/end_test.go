package workload_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/workload"
)

func writes(p workload.Posting) string {
	return fmt.Sprint(fixture.Names(p.Mark...), fixture.Names(p.Delete...))
}

func jobSet(failurePolicy string) []runtime.Object {
	return owners(object("jobset.x-k8s.io JobSet set", budget("1")+"spec: {failurePolicy: {"+failurePolicy+"}}"),
		object("batch Job job JobSet set", "metadata: {labels: {jobset.sigs.k8s.io/jobset-name: set}}, "+
			"spec: {backoffLimit: 0, podFailurePolicy: {rules: ["+failJob+"]}}"))
}

func jobWithRules(rules string) []runtime.Object {
	return owners(object("batch Job job", budget("0")+"spec: {backoffLimit: 100, podFailurePolicy: {rules: ["+rules+"]}}"))
}

func TestHowARunIsEnded(t *testing.T) {
	const next, none = "; b at=-900 created at=-599 running; c at=-900 created", "[] []"
	zero := jobWith(budget("0"), "")
	with := func(fields string) []runtime.Object { return jobWith(budget("0")+fields+", ", "") }
	for name, c := range map[string]struct {
		scene
		gone, want string
		rechecks   bool
	}{
		"the failed Pod is marked": {scene{owners: zero, pods: "a exit" + next}, "", "[a] []", true},
		"the failed Pod is gone":   {scene{owners: zero, pods: "a exit" + next}, "a", "[b c] [c]", true},
		"the failed Pod is going": {
			scene{owners: zero, pods: "a exit at=-900 deleted" + next}, "", "[b c] [c]", true,
		},
		"all the others run": {
			scene{owners: zero, pods: "a exit; b running; c running"}, "a", "[b c] [b]", true,
		},
		"some were marked before a crash": {
			scene{owners: zero, pods: "a exit" + next + " true=RetriesExhausted"}, "a", "[b] [c]", true,
		},
		"the next attempt has no Pod yet": {scene{owners: zero, pods: "a exit"}, "a", none, true},
		"a mark waits for the Job":        {scene{owners: zero, pods: "a exit true=RetriesExhausted" + next}, "", none, true},
		"the marked Pod was removed": {
			scene{owners: zero, pods: "a exit true=RetriesExhausted" + next}, "a", "[b c] [c]", true,
		},
		"one Pod has been deleted": {
			scene{owners: zero, pods: "a exit" + next + " true=RetriesExhausted deleted"}, "a", none, true},
		"the deleted Pod exited with 0": {
			scene{owners: zero, pods: "a exit" + next + " true=RetriesExhausted deleted succeeded"}, "a c", none, true},
		"an earlier rule takes the failed Pod": {scene{pods: "a exit=7" + next,
			owners: jobWithRules("{action: Count, onExitCodes: {operator: In, values: [7]}}, " + failJob)},
			"", "[b c] [c]", true},
		"the next attempt has run for ten minutes": {
			scene{owners: zero, pods: "a exit; b at=-1005 created at=-600 running"}, "", none, false},
		"an older Pod is no next attempt": {
			scene{owners: zero, pods: "a exit; b at=-1006 created running"}, "", "[a] []", true,
		},
		"the budget is not passed": {scene{owners: jobWith(budget("1"), ""), pods: "a exit" + next}, "", none, false},
		"the Job lacks the rule":   {scene{owners: jobWithRules(""), pods: "a exit" + next}, "", none, false},
		"the Job has failed":       {scene{owners: with(status("Failed@-5")), pods: "a exit"}, "", none, false},
		"the Job has succeeded":    {scene{owners: with(status("Complete@-5")), pods: "a exit"}, "", none, false},
		"a rule does not touch a Job with no budget": {scene{owners: jobWith("", ""), pods: "a exit",
			rules: "failures: [{causes: [ExitCode], action: FailJob}]"}, "", none, false},
	} {
		t.Run(name, func(t *testing.T) {
			got := enter(t, c.input(), workload.Books{}, strings.Fields(c.gone)...)
			if writes(got) != c.want || got.RecheckAt.IsZero() == c.rechecks || got.Books.Counted != 1 {
				t.Errorf("%s at %v, with %s", writes(got), got.RecheckAt, charges(got.Books))
			}
		})
	}
}

func TestARunThatWasSparedEndsOnlyOfItsNextCountedIncident(t *testing.T) {
	const first = "a at=-2000 exit; b at=-1900 created running"
	var books workload.Books
	for _, c := range []struct{ budget, pods, want string }{
		{"0", first, "[] []"},
		{"0", first + " at=-200 preempted exit=143; c at=-190 created running", "[] []"},
		{"0", "c at=-190 created at=-100 exit", "[c] []"},
		{"2", "c at=-190 created at=-100 exit", "[] []"},
	} {
		got := enter(t, scene{owners: jobWith(budget(c.budget), ""), pods: c.pods}.input(), books)
		if books = got.Books; writes(got) != c.want {
			t.Fatalf("%+v: %s", c, writes(got))
		}
	}
}

func TestTheMarkSaysWhy(t *testing.T) {
	for rules, want := range map[string]string{
		"": "RetriesExhausted True MaxCountedExceeded The number of counted incidents is 1, and the budget is 0.",
		"failures: [{causes: [ExitCode], action: FailJob}]": "RetriesExhausted True FailJobRule " +
			"An incident has matched a rule whose action is FailJob.",
	} {
		c := enter(t, scene{owners: jobWith(budget("0"), ""), pods: "a exit", rules: rules}.input(),
			workload.Books{}).Condition
		if got := fmt.Sprint(c.Type, " ", c.Status, " ", c.Reason, " ", c.Message); got != want {
			t.Error(got)
		}
	}
}

func TestWarningsAboutABudget(t *testing.T) {
	const failSet = "{action: FailJobSet, onJobFailureReasons: [PodFailurePolicy]}"
	limited := func(spec string) []runtime.Object {
		return owners(object("batch Job job", budget("2")+"spec: {podFailurePolicy: {rules: ["+failJob+"]}, "+spec+"}"))
	}
	restarts := func(rules string) []runtime.Object { return jobSet("maxRestarts: 2, rules: [" + rules + "]") }
	for name, c := range map[string]struct {
		owners []runtime.Object
		want   string
	}{
		"no budget":         {owners(object("batch Job job", "")), ""},
		"a word":            {jobWith(budget("three"), ""), `is "three", so there is no budget`},
		"a negative one":    {jobWith(budget("-1"), ""), "no budget"},
		"spaces":            {jobWith(budget(" 3 "), ""), ""},
		"no rule":           {jobWithRules(""), "{action: FailJob, onPodConditions: [{type: RetriesExhausted}]}"},
		"another action":    {jobWithRules(strings.Replace(failJob, "FailJob", "Count", 1)), "no rule fails it"},
		"disruptions first": {jobWithRules("{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, " + failJob), ""},
		"SIGTERM is ignored first": {jobWithRules("{action: Ignore, onExitCodes: {operator: In, values: [143]}}, " + failJob),
			"podFailurePolicy[0] takes the exit code 143"},
		"SIGTERM fails it first": {
			jobWithRules("{action: FailJob, onExitCodes: {operator: In, values: [143]}}, " + failJob), "",
		},
		"a low backoffLimit": {limited(
			"backoffLimit: 2"), "backoffLimit of 2 leaves no room for free retries beside a budget of 2. Raise it, as to 102."},
		"room for one free retry":         {limited("backoffLimit: 3"), ""},
		"a gang uses its limit up faster": {limited("backoffLimit: 8, parallelism: 4, completions: 4"), "as to 108"},
		"a sweep does not":                {limited("backoffLimit: 8, parallelism: 4, completions: 40"), ""},
		"a low limit for each index": {
			limited("completionMode: Indexed, completions: 1, backoffLimitPerIndex: 1"), "backoffLimitPerIndex of 1",
		},
		"a JobSet":                        {restarts(failSet), ""},
		"a JobSet that fails on anything": {restarts("{action: FailJobSet}"), ""},
		"a JobSet with no rule":           {restarts(""), "first of its failurePolicy.rules"},
		"a JobSet that restarts first":    {restarts("{action: RestartJobSet}, " + failSet), "would only restart"},
		"a rule on another reason": {
			restarts("{action: RestartJobSet, onJobFailureReasons: [DeadlineExceeded]}, " + failSet), "",
		},
		"a rule for some Jobs": {
			restarts("{action: FailJobSet, targetReplicatedJobs: [a]}"), "would only restart",
		},
		"a rule for some messages": {
			restarts("{action: FailJobSet, onJobFailureMessagePatterns: [a]}"), "would only restart",
		},
		"a JobSet that never restarts": {jobSet(""), "maxRestarts of 0"},
		"a Job of an earlier attempt": {append(restarts(failSet),
			object("batch Job a JobSet set", "metadata: {deletionTimestamp: "+at(-5)+"}")), ""},
		"another kind": {
			owners(object("kubeflow.org PyTorchJob job", budget("1"))), "this PyTorchJob are only recorded",
		},
	} {
		got := enter(t, scene{owners: c.owners, pods: "a running"}.input(), workload.Books{}).Warnings
		if len(got) != min(len(c.want), 1) || !strings.Contains(strings.Join(got, ""), c.want) {
			t.Errorf("%s: %q", name, got)
		}
	}
}
