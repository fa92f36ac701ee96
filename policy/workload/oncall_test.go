package workload_test

import (
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// checkSaid matches the health, the summary, the advice and the warnings. A pattern that begins with ! must not match.
func checkSaid(t *testing.T, name string, in workload.Input, want string) {
	t.Helper()
	d := workload.Read(in)[0].Diagnosis
	said := strings.Join(append([]string{string(d.Healthy), d.Summary, d.Advice}, d.Warnings...), " ")
	if pattern, isUnwanted := strings.CutPrefix(want, "!"); regexp.MustCompile(pattern).MatchString(said) == isUnwanted {
		t.Errorf("%s: want %s in:\n%s", name, want, said)
	}
}

func TestWhyNoNodeTakesAPod(t *testing.T) {
	const gpu, refused = "nvidia.com/gpu", " false=PodScheduled:Unschedulable:"
	const lacksGPUs, unbound = gpus + refused + "Insufficient_" + gpu,
		refused + "pod_has_unbound_immediate_PersistentVolumeClaims"
	const claim = " spec=volumes:_[{name:_d,_persistentVolumeClaim:_{claimName:_data}}]"
	for name, c := range map[string]struct {
		pod, events, capacity, allocatable, want string
	}{
		"a GPU is lost":         {lacksGPUs, "", "8", "7", "The node node offers 7 of its 8.*request is not too large"},
		"all are lost":          {lacksGPUs, "", "8", "0", "offers 0 of its 8"},
		"even all would not do": {lacksGPUs, "", "4", "3", "has more than 3.*Request less"},
		"they are only busy":    {lacksGPUs, "", "9", "8", "only busy"},
		"no node has any": {
			lacksGPUs, "", "0", "0", "which no Node that it may run on offers.*name of that resource",
		},
		"a DeviceClass has them": {gpus + refused + "cannot_allocate_all_claims", "", "0", "0", "through resource claims"},
		"a mistyped scheduler": {
			" spec=schedulerName:_volcan0", "", "8", "8", "schedulerName is volcan0.*Check the spelling",
		},
		"the scheduler is silent":  {"", "", "8", "8", "Check that kube-scheduler runs"},
		"a scheduler has answered": {" spec=schedulerName:_volcano false=PodScheduled", "", "8", "8", "!spelling"},
		"a claim is not bound": {claim + unbound,
			"ProvisioningFailed kind=PersistentVolumeClaim of=data | no class fast", "8", "8",
			"ProvisioningFailed of its claim data says: no class fast.*Check the claim data"},
		"the claim of an ephemeral volume": {" spec=volumes:_[{name:_d}]" + unbound,
			"FailedBinding kind=PersistentVolumeClaim of=p-d | none", "8", "8", "its claim p-d says"},
		"that claim is ready": {claim + unbound, "ProvisioningSucceeded kind=PersistentVolumeClaim of=data", "8", "8",
			"describe on the Pod's PersistentVolumeClaims"},
	} {
		in := scene{owners: owners(object("batch Job job", "")), pods: "p" + c.pod}.input()
		sources := fixture.Sources(c.events, "ready has="+gpu+":"+c.capacity)
		sources.AllNodes = true
		sources.Nodes[0].Status.Allocatable = sources.Nodes[0].Status.Capacity.DeepCopy()
		sources.Nodes[0].Status.Allocatable[gpu] = resource.MustParse(c.allocatable)
		in.Evaluator = in.Evaluator.WithEvidence(cause.Gather(sources))
		checkSaid(t, name, in, c.want)
	}
}

func TestWhatHoldsARolloutUp(t *testing.T) {
	const selects = "selector: {matchLabels: {app: a}}"
	const revision = " owner=s label=app:a label=controller-revision-hash:"
	set := owners(object("apps StatefulSet s",
		"spec: {replicas: 1, "+selects+"}, status: {observedGeneration: 1, currentRevision: old, updateRevision: new}"))
	deployment := func(spec, status string) []runtime.Object {
		const template = "template: {metadata: {labels: {app: a}}, spec: {containers: [{name: main, image: "
		made := func(image string) runtime.Object {
			return object("apps ReplicaSet "+image+" Deployment d",
				"metadata: {labels: {pod-template-hash: "+image+"}}, spec: {"+template+image+"}]}}}")
		}
		all := owners(object("apps Deployment d", "spec: {"+selects+", "+template+"new}]}}, "+spec+"}, status: {"+status+"}"),
			made("old"), made("new"))
		for _, set := range all[1:] {
			refs := set.(metav1.Object).GetOwnerReferences()
			refs[0].Controller = ptr.To(true)
			set.(metav1.Object).SetOwnerReferences(refs)
		}
		return all
	}
	const old = "a owner=old label=app:a label=pod-template-hash:old ready"
	const lacksRoom = "; b owner=new label=app:a label=pod-template-hash:new " +
		"false=PodScheduled:Unschedulable:Insufficient_cpu"
	for name, c := range map[string]struct {
		scene
		want string
	}{
		"a Pod on a dead node": {scene{owners: set, pods: "a" + revision + "new running at=-61 deleted", nodes: "silent"},
			"^False Pod a was deleted at .* holds the StatefulSet up. " +
				"The node node has stopped answering.*delete pod a -n ns --force"},
		"a finalizer": {
			scene{owners: set, pods: "a" + revision + "new running at=-61 deleted"}, "has the finalizer",
		},
		"a kubelet": {
			scene{owners: set, pods: "a" + revision + "new running at=-61 deleted untracked"}, "kubelet's log",
		},
		"a Pod may take a while": {scene{owners: set, pods: "a" + revision + "new running at=-60 deleted"}, "!still there"},
		"an old Pod that is broken": {scene{owners: set, pods: "s-0" + revision + "old waiting=InvalidImageName"},
			"^False Pod s-0 is stuck.*older revision.*kubectl delete pod s-0"},
		"an old Pod that is well": {scene{owners: set, pods: "s-0" + revision + "old ready"}, "!^False"},
		"a Pod is refused": {scene{owners: set, events: "SuccessfulCreate of=s kind=StatefulSet at=-9; " +
			"FailedCreate of=s kind=StatefulSet at=-5 | exceeded quota: q, requested: cpu=8, used: cpu=0, limited: cpu=4"},
			"^False The API server refuses.*waiting will not help"},
		"it has been created since": {scene{owners: set, events: "SuccessfulCreate of=s kind=StatefulSet at=-1; " +
			"FailedCreate of=s kind=StatefulSet at=-5 | no"}, "!refuses"},
		"a Deployment's Pod is refused": {scene{owners: deployment("",
			"conditions: [{type: ReplicaFailure, status: 'True', message: exceeded quota}]")}, "^False .*freed the quota"},
		"the old Pod has the room": {
			scene{owners: deployment("replicas: 3", ""), pods: old + lacksRoom}, "old Pod a keeps.*maxUnavailable",
		},
		"an old Pod may end first": {scene{owners: deployment("replicas: 4", ""), pods: old + lacksRoom}, "!maxUnavailable"},
		"the old Pod is ending": {
			scene{owners: deployment("", ""), pods: old + " at=-1 deleted" + lacksRoom}, "!maxUnavailable",
		},
		"there is no old Pod": {scene{owners: deployment("", ""), pods: lacksRoom}, "!maxUnavailable"},
		"the new revision is broken": {scene{owners: deployment("", ""),
			pods: old + "; b owner=new label=app:a label=pod-template-hash:new waiting=InvalidImageName"}, "still serve.*rollout undo"},
		"a lack of room is no reason to go back": {scene{owners: deployment("", ""), pods: old + lacksRoom}, "!undo"},
		"an old Pod does not end":                {scene{owners: deployment("", ""), pods: old + " deleted"}, "holds the Deployment up"},
	} {
		checkSaid(t, name, c.input(), c.want)
	}
}

func TestWhatIsLeftOfAPodThatIsGone(t *testing.T) {
	const made = "SuccessfulCreate job at=-2000|Created pod: a; " +
		"Scheduled of=a at=-2000|Successfully assigned ns/a to node; " +
		"Started of=a at=-1990 in=main"
	const stopped, cordoned = made + "; Killing of=a in=main at=-30|Stopping container main",
		"ready taint=node.kubernetes.io/unschedulable"
	job := func(counts, condition string, seconds int) []runtime.Object {
		reason := map[string]string{"FailureTarget": "BackoffLimitExceeded", "Complete": "CompletionsReached"}[condition]
		return owners(object("batch Job job",
			"spec: {completions: 1, template: {spec: {containers: [{name: main}]}}}, status: {"+counts+
				", conditions: [{type: "+condition+", status: 'True', reason: "+reason+", lastTransitionTime: "+at(seconds)+"}]}"))
	}
	failed, succeeded := job("failed: 1", "FailureTarget", -30), job("succeeded: 1", "Complete", -30)
	for name, c := range map[string]struct {
		scene
		want string
	}{
		"its node is cordoned": {scene{owners: failed, events: stopped, nodes: cordoned},
			"nothing proves.*ran on the node node, " +
				"and was stopped at 2026-01-10 11:59:30 UTC.*may have been drained.*Ask whoever"},
		"its node is not": {scene{owners: failed, events: stopped, nodes: "ready"}, "!cordoned"},
		"the Job itself ended it": {
			scene{owners: failed, events: stopped + "; SuccessfulDelete job|Deleted pod: a"}, "!was deleted",
		},
		"no Event tells its end": {scene{owners: failed, events: made},
			"Pod a was put on the node node at 2026-01-10 11:26:40 UTC, but not how it ended"},
		"it answered with 0": {
			scene{owners: succeeded, events: stopped, nodes: cordoned}, "^True .*told to stop before.*cordoned",
		},
		"it was stopped afterwards": {
			scene{owners: job("succeeded: 1", "Complete", -31), events: stopped}, "!told to stop",
		},
		"it was counted as a failure": {
			scene{owners: job("succeeded: 1, failed: 1", "Complete", -30), events: stopped}, "!told to stop",
		},
		"another Pod took its place": {
			scene{owners: succeeded, pods: "b succeeded untracked", events: stopped}, "!told to stop",
		},
	} {
		checkSaid(t, name, c.input(), c.want)
	}
}

func TestAnOverdueCronJob(t *testing.T) {
	for name, c := range map[string]struct{ fields, want string }{
		"it is overdue": {"spec: {schedule: '@every 1m'}, status: {lastScheduleTime: " +
			at(-361) + "}", "^False It is overdue.*by 2026-01-10 11:54:59"},
		"it is only late": {"spec: {schedule: '@every 1m'}, status: {lastScheduleTime: " + at(-360) + "}", "!overdue"},
		"it has never run": {
			"spec: {schedule: '@every 1m'}, metadata: {creationTimestamp: " + at(-900) + "}", "overdue",
		},
		"its age is not known": {"spec: {schedule: '@every 1m'}", "!overdue"},
		"it is suspended": {
			"spec: {schedule: '@every 1m', suspend: true}, status: {lastScheduleTime: " + at(-900) + "}", "!overdue",
		},
		"a slow run holds it up": {"spec: {schedule: '@every 1m', concurrencyPolicy: Forbid}, " +
			"status: {active: [{name: slow}], lastScheduleTime: " + at(-361) + "}", "being skipped.*slow"},
		"no run is missed yet": {"spec: {schedule: '@every 1m', concurrencyPolicy: Forbid}, " +
			"status: {active: [{name: slow}], lastScheduleTime: " + at(-360) + "}", "!being skipped"},
	} {
		checkSaid(t, name, scene{owners: owners(object("batch CronJob c", c.fields))}.input(), c.want)
	}
}

func TestWhenAWorkloadEnded(t *testing.T) {
	for want, all := range map[int][]runtime.Object{
		-5: owners(object("kubeflow.org PyTorchJob t", status("Failed@-5", "Created@-90"))),
		-6: owners(object("ray.io RayJob r", "status: {jobDeploymentStatus: Complete, endTime: "+at(-6)+"}")),
		-7: owners(object("batch CronJob c", ""), object("batch Job job CronJob c", status("Complete@-7"))),
		0:  owners(object("kubeflow.org PyTorchJob t", status("Created@-90"))),
	} {
		if got := workload.Read(scene{owners: all}.input())[0].EndedAt; got.IsZero() != (want == 0) ||
			(want != 0 && !got.Equal(fixture.In(want))) {
			t.Errorf("%v, want second %d", got, want)
		}
	}
}

func TestWhatIsSaidOfABudget(t *testing.T) {
	for want, pods := range map[string]string{
		"goes on. Its budget allows 1 counted incident,": "a exit",
		"because it has used up its budget":              "a exit true=RetriesExhausted",
	} {
		checkSaid(t, want, scene{owners: jobWith(budget("1"), ""), pods: pods}.input(), want)
	}
}

func TestAnEvenSpreadOfFailuresPointsAtNoNode(t *testing.T) {
	const first = "a exit on=n1; b exit on=n1; c exit on=n1; d running on=n1; e running on=n1; f running on=n1; g exit on=n2"
	for second, want := range map[string]string{
		"; h exit on=n2; i running on=n2; j running on=n2; k running on=n2; l running on=n2":                                   "!Check that node",
		"; h exit on=n2; i running on=n2; j running on=n2; k running on=n2; l running on=n2; m running on=n2; o running on=n2": "Check that node",
	} {
		checkSaid(t, second, scene{owners: jobWith("", ""), pods: first + second}.input(), want)
	}
}

func TestAPodWhoseNodeWasDeletedHasRunUntilThen(t *testing.T) {
	in := scene{pods: "a running phase=Failed at=-100 true=DisruptionTarget:DeletionByPodGC"}.input()
	if got := workload.Read(in)[0].Pods[0].RunSeconds; got != 2900 {
		t.Error(got)
	}
}

func TestAnOwnerThatSaysItIsNotReady(t *testing.T) {
	unready := func(seconds int) []runtime.Object {
		return owners(object("x Database d",
			"status: {conditions: [{type: Ready, status: 'False', message: disk full, lastTransitionTime: "+at(seconds)+"}]}"))
	}
	for name, c := range map[string]struct {
		scene
		want string
	}{
		"for long":              {scene{owners: unready(-601), pods: "a owner=d ready"}, "^False .*not ready.*disk full"},
		"it may only start":     {scene{owners: unready(-600), pods: "a owner=d ready"}, "^True"},
		"a Pod shows why":       {scene{owners: unready(-601), pods: "a owner=d waiting=InvalidImageName"}, "!no Pod shows"},
		"a Warning says so too": {scene{owners: unready(-1), events: "ExitedWithCode kind=Database of=d"}, "^False"},
	} {
		checkSaid(t, name, c.input(), c.want)
	}
}
