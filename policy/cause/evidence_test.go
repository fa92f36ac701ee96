package cause_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/policytest"
)

const (
	noSandbox  = "waiting=ContainerCreating false=PodReadyToStartContainers"
	noSecret   = `FailedMount | secret "s" not found`
	noAddress  = "FailedCreatePodSandBox | no IP addresses available"
	hasImage   = " spec=containers:_[{name:_main,_image:_app}]"
	pullFailed = `Failed in=main | Failed to pull image "app": manifest unknown`
)

func limited(memory string) string {
	return " spec=containers:_[{name:_main,_resources:_{limits:_{memory:_" + memory + "}}}]"
}

func tell(c cause.Cause) string {
	return strings.TrimSpace(fmt.Sprint(c, " ", c.Blame, " ", c.Reason, ": ", c.Message))
}

type evidenceCase struct{ name, pod, events, nodes, want string }

// checkEvidence also tries each case with its Events and Nodes backwards.
func checkEvidence(t *testing.T, cases []evidenceCase) {
	t.Helper()
	backwards := func(list string) string {
		items := strings.Split(list, ";")
		slices.Reverse(items)
		return strings.Join(items, ";")
	}
	for _, c := range cases {
		pod := fixture.Pod("p " + c.pod)
		if c.want == "" {
			c.want = tell(cause.Of(pod))
		}
		for _, e := range []cause.Evidence{
			fixture.Evidence(c.events, c.nodes), fixture.Evidence(backwards(c.events), backwards(c.nodes)),
		} {
			if diff := cmp.Diff(c.want, tell(e.Of(pod))); diff != "" {
				t.Errorf("%s (-want +got):\n%s", c.name, diff)
			}
		}
	}
}

