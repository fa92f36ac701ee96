package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// These make objects in YAML's flow style. The time of the report is 10:30:00.

func list(objects ...string) string { return "[" + strings.Join(objects, ",\n") + "]" }

func at(clock string) string { return "'2026-01-10T" + clock + "Z'" }

func job(name, metadata, rest string) string {
	return fmt.Sprintf("{kind: Job, metadata: {name: %s, uid: %[1]s, namespace: ml, %s}, %s}", name, metadata, rest)
}

func podOf(kind, owner, name, node, status string) string {
	return fmt.Sprintf(
		`{kind: Pod, metadata: {name: %s, uid: %[1]s, namespace: ml, creationTimestamp: %s, finalizers: [batch.kubernetes.io/job-tracking],
		labels: {app: %s, pod-template-hash: h, controller-revision-hash: h}, ownerReferences: [{kind: %s, name: %[3]s, uid: %[3]s, controller: true}]},
		spec: {nodeName: %[5]s, restartPolicy: Never, containers: [{name: main}]}, status: {%s}}`,
		name, at("10:00:00"), owner, kind, node, status)
}

func exited(code int, clock, rest string) string {
	phase := map[bool]string{true: "Succeeded", false: "Failed"}[code == 0]
	return fmt.Sprintf("phase: %s, containerStatuses: [{name: main, "+
		"state: {terminated: {exitCode: %d, startedAt: %s, finishedAt: %s, %s}}}]",
		phase, code, at("10:00:05"), at(clock), rest)
}

func waiting(reason string) string {
	return fmt.Sprintf(
		`phase: Pending, startTime: %s, conditions: [{type: PodReadyToStartContainers, status: 'False', lastTransitionTime: %[1]s}],
		containerStatuses: [{name: main, state: {waiting: {reason: %s}}}]`, at("10:00:00"), reason)
}

var (
	plainJob    = job("j", "", "status: {active: 1}")
	lacksVolume = podOf("Job", "j", "p", "n1", waiting("ContainerCreating"))
	crashing    = `phase: Running, containerStatuses: [{name: main, restartCount: 4, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 2}}}]`
	noSecret    = `'MountVolume.SetUp failed for volume "v" : secret "creds" not found'`
)

