package dump_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/policy"
)

func TestHowEachKindFinishes(t *testing.T) {
	const failed, undecided, succeeded = policy.Failed, policy.Undecided, policy.Succeeded
	for _, c := range []struct {
		group, kind, status string
		want                policy.Outcome
	}{
		{"jobset.x-k8s.io", "JobSet", "", undecided},
		{"kubeflow.org", "MPIJob", "conditions: [{type: Restarting, status: 'True'}]", undecided},
		{"trainer.kubeflow.org", "TrainJob", "conditions: [{type: Complete, status: 'True'}]", succeeded},
		{"argoproj.io", "Workflow", "phase: Error, conditions: [{type: Completed, status: 'True'}]", failed},
		{"tekton.dev", "TaskRun", "conditions: [{type: Succeeded, status: 'False', lastTransitionTime: null}]", failed},
		{"batch.volcano.sh", "Job", "state: {phase: Completed}", succeeded},
		{"ray.io", "RayJob", "jobDeploymentStatus: Retrying, jobStatus: FAILED", undecided},
		{"ray.io", "RayJob", "jobDeploymentStatus: Complete, jobStatus: STOPPED", failed},
		{"ray.io", "RayJob", "jobDeploymentStatus: Complete, jobStatus: SUCCEEDED", succeeded},
		{"sparkoperator.k8s.io", "SparkApplication", "applicationState: {state: SUBMISSION_FAILED}", undecided},
		{"leaderworkerset.x-k8s.io", "LeaderWorkerSet", "conditions: [{type: Available, status: 'True'}, {type: UpdateInProgress, status: 'True'}]", undecided},
		{"jobverdict.example.com", "Training", "action: Fail", failed},
		{"example.com", "Workflow", "", ""},
		{"example.com", "Sweep", "state: ready, conditions: [{type: Ready, lastTransitionTime: 5}], phase: Completed", succeeded},
	} {
		var o dump.Objects
		text := fmt.Sprintf("{apiVersion: %s/v1, kind: %s, status: {%s}}", c.group, c.kind, c.status)
		if err := o.Read(&input.Reader{Stdin: strings.NewReader(text), Limit: dump.MaxBytes}, "-", "the case"); err != nil {
			t.Fatal(err)
		}
		if got, _ := o.Owners[0].Outcome(); got != c.want {
			t.Errorf("%s: %q, want %q", text, got, c.want)
		}
	}
}
