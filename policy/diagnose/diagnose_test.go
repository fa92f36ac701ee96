package diagnose_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// scene is written in the words of package fixture.
type scene struct {
	spec, status, pods, events, nodes string
	// want has the health, the Pod, the kind, the blame and the followers, as far as there are any.
	want string
	// text has phrases between bars that must be in the summary, the advice or the warnings.
	// One that begins with ! must not.
	text string
}

const (
	gang      = "parallelism: 3, completions: 3"
	noRetries = gang + ", backoffLimit: 0"
	noSandbox = " bound waiting=ContainerCreating false=PodReadyToStartContainers"
	badImage  = " waiting=ErrImagePull:manifest_unknown"
	ignoring  = "{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}"
	drained   = " deleted true=DisruptionTarget:EvictionByEvictionAPI"
)

func ended(how, reason string) string {
	return fmt.Sprintf(
		"conditions: [{type: %s, status: 'True', reason: %s, lastTransitionTime: '2026-01-10T11:50:00Z'}]", how, reason)
}

func (s *scene) evaluator(pods []*corev1.Pod) policy.Evaluator {
	sources := fixture.Sources(s.events, strings.TrimPrefix(s.nodes, "all;"), pods...)
	sources.AllNodes = strings.HasPrefix(s.nodes, "all;")
	return policy.Evaluator{}.WithEvidence(cause.Gather(sources))
}

func (s *scene) check(t *testing.T, d diagnose.Diagnosis) {
	t.Helper()
	got := strings.Join(strings.Fields(fmt.Sprintln(d.Healthy, strings.Join(fixture.Names(d.Pod), ""), d.Cause.Kind,
		d.Cause.Blame, strings.Join(fixture.Names(d.Followers...), ","))), " ")
	text := strings.Join(append([]string{d.Summary, d.Advice}, d.Warnings...), " ")
	for phrase := range strings.SplitSeq(s.text, "|") {
		if phrase, isUnwanted := strings.CutPrefix(phrase, "!"); got != s.want ||
			strings.Contains(text, phrase) == isUnwanted {
			t.Fatalf("got %q, want %q and %q in:\n%s", got, s.want, s.text, text)
		}
	}
}

func checkJobs(t *testing.T, scenes map[string]scene) {
	for name, s := range scenes {
		t.Run(name, func(t *testing.T) {
			job, pods := fixture.Job(s.spec, s.status), fixture.Pods(s.pods)
			d, err := diagnose.Job(s.evaluator(pods), job, pods, fixture.Now)
			s.check(t, d)
			slices.Reverse(pods)
			later, _ := diagnose.Job(s.evaluator(pods), job, pods, fixture.In(20))
			if diff := cmp.Diff(d, later, cmpopts.IgnoreFields(d, "Verdict")); diff != "" || err != nil {
				t.Errorf("%v, with time and order:\n%s", err, diff)
			}
		})
	}
}

func TestAJobWhosePodsWereLeftOut(t *testing.T) {
	const indexed = "completionMode: Indexed, parallelism: 3, completions: 3"
	checkJobs(t, map[string]scene{
		"its success policy is met": {
			spec:   indexed + ", successPolicy: {rules: [{succeededIndexes: '0'}]}",
			status: "active: 2, succeeded: 1, completedIndexes: '0'",
			want:   "True", text: "will be complete|!is running",
		},
		"a work queue still has workers": {
			spec: "parallelism: 3", status: "active: 2, succeeded: 1", want: "Unknown", text: "is running",
		},
	})
}

func TestWordsThatWouldMislead(t *testing.T) {
	const noRoom = "a holds=nvidia.com/gpu:8 false=PodScheduled:Unschedulable:1_Insufficient_nvidia.com/gpu"
	const tainted, stuck = "all;has=nvidia.com/gpu:8 taint=gpu", "False a Unschedulable Unknown"
	checkJobs(t, map[string]scene{
		"no toleration": {pods: noRoom, nodes: tainted, want: stuck, text: "does not tolerate|Add a toleration|!only busy"},
		"a toleration": {
			pods: noRoom + " spec=tolerations:_[{operator:_Exists}]", nodes: tainted, want: stuck, text: "only busy",
		},
		"a cordon": {pods: noRoom, nodes: "all;has=nvidia.com/gpu:8 " +
			"taint=node.kubernetes.io/unschedulable", want: stuck, text: "back into service"},
		"claims that never join": {
			pods: noRoom + " spec=nodeSelector:_{pool:_a}", nodes: "all;ready",
			events: "Nominated of=a | Pod should schedule on: nodeclaim/x",
			want:   stuck, text: "do not come up|!selector",
		},
		"more than the whole quota": {
			events: "FailedCreate job | exceeded quota: q, requested: cpu=2, used: cpu=0, limited: cpu=1",
			want:   "False CreateRefused Workload", text: "waiting will not help",
		},
		"a sidecar's crashes": {
			pods: "a in=proxy exit before waiting=CrashLoopBackOff phase=Pending",
			want: "False a CrashLoop Workload", text: "restarting it, with no time limit",
		},
		"an unknown reason": {
			pods: "a waiting=Provisioning:no_capacity_yet", want: "Unknown a Starting Unknown",
			text: "reason Provisioning|no capacity yet",
		},
	})
}