func TestAnswers(t *testing.T) {
	inSet := "labels: {jobset.sigs.k8s.io/jobset-name: set}"
	ofCron := func(clock string) string {
		return "creationTimestamp: " + at(clock) +
			", ownerReferences: [{kind: CronJob, name: nightly, uid: c, controller: true}]"
	}
	ended := func(how string) string { return "status: {conditions: [{type: " + how + ", status: 'True'}]}" }
	boundAt := func(clock string) string {
		return podOf("Job", "j", "p", "n1",
			"phase: Pending, conditions: [{type: PodScheduled, status: 'True', lastTransitionTime: "+at(clock)+"}]")
	}
	drainedAt := func(clock string) string {
		return podOf("Job", "j", "p", "n1", exited(0, "10:20:00", "")+
			", conditions: [{type: DisruptionTarget, status: 'True', reason: EvictionByEvictionAPI, lastTransitionTime: "+
			at(clock)+"}]")
	}
	withHelper := func(done, running string) string {
		return podOf("Job", "j", "p", "n1",
			"phase: Running, containerStatuses: [{name: "+done+", state: {terminated: {finishedAt: "+at("10:10:00")+
				"}}}, {name: "+running+", state: {running: {}}}]")
	}
	cronJob := func(spec, status string) string {
		return "{kind: CronJob, metadata: {name: nightly, namespace: ml, uid: c}, spec: {schedule: '@daily', " +
			spec + "}, status: {" + status + "}}"
	}
	eventOn := func(kind, uid, reason, clock, message string) string {
		return fmt.Sprintf(
			"{kind: Event, involvedObject: {kind: %s, namespace: ml, uid: %s}, reason: %s, lastTimestamp: %s, message: %s}",
			kind, uid, reason, at(clock), message)
	}
	ranAtNine := "lastScheduleTime: " + at("09:00:00")
	var onBadNode []string
	for i := range 12 {
		name := fmt.Sprint("j", i)
		pod := podOf("Job", name, "p"+name, map[bool]string{true: "bad", false: "good"}[i < 6],
			exited(map[bool]int{true: 1}[i < 6], "10:00:09", ""))
		onBadNode = append(onBadNode, job(name, "", "spec: {backoffLimit: 0}"),
			strings.Replace(pod, "{name: main}", "{name: main, image: "+name+"}", 1))
	}
	unschedulable := podOf("Job", "j", "p", "''", "conditions: [{type: PodScheduled, status: 'False', message: '"+
		strings.Repeat("1 Insufficient x, ", 40)+"1 in the end. preemption: no'}]")
	missingSecret := []string{
		"Pod p is stuck because a volume cannot be mounted, which is the workload's fault",
		"with no time limit", "give up* usual time limit", `"creds" not found`,
	}
	for name, c := range map[string]struct {
		input         string
		want, wantNot []string
	}{
		"no Events": {list(plainJob, lacksVolume), []string{
			"nothing proves whose fault", "has no events", "kubectl get jobs,pods,events,nodes -n ml -o json | explain",
		}, nil},
		"a core Event": {list(plainJob, lacksVolume,
			`{kind: Event, involvedObject: {kind: Pod, namespace: ml, name: p, uid: p}, type: Warning, reason: FailedMount, lastTimestamp: `+
				at("10:29:00")+`, message: `+noSecret+`}`),
			missingSecret, []string{"kubectl get"}},
		"an Event of events.k8s.io": {list(plainJob, lacksVolume,
			`{kind: Event, apiVersion: events.k8s.io/v1, regarding: {kind: Pod, namespace: ml, name: p, uid: p}, type: Warning, reason: FailedMount, deprecatedLastTimestamp: `+at("10:29:00")+`, note: `+noSecret+`}`),
			missingSecret, []string{"Skipped"}},
		"a dead Node": {list(plainJob, podOf("Job", "j", "p", "n1", "phase: Running"),
			`{kind: Node, metadata: {name: n1}, status: {conditions: [{type: Ready, status: Unknown, lastTransitionTime: `+
				at("10:25:00")+`}]}}`),
			[]string{"Node n1 has stopped answering. Job", "the node n1 was lost, " +
				"which is the cluster's fault", "Check the node n1"}, nil},
		"a deadline": {list(job("j", "", "spec: {activeDeadlineSeconds: 3600}, status: {startTime: "+at("10:00:00")+"}"),
			lacksVolume),
			[]string{"until the Job's deadline at 2026-01-10 11:00:00 UTC."}, nil},
		"a quota": {list(job("j", "", "status: {}"),
			`{kind: Event, involvedObject: {kind: Job, namespace: ml, name: j, uid: j}, type: Warning, reason: FailedCreate, lastTimestamp: `+
				at("10:29:00")+`, message: 'Error creating: pods "j-x" is forbidden: exceeded quota: gpu'}`),
			[]string{"The Job lacks Pods because the API server refuses them", "exceeded quota: gpu"}, nil},
		"a Job without its Pods": {job("j", "", "spec: {parallelism: 4}, status: {active: 3, succeeded: 1}"), []string{
			"j: Running", "3 active", "has no pods",
		}, nil},
		"a gang": {list(job("j", "", "spec: {parallelism: 3, completions: 3, backoffLimit: 0}"),
			podOf("Job", "j", "a", "n1", exited(1, "10:20:09",
				"")), podOf("Job", "j", "b", "n1", exited(137, "10:20:00", "reason: OOMKilled")),
			podOf("Job", "j", "c", "n1", exited(1, "10:20:09", ""))),
			[]string{"Pod b failed because the container main ran out of memory", "Another 2 Pods failed too"}, nil},
		"Pods that take turns are no gang": {list(job("j", "", "spec: {parallelism: 2, completions: 9}"),
			podOf("Job", "j", "a", "n1", exited(1, "10:20:09", "")), podOf("Job", "j", "b", "n1", exited(2, "10:20:00", ""))),
			[]string{"Pod b failed", "has counted 2 failures of the 6 that are allowed"}, []string{"follower"}},
		"a JobSet": {list(job("driver", inSet, "spec: {backoffLimit: 0}"),
			job("workers", inSet, "spec: {backoffLimit: 0}"), podOf("Job", "driver",
				"d", "n1", exited(1, "10:20:09", "")), podOf("Job", "workers",
				"w", "n1", exited(137, "10:20:00", "reason: OOMKilled"))),
			[]string{
				"JobSet ml/set Pod w failed because", "Pod d failed too, but is probably only a follower",
				"Its Pods probably failed only because Pod w",
			}, []string{"kubectl logs"}},
		"a CronJob": {list(job("z-old", ofCron("08:00:00"), ended("Complete")),
			job("a-new", ofCron("09:00:00"), ended("Failed, reason: DeadlineExceeded")), cronJob("", "")),
			[]string{"CronJob ml/nightly " +
				"Its latest run is a-new.", "ran past its deadline"}, []string{"z-old", "Skipped"}},
		"one Job of a CronJob": {job("z-old", ofCron("08:00:00"), ended("Complete")), []string{
			"z-old: Succeeded",
		}, []string{"latest"}},
		"a later Job is missing": {list(job("z-old", ofCron("08:00:00"), ended("Complete")), cronJob("", ranAtNine)),
			[]string{"scheduled for 2026-01-10 09:00:00 UTC"}, []string{"latest"}},
		"an older run": {list(job("j", ofCron("08:00:00"), ended("Failed")),
			podOf("Job", "j", "p", "n1", exited(7, "10:20:00", "")),
			job("new", ofCron("09:00:00"), ended("Complete"))),
			[]string{"Earlier run ml/j: Failed Pod p failed because the container main exited with code 7"},
			[]string{"EFFECT"}},
		"runs are skipped": {list(cronJob("concurrencyPolicy: Forbid", ranAtNine+", active: [{name: j}]"),
			eventOn("CronJob", "c", "JobAlreadyActive", "10:00:00", "Not starting")),
			[]string{"Its runs are being skipped", "Job j is still active."}, nil},
		"runs would be skipped": {cronJob("concurrencyPolicy: Forbid", ranAtNine+", active: [{name: j}]"), []string{
			"no run starts while Job j is active",
		}, nil},
		"they no longer are": {
			list(cronJob("", ranAtNine), eventOn("CronJob", "c", "MissSchedule", "08:00:00", "m")), nil, []string{"skipped"},
		},
		"a bad time zone": {list(cronJob("", ""), eventOn("CronJob", "c", "UnknownTimeZone", "10:00:00", "Mars")), []string{
			"timeZone is not known", "Mars",
		}, nil},
		"a suspended CronJob":    {cronJob("suspend: true", ""), []string{"It is suspended"}, nil},
		"a CronJob with no runs": {cronJob("", ""), []string{"No run has been scheduled yet", "@daily"}, nil},
		"a suspect node": {list(onBadNode...), []string{
			"Node bad has failed 6 of its last 6 Pods", "The same goes for 5 more Jobs: ml/j1, ml/j2",
		}, []string{"Job ml/j1:"}},
		"another owner": {list(podOf("PyTorchJob", "llama", "a", "n1", exited(1, "10:20:09", "")),
			podOf("PyTorchJob", "llama", "b", "n1",
				exited(137, "10:20:00", "reason: OOMKilled")), "{kind: PyTorchJob, metadata: {name: llama, uid: llama}}"),
			[]string{"PyTorchJob llama Pod b failed", "a follower"}, []string{"no Job", "Skipped"}},
		"a mistake in the policy": {job("j", "",
			"spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: "+
				"DisruptionTaget}]}]}}"), []string{"Warning: podFailurePolicy[0] waits for"}, nil},
		"a scheduler's long message": {
			list(plainJob, unschedulable), []string{"1 in the end."}, []string{"...", "preemption"},
		},
		"objects from the future": {list(plainJob, podOf("Job", "j", "p", "n1", exited(1, "10:31:00", ""))),
			[]string{"changed as late as 2026-01-10T10:31:00Z"}, nil},
		"a Pod with no status": {list(plainJob, podOf("Job", "j", "p", "n1", "")),
			[]string{"leaves out 1 Pod with no status, such as ml/p"}, []string{"fault"}},
		"a Job that was seen deleted": {list("{type: DELETED, object: "+plainJob+"}", lacksVolume),
			[]string{"deleted before it had finished"}, []string{"keep waiting"}},
		"after it had completed": {list("{type: DELETED, object: "+plainJob+"}",
			eventOn("Job", "j", "Completed", "10:20:00", "m")),
			[]string{"j: Succeeded"}, []string{"deleted before"}},
		"restarts, and then the Job's own delete": {list(job("j", "", ended("FailureTarget, reason: BackoffLimitExceeded")),
			strings.Replace(podOf("Job", "j", "p", "n1",
				"phase: Running, containerStatuses: [{name: main, restartCount: 3, state: {running: {}}, "+
					"lastState: {terminated: {exitCode: 2}}}]"), "uid: p,", "uid: p, deletionTimestamp: "+at("10:29:00")+",", 1)),
			[]string{"the container main keeps exiting with code 2"}, []string{"audit log"}},
		"a Pod that was counted and then seen deleted": {list(job("j", "", "status: {failed: 1}"),
			"{type: DELETED, object: "+podOf("Job", "j", "p", "n1", exited(1, "10:20:00", ""))+"}"),
			[]string{"Pod p failed", "0 succeeded, 1 failed"}, nil},
		"a long message": {list(plainJob, podOf("Job", "j", "p", "n1",
			exited(1, "10:20:00", "message: "+strings.Repeat("frame ", 200)+"the real cause"))),
			[]string{"frame the real cause"}, nil},
		"a Pod bound just now": {list(plainJob, boundAt("10:29:56")), []string{
			"Pod p is starting",
		}, []string{"What to try", "STUCK"}},
		"a Pod bound long ago": {list(plainJob, boundAt("10:20:00")), []string{
			"stuck because the node n1 has reported nothing", "10m", "has no nodes",
		}, nil},
		"a drain answered with 0": {list(plainJob, drainedAt("10:19:59")), []string{
			"Warning: Pod p counts as succeeded only because",
		}, nil},
		"a drain after the work": {list(plainJob, drainedAt("10:20:06")), []string{"Succeeded"}, []string{"Warning"}},
		"a helper that lives on": {list(plainJob, withHelper("main", "proxy")),
			[]string{"Warning: Pod p has finished its work, but the container proxy keeps it running"}, nil},
		"a helper that is done": {list(plainJob, withHelper("proxy", "main")), []string{
			"The Job is running",
		}, []string{"Warning"}},
		"a Pod of a StatefulSet": {podOf("StatefulSet", "db", "db-0", "n1", exited(1, "10:20:00", "")), []string{
			"Pods that belong to no Job", "ml/db-0 ExitCode",
		}, []string{"Count"}},
		"a Pod of an absent Job": {podOf("Job", "j", "p", "n1", exited(1, "10:20:00", "")), []string{
			"Pods whose Job was not found", "ml/p counted", "has no jobs",
		}, nil},
		"a Deployment without its ReplicaSets": {list(
			`{kind: Deployment, metadata: {name: web, namespace: ml, uid: d}, spec: {selector: {matchLabels: {app: web-h}}}, status: {replicas: 1, updatedReplicas: 1}}`, podOf("ReplicaSet", "web-h", "new", "n1", crashing)),
			[]string{
				"(RolloutInProgress) Pod new", "the container main keeps exiting", "kubectl logs new -n ml -c main --previous",
			}, []string{
				"CurrentReplicaSetMissing", "no Job",
			}},
		"a StatefulSet": {list(
			`{kind: StatefulSet, metadata: {name: db, namespace: ml, uid: db}, spec: {selector: {matchExpressions: [{key: app, operator: In, values: [db]}]}}, status: {replicas: 1, updateRevision: h}}`, podOf("StatefulSet", "db", "db-0", "n1", crashing)),
			[]string{"StatefulSet ml/db: rollout not done", "keeps exiting"}, []string{"no Job"}},
		"a DaemonSet without its revisions": {`{kind: DaemonSet, metadata: {name: agent, namespace: ml, uid: a}, spec: {selector: {}}, status: {currentNumberScheduled: 1}}`,
			[]string{
				"None of its Pods was found", "kubectl get daemonsets,controllerrevisions,pods,events,nodes -n ml",
			}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			stdout, stderr, _ := explainOn(c.input)
			checkHas(t, stdout+stderr, c.want...)
			for _, text := range c.wantNot {
				if strings.Contains(stdout, text) {
					t.Errorf("%q is in:\n%s", text, stdout)
				}
			}
		})
	}
}