// An empty want means that the evidence changes nothing.
func TestEvidenceOfAPendingPod(t *testing.T) {
	const secret, address = `SandboxNotReady Workload FailedMount: secret "s" not found`,
		"SandboxNotReady Infrastructure FailedCreatePodSandBox: no IP addresses available"
	const secretOfV, noKey = `FailedMount | for volume "v" : secret "s" not found`,
		"waiting=CreateContainerConfigError:secret_s_not_found"
	const full = "false=PodScheduled:Unschedulable:full"
	checkEvidence(t, []evidenceCase{
		{"a missing volume", noSandbox, noSecret, "", secret},
		{"a merged Event", noSandbox, `FailedMount | (combined from similar events): secret "s" not found`, "", secret},
		{"another Pod's", noSandbox, "FailedMount of=q | x", "", ""},
		{"a proof beats a later Event without one", noSandbox, noSecret +
			"; FailedMount at=-5 | timed out waiting for the condition", "", secret},
		{"the later of two proofs", noSandbox, noSecret + "; FailedMount at=-1001 | failed to sync secret cache", "", secret},
		{"the later of two without", noSandbox,
			"FailedMount | a; FailedMount at=-999 first=-2000 series=2 | b; FailedMount | c",
			"", "SandboxNotReady Unknown FailedMount: b"},
		{"a pull ends a mount error", noSandbox, noSecret +
			"; Pulling in=main at=-1500 | x", "", "SandboxNotReady Unknown Pulling: x"},
		{"so does any later step", noSandbox, noSecret + "; Pulled in=main", "", ""},
		{"but not an earlier one", noSandbox, noSecret + "; Pulling in=main at=-1001; Pulled in=main at=-1001", "", secret},
		{"a pull that has ended", noSandbox, "Pulling in=main; Pulled in=main", "", ""},
		{"another container's pull", noSandbox, "Pulling in=main | x; Pulled in=setup", "", "SandboxNotReady Unknown Pulling: x"},
		{"a sandbox error ends a mount error", noSandbox, noSecret + ";" + noAddress, "", address},
		{"unless that comes back", noSandbox, noSecret + "; FailedCreatePodSandBox at=-1001", "", secret},
		{"a sandbox error that is over", noSandbox, noAddress + "; Created in=main", "", ""},
		{"an attach error", noSandbox, "FailedAttachVolume | x; " +
			"SuccessfulAttachVolume at=-1001", "", "SandboxNotReady Unknown FailedAttachVolume: x"},
		{"one that is over", noSandbox, "FailedAttachVolume | x; SuccessfulAttachVolume", "", ""},
		{"the Pod shows a later step", "waiting=ContainerCreating true=PodReadyToStartContainers", noSecret, "", ""},
		{"or has run", "waiting=PodInitializing in=setup running phase=Pending", noSecret, "", ""},
		{"an old kubelet shows none", "waiting=ContainerCreating", noSecret, "", `Starting in main Workload FailedMount: secret "s" not found`},
		{"a mark keeps its cause", "deleted true=PendingTimeout:SandboxNotReady", noSecret, "", ""},
		{"also for a pull", "deleted true=PendingTimeout:ImagePull", "Failed; Pulled at=-5", "", ""},
		{"and for scheduling", "deleted true=PendingTimeout:Unschedulable", "TriggeredScaleUp | more", "", ""},

		{"a scale-up", full, "NotTriggerScaleUp; TriggeredScaleUp at=-5 | more", "", "Unschedulable " +
			"Unknown TriggeredScaleUp: full more"},
		{"does not help a missing claim", "false=PodScheduled:Unschedulable:persistentvolumeclaim_c_not_found", "TriggeredScaleUp", "", ""},
		{"the Pod's own message is current", full, "FailedScheduling | persistentvolumeclaim c not found", "", ""},
		{"a scheduler that writes none", "", "FailedScheduling | Pod not supported on Fargate", "",
			"Unschedulable Workload FailedScheduling: Pod not supported on Fargate"},

		{"the error behind a back-off", "waiting=ImagePullBackOff",
			pullFailed + "; Failed in=main at=-5 | Error: ImagePullBackOff", "",
			`ImagePull in main Workload ImagePullBackOff: Failed to pull image "app": manifest unknown`},
		{"not another container's", "in=second waiting=ImagePullBackOff", pullFailed, "", ""},
		{"the Pod's own error is current", "waiting=ErrImagePull:odd", pullFailed, "", ""},
		{"a new attempt", "waiting=ErrImagePull:EOF", pullFailed +
			"; Pulling in=main at=-999", "", "ImagePull in main Infrastructure Pulling: EOF"},
		{"one that has failed", "waiting=ErrImagePull:EOF", pullFailed + "; Pulling in=main", "", ""},
		{"the first, whose error was lost", "waiting=ErrImagePull:EOF", "Pulling in=main", "", "ImagePull in main Infrastructure Pulling: EOF"},
		{"one that has worked", "waiting=ErrImagePull:EOF", pullFailed +
			"; Pulled in=main at=-999 | x", "", "ImagePull in main Unknown Pulled: EOF x"},
		{"an earlier pull", "waiting=ErrImagePull:EOF", pullFailed + "; Pulled in=main", "", ""},
		{"an Event in another namespace", noSandbox, `FailedMount stored=other | secret "s" not found`, "", ""},
		{"a volume that has been mounted since", noSandbox, secretOfV + "; FailedMount at=-5 | unmounted volumes=[vv w]",
			"", "SandboxNotReady Unknown FailedMount: unmounted volumes=[vv w]"},
		{"one that has not", noSandbox, secretOfV + "; FailedMount at=-5 | unmounted volumes=[w v]", "",
			`SandboxNotReady Workload FailedMount: for volume "v" : secret "s" not found`},
		{"one that fails in another way", noSandbox, secretOfV + `; FailedMount at=-5 | for volume "v" : odd`,
			"", `SandboxNotReady Unknown FailedMount: for volume "v" : odd`},
		{"another volume's error", noSandbox, secretOfV + `; FailedMount at=-5 | for volume "w" : odd`, "",
			`SandboxNotReady Workload FailedMount: for volume "v" : secret "s" not found`},
		{"a limit of a few bytes", noSandbox + limited("500m"), noAddress, "",
			"SandboxNotReady Unknown FailedCreatePodSandBox: no IP addresses available (the memory limit of main is only 500m)"},
		{"one that is enough", noSandbox + limited("4Mi"), noAddress, "", address},

		{"a container that has started since", noKey, "Failed in=main; Started in=main at=-999 | x", "", "ConfigError in main Unknown Started: secret s not found x"},
		{"or before", noKey, "Failed in=main; Started in=main", "", ""},
		{"or has only its image", noKey, "Failed in=main; Pulled in=main at=-999", "", ""},
		{"another container's pull blocks the retry", noKey, "Failed in=main; Pulling in=other", "", "ConfigError in " +
			"main Workload Pulling: secret s not found"},
		{"and has just ended", noKey, "Failed in=main; Pulling in=other; Pulled " +
			"in=other at=-5 | x", "", "ConfigError in main Unknown Pulled: secret s not found x"},
		{"unless the retry has failed", noKey, "Failed in=main at=-5; Pulling in=other; Pulled in=other at=-5", "", ""},
		{"an image that was there", noKey, "Failed in=main; Pulled in=other at=-5 | already present", "", ""},
		{"an error that was never told", noKey, "Pulled in=other at=-5", "", ""},
		{"an image volume's pull", noSandbox, noSecret + `; Pulling at=-1500 | Pulling "b"; Pulled at=-1500 | Pulled "a"`,
			"", `SandboxNotReady Unknown Pulling: Pulling "b"`},
		{"one that has ended", noSandbox, `Pulling | Pulling "b"; Failed | Failed to pull "b"`, "", ""},
		{"or was followed by a container", noSandbox, `Pulling | Pulling "b"; Created in=main at=-999`, "", ""},
		{"the error behind an image volume's back-off", `waiting=ImagePullBackOff:Back-off_pulling_image_"b"`,
			`Failed | Failed to pull image "b": EOF; Failed at=-5 | Failed to pull image "c": odd`, "",
			`ImagePull in main Infrastructure ImagePullBackOff: Back-off pulling image "b" Failed to pull image "b": EOF`},
		{"a node that blinks during a pull", "waiting=ErrImagePull:odd", "Pulling in=main", "silent",
			"ImagePull in main Infrastructure Pulling: odd Node node has stopped answering"},
		{"a dead node", noSandbox, "", "silent", "SandboxNotReady " +
			"Infrastructure NodeStatusUnknown: Node node has stopped answering"},
	})
}

