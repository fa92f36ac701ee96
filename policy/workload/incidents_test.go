package workload_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/workload"
)

const (
	lostPeer   = "exit=1:RuntimeError:_gloo:_Connection_closed_by_peer"
	bug        = "exit=1:KeyError:_'lr'"
	otherBug   = "exit=1:ValueError:_bad_shard"
	preemption = "Preempted to accommodate a workload"
	attempt    = "label=jobset.sigs.k8s.io/restart-attempt:"
)

func TestIncidents(t *testing.T) {
	const three = "spec: {parallelism: 3, completions: 3}"
	together, sweep := object("batch Job job", three), object("batch Job job", "spec: {parallelism: 3, completions: 100}")
	ofSet := object("batch Job job JobSet set", three)
	set := func(fields string) []runtime.Object {
		return owners(ofSet, object("jobset.x-k8s.io JobSet set", fields))
	}
	job := func(fields string) []runtime.Object { return owners(object("batch Job job", three+", "+fields)) }
	for name, c := range map[string]struct {
		scene
		want string
	}{
		"a sweep's Pods fail one by one": {scene{
			owners: owners(sweep), pods: "a preempted exit; b at=-990 exit; c at=-980 " + lostPeer,
		},
			"a:Infrastructure b:Workload c:Unknown"},
		"ranks follow a preempted one": {scene{
			owners: owners(together), pods: "a preempted exit; b at=-990 exit; c at=-980 exit",
		},
			"a:Infrastructure+b+c"},
		"an error of its own is no follower": {scene{
			owners: owners(together), pods: "a preempted exit; b at=-990 exit; c at=-980 " + bug,
		},
			"a:Infrastructure+b c:Workload"},
		"except in a known gang": {scene{owners: set(""), pods: "a preempted exit; b at=-990 oom; c at=-980 " + bug},
			"a:Infrastructure+b+c"},
		"one bug in all ranks within a minute is one incident": {
			scene{owners: owners(together), pods: "a " + bug + "; b at=-940 " + bug + "; c at=-939 " + bug},
			"a:Workload+b c:Workload"},
		"two bugs in one second are two": {
			scene{owners: owners(together), pods: "a " + bug + "; b " + otherBug}, "a:Workload b:Workload",
		},
		"two Pods are preempted within a minute": {
			scene{owners: owners(together), pods: "a preempted; b at=-940 preempted; c at=-939 preempted"},
			"a:Infrastructure+b c:Infrastructure"},
		"most Pods run on": {scene{
			owners: owners(together), pods: "a preempted; b at=-990 exit; c running; d running; e running",
		},
			"a:Infrastructure b:Workload"},
		"but one says that it lost a peer": {
			scene{owners: owners(together), pods: "a preempted; b at=-990 " +
				lostPeer + "; c running; d running; e running"}, "a:Infrastructure+b"},
		"a Pod went on to succeed": {scene{owners: owners(together), pods: "a preempted; b at=-990 exit; c succeeded"},
			"a:Infrastructure b:Workload"},
		"only the replacements succeeded": {
			scene{owners: owners(together), pods: "a preempted; b at=-990 exit; c at=-900 created at=-5 succeeded"},
			"a:Infrastructure+b"},
		"a peer's timeout has passed": {
			scene{owners: set(""), pods: "a at=-2200 preempted; b at=-100 exit; c at=-99 exit"},
			"a:Infrastructure+b c:Workload"},
		"a replacement is of the next attempt": {
			scene{owners: owners(together), pods: "a preempted exit; b at=-990 " +
				"exit; c at=-999 created at=-900 exit; d at=-980 created at=-890 exit"},
			"a:Infrastructure+b c:Workload+d"},
		"the culprit ends last": {scene{
			owners: owners(together), pods: "a " + lostPeer + "; b " + lostPeer + "; c at=-900 " + bug,
		}, "c:Workload+a+b"},
		"the culprit never started": {scene{owners: owners(together),
			pods: "a waiting=ErrImagePull:503_Service_Unavailable at=-3000 created; " +
				"b at=-100 " + lostPeer}, "a:Infrastructure+b"},
		"the culprit hangs": {
			scene{owners: owners(together), pods: "a running; b " + lostPeer + "; c at=-990 " + lostPeer}, "a:Unknown+b+c",
		},
		"and its JobSet has stopped it since": {
			scene{owners: set("status: {restarts: 1}"), pods: "a running at=-990 deleted; b " + lostPeer}, "a:Unknown+b"},
		"a stuck Pod that its JobSet has stopped": {scene{owners: set("status: {restarts: 1}"),
			pods: "a at=-3000 waiting=InvalidImageName at=-990 deleted; b " + lostPeer}, "a:Workload+b"},
		"the culprit is gone": {scene{owners: owners(together), pods: "b at=-990 exit",
			events: "SuccessfulCreate job at=-3000 | Created pod: a; Scheduled of=a at=-3000; Preempted of=a"},
			"a:Infrastructure+b"},

		"a suspension deletes just before it says so": {
			scene{owners: job(status("Suspended@-990")), pods: "a exit=143 deleted; b at=-990 " + lostPeer}, ""},
		"a delete well before it": {
			scene{owners: job(status("Suspended@-989")), pods: "a exit=143 deleted"}, "a:Unknown",
		},
		"a bug just before it": {scene{owners: job(status("Suspended@-999")), pods: "a exit"}, "a:Workload"},
		"a Job that was resumed since": {
			scene{owners: job("status: {startTime: " + at(-500) + "}"), pods: "a exit=143 deleted"}, "",
		},
		"a Job that is deleted": {
			scene{owners: job("metadata: {deletionTimestamp: " + at(-1000) + "}"), pods: "a deleted"}, "",
		},
		"a Job that has too many Pods": {
			scene{owners: owners(together), pods: "a deleted", events: "SuccessfulDelete job | Deleted pod: a"}, "",
		},
		"an operator that scales down": {scene{owners: owners(together), pods: "a deleted; b at=-9 exit",
			events: "DeletedWorkerPod job | Deleted Pod ns/a"}, "b:Workload"},
		"a follower of the second failure": {
			scene{owners: owners(together), pods: "a preempted; b at=-900 oom; c at=-890 exit"},
			"a:Infrastructure b:Workload+c"},
		"the failed Pod was removed at once": {
			scene{owners: job(status("Failed@-999")), pods: "a exit at=-997 deleted grace=0"}, "a:Workload",
		},
		"it exited only when the failed Job deleted it": {
			scene{owners: job(status("Failed@-1001")), pods: "a exit at=-997 deleted grace=0"}, "",
		},
		"a Job that ran out of time": {scene{owners: job(
			"status: {conditions: [{type: Failed, status: 'True', reason: DeadlineExceeded, " +
				"lastTransitionTime: " + at(-900) + "}]}"), pods: "a deleted"}, ""},
		"a delete that failed the Job": {scene{
			owners: job(status("FailureTarget@-999")), pods: "a running deleted; b running at=-999 deleted",
		}, "a:Unknown+b"},
		"a JobSet's leader has succeeded": {
			scene{owners: set(status("Completed@-1000")), pods: "a deleted; b at=-999 exit"}, "",
		},
		"a JobSet restarts twice": {scene{owners: set("status: {restarts: 2}"), pods: "a exit; b running at=-1002 deleted; " +
			"c " + attempt + "1 at=-900 preempted; d " + attempt + "1 running at=-899 deleted"},
			"a:Workload+b c:Infrastructure+d"},
		"a delete that made it restart": {
			scene{owners: set("status: {restarts: 1}"), pods: "a at=-1006 deleted; b exit"}, "a:Unknown+b",
		},

		"a queue preempts a sweep": {scene{owners: owners(sweep),
			pods:   "a deleted; b deleted; c at=-500 created at=-100 deleted",
			events: "Stopped job | " + preemption + "; Stopped job at=-100 | " + preemption},
			"a:Infrastructure+b c:Infrastructure"},
		"Kueue writes on a TrainJob only after its Pods have ended": {scene{
			owners: owners(ofSet, object("jobset.x-k8s.io JobSet set TrainJob train", status("Suspended@-1000"))),
			pods:   "a deleted; b deleted", events: "Stopped kind=TrainJob of=train at=-900 | " + preemption},
			"a:Infrastructure+b"},
		"only the Workload still says so": {scene{pods: "a deleted",
			owners: owners(together, object("kueue.x-k8s.io Workload w Job job",
				"status: {conditions: [{type: Evicted, status: 'True', message: "+
					preemption+", lastTransitionTime: "+at(-1000)+"}]}"))},
			"a:Infrastructure"},
		"the steps of a Workflow": {scene{
			owners: owners(object("argoproj.io Workflow w", "")), pods: "a owner=w preempted; b owner=w at=-990 exit",
		},
			"a:Infrastructure b:Workload"},
		"a server": {scene{owners: owners(object("apps StatefulSet s", "")), pods: "a owner=s preempted"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			all := workload.Read(c.input())
			if len(all) != 1 || describe(all[0].Incidents) != c.want {
				t.Errorf("%d workloads, and the first has %q, want %q", len(all), describe(all[0].Incidents), c.want)
			}
		})
	}
}