func TestExitStatus(t *testing.T) {
	failed := podOf("PyTorchJob", "llama", "a", "n1", exited(1, "10:20:09", ""))
	owner := func(status string) string {
		return "{kind: PyTorchJob, metadata: {name: llama, uid: llama}, status: {" + status + "}}"
	}
	run := func(name, clock, how string) string {
		return job(name, "creationTimestamp: "+at(clock)+", ownerReferences: [{kind: CronJob, name: c}]",
			"status: {conditions: [{type: "+how+", status: 'True'}]}")
	}
	for input, want := range map[string]int{
		list(plainJob, lacksVolume): 0,
		list(plainJob, podOf("Job", "j", "p", "n1", waiting("InvalidImageName"))):                              3,
		list(plainJob, podOf("Job", "j", "p", "n1", exited(1, "10:20:09", ""))):                                0,
		list(job("j", "", "spec: {backoffLimit: 0}"), podOf("Job", "j", "p", "n1", exited(1, "10:20:09", ""))): 3,
		list(run("a", "08:00:00", "Failed"), run("b", "09:00:00", "Complete")):                                 0,
		list(run("a", "09:00:00", "Failed"), run("b", "08:00:00", "Complete")):                                 3,
		failed: 3,
		list(failed, owner("conditions: [{type: Restarting, status: 'True'}]")): 0,
		list(owner("conditions: [{type: Failed, status: 'True'}]"), strings.Replace(lacksVolume, "kind: Job, name: j, uid: j",
			"kind: PyTorchJob, name: llama, uid: llama", 1)): 3,
		"{kind: Deployment, metadata: {name: web}, spec: {selector: {}}, status: {conditions: [{type: " +
			"Progressing, status: 'False', reason: ProgressDeadlineExceeded}]}}": 3,
	} {
		_, stderr, plain := explainOn(input)
		if _, _, got := explainOn(input, "-exit-status"); got != want || plain != 0 {
			t.Errorf("%s: %d, and %d without the flag. %s", input, got, plain, stderr)
		}
	}
}