func TestAJobThatGoesOn(t *testing.T) {
	checkJobs(t, map[string]scene{
		"running": {
			pods: "a running; z exit foreign", want: "True", text: "The Job is running, with 1 active Pod.",
		},
		"no Pod yet": {want: "Unknown", text: "no active Pod"},
		"its Pods left out": {
			spec: "parallelism: 4", status: "active: 3, succeeded: 1", want: "Unknown", text: "3 active Pods",
		},
		"just bound": {pods: "a at=-5 created bound", want: "Unknown", text: "Pod a is starting|!fault|!waiting"},
		"bound a while ago": {
			pods: "a at=-60 created bound", want: "False a NodeSilent Infrastructure", text: "Check that the node node is Ready",
		},
		"a slow pull": {pods: "p" + noSandbox, events: "Pulling in=main | Pulling image",
			want: "Unknown p SandboxNotReady Unknown", text: "has not started because it is still pulling an image.|!fault"},
		"a pull that only Starting shows": {pods: "p waiting=ContainerCreating", events: "Pulling in=main | Pulling image",
			want: "Unknown p Starting Unknown", text: "still pulling an image. The"},
		"or a missing volume": {pods: "p" + noSandbox, want: "Unknown p SandboxNotReady Unknown",
			text: "has not started because|nothing proves|keep waiting"},
		"gated": {
			pods: "a spec=schedulingGates:_[{name:_q}]", want: "Unknown a SchedulingGated Unknown", text: "scheduling gate",
		},
		"a missing Secret": {pods: "p" + noSandbox, events: `FailedMount | secret "creds" not found`,
			want: "False p SandboxNotReady Workload",
			text: `Pod p is stuck because a volume cannot be mounted, which is the workload's fault. The message is: secret "creds" not found. Kubernetes will keep waiting for it, with no time limit.`},
		"a deadline": {spec: "activeDeadlineSeconds: 7200", pods: "a" + badImage, want: "False a ImagePull Workload",
			text: "deadline at 2026-01-10 13:00:00 UTC.|imagePullSecrets"},
		"a blame says most": {spec: gang, pods: "a waiting=ErrImagePull; b waiting=ErrImagePull:odd; c" +
			badImage, want: "False c ImagePull Workload"},
		"then a message": {spec: gang,
			pods: "a waiting=ErrImagePull; b waiting=ErrImagePull:odd; c waiting=ContainerCreating",
			want: "False b ImagePull Unknown", text: "nothing proves|!imagePullSecrets"},
		"then the longest wait": {spec: gang, pods: "a at=-100 created" + badImage +
			"; b" + badImage + "; c" + badImage, want: "False b ImagePull Workload"},
		"a failure": {pods: "a exit=3; b at=-500 created running", want: "False a ExitCode Workload",
			text: "exited with code 3|counted 1 failure of the 6|kubectl logs a -n ns -c main to|!not found"},
		"a failure, then a start": {
			pods: "a exit; b at=-500 created waiting=ContainerCreating", want: "False a ExitCode Workload",
		},
		"a failure, then a stall": {
			pods: "a exit; b at=-500 created" + badImage, want: "False b ImagePull Workload", text: "Earlier, Pod a failed",
		},
		"per index": {spec: "completionMode: Indexed, completions: 2, backoffLimitPerIndex: 1",
			pods: "a index=0 exit", want: "False a ExitCode Workload", text: "counted 1 failure."},
		"a crash loop": {pods: "a exit=2 before waiting=CrashLoopBackOff phase=Running", want: "False a CrashLoop Workload",
			text: "keeps exiting with code 2|--previous|keep restarting"},
		"a loop of OOM kills": {pods: "a holds=memory:2Gi oom before waiting=CrashLoopBackOff phase=Running",
			want: "False a CrashLoop Workload", text: "keeps running out of memory|such as 3Gi"},
		"a lost node": {pods: "a running", nodes: "silent", want: "False a NodeLost Infrastructure",
			text: "is in trouble|cannot tell that the Pod has ended"},
		"a doomed Pod": {
			pods: "a exit in=helper running", want: "False a ExitCode Workload", text: "Pod a failed because",
		},
		"another manager": {
			spec: "managedBy: example.com/farm", pods: "a running", want: "True", text: "controller example.com/farm",
		},
		"a full quota": {events: "FailedCreate job | exceeded quota: gpu", want: "False CreateRefused Unknown",
			text: "exceeded quota: gpu. Kubernetes will keep trying|freed the quota"},
		"a passing conflict": {events: "FailedCreate job | the object has been modified",
			want: "False CreateRefused Unknown", text: "passing conflict|!template"},
		"a refused spec": {events: `FailedCreate job | violates PodSecurity "restricted"`,
			want: "False CreateRefused Workload", text: "Correct the Pod template"},
	})
}