func TestWhenAnIncidentSettles(t *testing.T) {
	for name, c := range map[string]struct {
		scene
		at, settlesAt int
	}{
		"the cluster's fault is proved": {scene{pods: "a at=-9 preempted exit"}, -9, -9},
		"an agent may yet report":       {scene{pods: "a at=-9 oom; b running"}, -9, 26},
		"all have exited":               {scene{pods: "a at=-9 exit; b at=-8 exit"}, -9, 26},
		"a peer's node may be lost":     {scene{pods: "a at=-9 exit; b running"}, -9, 111},
		"only a replacement runs":       {scene{pods: "a at=-9 exit; b at=-8 created running"}, -9, 26},
		"a peer may be stopping slowly": {
			scene{pods: "a at=-9 exit; b running spec=terminationGracePeriodSeconds:_300"}, -9, 326,
		},
		"the culprit ended later": {scene{pods: "a at=-9 " + lostPeer + "; b at=-1 " + bug}, -9, 34},
		"a node may come back":    {scene{pods: "a running", nodes: "at=-9 silent"}, -9, 291},
	} {
		i := workload.Read(c.input())[0].Incidents[0]
		if !i.At.Equal(fixture.In(c.at)) || !i.SettlesAt.Equal(fixture.In(c.settlesAt)) {
			t.Errorf("%s: from %s to %s", name, i.At.Sub(fixture.Now), i.SettlesAt.Sub(fixture.Now))
		}
	}
}

