package diagnose_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

const lostPeer = " exit=1:RuntimeError:_gloo:_Connection_closed_by_peer"

func TestWhatTheProgramSaid(t *testing.T) {
	const keepsLogs = " spec=containers:_[{name:_main,_terminationMessagePolicy:_FallbackToLogsOnError}]"
	checkJobs(t, map[string]scene{
		"no output": {
			pods: "a exit", want: "False a ExitCode Workload", text: "terminationMessagePolicy: FallbackToLogsOnError",
		},
		"no output, but the policy": {
			pods: "a exit" + keepsLogs, want: "False a ExitCode Workload", text: "!FallbackToLogsOnError",
		},
		"too little shared memory": {
			pods: "a exit=1:Bus_error", want: "False a ExitCode Workload",
			text: "output says: Bus error.|larger /dev/shm|!message is",
		},
		"a broken device": {
			pods: "a exit=1:uncorrectable_ECC_error", want: "False a ExitCode Unknown",
			text: "usually the node's fault|no agent|another node",
		},
		"a credential": {
			pods: "a exit=1:ValueError:_bad_--api-key_abc123", want: "False a ExitCode Workload", text: "--api-key ***|!abc123",
		},
		"followers that ended first": {
			spec: noRetries, pods: "a" + lostPeer + "; b" + lostPeer + "; c at=-996 exit=1:CUDA_out_of_memory",
			want: "False c ExitCode Workload a,b", text: "batch size|only followers",
		},
		"a rank that hangs": {
			spec: noRetries, pods: "a" + lostPeer + "; b" + lostPeer + "; c at=-2000 running",
			want: "False c Unresponsive Unknown a,b", text: "stack dump",
		},
		"a follower alone": {
			pods: "a" + lostPeer, want: "False a ExitCode Unknown", text: "look at the peer|!workload's fault",
		},
	})
}

func TestDoubtAboutTheNode(t *testing.T) {
	const want = "False a ExitCode Workload"
	checkJobs(t, map[string]scene{
		"the Node is well": {pods: "a exit", nodes: "ready", want: want, text: "which is the workload's fault"},
		"the Node was not given": {
			pods: "a exit", want: want, text: "looks like the workload's fault, but the node node could not be checked",
		},
		"no node can cause a typo": {
			pods: "a waiting=InvalidImageName", want: "False a InvalidImageName Workload", text: "which is the workload's fault",
		},
	})
	var pods []*corev1.Pod
	for i := range 12 {
		pods = append(pods, fixture.Pod(fmt.Sprintf("p%d owner=%[1]d image=%[1]d at=-1001 created at=-1000 %s",
			i, []string{"exit", "succeeded on=good"}[i%2])))
	}
	d := diagnose.Pods(policy.Evaluator{}.WithEvidence(fixture.Evidence("", "ready", pods...)), pods[:1], fixture.Now)
	if !strings.Contains(d.Doubt, "is a suspect") ||
		!strings.Contains(d.Summary, d.Doubt) || d.Cause.Blame != cause.Workload {
		t.Errorf("%s %s", d.Doubt, d.Summary)
	}
}

func TestPodsThatAreGoneOrStopped(t *testing.T) {
	const created, stopped = "SuccessfulCreate job at=-3000 | Created pod: p; ",
		"Killing in=main at=-1010 | Stopping container main"
	checkJobs(t, map[string]scene{
		"a drained Pod is the culprit": {
			spec: gang, status: "failed: 3", pods: "a exit; b exit", events: created + "Started at=-2990; " + stopped,
			want: "False Deleted Unknown a,b", text: "Pod p, which is gone,|drained|!workload's fault",
		},
		"a Pod that was lost with its node": {
			status: "failed: 1", events: created + "Scheduled at=-3000 | assigned p to node; NodeNotReady",
			nodes: "all;name=other ready",
			want:  "False NodeLost Infrastructure", text: "the node node was lost",
		},
		"a removal long after the Job failed": {
			status: "failed: 1, " + ended("FailureTarget", "BackoffLimitExceeded"),
			events: created + "Preempted at=-5", want: "False", text: "not found|!preempted",
		},
		"a queue that waited for a bad image": {
			spec: "suspend: true", events: created +
				"Failed in=main | Failed to pull image: manifest unknown; Stopped job | Exceeded the PodsReady timeout",
			want: "False ImagePull Workload", text: "did not become ready in time|manifest unknown",
		},
	})
}

func ExampleAttempts() {
	evidence := fixture.Evidence(
		"SuccessfulCreate job at=-3600 | Created pod: p; Scheduled at=-3600 | assigned p to spot-7; Preempted at=-3010", "")
	for _, a := range diagnose.Attempts(evidence, fixture.Job("", ""), fixture.Pods("a exit on=gpu-1")) {
		fmt.Println(a.Start.Format(time.TimeOnly), a.End.Format(time.TimeOnly),
			a.Name, a.Node, a.Cause.Kind, "gone:", a.Pod == nil)
	}
	// Output:
	// 11:00:00 11:09:50 p spot-7 Preempted gone: true
	// 11:10:00 11:43:20 a gpu-1 ExitCode gone: false
}
