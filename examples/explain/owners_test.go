package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func ownedBy(kind, name string) string {
	return fmt.Sprintf("ownerReferences: [{kind: %s, name: %s, uid: %[2]s, controller: true}]", kind, name)
}

func object(kind, name, metadata, rest string) string {
	return fmt.Sprintf("{kind: %s, metadata: {name: %s, uid: %[2]s, namespace: ml, %s}, %s}", kind, name, metadata, rest)
}

func holds(conditionType, rest string) string {
	return fmt.Sprintf("{type: %s, status: 'True', lastTransitionTime: %s, %s}", conditionType, at("10:20:00"), rest)
}

func withMetadata(pod, fields string) string {
	return strings.Replace(pod, "namespace: ml,", "namespace: ml, "+fields+",", 1)
}

func event(kind, name, reason, clock, message string) string {
	return fmt.Sprintf("{kind: Event, involvedObject: {kind: %s, namespace: ml, "+
		"name: %s, uid: %[2]s}, reason: %s, lastTimestamp: %s, message: %q}",
		kind, name, reason, at(clock), message)
}

func TestOwnersAndQueues(t *testing.T) {
	deleted := "deletionTimestamp: " + at("10:20:30") + ", deletionGracePeriodSeconds: 30"
	worker := withMetadata(podOf("Job", "w", "w-0", "n1", "phase: Running"), deleted)
	ofSet := func(metadata, rest string) string { return job("w", ownedBy("JobSet", "set")+", "+metadata, rest) }
	set := func(rest string) string { return object("JobSet", "set", "", rest) }
	orphan := strings.Replace(worker, "labels: {",
		"labels: {jobset.sigs.k8s.io/jobset-name: set, jobset.sigs.k8s.io/jobset-uid: set, ", 1)
	queued := job("j", "labels: {kueue.x-k8s.io/queue-name: team}", "spec: {suspend: true}")
	workload := func(of, status string) string {
		return object("Workload", "wl", "ownerReferences: [{uid: "+of+"}]", "spec: {queueName: team}, status: {"+status+"}")
	}
	refused := func(message string) string {
		return "conditions: [{type: QuotaReserved, status: 'False', message: " + message + "}]"
	}
	restarted := "status: {restarts: 1, conditions: [" + holds("RestartingJobSet",
		"message: 'restart (first failed job: w1)'") + "]}"
	noFailure := []string{"audit log", "counted", "fault"}
	for name, c := range map[string]struct {
		input         string
		want, wantNot []string
	}{
		"a JobSet restarts": {list(set(restarted), ofSet("deletionTimestamp: "+at("10:20:00"), "spec: {}"), worker),
			[]string{"is restarting", "restarted 1 time", "the Job w1 failed first", "stopped by its owner"}, noFailure},
		"its old Job is gone already": {
			list(set(restarted), orphan), []string{"is restarting", "stopped by its owner"}, noFailure,
		},
		"a JobSet succeeds": {list(set("status: {conditions: ["+holds("Completed", "")+"]}"), ofSet("", "spec: {}"), worker),
			[]string{"The JobSet has succeeded"}, []string{"Count"}},
		"a JobSet is suspended": {list(set("spec: {suspend: true}"),
			ofSet("", "spec: {suspend: true}"), worker), []string{"JobSet is suspended"}, noFailure},
		"somebody else deletes a Pod": {list(set("status: {}"), ofSet("", "spec: {}"), worker), []string{
			"audit log",
		}, []string{"stopped by its owner"}},
		"a JobSet waits without Jobs": {list(set("spec: {suspend: true}"),
			workload("set", refused("insufficient unused quota"))),
			[]string{"queue team: insufficient unused quota", "Wait until other work"}, []string{"Skipped"}},
		"a Job that can never fit": {list(queued, workload("j", refused("insufficient quota for cpu"))), []string{
			"waiting will not help",
		}, []string{"describe"}},
		"an admission check": {list(queued,
			workload("j", "admissionChecks: [{name: capacity, state: Pending, message: asked}]")),
			[]string{"admission check capacity is Pending: asked."}, nil},
		"an eviction whose Events have expired": {
			list(queued, workload("j", "requeueState: {requeueAt: "+at("10:40:00")+
				"}, conditions: ["+holds("Evicted", "reason: Preempted, message: room")+"]")),
			[]string{"evicted it with the reason Preempted: room.", "again at 2026-01-10 10:40:00"}, nil},
		"a kind that is not known": {list(object("Sweep", "s", "", "status: {phase: Running}"),
			podOf("Sweep", "s", "p", "n1", "phase: Running")),
			[]string{"How a Sweep finishes is not known"}, nil},
		"a node under pressure": {list(plainJob,
			object("Node", "n1", "", "status: {conditions: ["+holds("DiskPressure", "")+"]}")),
			[]string{"Node n1 reports DiskPressure"}, nil},
		"no Nodes to check": {list(plainJob, podOf("Job", "j", "p", "n1", exited(1, "10:20:00", ""))),
			[]string{"looks like the workload's fault, but the node n1 could not be checked"}, nil},
		"attempts, of which one is gone": {list(job("j", "", "status: {failed: 1, active: 1}"),
			podOf("Job", "j", "a-later", "n2", "phase: Running"),
			event("Job", "j", "SuccessfulCreate", "09:00:00", "Created pod: z-first"), event("Pod",
				"z-first", "Scheduled", "09:00:00", "assigned ml/z-first to n1"),
			event("Pod", "z-first", "Preempted", "09:59:00", "by another")),
			[]string{"z-first Preempted, gone Infrastructure n1 09:00:00 09:59:00 a-later Running - n2 10:00:00"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			stdout, stderr, _ := explainOn(c.input)
			checkHas(t, stdout+stderr, c.want...)
			if i := slices.IndexFunc(c.wantNot, func(text string) bool { return strings.Contains(stdout, text) }); i >= 0 {
				t.Errorf("%q is in:\n%s", c.wantNot[i], stdout)
			}
		})
	}
}

