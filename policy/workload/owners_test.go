package workload_test

import (
	"fmt"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/workload"
)

func TestHowEachKindFinishes(t *testing.T) {
	const failed, undecided, succeeded = policy.Failed, policy.Undecided, policy.Succeeded
	finished := func(reason string) string {
		return "conditions: [{type: Finished, status: 'True', reason: " + reason + "}]"
	}
	const available = "conditions: [{type: Available, status: 'True'}"
	for _, c := range []struct {
		kind, status string
		want         policy.Outcome
	}{
		{"batch Job", "conditions: [{type: FailureTarget, status: 'True'}]", failed},
		{"batch CronJob", "", undecided},
		{"batch CronJob", "lastScheduleTime: " + at(-9), failed},
		{"batch CronJob", "lastScheduleTime: " + at(-9) + ", active: [{}]", undecided},
		{"batch CronJob", "lastScheduleTime: " + at(-9) + ", lastSuccessfulTime: " + at(-9), succeeded},
		{"jobset.x-k8s.io JobSet", "", undecided},
		{"kubeflow.org MPIJob", "conditions: [{type: Restarting, status: 'True'}]", undecided},
		{"trainer.kubeflow.org TrainJob", "conditions: [{type: Complete, status: 'True'}]", succeeded},
		{"argoproj.io Workflow", "phase: Error, conditions: [{type: Completed, status: 'True'}]", failed},
		{"tekton.dev TaskRun", "conditions: [{type: Succeeded, status: 'False', lastTransitionTime: null}]", failed},
		{"batch.volcano.sh Job", "state: {phase: Completed}", succeeded},
		{"workload.codeflare.dev AppWrapper", "phase: Resetting", undecided},
		{"ray.io RayJob", "jobDeploymentStatus: Retrying, jobStatus: FAILED", undecided},
		{"ray.io RayJob", "jobDeploymentStatus: Complete, jobStatus: STOPPED", failed},
		{"ray.io RayJob", "jobDeploymentStatus: Complete, jobStatus: SUCCEEDED", succeeded},
		{"sparkoperator.k8s.io SparkApplication", "applicationState: {state: SUBMISSION_FAILED}", undecided},
		{"leaderworkerset.x-k8s.io LeaderWorkerSet", available + ", {type: UpdateInProgress, status: 'True'}]", undecided},
		{"leaderworkerset.x-k8s.io LeaderWorkerSet", available + "], observedGeneration: 1", undecided},
		{"leaderworkerset.x-k8s.io LeaderWorkerSet", available + "], observedGeneration: 2", succeeded},
		{"kueue.x-k8s.io Workload", finished("OutOfSync"), failed},
		{"kueue.x-k8s.io Workload", finished("WorkloadSliceReplaced"), undecided},
		{"jobverdict.example.com Training", "action: Fail", failed},
		{"example.com Workflow", "", undecided},
		{"example.com Sweep", "state: ready, conditions: [{type: Ready, " +
			"lastTransitionTime: 5}], phase: Completed", succeeded},
	} {
		w := workload.Read(workload.Input{
			Owners: owners(object(c.kind+" x", "metadata: {generation: 2}, status: {"+c.status+"}")),
		})[0]
		if w.Outcome != c.want || w.IsAssumed != strings.HasPrefix(c.kind, "example.com") {
			t.Errorf("%s with %s: %q, want %q", c.kind, c.status, w.Outcome, c.want)
		}
	}
}

// outline writes a tree as KIND/NAME=OUTCOME(PODS AND PARTS).
func outline(workloads []workload.Workload) string {
	var all []string
	for _, w := range workloads {
		var below []string
		for _, pod := range w.Pods {
			below = append(below, pod.Name)
		}
		inside := strings.TrimSpace(strings.Join(below, " ") + " " + outline(w.Parts))
		all = append(all, fmt.Sprintf("%s/%s=%.1s(%s)", w.Owner.Kind, w.Owner.Name, w.Outcome, inside))
	}
	return strings.Join(all, " ")
}

func TestPodsAndOwnersAreSortedIntoTrees(t *testing.T) {
	ownedBy := func(kind, name, pods string) (owned []*corev1.Pod) {
		for _, pod := range fixture.Pods(pods) {
			if pod.OwnerReferences = nil; kind != "" {
				pod.OwnerReferences = []metav1.OwnerReference{{Kind: kind, Name: name, UID: types.UID(name)}}
			}
			owned = append(owned, pod)
		}
		return owned
	}
	run := func(name string, created int, outcome string) runtime.Object {
		return object("batch Job "+name+" CronJob c", "metadata: {creationTimestamp: "+at(created)+"}, "+status(outcome))
	}
	typedCron := &batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "c", UID: "c"}}
	manifest := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: "m"}}
	for name, c := range map[string]struct {
		owners []runtime.Object
		pods   []*corev1.Pod
		want   string
	}{
		"a Pod by itself, and a static one": {
			nil, append(ownedBy("", "", "b exit"), ownedBy("Node", "n", "a succeeded")...), "Pod/a=S(a) Pod/b=F(b)",
		},
		"a CronJob goes by its latest run": {owners(typedCron, run("z", -9, "Failed"),
			run("a", -1, "Complete"), nil, (*batchv1.Job)(nil)), nil,
			"CronJob/c=S(Job/z=F() Job/a=S())"},
		"the newer of two copies counts": {owners(object("batch Job j", "metadata: {resourceVersion: '9'}"),
			object("batch Job j", "metadata: {resourceVersion: '10'}, "+status("Failed"))), nil, "Job/j=F()"},
		"labels show a JobSet": {
			nil, fixture.Pods("a running label=jobset.sigs.k8s.io/jobset-name:s"), "JobSet/s=U(Job/job=U(a))",
		},
		"a manifest has no UID": {owners(manifest), ownedBy("", "", "a running label=job-name:m"), "Job/m=U(a)"},
		"a Job of the same name is another": {
			owners(object("batch Job job", "")), ownedBy("Job", "job", "a exit"), "Job/job=F(a) Job/job=U()",
		},
		"a driver's Pods are its owner's": {
			nil, append(ownedBy("App", "x", "a running"), ownedBy("Pod", "a", "b running")...), "App/x=U(a b)",
		},
		"a group of Pods in a queue": {
			nil, ownedBy("", "", "a running label=kueue.x-k8s.io/pod-group-name:g"), "Workload/g=U(a)",
		},
		"a Workload is a part": {
			owners(object("batch Job j", ""), object("kueue.x-k8s.io Workload w Job j", "")), nil, "Job/j=U(Workload/w=U())",
		},
		"a ReplicaSet that was left out": {owners(object("apps Deployment web", "")),
			ownedBy("ReplicaSet", "web-h", "a running label=pod-template-hash:h"),
			"Deployment/web=U(ReplicaSet/web-h=U(a))"},
		"a circle": {owners(object("x A a B b", ""), object("x B b A a", "")), nil, "A/a=U(B/b=U())"},
	} {
		if got := outline(workload.Read(workload.Input{Owners: c.owners, Pods: c.pods})); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}
