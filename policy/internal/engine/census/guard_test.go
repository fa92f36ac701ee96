package census_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy"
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