func TestAJobThatHasEnded(t *testing.T) {
	const oneTry, preempted = "backoffLimit: 0", "a at=-1005 preempted at=-1000 exit=143"
	checkJobs(t, map[string]scene{
		"complete": {status: ended("Complete", "CompletionsReached"),
			pods: "a exit; b succeeded", want: "True", text: "The Job has succeeded.|!Pod"},
		"a success under a drain": {pods: "a" + drained +
			" at=-990 succeeded", want: "True", text: "will be complete|Pod a counts as succeeded only because"},
		"a success before a drain": {pods: "a succeeded at=-900" + drained, want: "True", text: "!Pod a"},
		"a success with an OOM kill": {
			pods: "a ended=0:OOMKilled phase=Succeeded", want: "True", text: "killed for lack of memory",
		},
		"the culprit is told": {spec: "backoffLimit: 1", pods: "a oom; b at=-500 created exit",
			want: "False b ExitCode Workload", text: "will fail because it has no retries left"},
		"no rule on disruptions": {spec: oneTry, pods: preempted, want: "False a Preempted Infrastructure",
			text: "begin the Job's podFailurePolicy with a rule that ignores"},
		"restarts in place": {spec: oneTry, pods: preempted + " spec=restartPolicy:_OnFailure",
			want: "False a Preempted Infrastructure", text: "set restartPolicy to Never"},
		"it has that rule": {spec: "podFailurePolicy: {rules: [" + ignoring + "]}", pods: preempted,
			want: "False a Preempted Infrastructure", text: "!podFailurePolicy"},
		"it counts them on purpose": {spec: "podFailurePolicy: {rules: [" +
			strings.Replace(ignoring, "Ignore", "Count", 1) + "]}",
			pods: preempted, want: "False a Preempted Infrastructure", text: "!podFailurePolicy"},
		"that rule comes too late": {spec: "podFailurePolicy: {rules: [{action: FailJob, " +
			"onExitCodes: {operator: NotIn, values: [42]}}, " +
			ignoring + "]}", pods: preempted,
			want: "False a Preempted Infrastructure",
			text: "Move podFailurePolicy[1] before podFailurePolicy[0]|matches the exit code 143|!begin the"},
		"slow work": {status: ended("Failed", "DeadlineExceeded"), pods: "a running deleted", want: "False",
			text: "ran past its deadline|Raise the Job's activeDeadlineSeconds|!audit"},
		"a deadline and a bad image": {status: ended("Failed", "DeadlineExceeded"), pods: "a" + badImage + " deleted",
			want: "False a ImagePull Workload", text: "Pod a was stuck|!Raise"},
		"whose state is wiped": {status: ended("Failed", "DeadlineExceeded"), pods: "old exit; p lost deleted",
			events: "Failed in=main | Failed to pull image: manifest unknown",
			want:   "False p ImagePull Workload", text: "!Raise|Earlier, Pod old"},
		"a slow init container": {status: ended("Failed", "DeadlineExceeded"),
			pods: "a in=setup running phase=Pending in=main waiting=PodInitializing deleted",
			want: "False a Starting Unknown", text: "find out what used up its time"},
		"a deadline and no clue": {status: ended("Failed",
			"DeadlineExceeded"), want: "False", text: "Nothing shows that the Job's work ever began|!Raise"},
		"a Pod's deadline": {
			spec: oneTry, pods: "p exit=137 reason=DeadlineExceeded",
			want: "False p PodDeadline Workload", text: "Raise the Pod's",
		},
		"used up by a bad image": {spec: oneTry, pods: "p lost reason=DeadlineExceeded",
			events: "Failed in=main | Failed to pull image: manifest unknown; DeadlineExceeded",
			want:   "False p PodDeadline Workload", text: "never began, because the image|!Raise"},
		"used up by who knows what": {
			spec: oneTry, pods: "p lost reason=DeadlineExceeded",
			want: "False p PodDeadline Workload", text: "find out what held it up",
		},
		"restarts, then the Job's delete": {status: ended("FailureTarget", "BackoffLimitExceeded"),
			pods: "a exit=2 before running restarts=3 at=-600 deleted",
			want: "False a CrashLoop Workload", text: "keeps exiting with code 2|!audit"},
		"restarts alone": {spec: "backoffLimit: 3, template: {spec: {restartPolicy: OnFailure}}",
			pods: "a exit=2 before running restarts=3", want: "False a CrashLoop Workload", text: "keeps exiting with code 2"},
		"a delete before the failure": {status: ended("FailureTarget", "BackoffLimitExceeded"),
			pods: "a running at=-601 deleted",
			want: "False a Deleted Unknown", text: "is ending|audit log"},
		"a reason of someone else's": {status: ended("Failed", "Odd"), want: "False", text: `because of the reason "Odd"`},
		"a failure rule": {
			status: ended("Failed", "PodFailurePolicy_oom"), want: "False", text: "the failure rule oom says so",
		},
	})
}