func TestEvidenceOfAKill(t *testing.T) {
	const killed, thrice = "exit=137", "Unhealthy in=main count=3 at=-1005 | Liveness probe failed: x"
	const probe = "ProbeFailed in main (exit 137) Workload Unhealthy: Liveness probe failed: x"
	checkEvidence(t, []evidenceCase{
		{"a probe at its threshold", killed, thrice + "; Killing in=main at=-1005", "", probe},
		{"in a series", killed, "Unhealthy in=main first=-1009 at=-1005 series=3 | Liveness probe failed: x", "", probe},
		{"with different outputs", killed,
			"Unhealthy in=main count=2 at=-1009 | Liveness probe failed: w; " +
				"Unhealthy in=main at=-1005 | Liveness probe failed: x", "", probe},
		{"below it", killed, "Unhealthy in=main count=2 | Liveness probe failed: " +
			"x; Unhealthy in=main | Liveness probe failed: x; Killing in=main", "", ""},
		{"below the spec's", killed +
			" spec=containers:_[{name:_main,_livenessProbe:_{failureThreshold:_4}}]", thrice, "", ""},
		{"the kubelet says so", "exit=1", "Killing in=main | Container main failed startup probe", "",
			"ProbeFailed in main (exit 1) Workload Killing: Container main failed startup probe"},
		{"a kill just in time", killed, "Unhealthy in=main count=3 " +
			"at=-1010 | Liveness probe failed: x; Killing in=main", "", probe},
		{"a probe that recovered", killed, "Unhealthy in=main count=3 " +
			"at=-1011 | Liveness probe failed: x; Killing in=main", "", ""},
		{"the Killing Event is lost", killed, "Unhealthy in=main count=3 at=-1040 | Liveness probe failed: x", "", probe},
		{"and the probe is long past", killed, "Unhealthy in=main count=3 at=-1041 | Liveness probe failed: x", "", ""},
		{"or the program exited by itself", "exit=1", thrice, "", ""},
		{"a readiness probe", killed, "Unhealthy in=main count=9 | Readiness probe failed: Liveness probe failed", "", ""},
		{"another container's", "in=second " + killed, thrice, "", ""},
		{"a probe after the exit", killed, "Unhealthy in=main count=3 at=-998 | Liveness probe failed: x", "", ""},
		{"a hook", killed, "FailedPostStartHook in=main at=-999 | x", "", "HookFailed in " +
			"main (exit 137) Workload FailedPostStartHook: x"},
		{"while still Pending", killed + " phase=Pending", "FailedPostStartHook in=main | x", "", "ExitCode in main " +
			"(exit 137) Workload FailedPostStartHook: x"},
		{"in a loop", killed + " before waiting=CrashLoopBackOff phase=Running", thrice, "",
			"CrashLoop in main (exit 137) Workload Unhealthy: Liveness probe failed: x"},
		{"a loop of OOM kills", "oom before waiting=CrashLoopBackOff phase=Running", thrice, "", ""},
		{"a hook's waiting state", killed + " before waiting=PostStartHookError phase=Running",
			"FailedPostStartHook in=main | x",
			"", "RuntimeError in main Workload FailedPostStartHook: x"},
		{"another error since", killed + " before waiting=CreateContainerError phase=Running", thrice, "", ""},
		{"a reboot", "exit=255", "Rebooted node at=-880 | x", "", "NodeLost in main Infrastructure Rebooted: x"},
		{"one just before", "exit=255", "Rebooted node at=-1120 | x", "ready", "NodeLost in main Infrastructure Rebooted: x"},
		{"one long after", "exit=255", "Rebooted node at=-879; Starting node; Rebooted node=other", "", ""},
		{"and a real exit", "exit=1", "Rebooted node", "", ""},
	})
}

