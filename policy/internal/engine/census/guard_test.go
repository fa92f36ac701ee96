package census_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

func TestTheGuard(t *testing.T) {
	const outage, typo, marked = " waiting=ErrImagePull:EOF",
		" waiting=ErrImagePull:manifest_unknown", " true=PendingTimeout:ImagePull"
	const four, wide = "a" + outage + "; b" + outage + "; c" + outage + "; d" + outage, "parallelism: 9, completions: 9"
	const pending = "pending: [{causes: [ImagePull], afterSeconds: 1}], timeouts: {doomedSeconds: 1}"
	policyOf := func(rule string) string { return wide + ", podFailurePolicy: {rules: [{" + rule + "}]}" }
	const onMark, perIndex4 = ", onPodConditions: [{type: PendingTimeout}]",
		wide + ", completionMode: Indexed, backoffLimitPerIndex: 4"
	for _, c := range []struct{ name, rules, spec, status, pods, want string }{
		{"half of the retries", "", wide, "", four + "; r running", "[a b c] [d]"},
		{"less those that are spent", "", wide, "failed: 1", four + "; r running; x exit", "[a] [b c d]"},
		{"or about to be", "", wide + ", podReplacementPolicy: Failed", "", four +
			"; r running; x deleted; y untracked deleted", "[a b] [c d]"},
		{"no Pod runs", "", wide, "", four + "; r running deleted", "[a b c d] []"},
		{"a main container does", "", wide, "", four + "; r running phase=Pending", "[a b c] [d]"},
		{"a marked Pod has the first claim", "", wide, "failed: 2", four + marked + "; r running", "[d] [a b c]"},
		{"the workload's stalls go, and use retries", "", wide, "failed: 2", "a" +
			outage + "; y" + typo + "; z" + typo + "; r running", "[y z] [a]"},
		{"so do doomed Pods", "", wide, "failed: 2", "a" + outage + "; z exit in=helper running", "[z] [a]"},
		{"unless the Job ignores their exits", "", policyOf("action: Ignore, onExitCodes: {operator: In, values: [42]}"),
			"failed: 2", "a" + outage + "; z exit=42 in=helper running; r running", "[a z] []"},
		{"the Job ignores them", "", policyOf("action: Ignore" + onMark), "failed: 6", four + "; r running", "[a b c d] []"},
		{"a failure rule is not believed", ", failures: [{causes: [ImagePull], action: Ignore}]", wide, "", four +
			"; r running", "[a b c] [d]"},
		{"the Job asks to fail", "", policyOf("action: FailJob" + onMark), "", four + "; r running", "[a b c d] []"},
		{"an invented exit code does not ask", "", policyOf("action: FailJob, onExitCodes: {operator: NotIn, values: [42]}"),
			"", four + "; r running", "[] [a b c d]"},
		{"half of an index's retries", "", perIndex4, "", "a index=0 counted=1" +
			outage + "; b index=1 counted=2" + outage + "; r index=2 running", "[a] [b]"},
		{"Proceed", ", whenJobWouldFail: Proceed", wide, "failed: 6", four + "; r running", "[a b c d] []"},
		{"HoldBack keeps half too", ", whenJobWouldFail: HoldBack", wide, "", four + "; r running", "[a b c] [d]"},
		{"and never fails the Job", ", whenJobWouldFail: HoldBack", wide, "failed: 5", "a" +
			typo + "; b" + typo + "; z exit in=helper running", "[a] [b z]"},
		{"not even if that asks for it", ", whenJobWouldFail: HoldBack", policyOf("action: FailJob" + onMark), "", "a" +
			typo, "[] [a]"},
		{"nor an index", ", whenJobWouldFail: HoldBack", perIndex4, "", "a index=0 counted=4" + typo, "[] [a]"},
	} {
		v := evaluate(t, fixture.Evaluator(pending+c.rules), fixture.Job(c.spec, c.status), fixture.Pods(c.pods))
		if diff := cmp.Diff(c.want,
			fmt.Sprint(fixture.Names(slices.Concat(v.Overdue, v.Stop)...), fixture.Names(v.HeldBack...))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestMemoryBringsTheGuardToTheVerdictOnAPod(t *testing.T) {
	for _, uid := range []types.UID{"job-uid", ""} {
		e, job := fixture.Evaluator("defaults"), fixture.Job("parallelism: 3, completions: 3, backoffLimit: 1", "")
		job.UID = uid
		pods := fixture.Pods("a waiting=ErrImagePull; b waiting=ErrImagePull true=PendingTimeout:ImagePull; r running")
		memory := e.Observe(e.Observe(policy.Memory{}, job, pods, fixture.In(-900)), job, pods, fixture.Now)
		held, marked := e.With(memory).Pod(job, pods[0], fixture.Now), e.With(memory).Pod(job, pods[1], fixture.Now)
		if held.Action != policy.Wait || !strings.Contains(held.Message(), "left alone to spare its Job") ||
			marked.Action != policy.Unmark ||
			len(marked.Conditions) != 1 {
			t.Errorf("%s, and %s", held.Message(), marked.Message())
		}
		if v := evaluate(t, e.With(memory), job, nil); v.Failed > 0 {
			t.Error("a Pod that was spared counts as given up on")
		}
	}
}

func TestAFailureThatAwaitsProofHasSpentARetry(t *testing.T) {
	e := fixture.Evaluator("pending: [{causes: [ImagePull], afterSeconds: 1}], waitForProof: true, " +
		"failures: [{action: Ignore, blame: [Infrastructure]}]").WithEvidence(fixture.Evidence("", ""))
	pods := fixture.Pods("a waiting=ErrImagePull:EOF; r running; x at=-5 exit holds=nvidia.com/gpu:8")
	v := evaluate(t, e, fixture.Job("parallelism: 3, completions: 3, backoffLimit: 2", ""), pods)
	if v.Failed != 0 || len(v.HeldBack) != 1 {
		t.Errorf("%d Pods have failed, and %v are held back", v.Failed, fixture.Names(v.HeldBack...))
	}
}

func TestSpendingIsRememberedForAnHourOrUntilTheStatusShowsIt(t *testing.T) {
	for _, c := range []struct {
		age    int
		status string
		want   int64
	}{{3599, "", 1}, {3600, "", 0}, {60, "failed: 1", 0}} {
		before := memory.Seal("job-uid", memory.State{Spending: memory.Spending{Retries: 1, At: fixture.In(-c.age).Unix()}})
		after := fixture.Evaluator("defaults").Observe(policy.Memory(before), fixture.Job("", c.status), nil, fixture.Now)
		if got := memory.Memory(after).Of("job-uid").Spending.Retries; got != c.want {
			t.Errorf("after %d seconds with {%s}: %d retries are remembered, want %d", c.age, c.status, got, c.want)
		}
	}
}