func TestGangs(t *testing.T) {
	checkJobs(t, map[string]scene{
		"followers": {spec: noRetries, pods: "a at=-990 exit; b oom; c at=-990 exit",
			want: "False b OutOfMemory Workload a,c", text: "Another 2 Pods failed too|!stand-in"},
		"the culprit only followed": {spec: gang + ", backoffLimit: 1", pods: "a at=-990 exit; b oom; c running",
			want: "False b OutOfMemory Workload a", text: "Pod a failed too, but is probably only a follower"},
		"in a later attempt": {spec: gang + ", backoffLimit: 2",
			pods: "old at=-2000 exit; a at=-1500 created at=-990 exit; b at=-1500 created at=-1000 oom",
			want: "False b OutOfMemory Workload a"},
		"most go on": {
			spec: "parallelism: 4", pods: "a at=-990 exit; b oom; c running; d running", want: "False b OutOfMemory Workload",
		},
		"a sibling succeeded later": {
			spec: noRetries, pods: "a at=-990 exit; b oom; c at=-1000 succeeded",
			want: "False b OutOfMemory Workload", text: "!follower",
		},
		"or before": {
			spec: noRetries, pods: "a at=-990 exit; b oom; c at=-1001 succeeded", want: "False b OutOfMemory Workload a",
		},
		"most had succeeded": {spec: "parallelism: 5",
			pods: "a at=-990 exit; b oom; c at=-1001 succeeded; d at=-1001 succeeded; e running",
			want: "False b OutOfMemory Workload"},
		"they take turns": {
			spec: "parallelism: 2, completions: 3", pods: "a at=-990 exit; b oom", want: "False b OutOfMemory Workload",
		},
		"it failed much later": {
			spec: noRetries, pods: "a at=-899 exit; b at=-3000 oom", want: "False b OutOfMemory Workload",
		},
		"but not too late": {
			spec: noRetries, pods: "a at=-900 exit; b at=-3000 oom", want: "False b OutOfMemory Workload a",
		},
		"the same error": {spec: noRetries, pods: "a at=-990 exit=1:rank_1_KeyError; " +
			"b exit=1:rank_20_KeyError", want: "False b ExitCode Workload"},
		"another error": {
			spec: noRetries, pods: "a at=-990 exit=1:peer_lost; b exit=1:KeyError", want: "False b ExitCode Workload a",
		},
		"one second": {spec: noRetries, pods: "a exit; b exit; c at=-990 exit", want: "False a ExitCode Workload c",
			text: "Pod b failed in the same second, so the order of the failures cannot be known"},
		"a signal breaks the tie": {spec: noRetries, pods: "a exit on=x; b holds=nvidia.com/gpu:1 exit; c exit on=y",
			nodes: "true=GpuXid:Xid_79",
			want:  "False b ExitCode Infrastructure a,c", text: "Xid 79|run the work elsewhere|!cannot be known|!kubectl logs"},
		"peers time out": {spec: noRetries, pods: "a exit; b" + badImage +
			"; c at=-2990 created at=-1000 exit", want: "False b ImagePull Workload a,c"},
		"the first Pod is gone": {spec: noRetries, pods: "a exit; b exit",
			events: "SuccessfulCreate job | Created pod: p; Scheduled at=-3000 | " +
				"assigned to n1; Preempted at=-1010 | by x", want: "False Preempted Infrastructure a,b",
			text: "Pod p, which is gone, failed"},
		"it was counted late": {spec: gang, pods: "a exit; b at=-990 exit",
			events: "SuccessfulCreate job | Created pod: p; " +
				"Scheduled at=-3000 | assigned to n1; Preempted at=-1010 | by x", want: "False Preempted Infrastructure a,b"},
		"just not too long gone": {spec: noRetries, pods: "a at=-100 exit; b at=-100 exit",
			events: "SuccessfulCreate job | Created pod: p; " +
				"Scheduled at=-3000 | assigned to n1; Preempted at=-2200 | by x", want: "False Preempted Infrastructure a,b"},
		"a gang of two": {
			spec: "parallelism: 2, completions: 2", pods: "a at=-990 exit; b oom", want: "False b OutOfMemory Workload a",
		},
		"two faults of their own": {
			spec: gang + ", backoffLimit: 1", pods: "a at=-900 oom; b oom", want: "False a OutOfMemory Workload",
		},
		"a success with an OOM kill": {spec: noRetries,
			pods: "a at=-990 exit; b oom; c at=-900 ended=0:OOMKilled phase=Succeeded",
			want: "False b OutOfMemory Workload"},
		"long gone": {spec: noRetries, pods: "a at=-100 exit; b at=-90 exit",
			events: "SuccessfulCreate job | Created pod: p; " +
				"Scheduled at=-3000 | assigned to n1; Preempted at=-2201 | by x", want: "False a ExitCode Workload b"},
	})
}