func TestAProbeCountsFromTheSecondThatTheRunBegan(t *testing.T) {
	evidence := fixture.Evidence("Killing in=main at=-1001 | Container main failed startup probe", "")
	for started, want := range map[int]cause.Kind{-1001: cause.ProbeFailed, -1000: cause.ExitCode} {
		pod := fixture.Pod("p exit=137")
		pod.Status.ContainerStatuses[0].State.Terminated.StartedAt.Time = fixture.In(started)
		if got := evidence.Of(pod).Kind; got != want {
			t.Errorf("a run that began at %d: got %s, want %s", started, got, want)
		}
	}
}

func TestACrashLoopKeepsTheProgramsLastWords(t *testing.T) {
	pod := fixture.Pod("p exit=1:no_rows before waiting=CrashLoopBackOff:back-off_10s phase=Running")
	if got := fixture.Evidence("", "").Of(pod).Message; got != "back-off 10s no rows" {
		t.Errorf("got the message %q", got)
	}
}

func TestOnlyTheStopOfItsMainContainerShowsThatAGonePodWasDeleted(t *testing.T) {
	spec := &fixture.Job("", "").Spec.Template.Spec
	for container, want := range map[string]bool{"main": true, "proxy": false} {
		events := fixture.Events("Killing in=" + container + " | Stopping container " + container)
		if _, found := finding.Open(fixture.Evidence("", "")).FindGone(spec, events); found != want {
			t.Errorf("the stop of %s shows a delete: %t, want %t", container, found, want)
		}
	}
}

func TestAPodWasInACrashLoopBeforeItsEndOnlyIfItHadRestarted(t *testing.T) {
	for restarts, want := range map[string]bool{"0": false, "1": true} {
		pod := fixture.Pod("p exit before at=-900 lost deleted restarts=" + restarts)
		if _, got := finding.Open(fixture.Evidence("", "")).StallBeforeEnd(pod); got != want {
			t.Errorf("after %s restarts it was stalled: %t, want %t", restarts, got, want)
		}
	}
}

func TestEvidenceOfAFailureBeforeTheDelete(t *testing.T) {
	const hidden = " at=-970 in=helper exit=143 deleted grace=0 generation=2:2"
	const own, stopping = "ExitCode in main (exit 3) Workload Error:", "Killing in=helper at=-989"
	checkEvidence(t, []evidenceCase{
		{"the kubelet began to stop it later", "exit=3" + hidden, stopping, "", own},
		{"on a node that was then removed", "exit=3" + hidden, stopping + "; ScaleDown at=-989", "silent deleted", own},
		{"or had been already", "exit=3" + hidden, stopping + "; ScaleDown | x", "", "Drained Infrastructure ScaleDown: x"},
		{"an OOM kill", "oom" + hidden, stopping, "", "OutOfMemory in main (exit 137) Workload OOMKilled:"},
		{"a hook's kill", "exit=137" + hidden, stopping +
			"; FailedPostStartHook in=main | x", "", "HookFailed in main (exit 137) Workload FailedPostStartHook: x"},
		{"too close to tell", "exit=3" + hidden, "Killing in=helper at=-990", "", ""},
		{"the stop began earlier, and was repeated", "exit=3" +
			hidden, "Killing in=helper first=-1001 at=-980 count=2", "", ""},
		{"in a series", "exit=3" + hidden, "Killing in=helper first=-1001 at=-980 series=2", "", ""},
		{"or began with another container", "exit=3" + hidden, stopping + "; Killing in=main at=-1001", "", ""},
		{"no Event shows the stop", "exit=3" + hidden, "Started in=helper at=-980", "", ""},
		{"a delete that is known to be earlier", "at=-1001 deleted grace=30 at=-1000 exit=3", stopping, "", ""},
		{"Kueue came first", "true=TerminationTarget:WorkloadDeleted exit=3" + hidden, stopping, "", ""},
	})
}

