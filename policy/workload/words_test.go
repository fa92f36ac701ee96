package workload_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/workload"
)

func TestWhatIsSaidOfAWorkload(t *testing.T) {
	const queued = "metadata: {labels: {kueue.x-k8s.io/queue-name: team}}, spec: {suspend: true}"
	waits := func(status string) []runtime.Object {
		return owners(object("batch Job job", queued),
			object("kueue.x-k8s.io Workload w Job job", "spec: {queueName: team}, status: {"+status+"}"))
	}
	refused := func(message string) []runtime.Object {
		return waits("conditions: [{type: QuotaReserved, status: 'False', message: " + message + "}]")
	}
	cron := func(spec, status string) []runtime.Object {
		return owners(object("batch CronJob c", "spec: {schedule: '@daily', "+spec+"}, status: {"+status+"}"))
	}
	ran, onCron := "lastScheduleTime: "+at(-2000), " kind=CronJob of=c"
	set := func(fields string) []runtime.Object {
		return owners(object("batch Job job JobSet set", ""), object("jobset.x-k8s.io JobSet set", fields))
	}
	for name, c := range map[string]struct {
		scene
		want string
	}{
		"a RayJob's message": {scene{owners: owners(object("ray.io RayJob r",
			"status: {jobDeploymentStatus: Failed, message: 'empty, password=sesame'}"))},
			`^False The RayJob has failed \(jobDeploymentStatus=Failed\). Its status says: empty, password=\*\*\*`},
		"Pods that were cleaned up": {scene{events: "ExitedWithCode kind=PyTorchJob of=t | Pod: w-0 exited with code 1",
			owners: owners(object("kubeflow.org PyTorchJob t",
				"status: {conditions: [{type: Failed, status: 'True', message: 1 Worker failed}]}"))},
			"says: 1 Worker failed. Its Event ExitedWithCode says: Pod: w-0"},
		"a Pod that shows why needs no more": {scene{
			pods: "a owner=t oom", owners: owners(object("kubeflow.org PyTorchJob t", "status: {message: hm}")),
		},
			`ran out of memory[^:]*$`},
		"all is well": {scene{pods: "a owner=t running", owners: owners(object("x Sweep t", "status: {phase: Running}"))},
			`^True The Sweep has not finished \(phase=Running\). Nothing is wrong`},
		"no Pod yet":                 {scene{owners: owners(object("ray.io RayJob r", ""))}, "^Unknown It has no Pod"},
		"an owner that is not given": {scene{pods: "a succeeded"}, "^True Its work has succeeded"},
		"a Pod that is starting": {
			scene{owners: set(""), pods: "a at=-1 created"}, "^Unknown The JobSet goes on. Pod a is starting",
		},
		"the next attempt is stuck": {
			scene{owners: set(""), pods: "a exit; b at=-900 created waiting=InvalidImageName"}, "Pod b is stuck",
		},
		"the last of two attempts": {scene{owners: set(
			status("Failed")), pods: "a exit; b at=-990 created at=-980 oom"}, "^False The JobSet has failed. Pod b"},
		"the first of two failures": {scene{owners: owners(object("argoproj.io Workflow w", "")),
			pods: "a owner=w at=-1061 exit; b owner=w exit; c owner=w at=-940 exit"}, "Pod b failed"},
		"a part's Pods are refused": {
			scene{owners: set(""), events: "FailedCreate job | exceeded quota"}, "^False .*In the Job job: The Job lacks Pods",
		},
		"a JobSet's restarts": {scene{events: "Restart kind=JobSet of=set | restart (first failed job: w-1)",
			owners: set("spec: {failurePolicy: {maxRestarts: 2}}, status: {restarts: 5, restartsCountTowardsMax: 1}")},
			"restarted 5 times. Of those, 1 count against its maxRestarts of 2. In its last failure, the Job w-1 failed first"},
		"a JobSet's failure": {scene{owners: set(
			"status: {conditions: [{type: Failed, status: 'True', reason: Max, message: '(first failed job: w-2)'}]}")},
			"failed with the reason Max. In its last failure, the Job w-2"},
		"a JobSet restarts":      {scene{owners: set(status("RestartingJobSet"))}, "is restarting"},
		"a JobSet has succeeded": {scene{owners: set(status("Completed"))}, "^True The JobSet has succeeded"},
		"a JobSet is preempted": {scene{owners: set(queued), events: "Stopped kind=JobSet of=set | " +
			preemption}, "^False The queue team preempted the JobSet"},

		"the quota is busy": {scene{
			owners: refused("insufficient unused quota"),
		}, "^Unknown .*queue team: insufficient unused quota. Wait until"},
		"and too small": {
			scene{owners: refused("insufficient unused quota and above maximum capacity")}, "^False .*waiting will not help",
		},
		"there is no such queue": {scene{owners: refused(`"LocalQueue team doesn't exist"`)}, "^False .*Correct the label"},
		"any other refusal":      {scene{owners: refused("inactive")}, "Check the queue"},
		"an admission check": {scene{
			owners: waits("admissionChecks: [{name: room, state: Pending}, {name: ok, state: Ready}]"),
		},
			"admitted it. Its admission check room is Pending. Look at"},
		"an eviction": {scene{owners: waits("requeueState: {requeueAt: " + at(60) +
			"}, conditions: [{type: Evicted, status: 'True', reason: Slow, message: late}]")},
			"evicted it with the reason Slow: late. Kueue will queue it again at 2026-01-10 12:01:00"},

		"no run yet":          {scene{owners: cron("", "")}, `^Unknown No run has been scheduled yet.*"@daily"`},
		"a suspended CronJob": {scene{owners: cron("suspend: true", "")}, "^Unknown It is suspended"},
		"a run whose Job is gone": {
			scene{owners: cron("", ran)}, "^False Its last run was scheduled for 2026-01-10 11:26:40.*has not succeeded",
		},
		"runs would be skipped": {scene{
			owners: cron("concurrencyPolicy: Forbid", ran+", active: [{name: j}]"),
		}, "no run starts while Job j is active"},
		"runs are skipped": {scene{
			owners: cron("concurrencyPolicy: Forbid", ran+", active: [{name: j}]"), events: "MissSchedule" + onCron,
		},
			"^False Its runs are being skipped.*Job j is still active"},
		"they no longer are": {scene{owners: cron("", ran), events: "JobAlreadyActive" +
			onCron + "; MissSchedule at=-2001" + onCron}, "^False Its last run"},
		"a Job was made since": {scene{owners: cron("", ran), events: "FailedCreate" +
			onCron + "; SuccessfulCreate at=-9" + onCron}, "^False Its last run"},
		"a bad time zone": {scene{owners: cron("", ""), events: "UnknownTimeZone" +
			onCron + " | Mars"}, "^False .*timeZone is not known. The message is: Mars"},
		"the latest run": {scene{owners: append(cron("", ""),
			object("batch Job job CronJob c", "")), pods: "a oom"}, "^False Its latest run is job. Pod a failed"},

		"a server that is not ready": {scene{
			pods: "a running false=Ready spec=restartPolicy:_Always", owners: owners(object("apps ReplicaSet job", "")),
		},
			"^False Pod a is running, but does not pass"},
		"a Deployment's Pods are refused": {scene{owners: owners(object("apps Deployment d",
			"status: {conditions: [{type: ReplicaFailure, status: 'True', message: exceeded quota}]}"))},
			"^False .*refuses a change to its Pods: exceeded quota"},
		"a Job that cannot be judged": {
			scene{owners: owners(fixture.Job("completionMode: Novel", ""))}, "^Unknown The Job cannot be judged",
		},
	} {
		d := workload.Read(c.input())[0].Diagnosis
		if got := fmt.Sprint(d.Healthy, " ", d.Summary, " ", d.Advice); !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestAJobIsToldOfAsAPart(t *testing.T) {
	for name, c := range map[string]struct{ fields, pods, events, want string }{
		"another Job's Pod failed first": {
			"", "a at=-990 exit; b owner=other oom", "", "Its Pods probably failed only because Pod b",
		},
		"it is deleted for a restart": {
			"metadata: {deletionTimestamp: " + at(-1000) + "}", "a deleted", "", "The Job of this JobSet is being deleted",
		},
		"its TTL has removed it": {
			"metadata: {deletionTimestamp: " + at(-9) + "}", "", "Completed job", "The Job has succeeded",
		},
	} {
		s := scene{pods: c.pods, events: c.events, owners: owners(
			object("batch Job job JobSet set", c.fields), object("batch Job other JobSet set", ""),
			object("jobset.x-k8s.io JobSet set", ""))}
		if got := workload.Read(s.input())[0].Parts[0].Diagnosis.Summary; !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestTheOutcomeOfARollout(t *testing.T) {
	const rolledOut = "metadata: {generation: 1}, spec: {selector: {}, " +
		"replicas: 2}, status: {replicas: 2, updatedReplicas: 2, observedGeneration: 1, " +
		`conditions: [{type: Progressing, status: 'True', reason: NewReplicaSetAvailable, message: 'ReplicaSet "job" has successfully progressed.'}]}`
	const crashing = "exit before waiting=CrashLoopBackOff phase=Running restarts=3"
	for name, c := range map[string]struct {
		fields, pods string
		want         policy.Outcome
	}{
		"all are ready":                    {rolledOut, "a ready; b ready", policy.Succeeded},
		"one still works":                  {rolledOut, "a exit before at=-60 ready; b " + crashing, policy.Succeeded},
		"that one has only just come back": {rolledOut, "a exit before at=-59 ready; b " + crashing, policy.Failed},
		"none is ready yet":                {rolledOut, "a running; b running", policy.Undecided},
		"it ran out of time": {"spec: {selector: {}}, status: {conditions: [{type: Progressing, " +
			"status: 'False', reason: ProgressDeadlineExceeded}]}", "", policy.Failed},
	} {
		replicaSet := object("apps ReplicaSet job Deployment web", "spec: {replicas: 2}, status: {replicas: 2}")
		replicaSet.(metav1.Object).SetOwnerReferences([]metav1.OwnerReference{
			{Kind: "Deployment", Name: "web", UID: "web", Controller: ptr.To(true)},
		})
		in := scene{owners: owners(object("apps Deployment web", c.fields), replicaSet), pods: c.pods}.input()
		hash := map[string]string{"pod-template-hash": "h"}
		replicaSet.(metav1.Object).SetLabels(hash)
		for _, pod := range in.Pods {
			pod.OwnerReferences[0].Kind, pod.Labels = "ReplicaSet", hash
		}
		if w := workload.Read(in)[0]; w.Outcome != c.want {
			t.Errorf("%s: %s, %+v", name, w.Outcome, w.Rollout)
		}
	}
}