func TestPodsThatAreGone(t *testing.T) {
	scenes := map[string]scene{
		"no Events": {status: "failed: 1, " + ended("Failed",
			"BackoffLimitExceeded"), want: "False", text: "Its failed Pod was not found."},
		"some are missing": {status: "failed: 4", pods: "a exit untracked", want: "False a ExitCode Workload",
			text: "3 of its 4 failed Pods were not found|counted 4 failures"},
		"not its Pod": {status: ended("Failed", "BackoffLimitExceeded"), events: "Preempted | by x", want: "False"},
		"it had run": {status: ended("Failed", "DeadlineExceeded"),
			events: "SuccessfulDelete job | Deleted pod: p; Started in=main",
			want:   "False", text: "Raise the Job's"},
		"Kubernetes' own words": {status: "conditions: [{type: Failed, status: 'True', reason: PodFailurePolicy, " +
			"message: Container main for pod ns/p failed with exit code 42}]",
			want: "False", text: "failed with exit code 42. The Job has failed"},
		"given up on": {status: "failed: 2, conditions: [{type: Failed, status: 'True', reason: PodFailurePolicy, " +
			"message: Pod ns/p has condition ConfigIssue}]", pods: "a exit untracked",
			events: "SuccessfulCreate job at=-5 | Created pod: p; DeletedStuckPod job=p | Blame: Workload. " +
				"ImagePull in main. Pod p is stuck. The message is: manifest unknown.",
			want: "False ImagePull Workload",
			text: "Pod p, which is gone, was stuck because the image of the container main|The message is: manifest unknown. "},
		"the last note counts": {status: ended("Failed", "BackoffLimitExceeded"), want: "False NodeLost Infrastructure",
			events: "StoppedPod job=p | Blame: Workload. ExitCode in main (exit 1). x; ForceFailedPod job=p at=-5 | Blame: " +
				"Infrastructure. NodeLost. x; DeletedStuckPod job=p at=-9 | Blame: Unknown. Starting. x"},
		"a doomed Pod": {status: ended("Failed", "BackoffLimitExceeded"),
			events: "StoppedPod job=p | Blame: Workload. ExitCode in main (exit 1). " +
				"x; DryRun job=p at=-5 | Blame: Unknown. Starting. x",
			want: "False ExitCode Workload", text: "the container main failed"},
		"a blame comes before a later cause": {status: ended("Failed", "BackoffLimitExceeded"),
			want: "False Preempted Infrastructure",
			events: "SuccessfulCreate job | Created pod: a; SuccessfulCreate job | " +
				"Created pod: p; Preempted; Failed of=a in=main at=-5 | Failed to pull image: odd"},
		"between two attempts": {status: "failed: 1", events: "SuccessfulCreate job | Created pod: p; Preempted",
			want: "False Preempted Infrastructure", text: "counted 1 failure"},
		"it has been replaced": {status: "failed: 1", pods: "a running",
			events: "SuccessfulCreate job | Created pod: p; Preempted",
			want:   "True", text: "was not found"},
		"it was never counted": {events: "SuccessfulCreate job | Created pod: p; Preempted", want: "Unknown"},
		"one is terminating":   {pods: "a running preempted", want: "False a Preempted Infrastructure", text: "!not found"},
		"a note with no cause": {status: ended("Failed", "BackoffLimitExceeded"),
			events: "DeletedStuckPod job=p | Pod ns/p is stuck; StoppedPod job=p | Blame: Workload. Odd in main", want: "False"},
	}
	for events, want := range map[string]string{
		"Failed in=main | Failed to pull image: manifest unknown; " +
			"Failed in=main at=-999 | Error: ErrImagePull": "ImagePull Workload",
		"Failed in=main | Failed to pull image: manifest unknown; Started in=main at=-999": "",
		"Started in=setup; Failed in=main | Error: secret " +
			"\"s\" not found": "ConfigError Workload",
		"Failed in=main | Error: failed to create " +
			"containerd task: odd": "RuntimeError Unknown",
		"InspectFailed in=main | Failed to apply " +
			"default image tag": "InvalidImageName Workload",
		"InspectFailed in=main | Failed to inspect": "ImagePull Unknown",
		"ErrImageNeverPull in=main | not present":   "ImagePull Workload",
		"Started in=main; BackOff in=main | Back-off restarting " +
			"failed container": "CrashLoop Unknown",
		"FailedScheduling | 0/3 nodes are available":                             "Unschedulable Unknown",
		"FailedScheduling | 0/3 nodes are available; Scheduled | assigned to n1": "",
		"Scheduled | assigned to n1; FailedMount | secret " +
			"\"s\" not found": "SandboxNotReady Workload",
		"FailedMount | secret \"s\" not found; Pulled in=main at=-990":  "",
		"FailedMount | secret \"s\" not found; Started in=main at=-990": "",
		"Pulling in=main | Pulling image":                               "SandboxNotReady Unknown",
		"OutOfcpu | Node didn't have enough resource":                   "AdmissionRejected Infrastructure",
		"Started in=main; Evicted | The node was low on " +
			"resource: memory.": "NodePressure Infrastructure",
		"Started in=main; Evicted | Evicted pod: Underutilized": "",
		"Started in=main; ScaleDown | deleting pod":             "Drained Infrastructure",
		"Started in=main; TaintManagerEviction | Marking " +
			"for deletion": "TaintEviction Infrastructure",
		"Started in=main; TaintManagerEviction | Cancelling deletion": "",
		"Started in=main; Unhealthy in=main count=3 | Liveness probe " +
			"failed: x; Killing in=main": "ProbeFailed Workload",
		"Started in=main; Unhealthy in=main | Readiness probe failed: x; Killing in=main": "",
	} {
		s := scene{status: "failed: 1, " + ended("Failed", "BackoffLimitExceeded"),
			events: "SuccessfulCreate job | Created pod: p;" +
				events, want: strings.TrimSpace("False " + want)}
		if want != "" {
			s.text = "Pod p, which is gone,|told from Events|!kubectl"
		}
		scenes[events] = s
	}
	checkJobs(t, scenes)
}