func TestJSONOfAStuckPod(t *testing.T) {
	type pod struct {
		Name, Node, Reason, Advice string
		UID, Phase                 string
		Labels                     map[string]string
		Cause                      cause.Kind
		StuckSeconds               int
	}
	var got struct{ Jobs []struct{ Pods []pod } }
	stdout, _, _ := explainOn(list(plainJob, podOf("Job", "j", "p", "n1", waiting("InvalidImageName"))), "-o", "json")
	must(0, json.Unmarshal([]byte(stdout), &got))
	if diff := cmp.Diff([]pod{{"p", "n1", "InvalidImageName", "Correct the image name.", "p", "Pending", map[string]string{
		"app": "j", "pod-template-hash": "h", "controller-revision-hash": "h",
	}, cause.InvalidImageName, 1800}}, got.Jobs[0].Pods); diff != "" {
		t.Error(diff)
	}
}

func TestJSONOfATimeBeyondTheYear9999(t *testing.T) {
	input := job("j", "", "spec: {ttlSecondsAfterFinished: 86400}, status: {conditions: [{type: "+
		"Complete, status: 'True', lastTransitionTime: '9999-12-31T23:00:00Z'}]}")
	stdout, stderr, _ := explainOn(input, "-o", "json", "-now", "9999-12-31T23:59:59-05:00")
	checkHas(t, stdout+stderr, `"expiresAt": "9999-12-31T23:59:59Z"`, `"now": "9999-12-31T23:59:59Z"`)
}

