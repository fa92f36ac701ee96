package policytest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/policytest"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
)

var now = time.Date(2026, 1, 10, 12, 0, 0, 0, time.UTC)

func TestWhatIsGeneratedIsValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		job := policytest.Job().Draw(t, "job")
		options := policy.PodFailurePolicyOptions{PerIndex: job.Spec.BackoffLimitPerIndex != nil}
		errs := policy.ValidatePodFailurePolicy(job.Spec.PodFailurePolicy, &job.Spec.Template.Spec, options, nil)
		errs = append(errs, policytest.Rules().Draw(t, "rules").Validate(nil)...)
		if len(errs) > 0 {
			t.Fatal(errs)
		}
		for _, pod := range policytest.Pods(job, now).Draw(t, "pods") {
			if !metav1.IsControlledBy(pod, job) || pod.CreationTimestamp.After(now) {
				t.Fatal(pod.ObjectMeta)
			}
		}
	})
}

// A generator that never reaches a verdict would let every law pass unseen.
func TestEveryVerdictIsReached(t *testing.T) {
	seen := map[string]bool{}
	for seed := range 3000 {
		job := policytest.Job().Example(seed)
		pods := policytest.Pods(job, now).Example(seed)
		e, err := policy.New(policytest.Rules().Example(seed + 3001))
		job.Status.StartTime = &metav1.Time{Time: now.Add(-70 * time.Minute)}
		evidence := cause.Gather(policytest.Sources(job, pods, now).Example(seed + 7001))
		e = e.WithEvidence(evidence)
		v, jobErr := e.Job(job, pods, now)
		if err != nil || jobErr != nil {
			t.Fatal(err, jobErr)
		}
		seen[v.Reason], seen[string(v.Cause.Kind)] = true, true
		for _, pod := range pods {
			seen[string(e.Pod(job, pod, now.Add(time.Hour)).Action)] = true
			verdict := e.Pod(job, pod, now)
			seen[string(verdict.Cause.Kind)], seen[verdict.Cause.Reason], seen[verdict.Cause.Proof] = true, true, true
			seen[string(verdict.Action)], seen[string(verdict.Rule.Source)], seen[string(verdict.Cause.Symptom)] = true,
				true, true
		}
		_, first := evidence.First(pods)
		seen[string(first.Kind)] = true
		hostile := policytest.HostileJob().Example(seed)
		_, err = e.Job(hostile, []*corev1.Pod{policytest.HostilePod(hostile, now).Example(seed)}, now)
		seen[fmt.Sprint("hostile is an error: ", err != nil)] = true
	}
	for _, kind := range cause.Kinds() {
		if !seen[string(kind)] {
			t.Errorf("the kind %s never came up", kind)
		}
	}
	for _, symptom := range cause.Symptoms() {
		if !seen[string(symptom)] {
			t.Errorf("the symptom %s never came up", symptom)
		}
	}
	for _, want := range []string{
		"throttled", "bad-dimm", "builtin/xid-79", "builtin/ReadonlyFilesystem",
		"builtin/own-use", "builtin/node-deleted", "builtin/device-health", "Stopped",
		"None", "Wait", "Count", "Ignore", "FailIndex", "FailJob", "MarkPendingFailed",
		"Unmark", "Stop", "ForceFail", "FailureRules", "PendingRules", "TimeoutRules",
		"FailedMount", "Pulling", "DeadlineExceeded",
		"PodFailurePolicy", "BackoffLimitExceeded", "MaxIgnoredExceeded",
		"MaxFailedIndexesExceeded", "FailedIndexes", "SuccessPolicy", "CompletionsReached",
		"hostile is an error: true", "hostile is an error: false",
	} {
		if !seen[want] {
			t.Errorf("%s never came up", want)
		}
	}
}

func TestAPodOfAGivenKind(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		job := policytest.Job().Draw(t, "job")
		for _, kind := range cause.Kinds() {
			if kind == cause.CreateRefused || kind == cause.Unresponsive {
				continue
			}
			c := policytest.PodOfKind(job, kind, now).Draw(t, "case")
			if got := cause.Gather(cause.Sources{Events: c.Events}).Of(c.Pod); got.Kind != kind {
				t.Fatalf("%s is %+v", kind, got)
			}
		}
	})
	defer func() {
		if recover() == nil {
			t.Error("a kind that no Pod has was accepted")
		}
	}()
	policytest.PodOfKind(&batchv1.Job{}, cause.CreateRefused, now)
}

// An embedder checks its own logic against the verdicts. In a test, the body of
// the loop goes into rapid.Check, with Draw for Example, and a failure shrinks.
func Example() {
	// The logic under test: a first try at "should we alert the owner?"
	shouldAlert := func(job *batchv1.Job, pod *corev1.Pod) bool {
		return pod.Status.Phase == corev1.PodFailed && job.Spec.BackoffLimit != nil
	}

	for seed := range 1000 {
		job := policytest.Job().Example(seed)
		pod := policytest.Pod(job, now).Example(seed)
		if shouldAlert(job, pod) && policy.EvaluatePod(job, pod, now).Action == policy.Ignore {
			fmt.Println("bug: it alerts on a failure that the Job ignores")
			break
		}
	}
	// Output: bug: it alerts on a failure that the Job ignores
}