func TestTheNodeOfAPodThatIsGone(t *testing.T) {
	events := fixture.Events(
		"SuccessfulCreate job | Created pod: p; Other; Evicted | The node was low on resource: memory.")
	events[2].Source.Host = "n7"
	d, _ := diagnose.Job(policy.Evaluator{}.WithEvidence(cause.Gather(cause.Sources{Events: events})),
		fixture.Job("", "failed: 1"), nil, fixture.Now)
	(&scene{want: "False NodePressure Infrastructure", text: "the node n7 ran short"}).check(t, d)
}

func TestQueues(t *testing.T) {
	const preempted = "Stopped job at=-605 | Preempted to accommodate a workload"
	suspended := ended("Suspended", "JobSuspended")
	for name, s := range map[string]scene{
		"it waits": {want: "Unknown", text: "waiting in the queue team-a"},
		"it was not let in": {
			events: "Stopped job | Not admitted by cluster queue", want: "Unknown", text: "waiting in the queue",
		},
		"it was preempted": {status: suspended, pods: "a running deleted", events: "Started job at=-605;" + preempted,
			want: "False Preempted Infrastructure", text: "The queue team-a preempted the Job|accommodate"},
		"it was deactivated": {
			events: "Stopped job | The workload is deactivated", want: "False Disrupted Unknown",
			text: "stopped the Job, and nothing proves",
		},
		"it has run since": {events: preempted + "; Resumed job at=-604", want: "Unknown"},
		"suspended later":  {status: suspended, events: "Stopped job at=-2000 | Preempted to accommodate", want: "Unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			job := fixture.Job("suspend: true", s.status)
			job.Labels = map[string]string{"kueue.x-k8s.io/queue-name": "team-a"}
			d, _ := diagnose.Job(s.evaluator(nil), job, fixture.Pods(s.pods), fixture.Now)
			s.check(t, d)
		})
	}
	checkJobs(t, map[string]scene{"no queue": {spec: "suspend: true", want: "Unknown", text: "until it is resumed"}})
}