func TestManyPodsAreGroupedByWhatWentWrong(t *testing.T) {
	objects := []string{job("j", "", "spec: {parallelism: 2000, completions: 2000, backoffLimit: 99}")}
	for i := range 2000 {
		node, status := fmt.Sprint("node-", i%100), "phase: Running"
		if i%100 == 7 {
			status = exited(1, "10:20:00", fmt.Sprintf("message: 'rank %d: uncorrectable ECC error'", i))
		} else if i < 3 {
			status = exited(1, "10:21:00", "message: ValueError")
		}
		objects = append(objects, podOf("Job", "j", fmt.Sprint("p", i), node, status))
	}
	stdout, _, _ := explainOn(list(objects...))
	checkHas(t, stdout, "20 counted backoffLimit ExitCode in main (exit 1) Unknown node-7",
		"3 counted backoffLimit ExitCode in main (exit 1) Workload 3 nodes",
		"p0 and 2 more: ValueError", "The node node-7 has 20 of the 23 Pods that are in trouble", "1977 - - Running")
	if lines := strings.Count(stdout, "\n"); lines > 25 || strings.Contains(stdout, "follower") {
		t.Errorf("%d lines:\n%s", lines, stdout)
	}
	var got struct{ Jobs []struct{ Pods []struct{} } }
	stdout, _, _ = explainOn(list(objects...), "-o", "json")
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || len(got.Jobs[0].Pods) != 2000 {
		t.Errorf("%v in %.300s", err, stdout)
	}
}

// terminal is written to like any buffer, but says that it is a character device.
type terminal struct{ strings.Builder }

func (*terminal) Stat() (fs.FileInfo, error) { return os.Stat(os.DevNull) }

func TestColour(t *testing.T) {
	t.Setenv("TERM", "xterm")
	for noColour, want := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", noColour)
		var out terminal
		run([]string{sampleFile}, nil, &out, os.Stderr)
		if got := strings.Contains(out.String(), "\x1b[1;31mJob ml/train: Failed"); got != want {
			t.Errorf("with NO_COLOR=%q: %q", noColour, out.String())
		}
	}
}
