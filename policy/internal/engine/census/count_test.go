package census_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
)

// counts shows those that are not zero.
func counts(v policy.JobVerdict) string {
	var words []string
	for i, n := range []int32{v.Active, v.Ready, v.Terminating, v.Succeeded, v.Failed, v.Ignored, v.Foreign} {
		if n != 0 {
			words = append(words,
				fmt.Sprint([]string{"active", "ready", "terminating", "succeeded", "failed", "ignored", "foreign"}[i], "=", n))
		}
	}
	if v.CompletedIndexes+v.FailedIndexes != "" {
		words = append(words, "indexes="+v.CompletedIndexes+"|"+v.FailedIndexes)
	}
	return line(words...)
}

func TestCounts(t *testing.T) {
	cases := []struct{ name, spec, status, pods, want string }{
		{"each class", "", "",
			"a; b ready; c phase=Unknown; d ready deleted; e succeeded deleted; f exit; g foreign; g foreign",
			"active=3 ready=1 terminating=1 succeeded=1 failed=2 foreign=1"},
		{"waiting for results", failOn42, "", "a ready deleted; b preempted " +
			"exit; c untracked preempted exit", "terminating=1 ignored=1"},
		{"listed Pods count once", "", "succeeded: 5, uncountedTerminatedPods: {succeeded: [a, b], failed: [c, gone]}",
			"a succeeded; b untracked succeeded; c exit", "succeeded=7 failed=2"},
		{"and stay what they were listed as", "", "uncountedTerminatedPods: {succeeded: [a], " +
			"failed: [b]}", "a exit; b succeeded", "succeeded=1 failed=1"},
		{"also for an index", indexed, "uncountedTerminatedPods: {failed: [a]}", "a index=0 succeeded", "failed=1"},
		{"damaged lists", "", "uncountedTerminatedPods: {succeeded: [a, ''], failed: [a, a]}", "", "failed=1"},
		{"a finished Job is final", indexed, "failed: 1, conditions: [{type: Failed, " +
			"status: 'True'}]", "a index=0 succeeded; b index=1 exit", "failed=1"},
		{"no valid index", indexed, "", "a exit; b index=3 succeeded; c index=x", "active=1"},
		{"a shrunk Job", perIndex, "completedIndexes: '1,3-9', failedIndexes: '2,10'", "", "succeeded=1 indexes=1|2"},
		{"between two new results the success wins", perIndex, "", "a index=0 succeeded; b index=0 counted=1 exit", "succeeded=1 failed=1 indexes=0|"},
		{"a recorded result stands", perIndex, "completedIndexes: '0', failedIndexes: '1'",
			"a index=0 counted=1 exit; b index=1 succeeded", "succeeded=1 failed=1 indexes=0|1"},
		{"a fatal last attempt fails its index", join(perIndex,
			failOn42), "", "a index=0 counted=1 exit=42; b index=1 exit=42", "failed=2 indexes=|0"},
		{"the newer of two versions", "", "", "a version=9 exit; a version=10 " +
			"succeeded; b version=2 exit; b version=3 ready", "active=1 ready=1 succeeded=1 "},
		{"or else the further along", "", "", "a ready; a succeeded", "succeeded=1"},
		{"without UIDs, by name", indexed, "", "a uid=; a uid=; b uid=; a", "active=3"},
		{"with them, by UID", indexed, "", "a uid=x; b uid=x; a uid=y", "active=2"},
	}
	for _, c := range cases {
		pods := fixture.Pods(c.pods)
		for range 2 {
			if diff := cmp.Diff(line(c.want),
				counts(evaluate(t, policy.Evaluator{}, fixture.Job(c.spec, c.status), pods))); diff != "" {
				t.Errorf("%s (-want +got):\n%s", c.name, diff)
			}
			slices.Reverse(pods)
		}
	}
}

