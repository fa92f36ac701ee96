package policy_test

import (
	"fmt"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/plan"
)

func TestAJobWaitsForLateProof(t *testing.T) {
	const gpu, report = " holds=nvidia.com/gpu:1", "at=15 true=XidCriticalError:Xid_79"
	for name, c := range map[string]struct {
		rules, spec, pod, node string
		now                    int
		want                   string
	}{
		"just after the exit": {"recommended", "", "at=0 exit" + gpu, "ready", 1, "Wait Undecided until 35, creates 0"},
		"an index is not retried": {"recommended", "completionMode: Indexed, completions: 1",
			"index=0 at=0 exit" + gpu, "ready", 34, "Wait Undecided until 35, creates 0"},
		"a suspension does not end the wait": {"recommended", "suspend: true",
			"at=0 exit" + gpu, "ready", 1, "Wait Undecided until 35, creates 0"},
		"the report comes":      {"recommended", "", "at=0 exit" + gpu, report, 16, "Ignore Undecided, creates 1"},
		"no report comes":       {"recommended", "", "at=0 exit" + gpu, "ready", 35, "Count Failed, creates 0"},
		"no device":             {"recommended", "", "at=0 exit", "ready", 1, "Count Failed, creates 0"},
		"an OOM kill":           {"recommended", "", "at=0 oom" + gpu, "ready", 1, "Count Failed, creates 0"},
		"a clock that is ahead": {"recommended", "", "at=60 exit" + gpu, "ready", 1, "Count Failed, creates 0"},
		"the key is not set": {"failures: [{blame: [Infrastructure], action: Ignore}]", "", "at=0 exit" +
			gpu, "ready", 1, "Count Failed, creates 0"},
		"proof would not help": {"waitForProof: true, failures: [{causes: [Drained], action: Ignore}]",
			"", "at=0 exit" + gpu, "ready", 1, "Count Failed, creates 0"},
		"the Job's own policy decides": {
			"recommended", "podFailurePolicy: {rules: [{action: Count, onExitCodes: {operator: In, values: [1]}}]}",
			"at=0 exit" + gpu, "ready", 1,
			"Count Failed, creates 0",
		},
	} {
		job, pods := fixture.Job(strings.TrimSuffix("backoffLimit: 0, "+c.spec, ", "), ""), fixture.Pods("p "+c.pod)
		e := fixture.Evaluator(c.rules).WithEvidence(fixture.Evidence("", c.node))
		p, err := plan.Next(plan.Input{Evaluator: e, Job: job, Pods: pods, Now: fixture.In(c.now)})
		v := e.Pod(job, pods[0], fixture.In(c.now))
		got := fmt.Sprint(v.Action, " ", p.Verdict.Outcome)
		if !p.RecheckAt.IsZero() {
			got += fmt.Sprint(" until ", p.RecheckAt.Sub(fixture.Now).Seconds())
		}
		got += fmt.Sprint(", creates ", len(p.Create))
		if err != nil || got != c.want || (v.Action == policy.Wait) != (len(p.Release) == 0) ||
			!v.RecheckAt.Equal(p.RecheckAt) {
			t.Errorf("%s: %s with %d released, want %s; %v", name, got, len(p.Release), c.want, err)
		}
	}
}

func TestAStandInCountsAPodThatVanishesDuringTheWait(t *testing.T) {
	e, standIn := fixture.Evaluator("recommended").WithEvidence(fixture.Evidence("", "ready")), &batchv1.Job{}
	memory := e.Observe(policy.Memory{}, standIn, fixture.Pods("p at=0 exit holds=nvidia.com/gpu:1"), fixture.In(1))
	if v, err := e.With(memory).Job(standIn, nil, fixture.In(2)); err != nil || v.Failed != 1 {
		t.Error(v, err)
	}
}

func TestAPodThatWasReleasedBeforeItFailed(t *testing.T) {
	const complete = "conditions: [{type: Complete, status: 'True', lastTransitionTime: '2026-01-10T11:00:00Z'}]"
	const suspended = "conditions: [{type: Suspended, status: 'True', lastTransitionTime: '2026-01-10T11:43:20Z'}]"
	const rejected, stopped = "untracked bound phase=Failed reason=OutOfcpu", "untracked running deleted"
	for name, c := range map[string]struct {
		spec, status, pod, events string
		want                      policy.Action
	}{
		"rejected after its Job was complete": {"", complete, rejected, "", policy.None},
		"the same in a Job that had failures": {"", "failed: 1, " + complete, rejected, "OutOfcpu", policy.None},
		"rejected while its Job ran":          {"", "failed: 1, " + complete, rejected, "OutOfcpu at=-9000", policy.Count},
		"deleted by a suspension":             {"suspend: true", suspended, stopped, "", policy.None},
		"the same after an earlier failure":   {"suspend: true", "failed: 1, " + suspended, stopped, "", policy.None},
		"deleted long before the suspension": {
			"suspend: true", "failed: 1, " + suspended, "at=-2000 " + stopped, "", policy.Count,
		},
		"deleted while it still had a finalizer": {"suspend: true", suspended, "running deleted", "", policy.Count},
	} {
		e := policy.Evaluator{}.WithEvidence(fixture.Evidence(c.events, ""))
		if v := e.Pod(fixture.Job(c.spec, c.status), fixture.Pod("p "+c.pod), fixture.Now); v.Action != c.want {
			t.Errorf("%s: %s", name, v.Message())
		}
	}
}