func TestEvidenceOfANode(t *testing.T) {
	const lost = "NodeLost Infrastructure NodeStatusUnknown: Node node has stopped answering"
	const karpenter = "ready untimed=karpenter.sh/disrupted"
	scaleDownAt := func(at int) string {
		return fmt.Sprint("untimed=ToBeDeletedByClusterAutoscaler:", fixture.In(at).Unix())
	}
	const removed = "Drained Infrastructure : Node node is being removed: "
	checkEvidence(t, []evidenceCase{
		{"silent", "running", "", "silent", lost},
		{"only its taint shows it", "running", "", "taint=other taint=node.kubernetes.io/unreachable", lost},
		{"a taint that lingers", "running", "", "ready taint=node.kubernetes.io/unreachable", ""},
		{"unwell but answering", "running", "", "unready", ""},
		{"the newer version", "running", "", "silent version=10; ready version=9", lost},
		{"or else the healthier", "running", "", "silent; ready", ""},
		{"a Pod that has succeeded", "succeeded", "", "silent", ""},
		{"or failed", "exit", "", "silent", ""},
		{"or is doomed", "exit in=helper running", "", "silent", ""},
		{"or was evicted", "running preempted", "", "silent", ""},
		{"or answered its delete", "deleted exit=143", "", "silent", ""},
		{"or was refused", "lost reason=OutOfcpu", "", "silent", ""},
		{"deleted from a dead node", "running deleted", "", "at=-940 silent", lost},
		{"and failed by Pod GC", "running deleted phase=Failed", "", "silent", lost},
		{"deleted while it lived", "running deleted", "", "at=-939 silent", ""},
		{"being removed", "running deleted", "", "ready taint=karpenter.sh/disrupted", removed +
			"it has the taint karpenter.sh/disrupted"},
		{"being deleted", "running deleted", "", "ready deleted", removed + "it has been deleted"},
		{"only afterwards", "running deleted", "", "at=-999 ready deleted taint=karpenter.sh/disrupted", ""},
		{"cordoned", "running deleted", "", "ready taint=node.kubernetes.io/unschedulable", ""},
		{"in one of two versions", "running deleted", "", "ready deleted; ready", ""},
		{"the autoscaler's taint has its time as its value", "deleted exit=143", "", "ready " + scaleDownAt(-1000),
			removed + "it has the taint ToBeDeletedByClusterAutoscaler"},
		{"which may be later", "running deleted", "", "ready " + scaleDownAt(-999), ""},
		{"a taint with no time explains a Pod that is ending", "running deleted", "", karpenter, removed +
			"it has the taint karpenter.sh/disrupted"},
		{"but not one that has ended", "deleted exit=143", "SpotInterrupted node at=-989", karpenter, ""},
		{"unless an Event dates it", "deleted exit=143", "SpotInterrupted node at=-1100", karpenter, removed +
			"it has the taint karpenter.sh/disrupted"},
		{"a new Node of the same name", "running deleted phase=Failed", "", "at=-999 created silent", ""},
		{"that is being removed", "running deleted", "", "at=-999 created " + karpenter, ""},
		{"silence long after a failure that shows nothing", "bound false=Ready phase=Failed", "", "at=-939 silent", ""},
		{"a scale-down that had failed", "running deleted", "ScaleDown at=-1100; ScaleDownFailed at=-1050", "", ""},
		{"one long before", "running deleted", "ScaleDown at=-1331", "", ""},
		{"within the lead time and the grace period", "running deleted", "ScaleDown at=-1330 | x", "", "Drained Infrastructure ScaleDown: x"},
		{"or after", "running deleted", "ScaleDown at=-989", "", ""},
		{"scaled down", "running deleted", "ScaleDown | x", "", "Drained Infrastructure ScaleDown: x"},
		{"preempted with no condition", "running deleted", "Preempted | x", "", "Preempted Infrastructure Preempted: x"},
	})
	for _, nodes := range []string{
		"at=-9 silent; at=-5 silent", "at=-9 taint=other at=-5 taint=" + corev1.TaintNodeUnreachable,
	} {
		if since, silent := fixture.Evidence("", nodes).Unreachable("node"); !silent || !since.Equal(fixture.In(-5)) {
			t.Error(nodes, since, silent)
		}
	}
}