func take(t *testing.T, e policy.Evaluator, job *batchv1.Job, pods []*corev1.Pod) *census.Census {
	t.Helper()
	c, err := census.Take(judge.Evaluator(e), job, pods, fixture.Now)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestUncounted(t *testing.T) {
	c := take(t, policy.Evaluator{}, fixture.Job("", "uncountedTerminatedPods: {succeeded: [a, b, gone], failed: [c]}"),
		fixture.Pods("a succeeded; b untracked succeeded; c exit"))
	want := census.Uncounted{
		Succeeded: census.List{Tracked: []types.UID{"a"}, Released: 2}, Failed: census.List{Tracked: []types.UID{"c"}},
	}
	if diff := cmp.Diff(want, c.Uncounted); diff != "" {
		t.Error(diff)
	}
}

func TestOpenings(t *testing.T) {
	const fast, skip = "backoff: {baseSeconds: 2, maxSeconds: 5}", "backoff: {skipIgnored: true}"
	ignoring := join(perIndex, failOn42)
	// An opening shows as index/counted/ignored.
	cases := []struct{ name, rules, spec, status, pods, want string }{
		{"up to parallelism", "", "parallelism: 3, completions: 9", "", "a", "[0/0/0 0/0/0]"},
		{"up to completions", "", "parallelism: 3, completions: 9", "succeeded: 8", "", "[0/0/0]"},
		{"suspended", "", "suspend: true", "", "a at=0 exit", "[]"},
		{"a work queue", "", "parallelism: 2", "", "a", "[0/0/0]"},
		{"a work queue after a success", "", "parallelism: 3", "succeeded: 1", "a", "[]"},
		{"a terminating Pod is replaced", "", "", "", "a untracked deleted", "[0/0/0]"},
		{"or waited for", "", failOn42, "", "a untracked deleted", "[]"},
		{"a delay", "", "", "", "a at=-5 exit; b at=-3 exit", "[] retry=17"},
		{"a node's clock that is a little ahead", "", "", "", "a at=3599 exit", "[] retry=3609"},
		{"one that is far ahead", "", "", "", "a at=-4 created at=3600 exit", "[] retry=6"},
		{"also for an index", "", perIndex, "failedIndexes: 1-2", "a index=0 at=-4 created at=31536000 exit", "[] retry=6 held=a"},
		{"and no time to believe", "", "", "", "a at=3600 created exit", "[0/0/0]"},
		{"a delay that is just over", "", "", "", "a at=-10 exit", "[0/0/0]"},
		{"no delay with nothing to replace", "", "", "", "a at=0 exit; b", "[]"},
		{"a success ends the streak", "", "completions: 2", "", "a at=-5 exit; b at=-3 succeeded", "[0/0/0]"},
		{"an ignored failure delays", "", failOn42, "", "a at=-1 preempted exit", "[] retry=9"},
		{"unless skipped", skip, failOn42, "", "a at=-1 preempted exit; b at=-2 exit", "[] retry=8"},
		{"a custom curve", fast, "", "", "a at=0 exit; b at=0 exit; c at=0 exit", "[] retry=5"},
		{"the lowest free indexes", "", "completionMode: Indexed, completions: 2000000000, parallelism: 4",
			"completedIndexes: 0-1999999990",
			"a index=1999999992; b index=5", "[1999999991/0/0 1999999993/0/0]"},
		{"an index waits for its Pod", "", join(indexed, failOn42), "", "a index=0 deleted; b index=1 exit", "[1/0/0 2/0/0]"},
		{"or does not", "", indexed, "completedIndexes: 1-2", "a index=0 deleted", "[0/0/0]"},
		{"an Indexed Job's delay", "", indexed, "", "a index=0 at=0 exit", "[] retry=10"},
		{"no free index", "", perIndex, "failedIndexes: '0,1'", "a index=2", "[]"},
		{"counts are handed on", "", ignoring, "", "a index=0 ignored=2 exit; " +
			"b index=1 counted=1 preempted exit", "[0/1/2 1/1/1 2/0/0] held=a,b"},
		{"each index has its own delay", "", ignoring, "", "a index=0 ignored=2 " +
			"at=0 exit; b index=1 at=-1 exit; c index=2 at=0 exit", "[] retry=9 held=a,b,c"},
		{"with both counts in it", "", ignoring, "failedIndexes: 1-2", "a index=0 counted=1 " +
			"ignored=1 at=0 preempted exit", "[] retry=40 held=a"},
		{"or only one", skip, ignoring, "failedIndexes: '2'", "a index=0 ignored=5 " +
			"at=0 exit; b index=1 counted=1 at=0 preempted exit", "[1/1/1] retry=10 held=a,b"},
		{"a delayed index keeps its place", "",
			"completionMode: Indexed, completions: 3, parallelism: 1, backoffLimitPerIndex: 1",
			"", "a index=0 at=0 exit", "[] retry=10 held=a"},
		{"held: the most attempts", "", ignoring, "failedIndexes: 1-2", "a index=0 at=-900 " +
			"exit; b index=0 ignored=1 exit; c index=0 exit", "[0/1/1] held=b"},
		{"then the latest, then by name", "", perIndex, "failedIndexes: 1-2", "a index=0 exit; " +
			"b index=0 at=-900 exit; c index=0 at=-900 exit", "[0/1/0] held=b"},
		{"none held beside an active Pod or for an ended index", "", perIndex, "completedIndexes: '1', failedIndexes: '2'",
			"a index=0 exit; b index=0; c index=1 exit; d index=2 exit", "[]"},
		{"counts restart without a held Pod", "", perIndex, "failedIndexes: 1-2", "a index=0 counted=1 untracked deleted", "[0/0/0]"},
		{"counts saturate", "", ignoring, "failedIndexes: 1-2", "a index=0 ignored=2147483647 preempted exit", "[0/0/2147483647] held=a"},
	}
	for _, c := range cases {
		got := take(t, fixture.Evaluator(c.rules), fixture.Job(c.spec, c.status), fixture.Pods(c.pods))
		var held []string
		for _, p := range got.Pods {
			if p.Is(census.Held) {
				held = append(held, p.Name)
			}
		}
		var openings []string
		for _, o := range got.Openings {
			openings = append(openings, fmt.Sprintf("%d/%d/%d", o.Index, o.Counted, o.Ignored))
		}
		text := line("["+strings.Join(openings, " ")+"]", seconds("retry", got.RetryAt),
			strings.TrimSuffix("held="+strings.Join(held, ","), "held="))
		if diff := cmp.Diff(c.want, text); diff != "" || !got.RecheckAt(nil).Equal(got.RetryAt) {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestStalls(t *testing.T) {
	e := fixture.Evaluator("defaults")
	pods := fixture.Pods(
		`d waiting=InvalidImageName; c waiting=InvalidImageName; b running true=PendingTimeout; a exit waiting=InvalidImageName;
		e at=-20 created waiting=InvalidImageName; f at=-10 created waiting=InvalidImageName; g at=-30 created waiting=InvalidImageName`)
	for spec, want := range map[string]string{
		"": "[c d] recheck=30", "activeDeadlineSeconds: 3605": "[c d] recheck=5", "backoffLimit: 0": "[]",
	} {
		if v := evaluate(t, e, fixture.Job(spec, ""), pods); line(fmt.Sprint(fixture.Names(v.Overdue...)),
			seconds("recheck", v.RecheckAt)) != want {
			t.Errorf("%s: %v until %v", spec, fixture.Names(v.Overdue...), v.RecheckAt)
		}
	}
}

func TestRequeueAfter(t *testing.T) {
	for at, want := range map[time.Time]time.Duration{
		{}: 0, fixture.In(-5): time.Second, fixture.Now: time.Second, fixture.In(7): 7 * time.Second,
	} {
		if got := census.RequeueAfter(at, fixture.Now); got != want {
			t.Errorf("%v: %v, want %v", at, got, want)
		}
	}
}

func TestPodsComeOnceAndByIndex(t *testing.T) {
	job := fixture.Job("completionMode: Indexed, completions: 2147483647", "")
	rapid.Check(t, func(t *rapid.T) {
		indexes := rapid.SliceOf(rapid.Int32Range(-1, 1<<31-2)).Draw(t, "indexes")
		pods := []*corev1.Pod{nil}
		for i, index := range indexes {
			pods = append(pods, fixture.Pod(fmt.Sprint(i, " index=", index)))
		}
		c, err := census.Take(judge.Evaluator{}, job, slices.Concat(pods, pods), fixture.Now)
		var got []int32
		for _, p := range c.Pods {
			got = append(got, p.Index())
		}
		slices.Sort(indexes)
		if err != nil || !slices.Equal(got, indexes) {
			t.Fatalf("%v, %v", got, err)
		}
	})
}

func TestAJobsCountReadsTheOutputIfARuleDependsOnIt(t *testing.T) {
	pods := fixture.Pods("a exit=1:RuntimeError:_gloo:_Connection_closed_by_peer")
	for _, matcher := range []string{"symptoms: [PeerLost]", "blame: [Unknown]"} {
		v := evaluate(t, fixture.Evaluator("failures: [{action: Ignore, "+matcher+"}]"), fixture.Job("", ""), pods)
		if v.Failed != 0 || v.Ignored != 1 {
			t.Errorf("with %s, %d Pods have failed and %d are ignored", matcher, v.Failed, v.Ignored)
		}
	}
}
