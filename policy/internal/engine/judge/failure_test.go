package judge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

func ExampleJudge_Failure() {
	j := judge.Evaluator{}.For(fixture.Job(
		"podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}", ""), fixture.Now)
	subject := j.Subject(fixture.Pod("p preempted exit=137"))
	d := j.Failure(&subject)
	fmt.Println(d.Action, d.Rule)
	// Output: Ignore podFailurePolicy[0]
}

func show(v policy.PodVerdict) string { return strings.TrimSpace(fmt.Sprint(v.Action, " ", v.Rule)) }

func rules(list ...string) string {
	return "podFailurePolicy: {rules: [{" + strings.Join(list, "}, {") + "}]}"
}

const (
	counted  = "Count backoffLimit"
	perIndex = "completionMode: Indexed, completions: 2, backoffLimitPerIndex: 1"
	on42     = ", onExitCodes: {operator: In, values: [42]}"
)

func TestPodFailurePolicy(t *testing.T) {
	const notIn1, disrupted = "action: FailJob, onExitCodes: {operator: NotIn, values: [1]}",
		"action: Ignore, onPodConditions: [{type: DisruptionTarget}]"
	cases := []struct{ name, spec, pod, want string }{
		{"no policy", "", "exit", counted},
		{"In", rules("action: FailJob" + on42), "exit=42", "FailJob podFailurePolicy[0]"},
		{"not In", rules("action: FailJob" + on42), "exit=41", counted},
		{"NotIn", rules(notIn1), "exit=2", "FailJob podFailurePolicy[0]"},
		{"zero never matches", rules(notIn1), "in=second succeeded in=main exit=1", counted},
		{"an init container", rules("action: Ignore" +
			on42), "waiting=PodInitializing in=setup exit=42", "Ignore podFailurePolicy[0]"},
		{"a sidecar stopped at the end", rules(notIn1), "exit=1 in=proxy exit=143", "FailJob podFailurePolicy[0]"},
		{"the kubelet's invented code", rules(notIn1), "lost", "FailJob podFailurePolicy[0]"},
		{"another container's name", rules(
			"action: FailJob, onExitCodes: {containerName: second, operator: In, values: [42]}"), "exit=42", counted},
		{"the container's name", rules("action: FailJob, onExitCodes: {containerName: main, " +
			"operator: In, values: [42]}"), "exit=42", "FailJob podFailurePolicy[0]"},
		{"an unknown operator", rules("action: FailJob, onExitCodes: {operator: Near, values: [1]}"), "exit=42", counted},
		{"an unknown action is skipped", rules("action: Retry"+on42,
			"action: Ignore"+on42), "exit=42", "Ignore podFailurePolicy[1]"},
		{"Count ends the search", rules("action: Count"+on42,
			"action: FailJob"+on42), "exit=42", "Count podFailurePolicy[0]"},
		{"a condition", rules("action: FailJob"+on42, disrupted), "preempted exit=137", "Ignore podFailurePolicy[1]"},
		{"a withdrawn condition", rules(disrupted), "false=DisruptionTarget exit", counted},
		{"absent is not False", rules("action: Ignore, onPodConditions: [{type: X, status: 'False'}]"), "exit", counted},
		{"exit codes alone decide", rules(disrupted + on42), "preempted exit=137", counted},
		{"no matcher", rules("action: FailJob"), "exit", counted},
		{"terminating, with a policy", rules(notIn1), "running deleted", "Wait podReplacementPolicy"},
		{"terminating, told to wait", "podReplacementPolicy: Failed", "deleted", "Wait podReplacementPolicy"},
		{"terminating, by default", "", "running deleted", counted},
		{"disrupted but succeeded", rules(disrupted), "preempted succeeded", "None"},
		{"FailIndex without a limit", rules("action: FailIndex" + on42), "exit=42", "Count podFailurePolicy[0]"},
		{"FailIndex", perIndex + ", " + rules("action: FailIndex"+on42), "index=0 exit=42", "FailIndex podFailurePolicy[0]"},
		{"below the index's limit", perIndex, "index=0 counted=0 ignored=5 exit", "Count backoffLimitPerIndex"},
		{"at the index's limit", perIndex, "index=0 counted=1 exit", "FailIndex backoffLimitPerIndex"},
		{"ignored at the limit", perIndex + ", " +
			rules(disrupted), "index=0 counted=1 preempted exit", "Ignore podFailurePolicy[0]"},
		{"out of range", perIndex, "index=2 exit", "None"},
		{"out of range, but fatal", perIndex + ", " + rules(notIn1), "index=2 exit=2", "FailJob podFailurePolicy[0]"},
	}
	for _, c := range cases {
		if diff := cmp.Diff(c.want,
			show(policy.EvaluatePod(fixture.Job(c.spec, ""), fixture.Pod("p "+c.pod), fixture.Now))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestFailureRuleMatchers(t *testing.T) {
	const in1, in143 = "exitCodes: {operator: In, values: [1]}", "exitCodes: {operator: In, values: [143]}"
	for matchers, pods := range map[string]map[string]bool{
		"causes: [OutOfMemory]":       {"oom": true, "exit=137": false, "preempted oom": false},
		"causes: [AdmissionRejected]": {"phase=Failed reason=OutOfcpu": true, "exit": false},
		"blame: [Infrastructure]":     {"preempted exit": true, "exit": false},
		"containers: [second]": {
			"in=second exit": true, "exit in=second at=-5 exit": false,
			"oom in=second oom": false, "preempted in=second exit": false,
		},
		"containers: [proxy]": {"exit in=proxy exit=143": false, "lost in=proxy exit": true},

		"causes: [OutOfMemory], containers: [second]": {
			"oom in=second oom": true, "oom in=second exit": false, "oom in=second running phase=Failed": false,
		},
		"causes: [ExitCode], containers: [second]": {"exit in=second exit": false},

		in143: {
			"deleted exit=143": true, "exit in=second exit=143": true,
			"exit in=setup exit=143": true, "exit in=proxy exit=143": false,
		},
		in143 + ", containers: [proxy]":             {"exit in=proxy exit=143": true, "exit=143 in=proxy exit": false},
		"exitCodes: {operator: NotIn, values: [1]}": {"exit=2": true, "exit=1": false, "lost": false},

		in1 + ", containers: [second], messageRegex: '^CUDA'": {
			"in=second exit=1:CUDA_error": true, "exit=2 in=second exit=1:CUDA_error": true,
			"in=second exit=1:no_CUDA": false, "exit=1:CUDA_error": false, "exit=2:CUDA_error in=second exit=1": false,
		},
		in143 + ", messageRegex: low": {"exit=143 reason=Evicted:low_on_memory": true},
		"messageRegex: low":           {"lost reason=Evicted:low_on_memory": true, "lost reason=Evicted": false},

		"podConditions: [{type: A}, {type: B, status: 'False', reason: Why}]": {"exit true=A:Any": true,
			"exit false=A":     false,
			"exit false=B:Why": true, "exit false=B:Other": false, "exit": false},
		"podConditions: [{type: DisruptionTarget, reason: PreemptionByScheduler}]": {
			"exit true=DisruptionTarget:PreemptionByKubeScheduler": true,
			"exit true=DisruptionTarget:EvictionByEvictionAPI":     false,
		},
		"podConditions: [{type: A, reason: PreemptionByScheduler}]": {"preempted exit true=A": false},
	} {
		e := fixture.Evaluator("failures: [{action: Ignore, " + matchers + "}]")
		for words, want := range pods {
			if got := e.Pod(nil, fixture.Pod("p "+words), fixture.Now); (got.Action == policy.Ignore) != want {
				t.Errorf("{%s} on %q: %s", matchers, words, show(got))
			}
		}
	}
}

func TestFailureRulesComeSecond(t *testing.T) {
	e := fixture.Evaluator(
		"failures: [{causes: [Deleted], action: Count}, {name: ours, blame: [Workload], action: FailJob}]")
	job := fixture.Job(rules("action: Count"+on42), "")
	for words, want := range map[string]string{
		"exit=42": "Count podFailurePolicy[0]", "exit": "FailJob failures[1] ours",
		"deleted exit": "Count failures[0]", "lost": counted,
	} {
		if got := show(e.Pod(job, fixture.Pod("p "+words), fixture.Now)); got != want {
			t.Errorf("%s: %s, want %s", words, got, want)
		}
	}
}

func TestOnlyARuleOnExitCodesWaitsForADeletedPod(t *testing.T) {
	const onExit = "failures: [{exitCodes: {operator: In, values: [143]}, action: Ignore}]"
	for _, c := range []struct{ rules, spec, want string }{
		{"recommended", "", "Ignore failures[0] infrastructure"},
		{onExit, "", "Wait failures[0]"},
		{onExit, perIndex, "Count backoffLimitPerIndex"},
	} {
		if got := show(fixture.Evaluator(c.rules).Pod(fixture.Job(c.spec, ""),
			fixture.Pod("p index=0 running preempted"), fixture.Now)); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestJobReasonAndMessage(t *testing.T) {
	e := fixture.Evaluator(
		"failures: [{name: oom, causes: [OutOfMemory], action: FailJob}, {causes: [ExitCode], action: FailJob}]")
	job := fixture.Job(rules("action: FailJob"+on42, "action: FailJob, onPodConditions: [{type: B}, {type: A}]"), "")
	for words, want := range map[string]string{
		"in=setup exit=42 in=main exit=42": "PodFailurePolicy: Container main " +
			"for pod ns/p failed with exit code 42 matching FailJob rule at index 0",
		"true=A true=B exit": "PodFailurePolicy: Pod ns/p has condition A matching FailJob rule at index 1",
		"oom": "PodFailurePolicy_oom: Pod ns/p failed " +
			"with OutOfMemory in main (exit 137) matching FailJob rule failures[0] oom",
		"exit=3:no_GPU": "PodFailurePolicy_1: Pod ns/p failed " +
			"with ExitCode in main (exit 3) matching FailJob rule failures[1]: no GPU",
	} {
		v, err := e.Job(job, fixture.Pods("p "+words), fixture.Now)
		if diff := cmp.Diff(want, v.Reason+": "+v.Message); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", words, err, diff)
		}
	}
}

func TestARuleOnSymptoms(t *testing.T) {
	e := fixture.Evaluator("failures: [{name: gpu, action: Ignore, symptoms: [DeviceFault]}]")
	for words, want := range map[string]policy.Action{
		"exit=1:uncorrectable_ECC_error": policy.Ignore, "exit=1:CUDA_out_of_memory": policy.Count, "exit": policy.Count,
	} {
		if got := e.Pod(fixture.Job("", ""), fixture.Pod("p "+words), fixture.Now).Action; got != want {
			t.Errorf("%s: %s, want %s", words, got, want)
		}
	}
}

func TestOnlyFailureRulesMakeAResultRestOnEvidenceOrOutput(t *testing.T) {
	pod := fixture.Pod("p exit=1:KeyError:_'a'")
	for fields, want := range map[string]struct{ onEvidence, onOutput bool }{
		"": {},
		"failures: [{action: Ignore, causes: [Preempted]}]":  {onEvidence: true},
		"failures: [{action: Ignore, symptoms: [PeerLost]}]": {onEvidence: true, onOutput: true},
	} {
		j := judge.Evaluator(fixture.Evaluator(fields).WithEvidence(fixture.Evidence("", ""))).For(nil, fixture.Now)
		subject := j.SubjectForCounting(pod)
		onEvidence, onOutput := j.ResultsRestOnEvidence(), subject.Cause().Symptom != ""
		if onEvidence != want.onEvidence || onOutput != want.onOutput {
			t.Errorf("{%s} rests on evidence: %t, and on output: %t, want %+v", fields, onEvidence, onOutput, want)
		}
	}
}

func TestWithNoFreeRetryLeftAFailureCountsAtOnce(t *testing.T) {
	const ignoring = "waitForProof: true, failures: [{action: Ignore, blame: [Infrastructure]}], freeRetries: {base: "
	for _, c := range []struct {
		free, pod string
		want      policy.Action
	}{
		{"1", "preempted exit=143", policy.Ignore}, {"0", "preempted exit=143", policy.Count},
		{"1", "at=-5 exit holds=nvidia.com/gpu:8", policy.Wait}, {"0", "at=-5 exit holds=nvidia.com/gpu:8", policy.Count},
	} {
		e := fixture.Evaluator(ignoring + c.free + "}").WithEvidence(fixture.Evidence("", ""))
		if v := e.Pod(fixture.Job("", ""), fixture.Pod("p "+c.pod), fixture.Now); v.Action != c.want {
			t.Errorf("with %s free retries: got %q, want %s", c.free, v.Message(), c.want)
		}
	}
}