func TestEvidenceOfSiblings(t *testing.T) {
	siblings := fixture.Pods("c running" + hasImage + "; b succeeded" +
		hasImage + "; a waiting=ErrImagePull" + hasImage + "; d running" +
		hasImage + "; 0 running")
	e := fixture.Evidence("", "", append(siblings, nil)...)
	for words, want := range map[string]string{
		"waiting=ErrImagePull:401_Unauthorized" +
			hasImage: "ImagePull in main Unknown ErrImagePull: 401 Unauthorized (Pod b has pulled this image)",
		"waiting=ErrImagePull:EOF" + hasImage:   "ImagePull in main Infrastructure ErrImagePull: EOF",
		"waiting=ErrImagePull:401_Unauthorized": "ImagePull in main Workload ErrImagePull: 401 Unauthorized",
	} {
		pod := fixture.Pod("p " + words)
		if got := tell(e.Of(pod)); got != want {
			t.Errorf("%s: %s", words, got)
		}
		pod.Namespace = "other"
		if e.Of(pod) != cause.Of(pod) {
			t.Errorf("%s: a Pod in another namespace is a sibling", words)
		}
	}
}

func TestOfJob(t *testing.T) {
	const quota, none = "FailedCreate of=job-uid first=-2000 | exceeded quota: q", "-"
	for _, c := range []struct{ spec, status, events, want string }{
		{"", "", quota, "CreateRefused, Unknown, -2000"},
		{"", "", `FailedCreate of=job-uid | violates PodSecurity "x"`, "CreateRefused, Workload, -1000"},
		{"", "", `FailedCreate of=job-uid | failed calling webhook "x"`, "CreateRefused, Infrastructure, -1000"},
		{"parallelism: 2", "active: 1", quota + "; SuccessfulCreate of=job-uid", "CreateRefused, Unknown, -2000"},
		{"", "", quota + "; SuccessfulCreate of=job-uid at=-999", none},
		{"", "", "FailedCreate of=job-uid at=-30; FailedCreate of=job-uid " +
			"at=-20; SuccessfulCreate of=job-uid at=-20; FailedCreate of=job-uid at=-5",
			"CreateRefused, Unknown, -20"},
		{"", "", "FailedCreate of=job-uid at=-30; FailedCreate of=job-uid " +
			"at=-20; Other of=job-uid at=-90", "CreateRefused, Unknown, -30"},
		{"", "active: 1", quota, none},
		{"suspend: true", "", quota, none},
		{"", "conditions: [{type: Failed, status: 'True'}]", quota, none},
		{"", "", "FailedCreate of=earlier-uid", none},
	} {
		if got := show(fixture.Evidence(c.events, "").OfJob(fixture.Job(c.spec, c.status))); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
	if fixture.Evidence(quota, "").OfJob(nil) != (cause.Cause{}) {
		t.Error("nil has a cause")
	}
}

func TestEvidenceOnlyAdds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		job := policytest.Job().Draw(t, "job")
		pod := rapid.OneOf(policytest.Pod(job, fixture.Now), policytest.HostilePod(job, fixture.Now)).Draw(t, "pod")
		sources := policytest.HostileSources(job, []*corev1.Pod{pod}, fixture.Now).Draw(t, "sources")
		alone, with := cause.Of(pod), cause.Gather(sources).Of(pod)
		if alone != (cause.Evidence{}).Of(pod) || alone != cause.Gather(cause.Sources{}).Of(pod) {
			t.Fatalf("no evidence changes %#v to %#v", alone, cause.Gather(cause.Sources{}).Of(pod))
		}
		if pod.Status.Phase == corev1.PodPending && pod.DeletionTimestamp == nil &&
			(with.Kind != alone.Kind || with.Container != alone.Container || !with.Since.Equal(alone.Since)) {
			t.Fatalf("%+v became %+v", alone, with)
		}
		if (with.Kind == alone.Kind && !strings.HasPrefix(with.Message, alone.Message)) ||
			(with.Scope != "" && with.Blame != cause.Infrastructure) {
			t.Fatalf("%+v became %+v", alone, with)
		}
		if (alone.Kind != "" && with.Kind == "") || (with.Kind != "" && with.Blame == "") {
			t.Fatalf("%+v became %+v", alone, with)
		}
	})
}
