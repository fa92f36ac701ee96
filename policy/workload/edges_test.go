package workload_test

import (
	"fmt"
	"regexp"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/workload"
)

func TestWhichDeletesAndExitsMakeAnIncident(t *testing.T) {
	const three = "spec: {parallelism: 3, completions: 3}"
	const done, later = " at=-2500 succeeded", " at=-2000 created"
	suspendedSet := owners(object("batch Job job JobSet set", three),
		object("jobset.x-k8s.io JobSet set TrainJob train", status("Suspended@-1000")))
	stopAt := func(second int) string {
		return fmt.Sprint("Stopped kind=TrainJob of=train at=", second, " | ", preemption)
	}
	for name, c := range map[string]struct {
		scene
		want string
	}{
		"a Job that is suspended, but has yet to say so": {
			scene{owners: owners(object("batch Job job", "spec: {suspend: true}")), pods: "a deleted"}, "",
		},
		"an owner that has succeeded cleans up": {
			scene{owners: owners(object("argoproj.io Workflow w", "status: {phase: Succeeded}")), pods: "a owner=w deleted"}, "",
		},
		"Kueue may write five minutes after the delete": {
			scene{owners: suspendedSet, pods: "a deleted", events: stopAt(-700)}, "a:Infrastructure",
		},
		"a later stop is another one": {scene{owners: suspendedSet, pods: "a deleted", events: stopAt(-699)}, ""},
		"Kueue may stop a Pod in the second that it is created": {
			scene{owners: suspendedSet, pods: "a created deleted", events: stopAt(-1000)}, "a:Infrastructure",
		},
		"Pods that had succeeded before are no part of the attempt": {scene{
			owners: owners(object("batch Job job", three)),
			pods: "x" + done + "; y" + done + "; z" + done +
				"; a" + later + " at=-1000 preempted; b" + later + " at=-990 exit",
		}, "a:Infrastructure+b"},
		"a stuck Pod is found among many that run": {scene{
			owners: owners(object("batch Job job", three)),
			pods:   "a running; b running; c " + lostPeer + "; z at=-3000 waiting=InvalidImageName",
		}, "z:Workload+c"},
		"an error of its own within a minute does not end the first incident": {scene{
			owners: owners(object("batch Job job", three)), pods: "a preempted; b at=-940 " + bug + "; c at=-930 exit",
		}, "a:Infrastructure+c b:Workload"},
		"a stuck Pod that brought nobody down is no incident": {scene{
			owners: owners(object("batch Job job", three)),
			pods:   "a at=-3000 waiting=InvalidImageName; b exit; c running; d running; e running",
		}, "b:Workload"},
		"an owner that only wraps a sweep makes no gang of it": {scene{
			owners: owners(object("example.com App app", ""),
				object("batch Job job App app", "spec: {parallelism: 2, completions: 100}")),
			pods: "a preempted; b at=-990 exit",
		}, "a:Infrastructure b:Workload"},
		"a Pod that was removed a minute after its Job failed": {scene{
			owners: owners(object("batch Job job", three+", "+status("FailureTarget@-1060"))),
			events: "SuccessfulCreate job at=-3000 | Created pod: a; Scheduled of=a at=-3000; Preempted of=a",
		}, "a:Infrastructure"},
	} {
		if got := describe(workload.Read(c.input())[0].Incidents); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnIncidentIsNotDatedByThePodsThatItsOwnerStopped(t *testing.T) {
	s := scene{pods: "a exit; b running at=-1002 deleted", owners: owners(
		object("batch Job job JobSet set", ""), object("jobset.x-k8s.io JobSet set", "status: {restarts: 1}"))}
	if got := workload.Read(s.input())[0].Incidents[0].At; !got.Equal(fixture.In(-1000)) {
		t.Errorf("the incident is at %v, want the time of the exit", got)
	}
}

func TestInAGangAnOOMKillFollowsOnlyAFailureThatIsNotTheWorkloads(t *testing.T) {
	set := owners(object("batch Job job JobSet set", "spec: {parallelism: 2, completions: 2}"),
		object("jobset.x-k8s.io JobSet set", ""))
	for first, want := range map[string]bool{"preempted exit": true, bug: false} {
		pods := workload.Read(scene{owners: set, pods: "a " + first + "; b at=-990 oom"}.input())[0].Parts[0].Pods
		if pods[1].IsFollower != want {
			t.Errorf("after %s, the OOM kill is a follower: %t, want %t", first, pods[1].IsFollower, want)
		}
	}
}

func TestWhatIsSaidOfQueuesAndOfAnOwnersOwnWords(t *testing.T) {
	const label = "metadata: {labels: {kueue.x-k8s.io/queue-name: team}}"
	queued := func(status string) []runtime.Object {
		return owners(object("batch Job job", label),
			object("kueue.x-k8s.io Workload w Job job", "spec: {queueName: team}, status: {"+status+"}"))
	}
	const noQuota = "{type: QuotaReserved, status: 'False', message: insufficient unused quota}"
	const check = "admissionChecks: [{name: room, state: Pending}]"
	workflow := owners(object("argoproj.io Workflow w", ""))
	ray := func(state string) []runtime.Object {
		return owners(object("ray.io RayJob r", "status: {jobDeploymentStatus: "+state+", message: no driver}"))
	}
	for name, c := range map[string]struct {
		scene
		pattern string
		isSaid  bool
	}{
		"an admitted Job waits for no check": {
			scene{owners: queued(check + ", conditions: [{type: Admitted, status: 'True'}]")}, "admission check", false,
		},
		"an evicted Job that waits again": {scene{
			owners: queued("conditions: [{type: Evicted, status: 'True', reason: Slow, message: late}, " + noQuota + "]"),
		}, "Slow: late.*queue team: insufficient unused quota", true},
		"a gated Pod waits for quota": {scene{
			owners: queued("conditions: [" + noQuota + "]"),
			pods:   "a spec=schedulingGates:_[{name:_kueue}] false=PodScheduled:SchedulingGated",
		}, "Wait until other work", true},
		"a queue may stop a Job that is stuck": {
			scene{owners: owners(object("batch Job job", label)), pods: "a waiting=InvalidImageName"},
			"unless the queue stops the Job", true,
		},
		"a Job's own deadline comes before that": {scene{
			owners: owners(object("batch Job job",
				label+", spec: {activeDeadlineSeconds: 7200}, status: {startTime: "+at(-3600)+"}")),
			pods: "a waiting=InvalidImageName",
		}, "until the Job's deadline", true},
		"a deadline may have no start yet": {scene{
			owners: owners(object("batch Job job", label+", spec: {activeDeadlineSeconds: 7200}")),
			pods:   "a waiting=InvalidImageName",
		}, "unless the queue stops the Job", true},
		"a workflow's own failure matters more than a later preemption": {
			scene{owners: workflow, pods: "a owner=w exit; b owner=w at=-500 preempted exit"}, "Pod a failed", true,
		},
		"a preemption is told of if there is nothing else": {
			scene{owners: workflow, pods: "b owner=w at=-500 preempted exit"}, "Pod b", true,
		},
		"a failed owner is quoted if its Pod shows no blame": {
			scene{owners: ray("Failed"), pods: "a owner=r exit=137"}, "no driver", true,
		},
		"one that goes on is not": {scene{owners: ray("Running"), pods: "a owner=r exit=137"}, "no driver", false},
		"a CronJob with no active Job is not blocked": {
			scene{owners: owners(object("batch CronJob c", "spec: {schedule: '@daily', concurrencyPolicy: Forbid}"))},
			"is active", false,
		},
		"a Job that is being deleted still tells of its failure": {scene{
			owners: owners(object("batch Job job", "metadata: {deletionTimestamp: "+at(-9)+"}")), pods: "a oom",
		}, "Pod a failed", true},
		"a Job whose status has all its completions needs no Pod to show it": {
			scene{owners: owners(object("batch Job job", "status: {succeeded: 1}"))}, "will be complete", true,
		},
		"an Event that is no warning is not quoted": {
			scene{owners: ray("Failed"), events: "Created kind=RayJob of=r | made a cluster"}, "made a cluster", false,
		},
	} {
		in := c.input()
		for _, pod := range in.Pods {
			if pod.Spec.NodeName == "" { // No kubelet has taken it.
				pod.Status.StartTime = nil
			}
		}
		d := workload.Read(in)[0].Diagnosis
		if got := d.Summary + " " + d.Advice; regexp.MustCompile(c.pattern).MatchString(got) != c.isSaid {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestAnOwnerThatHasOnlyJobsDoesNotKeepABudgetFromEndingThem(t *testing.T) {
	s := scene{pods: "a running", owners: owners(object("example.com App app", budget("1")),
		object("batch Job job App app", "spec: {backoffLimit: 100, podFailurePolicy: {rules: ["+failJob+"]}}"))}
	if got := enter(t, s.input(), workload.Books{}).Warnings; len(got) > 0 {
		t.Errorf("got the warnings %q", got)
	}
}

func TestAJobSetGivesItsRestarts(t *testing.T) {
	s := scene{owners: owners(object("jobset.x-k8s.io JobSet set", "status: {restarts: 2}"))}
	if got := workload.Read(s.input())[0].Restarts; got != 2 {
		t.Errorf("got %d restarts, want 2", got)
	}
}

func TestAPodWithNoDeviceLosesNoDeviceSeconds(t *testing.T) {
	if got := workload.Read(scene{pods: "a exit"}.input())[0].Pods[0].LostDeviceSeconds; got != nil {
		t.Errorf("got %#v, want none", got)
	}
}

func TestACronJobHasTheBlameOfItsLatestRun(t *testing.T) {
	s := scene{pods: "a exit; b at=-900 created at=-800 preempted exit", nodes: "ready", owners: owners(
		object("batch CronJob c", ""), object("batch Job job CronJob c", "spec: {backoffLimit: 1}"))}
	if w := workload.Read(s.input())[0]; w.Blame != cause.Unknown || w.Parts[0].Blame != cause.Unknown {
		t.Errorf("the CronJob has the blame %q and its run %q, want Unknown", w.Blame, w.Parts[0].Blame)
	}
}

func TestAPodThatItsOwnerStoppedIsMarkedSo(t *testing.T) {
	s := scene{pods: "a exit; b running at=-990 deleted", owners: owners(
		object("batch Job job JobSet set", ""), object("jobset.x-k8s.io JobSet set", "status: {restarts: 1}"))}
	if pods := workload.Read(s.input())[0].Parts[0].Pods; pods[0].IsStopped || !pods[1].IsStopped {
		t.Errorf("the culprit is stopped: %t, and its peer: %t", pods[0].IsStopped, pods[1].IsStopped)
	}
}