func TestAPodThatFitsNowhere(t *testing.T) {
	const (
		refused  = "a false=PodScheduled:Unschedulable:0/3_nodes_are_available:_2_Insufficient_gpu,_1_node(s)_had_taint._no_new_claims_to_deallocate,_preemption:_0/3_nodes:_3_No_victims."
		nodes    = "all; name=a label=pool:big has=gpu:8 has=cpu:4; name=b label=zone:z has=gpu:2 has=cpu:64"
		want     = "False a Unschedulable Unknown"
		affinity = " spec=affinity:_{nodeAffinity:_{requiredDuringSchedulingIgnoredDuringExecution:_{nodeSelectorTerms:_[{matchExpressions:_[{key:_pool,_operator:_%s,_values:_[huge]}]}%s]}}}"
	)
	checkJobs(t, map[string]scene{
		"busy": {pods: refused + " holds=gpu:8", nodes: nodes, want: want,
			text: "only busy|2 Insufficient gpu, 1 node(s) had taint. Kubernetes|!preemption|!deallocate"},
		"too large": {pods: refused + " holds=gpu:9", nodes: nodes, want: want,
			text: "requests 9 of gpu, and no Node that it may run on has more than 8|Request less|!busy"},
		"in its pool": {
			pods: refused + " holds=gpu:4 spec=nodeSelector:_{zone:_z}", nodes: nodes, want: want, text: "more than 2",
		},
		"all at once": {pods: refused + " spec=containers:_[{resources:_{requests:_{gpu:_4,_cpu:_8},_limits:_{cpu:_99}}}]",
			nodes: nodes, want: want, text: "all its requests at once"},
		"the whole Pod": {
			pods: refused + " spec=resources:_{requests:_{cpu:_65}}", nodes: nodes, want: want, text: "65 of cpu",
		},
		"a label": {pods: refused + " spec=nodeSelector:_{pool:_big,_zone:_zz}", nodes: nodes,
			want: want, text: "No Node has the label zone=zz.|Correct the Pod's selector"},
		"two labels": {pods: refused +
			" spec=nodeSelector:_{pool:_big,_zone:_z}", nodes: nodes, want: want, text: "zone=z together with the others"},
		"an affinity": {
			pods: refused + fmt.Sprintf(affinity, "In", ""), nodes: nodes, want: want, text: "label pool in (huge).",
		},
		"a label that must exist": {pods: refused +
			strings.NewReplacer("pool", "rack", ",_values:_[huge]", "").Replace(fmt.Sprintf(affinity,
				"Exists", "")), nodes: nodes, want: want, text: "No Node has the label rack."},
		"exactly as much as one has": {pods: refused + " spec=containers:_[{resources:_{requests:_{gpu:_8,_cpu:_64}}}]",
			nodes: nodes, want: want, text: "all its requests at once"},
		"one that avoids": {pods: refused + fmt.Sprintf(affinity, "NotIn", ""), nodes: nodes, want: want, text: "only busy"},
		"one of two terms": {
			pods: refused + fmt.Sprintf(affinity, "In", ",_{}"), nodes: nodes, want: want, text: "only busy",
		},
		"not all Nodes": {
			pods: refused + " holds=gpu:9", nodes: "has=gpu:8", want: want, text: "Either the cluster is busy, or",
		},
		"only a taint": {
			pods: "a false=PodScheduled:Unschedulable:3_had_taint", nodes: nodes, want: want, text: "!busy|tolerations",
		},
		"an autoscaler": {pods: strings.Replace(refused, "a ", "p ", 1), events: "NotTriggerScaleUp | max size reached",
			want: "False p Unschedulable Unknown", text: "had taint. max size reached."},
		"a long message": {
			pods: "a false=PodScheduled:Unschedulable:" + strings.Repeat("1_reason,_", 200), want: want, text: "! ... ",
		},
	})
}

