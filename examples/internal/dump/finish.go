package dump

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jobverdict/jobverdict/policy"
)

// finish says how objects of some kinds tell their result. Each list has alternatives, and each
// alternative has facts that must all hold. Failed is tried first, then goesOn, and then succeeded.
type finish struct {
	group, kinds              string
	failed, goesOn, succeeded []string
}

// finishes is the table of how each kind finishes. A state that a row does not list is not final.
var finishes = []finish{
	{group: "jobset.x-k8s.io", kinds: "JobSet", failed: []string{"Failed=True"}, succeeded: []string{"Completed=True"}},
	{group: "kubeflow.org", kinds: "PyTorchJob TFJob MPIJob XGBoostJob PaddleJob JAXJob", failed: []string{"Failed=True"}, succeeded: []string{"Succeeded=True"}},
	{group: "trainer.kubeflow.org", kinds: "TrainJob", failed: []string{"Failed=True"}, succeeded: []string{"Complete=True"}},
	{group: "argoproj.io", kinds: "Workflow", failed: []string{"phase=Failed", "phase=Error"}, succeeded: []string{"phase=Succeeded"}},
	{group: "tekton.dev", kinds: "TaskRun PipelineRun", failed: []string{"Succeeded=False"}, succeeded: []string{"Succeeded=True"}},
	{group: "workload.codeflare.dev", kinds: "AppWrapper", failed: []string{"phase=Failed"}, succeeded: []string{"phase=Succeeded"}},
	{group: "sparkoperator.k8s.io", kinds: "SparkApplication", failed: []string{"state=FAILED"}, succeeded: []string{"state=COMPLETED"}},
	{group: "jobverdict.example.com", kinds: "Training", failed: []string{"action=Fail"}, succeeded: []string{"action=Succeed"}},
	{
		group: "batch.volcano.sh", kinds: "Job",
		failed: []string{"phase=Failed", "phase=Terminated", "phase=Aborted"}, succeeded: []string{"phase=Completed"},
	},
	{ // Its submitter Job succeeds even if the Ray job fails, and a Ray job that was stopped is Complete too.
		group: "ray.io", kinds: "RayJob", succeeded: []string{"jobDeploymentStatus=Complete"},
		failed: []string{
			"jobDeploymentStatus=Failed", "jobDeploymentStatus=ValidationFailed",
			"jobDeploymentStatus=Complete jobStatus=FAILED", "jobDeploymentStatus=Complete jobStatus=STOPPED",
		},
	},
	{ // It never finishes, so it succeeds once it has rolled out.
		group: "leaderworkerset.x-k8s.io", kinds: "LeaderWorkerSet",
		goesOn: []string{"UpdateInProgress=True", "Progressing=True"}, succeeded: []string{"Available=True"},
	},
	{
		group: "kueue.x-k8s.io", kinds: "Workload",
		failed: []string{"Finished=True Finished.reason=Failed"}, succeeded: []string{"Finished=True Finished.reason=Succeeded"},
	},
}

// assumed is for every other kind.
var assumed = finish{
	failed: []string{
		"phase=Failed", "phase=Error", "phase=Aborted", "phase=Terminated",
		"Failed=True", "Error=True", "Aborted=True", "Terminated=True", "Succeeded=False conditions=1",
	},
	succeeded: []string{"phase=Succeeded", "phase=Complete", "phase=Completed", "Succeeded=True", "Complete=True", "Completed=True"},
}

func (o *Owner) finish() (_ *finish, isKnown bool) {
	for i := range finishes {
		if f := &finishes[i]; o.isOfGroup(f.group) && slices.Contains(strings.Fields(f.kinds), o.Kind) {
			return f, true
		}
	}
	return &assumed, false
}

// IsKnownKind reports whether it is a CronJob, or the table says how it finishes.
func (o *Owner) IsKnownKind() bool {
	_, isKnown := o.finish()
	return isKnown || o.Kind == "CronJob"
}

// fields returns the status's own words for its state, as the table writes them.
func (o *Owner) fields() (fields []string) {
	s := &o.Status
	for _, field := range [][2]string{
		{"phase", cmp.Or(s.Phase, s.State.Phase)}, {"state", s.ApplicationState.State},
		{"jobDeploymentStatus", s.JobDeploymentStatus}, {"jobStatus", s.JobStatus}, {"action", s.Action},
	} {
		if field[1] != "" {
			fields = append(fields, field[0]+"="+field[1])
		}
	}
	return fields
}

func (o *Owner) facts() []string {
	facts := append(o.fields(), fmt.Sprint("conditions=", len(o.Status.Conditions)))
	for _, c := range o.Status.Conditions {
		facts = append(facts, c.Type+"="+c.Status, c.Type+".reason="+c.Reason)
	}
	return facts
}

// Outcome returns the result that the status tells, and the facts that decide it. The outcome is
// empty for nil, and for an unknown kind with no phase and no conditions. Its Pods must then tell.
func (o *Owner) Outcome() (_ policy.Outcome, because string) {
	if o == nil {
		return "", ""
	}
	f, isKnown := o.finish()
	facts, phase := o.facts(), cmp.Or(o.Status.Phase, o.Status.State.Phase)
	if !isKnown && phase == "" && len(o.Status.Conditions) == 0 {
		return "", ""
	}
	for i, alternatives := range [][]string{f.failed, f.goesOn, f.succeeded} {
		for _, alternative := range alternatives {
			if !slices.ContainsFunc(strings.Fields(alternative), func(fact string) bool { return !slices.Contains(facts, fact) }) {
				return []policy.Outcome{policy.Failed, policy.Undecided, policy.Succeeded}[i], alternative
			}
		}
	}
	return policy.Undecided, strings.Join(o.fields(), " ")
}