func TestExitCodeByBlame(t *testing.T) {
	node, noRetries := object("Node", "n1", "", "spec: {}"), job("j", "", "spec: {backoffLimit: 0}")
	crashed, refused := podOf("Job", "j", "p", "n1", exited(1, "10:20:00", "")), "phase: Failed, reason: OutOfcpu"
	cronJob := func(succeededAt string) string {
		return object("CronJob", "c", "",
			"status: {lastScheduleTime: "+at("10:00:00")+", lastSuccessfulTime: "+at(succeededAt)+"}")
	}
	server := object("StatefulSet", "db", "generation: 1", "spec: {selector: {matchLabels: {app: db}}}, "+
		"status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, currentRevision: h, updateRevision: h}")
	replicaSet := object("ReplicaSet", "web-h", "labels: {pod-template-hash: h}, "+ownedBy("Deployment", "web"),
		"spec: {replicas: 1}, status: {replicas: 1}")
	deployment := object("Deployment", "web", "", "spec: {selector: {matchLabels: {app: web-h}}}, "+
		"status: {replicas: 1, updatedReplicas: 1, conditions: ["+
		holds("Progressing",
			`reason: NewReplicaSetAvailable, message: 'ReplicaSet "web-h" has successfully progressed.'`)+"]}")
	for name, c := range map[string]struct {
		input string
		want  int
	}{
		"nothing has failed":         {list(plainJob, node), 0},
		"a bug":                      {list(noRetries, crashed, node), 10},
		"a bug, if its node is well": {list(noRetries, crashed), 12},
		"the cluster's fault":        {list(noRetries, podOf("Job", "j", "p", "n1", refused)), 11},
		"one of each": {
			list(noRetries, crashed, node, job("k", "", "spec: {backoffLimit: 0}"), podOf("Job", "k", "q", "n1", refused)), 12,
		},
		"a stuck Pod":                 {list(plainJob, podOf("Job", "j", "p", "n1", waiting("InvalidImageName"))), 10},
		"a run whose Job is gone":     {cronJob("09:00:00"), 12},
		"a success whose Job is gone": {cronJob("10:05:00"), 0},
		"a rollout that is under way": {list(server, node), 0},
		"a Deployment whose Pods crash": {
			list(deployment, replicaSet, podOf("ReplicaSet", "web-h", "new", "n1", crashing), node), 10,
		},
		"an owner that tries again": {list(object("AppWrapper", "wrap", "", "status: {phase: Resetting}"),
			object("JobSet", "set", ownedBy("AppWrapper", "wrap"), "status: {conditions: ["+holds("Failed", "")+"]}"),
			job("j", ownedBy("JobSet", "set"), "spec: {backoffLimit: 0}"), crashed), 0},
	} {
		if stdout, stderr, got := explainOn(c.input, "-exit-blame"); got != c.want {
			t.Errorf("%s: %d, want %d\n%s%s", name, got, c.want, stdout, stderr)
		}
	}
}

func TestWhatAFailureCost(t *testing.T) {
	pod := strings.Replace(podOf("Job", "j", "p", "n1", "startTime: "+at("10:00:00")+", "+exited(1, "10:20:00", "")),
		"{name: main}", "{name: main, resources: {limits: {nvidia.com/gpu: 8}}}", 1)
	type cost struct {
		Devices    map[string]int
		RunSeconds int
	}
	type told struct {
		LostDeviceSeconds map[string]int
		Pods              []cost
	}
	var got struct{ Jobs []told }
	stdout, _, _ := explainOn(list(plainJob, pod), "-o", "json")
	must(0, json.Unmarshal([]byte(stdout), &got))
	if diff := cmp.Diff([]told{{map[string]int{"nvidia.com/gpu": 9600}, []cost{
		{map[string]int{"nvidia.com/gpu": 8}, 1200},
	}}}, got.Jobs); diff != "" {
		t.Error(diff)
	}
}

func TestManyLikeJobsAreToldOnce(t *testing.T) {
	for owner, want := range map[string][]string{
		"":                       {"In trouble: 100 of 300 workloads. The others: 200 running", "ml job/j3 Failed ExitCode", "99 more Jobs"},
		ownedBy("JobSet", "set"): {"99 more Jobs", "199 more Jobs"},
	} {
		var objects []string
		for i := range 300 {
			name, status := fmt.Sprint("j", i), "phase: Running"
			if i%3 == 0 {
				status = exited(1, "10:20:00", "")
			}
			objects = append(objects,
				job(name, owner, "spec: {backoffLimit: 0, template: {spec: {containers: [{name: main, image: app}]}}}"),
				podOf("Job", name, name+"-p", fmt.Sprint("n", i), status))
		}
		stdout, _, _ := explainOn(list(objects...))
		checkHas(t, stdout, want...)
		if wide, _, _ := explainOn(list(objects...), "-o", "wide"); strings.Count(stdout, "\n") > 100+20 ||
			strings.Count(wide, "Job ml/") != 300 {
			t.Errorf("%d Jobs under -o wide, and otherwise:\n%s", strings.Count(wide, "Job ml/"), stdout)
		}
	}
}