func TestWhatAnIncidentCost(t *testing.T) {
	type lost = map[corev1.ResourceName]int64
	for name, c := range map[string]struct {
		pods string
		want lost
	}{
		"the culprit and a follower": {
			"a exit" + gpus + "; b at=-900 exit" + gpus + "; c running" + gpus, lost{"nvidia.com/gpu": 8 * (2000 + 2100)},
		},
		"a Pod that outlasts its grace period": {"a running preempted" + gpus, lost{"nvidia.com/gpu": 8 * 2000}},
		"a share of a GPU":                     {"a exit annotation=gpu-fraction:0.25", lost{"gpu-fraction": 500}},
		"claims":                               {"a exit spec=resourceClaims:_[{name:_x},_{name:_y}]", lost{"claims": 4000}},
		"no device": {
			"a exit holds=cpu:8 holds=example.com/none:0 annotation=gpu-fraction:half", nil,
		},
		"the most that is believed": {
			"a exit holds=example.com/a:1M holds=example.com/b:1000001", lost{"example.com/a": 2e9},
		},
	} {
		if diff := cmp.Diff(c.want,
			workload.Read(scene{pods: c.pods}.input())[0].Incidents[0].LostDeviceSeconds); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestTheBlameOfAWholeWorkload(t *testing.T) {
	const ignoring = "podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}"
	const failing = "podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [1]}}]}"
	const preemptedThenBug = "a preempted exit=143; b at=-900 created at=-800 exit"
	for name, c := range map[string]struct {
		spec, pods, nodes string
		want              cause.Blame
	}{
		"all is well": {"", "a running", "ready", ""},
		"two bugs": {
			"backoffLimit: 1", "a exit; b at=-900 created at=-800 exit", "ready", cause.Workload,
		},
		"a bug, and then a preemption": {
			"backoffLimit: 1", "a exit; b at=-900 created at=-800 preempted exit", "ready", cause.Unknown,
		},
		"a preemption that the Job ignored": {"backoffLimit: 0, " + ignoring, preemptedThenBug, "ready", cause.Workload},
		"a rule has failed the Job":         {failing, preemptedThenBug, "ready", cause.Workload},
		"a stall holds it up":               {"", "a preempted exit; b waiting=InvalidImageName", "ready", cause.Workload},
		"the node was not checked":          {"backoffLimit: 0", "a exit", "", cause.Unknown},
	} {
		if got := workload.Read(scene{
			owners: owners(fixture.Job(c.spec, "")), pods: c.pods, nodes: c.nodes,
		}.input())[0].Blame; got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}
