package census_test

import (
	"fmt"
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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func ExampleTake() {
	c, _ := census.Take(judge.Evaluator{}, fixture.Job("parallelism: 3, completions: 5", ""),
		fixture.Pods("a ready; b succeeded"), fixture.Now)
	fmt.Println(c.Outcome.Kind, c.Active, c.Succeeded, len(c.Openings))
	// Output: Undecided 1 1 2
}

const (
	indexed  = "completionMode: Indexed, completions: 3, parallelism: 3"
	perIndex = indexed + ", backoffLimitPerIndex: 1"
	failOn42 = "podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: " +
		"[42]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}"
	restarts = "template: {spec: {restartPolicy: OnFailure}}"
	late     = "activeDeadlineSeconds: 3600"
)

func join(fields ...string) string { return strings.Join(fields, ", ") }

func evaluate(t *testing.T, e policy.Evaluator, job *batchv1.Job, pods []*corev1.Pod) policy.JobVerdict {
	t.Helper()
	v, err := e.Job(job, pods, fixture.Now)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// seconds is empty for a zero time.
func seconds(label string, t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return fmt.Sprint(label, "=", t.Sub(fixture.Now).Seconds())
}

func line(words ...string) string { return strings.Join(strings.Fields(strings.Join(words, " ")), " ") }

func outcome(v policy.JobVerdict) string {
	stage := strings.TrimPrefix(string(v.Stage), string(policy.Predicted))
	return line(string(v.Outcome), stage, v.Reason,
		strings.Join(fixture.Names(v.Culprit), ""), seconds("recheck", v.RecheckAt))
}

func TestOutcome(t *testing.T) {
	has := func(conditionType string) string {
		return "{type: " + conditionType + ", status: 'True', reason: BackoffLimitExceeded}"
	}
	// The Job got its outcome now, and finished a minute later.
	failedAt := func(reason, message string) string {
		rest := fmt.Sprintf("status: 'True', reason: %s, message: '%s', lastTransitionTime:", reason, message)
		return "{type: FailureTarget, " + rest + " '2026-01-10T12:00:00Z'}, {type: Failed, " +
			rest + " '2026-01-10T12:01:00Z'}"
	}
	const failOnAny = "podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: NotIn, values: [1]}}]}"
	const undecided, reached = "Undecided", "Succeeded CompletionsReached"
	cases := []struct{ name, spec, status, pods, want string }{
		{"a new Job", "", "", "", undecided},
		{"Complete needs no interim", "backoffLimit: 0", "conditions: [{type: Complete, status: 'True'}]", "a exit", "Succeeded Finished"},
		{"Failed", "", "conditions: [" + join(has("FailureTarget"),
			has("Failed")) + "]", "a succeeded", "Failed Finished BackoffLimitExceeded"},
		{"a stored success stands", join(failOn42, "activeDeadlineSeconds: 9999"),
			"conditions: [{type: SuccessCriteriaMet, status: 'True'}]", "a exit=42", "Succeeded Recorded"},
		{"a stored failure spares its victims", "", "conditions: [" + has("FailureTarget") + "]",
			"a exit; b at=-5 deleted exit", "Failed Recorded BackoffLimitExceeded a"},
		{"a False condition says nothing", "", "conditions: [{type: Failed, status: 'False'}]", "", undecided},

		{"FailJob comes first, by name", join(failOn42, late,
			"backoffLimit: 0"), "", "c exit=42; a exit; b exit=42; d exit=42", "Failed PodFailurePolicy b"},
		{"FailJob sees a released Pod", failOn42, "", "a untracked deleted exit=42", "Failed PodFailurePolicy a"},
		{"FailJob is not another Job's", failOn42, "", "a foreign exit=42", undecided},

		{"at the backoff limit", "backoffLimit: 3", "failed: 1, uncountedTerminatedPods: " +
			"{failed: [gone]}", "a exit; b untracked exit", undecided},
		{"past it", join("backoffLimit: 3",
			late), "failed: 2", "a at=-9 exit; b at=-5 exit; c at=-5 exit", "Failed BackoffLimitExceeded b"},
		{"the failure that crossed it, not its followers", "backoffLimit: 0", "",
			"a at=-4 exit; b at=-5 exit; c at=-5 oom; d at=-5 deleted", "Failed BackoffLimitExceeded c"},
		{"an exit before a delete in its second", "backoffLimit: 0", "", "a deleted; b exit", "Failed BackoffLimitExceeded b"},
		{"with retries", "backoffLimit: 1", "", "a at=-3 exit; b at=-9 exit; c at=-5 exit", "Failed BackoffLimitExceeded c"},
		{"when earlier ones are gone", "backoffLimit: 1", "failed: 5", "a at=-3 exit; b at=-9 exit", "Failed BackoffLimitExceeded b"},
		{"when counted victims are gone", "backoffLimit: 1", "failed: 9, conditions: [" + has("FailureTarget") + "]",
			"a untracked at=-9 exit; b untracked at=-5 exit; c untracked at=-3 exit", "Failed Recorded BackoffLimitExceeded b"},
		{"a delete before the outcome is no victim", "backoffLimit: 0",
			"conditions: [" + failedAt("BackoffLimitExceeded", "") + "]",
			"a at=-1 deleted; b at=0 deleted", "Failed Finished BackoffLimitExceeded a"},
		{"one since is", "backoffLimit: 0", "conditions: [" + failedAt("BackoffLimitExceeded",
			"") + "]", "b at=0 deleted", "Failed Finished BackoffLimitExceeded"},
		{"FailJob takes the first to fail", failOnAny, "", "a at=-1 deleted exit=143; b at=-5 exit=2", "Failed PodFailurePolicy b"},
		{"or the Pod that the Job names", failOnAny,
			"conditions: [" + failedAt("PodFailurePolicy", "Container main for pod ns/ab failed") + "]",
			"a exit=2; ab at=-5 exit=2", "Failed Finished PodFailurePolicy ab"},
		{"none if that is gone", failOnAny, "conditions: [" + failedAt("PodFailurePolicy", "Pod ns/b has condition") + "]",
			"a exit=2", "Failed Finished PodFailurePolicy"},
		{"and never a victim", failOnAny, "conditions: [" + failedAt("PodFailurePolicy",
			"") + "]", "a at=0 deleted exit=143", "Failed Finished PodFailurePolicy"},
		{"the first if it names none", failOnAny, "conditions: [" + failedAt("PodFailurePolicy", "") + "]",
			"a at=-5 exit=2; b exit=2", "Failed Finished PodFailurePolicy b"},
		{"the first of the failed indexes", perIndex, "completedIndexes: '0'", "a index=1 counted=1 " +
			"at=-5 exit; b index=2 counted=1 exit", "Failed FailedIndexes b"},
		{"the default limit", "", "failed: 6", "a deleted", "Failed BackoffLimitExceeded a"},
		{"ignored failures are free", join(failOn42, "backoffLimit: 0"), "", "a preempted exit", undecided},
		{"and take no blame", join(failOn42,
			"backoffLimit: 0"), "", "a exit; b at=-5 preempted exit", "Failed BackoffLimitExceeded a"},
		{"counters do not overflow", "backoffLimit: 2147483646", "failed: 2147483647", "a exit", "Failed BackoffLimitExceeded a"},
		{"restarts below the limit", join(restarts,
			"backoffLimit: 3"), "", "a running restarts=2; b restarts=9 phase=Unknown", undecided},
		{"restarts at the limit", join(restarts,
			"backoffLimit: 3"), "", "a running restarts=1; b in=setup restarts=2 untracked", "Failed BackoffLimitExceeded b"},
		{"a limit of zero allows no restart", join(restarts,
			"backoffLimit: 0"), "", "b running restarts=1; a running restarts=1", "Failed BackoffLimitExceeded a"},
		{"but allows running", join(restarts, "backoffLimit: 0"), "", "a running", undecided},
		{"restarts under Never", "backoffLimit: 1", "", "a running restarts=5", undecided},

		{"before the deadline", "activeDeadlineSeconds: 3601", "", "", "Undecided recheck=1"},
		{"the deadline beats a success", late, "", "a succeeded", "Failed DeadlineExceeded"},
		{"and may yet", "activeDeadlineSeconds: 3700", "", "a succeeded", reached + " recheck=100"},
		{"but not a backoff limit", "activeDeadlineSeconds: 3700, backoffLimit: 0", "", "a exit", "Failed BackoffLimitExceeded a"},
		{"suspended", join(late, "suspend: true"), "", "", undecided},
		{"resumed too late", late, "conditions: [{type: Suspended, status: 'True'}]", "", "Failed DeadlineExceeded"},
		{"not started", late, "startTime: null", "", "Undecided recheck=3600"},
		{"a deadline of zero", "activeDeadlineSeconds: 0", "startTime: null", "", "Failed DeadlineExceeded"},
		{"the longest deadline", "activeDeadlineSeconds: 9223372036", "startTime: null", "", "Undecided recheck=9.223372036e+09"},
		{"one that would overflow", "activeDeadlineSeconds: 9223372037", "", "", undecided},

		{"at maxFailedIndexes", join(perIndex, "maxFailedIndexes: 1"), "failedIndexes: '0'", "", undecided},
		{"past it", join(perIndex, "maxFailedIndexes: 1, activeDeadlineSeconds: 3700"), "failedIndexes: '0'",
			"a index=1 counted=1 exit; b index=2 at=-5 exit", "Failed MaxFailedIndexesExceeded a recheck=100"},
		{"every index has ended", perIndex, "completedIndexes: '0,2'", "a index=1 counted=1 exit", "Failed FailedIndexes a"},
		{"one has not", perIndex, "completedIndexes: '0', failedIndexes: '1'", "", undecided},

		{"a count of successes", join(indexed, "successPolicy: {rules: [{succeededCount: 2}]}"), "completedIndexes: '0'",
			"a index=1 succeeded; b index=2 ready", "Succeeded SuccessPolicy"},
		{"too few", join(indexed,
			"successPolicy: {rules: [{succeededCount: 2}, {succeededIndexes: '0,1'}]}"), "completedIndexes: '0'", "", undecided},
		{"a count of zero needs one", join(indexed, "successPolicy: {rules: [{succeededCount: 0}]}"), "", "", undecided},
		{"listed indexes", join(indexed,
			"successPolicy: {rules: [{succeededIndexes: '1'}]}"), "completedIndexes: '1'", "", "Succeeded SuccessPolicy"},
		{"some of the listed", join(indexed, "successPolicy: {rules: [{succeededIndexes: '0,1', succeededCount: 1}]}"),
			"completedIndexes: '1'", "", "Succeeded SuccessPolicy"},
		{"only unlisted ones", join(indexed,
			"successPolicy: {rules: [{succeededIndexes: '0,1', succeededCount: 1}]}"), "completedIndexes: '2'", "", undecided},
		{"an empty list", join(indexed,
			"successPolicy: {rules: [{succeededIndexes: '', succeededCount: 0}]}"), "completedIndexes: '2'", "", undecided},

		{"enough successes", "completions: 2", "succeeded: 1", "a succeeded; b ready", reached},
		{"too few", "completions: 2", "", "a succeeded; b untracked succeeded", undecided},
		{"an index counts once", indexed, "completedIndexes: '0'", "a index=0 succeeded; " +
			"b index=1 succeeded; c index=1 succeeded; d index=3 succeeded", undecided},
		{"no completions to reach", "completions: 0, suspend: true", "", "", reached},
		{"a work queue with workers left", "parallelism: 2", "", "a succeeded; b ready", undecided},
		{"a work queue with none", "parallelism: 2", "", "a succeeded; b exit", reached},
		{"a work queue with no success", "parallelism: 2", "", "", undecided},
		{"a suspended work queue", "parallelism: 2, suspend: true", "", "a succeeded; b ready", reached},
	}
	for _, c := range cases {
		if diff := cmp.Diff(c.want,
			outcome(evaluate(t, policy.Evaluator{}, fixture.Job(c.spec, c.status), fixture.Pods(c.pods)))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestMessages(t *testing.T) {
	for want, job := range map[string]*batchv1.Job{
		"Job has reached the specified backoff limit":   fixture.Job("", "failed: 7"),
		"Job was active longer than specified deadline": fixture.Job(late, ""),
		"Job has exceeded the specified maximal number of failed indexes": fixture.Job(join(perIndex,
			"maxFailedIndexes: 0"), "failedIndexes: '1'"),
		"Job has failed indexes": fixture.Job(perIndex, "failedIndexes: 0-2"),
		"Matched rules at index 1": fixture.Job(join(indexed,
			"successPolicy: {rules: [{}, {succeededCount: 1}]}"), "completedIndexes: 0-2"),
		"Reached expected number of succeeded pods": fixture.Job("", "succeeded: 1"),
	} {
		if got := evaluate(t, policy.Evaluator{}, job, nil).Message; got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestCompletionWaitsForPodsThatThisPassCannotDelete(t *testing.T) {
	job, deleting := fixture.Job("", "succeeded: 1"), fixture.Job("", "succeeded: 1")
	deleting.DeletionTimestamp = &metav1.Time{Time: fixture.Now}
	var pods []*corev1.Pod
	for i := range 501 {
		pods = append(pods, fixture.Pod(fmt.Sprint(i)))
	}
	got := []bool{
		evaluate(t, policy.Evaluator{}, job, pods[:500]).Decided(), evaluate(t, policy.Evaluator{}, job, pods).Decided(),
		evaluate(t, policy.Evaluator{}, deleting, nil).Decided(),
		evaluate(t, policy.Evaluator{}, deleting, pods[:1]).Decided(),
	}
	if diff := cmp.Diff([]bool{true, false, true, false}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoSafeAnswer(t *testing.T) {
	for want, job := range map[string]*batchv1.Job{
		"the Job is nil": nil,
		`job ns/job: spec.completionMode "Sharded" is unknown`:        fixture.Job("completionMode: Sharded", ""),
		"job ns/job: spec.completions is required for an Indexed Job": fixture.Job("completionMode: Indexed", ""),
		`job ns/job: status.completedIndexes: item "1"`:               fixture.Job(indexed, "completedIndexes: '2,1'"),
		`job ns/job: status.failedIndexes: item "x"`:                  fixture.Job(perIndex, "failedIndexes: x"),
	} {
		if _, err := policy.EvaluateJob(job, nil, fixture.Now); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%v, want %s", err, want)
		}
	}
	evaluate(t, policy.Evaluator{}, fixture.Job("completionMode: NonIndexed", "completedIndexes: unread"), nil)
}