func TestPods(t *testing.T) {
	for name, s := range map[string]scene{
		"none":  {want: "Unknown", text: "no Pods"},
		"well":  {pods: "a running; b succeeded", want: "True", text: "Nothing is wrong"},
		"stuck": {pods: "a running; b" + badImage, want: "False b ImagePull Workload"},
		"preempted": {
			pods: "a running preempted; b at=-990 exit", want: "False a Preempted Infrastructure b", text: "!Job",
		},
		"stopped with 0": {pods: "a" + drained +
			" succeeded", want: "False a Drained Infrastructure", text: "exited with 0 before its work was done, because"},
		"a server stopped": {pods: "a spec=restartPolicy:_Always" + drained + " succeeded", want: "True"},
		"an earlier OOM":   {pods: "a oom before running", want: "True", text: "has run out of memory before"},
		"a helper": {
			pods: "a at=-30 succeeded in=helper running", want: "True", text: "the container helper keeps it running",
		},
		"not yet":          {pods: "a at=-29 succeeded in=helper running", want: "True", text: "!helper"},
		"a helper is done": {pods: "a in=helper succeeded in=main running", want: "True", text: "!helper"},
		"three warnings": {pods: "a oom before running; b oom before running " +
			"on=b; c oom before running on=c", want: "True", text: "Pod c|!more Pod"},
		"many warnings": {pods: "a oom before running; b oom before running; c oom before running; d oom before running",
			want: "True", text: "for 1 more Pod.|!Pod d"},
		"one node": {pods: "a exit; b exit; c exit; d running on=x; e running on=y; f running on=z",
			want: "False a ExitCode Workload",
			text: "The node node has 3 of the 3 Pods that are in trouble, but only 3 of all 6"},
		"with most Pods": {pods: "a exit; b exit; c exit; d running on=x; e " +
			"running on=y", want: "False a ExitCode Workload", text: "!Check that node"},
		"with two": {pods: "a exit; b exit; c exit on=x; d running on=x; " +
			"e running on=y", want: "False a ExitCode Workload", text: "!Check that node"},
		"with half": {pods: "a exit; b exit; c exit; d exit on=x; e exit on=y; " +
			"f exit on=z", want: "False a ExitCode Workload", text: "!Check that node"},
	} {
		t.Run(name, func(t *testing.T) {
			pods := fixture.Pods(s.pods)
			s.check(t, diagnose.Pods(s.evaluator(pods), pods, fixture.Now))
		})
	}
}

func TestAStandInOnAGangIsWarnedOf(t *testing.T) {
	job := fixture.Job(gang, "")
	job.UID = ""
	d, _ := diagnose.Job(policy.Evaluator{}, job,
		fixture.Pods("a running preempted; b at=-990 exit; c at=-990 exit"), fixture.Now)
	(&scene{want: "False a Preempted Infrastructure b,c", text: "counted 3 failures|counts " +
		"each follower|package gang"}).check(t, d)
	d, _ = diagnose.Job(policy.Evaluator{}, job, fixture.Pods("a running preempted"), fixture.Now)
	if d.Warnings != nil {
		t.Errorf("with no follower: %q", d.Warnings)
	}
	if _, err := diagnose.Job(policy.Evaluator{}, nil, nil, fixture.Now); err == nil {
		t.Error("a nil Job has no error")
	}
}

func TestCondition(t *testing.T) {
	for want, d := range map[string]diagnose.Diagnosis{
		"Unknown Waiting ": {},
		"True AllIsWell s": {Healthy: "True", Summary: "s"},
		"False Failed s":   {Healthy: "False", Summary: "s"},
		"False ImagePull s do it": {
			Healthy: "False", Summary: "s", Advice: "do it", Cause: cause.Cause{Kind: cause.ImagePull},
		},
	} {
		if c := d.Condition("T"); fmt.Sprint(c.Status, " ", c.Reason, " ", c.Message) != want || c.Type != "T" {
			t.Errorf("%+v, want %s", c, want)
		}
	}
}
