package cause_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/policytest"
)

// show gives Since in seconds from now. A fixture is created at -3000, and changes at -1000 unless it says when.
func show(c cause.Cause) string {
	if c == (cause.Cause{}) {
		return "-"
	}
	text := fmt.Sprint(c, ", ", c.Blame)
	if !c.Since.IsZero() {
		text += fmt.Sprint(", ", c.Since.Sub(fixture.Now).Seconds())
	}
	if c.Ran {
		text += ", ran"
	}
	return text
}

func check(t *testing.T, cases map[string]string) {
	t.Helper()
	for words, want := range cases {
		if diff := cmp.Diff(want, show(cause.Of(fixture.Pod("p "+words)))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", words, diff)
		}
	}
}

func TestNotStarted(t *testing.T) {
	check(t, map[string]string{
		"":                                 "Unschedulable, Unknown, -3000",
		"phase=":                           "Unschedulable, Unknown, -3000",
		"false=PodScheduled:Unschedulable": "Unschedulable, Unknown, -1000",
		"bound":                            "NodeSilent, Infrastructure, -3000",
		"bound true=PodScheduled":          "NodeSilent, Infrastructure, -1000",

		"waiting=ContainerCreating false=PodReadyToStartContainers":    "SandboxNotReady, Unknown, -3000",
		"waiting=ContainerCreating true=PodReadyToStartContainers":     "Starting in main, Unknown, -1000",
		"waiting=ContainerCreating true=PodScheduled":                  "Starting in main, Unknown, -1000",
		"waiting=NoSuchReason":                                         "Starting in main, Unknown, -3000",
		"waiting=SomeNewError":                                         "RuntimeError in main, Unknown, -3000",
		"waiting=open_x:no_space_left_on_device":                       "RuntimeError in main, Infrastructure, -3000",
		"waiting=PodInitializing in=setup running phase=Pending":       "Starting in setup, Unknown, -1000, ran",
		"waiting=PodInitializing in=setup succeeded phase=Pending":     "Starting in main, Unknown, -1000, ran",
		"waiting=PodInitializing in=proxy running phase=Pending":       "Starting in main, Unknown, -1000, ran",
		"running in=second waiting=ContainerCreating phase=Pending":    "Starting in second, Unknown, -3000, ran",
		"running phase=Pending":                                        "Starting, Unknown, -3000, ran",
		"in=setup waiting=ErrImagePull at=-5 true=Initialized":         "ImagePull in setup, Unknown, -3000",
		"waiting=ErrImagePull at=-5 true=Initialized":                  "ImagePull in main, Unknown, -5",
		"waiting=ErrImagePull at=-5 false=Initialized":                 "ImagePull in main, Unknown, -3000",
		"waiting=PodInitializing in=setup waiting=InvalidImageName":    "InvalidImageName in setup, Workload, -3000",
		"waiting=ErrImagePull in=second waiting=InvalidImageName":      "InvalidImageName in second, Workload, -3000",
		"waiting=ImagePullBackOff in=second waiting=ErrImagePull":      "ImagePull in main, Unknown, -3000",
		"waiting=ErrImagePull in=proxy running restarts=2 phase=":      "ImagePull in main, Unknown, -3000, ran",
		"in=setup waiting=ErrImagePull in=proxy running phase=Pending": "ImagePull in setup, Unknown, -3000, ran",

		"waiting=CreateContainerConfigError:secret_x_not_found":                     "ConfigError in main, Workload, -3000",
		"waiting=CreateContainerConfigError:failed_to_sync_secret_cache:_timed_out": "ConfigError in main, Infrastructure, -3000",
		"waiting=CreateContainerError":                                              "RuntimeError in main, Unknown, -3000",
		"waiting=PostStartHookError":                                                "RuntimeError in main, Unknown, -3000",
		"waiting=ErrImageNeverPull":                                                 "ImagePull in main, Workload, -3000",
		"waiting=RegistryUnavailable":                                               "ImagePull in main, Infrastructure, -3000",
		"in=setup waiting=CrashLoopBackOff":                                         "CrashLoop in setup, Workload, -3000",
		"in=proxy exit=2 phase=Pending": "CrashLoop in proxy (exit 2), " +
			"Workload, -3000, ran",
		"in=setup exit=2 in=proxy exit=143 phase=Pending": "ExitCode in setup (exit 2), Workload, -1000, ran",
	})
}

func TestRunningOrSucceeded(t *testing.T) {
	check(t, map[string]string{
		"ready":                                     "-",
		"ready restarts=3":                          "-",
		"ready true=DisruptionTarget":               "-",
		"ready true=PendingTimeout:ImagePull":       "-",
		"succeeded in=proxy exit=143 phase=Running": "-",
		"in=proxy exit=137 in=main succeeded":       "-",
		"preempted succeeded":                       "-",
		"oom phase=Succeeded":                       "OutOfMemory in main (exit 137), Workload, -1000, ran",
		"oom in=second running":                     "OutOfMemory in main (exit 137), Workload, -1000, ran",
		"exit=3 in=second running":                  "ExitCode in main (exit 3), Workload, -1000, ran",
		"waiting=CrashLoopBackOff phase=Running":    "CrashLoop in main, Workload, -3000",
		"running phase=Unknown":                     "NodeLost, Infrastructure, ran",
	})
}

func TestEnded(t *testing.T) {
	const rejected = "AdmissionRejected, Infrastructure, -3000"
	check(t, map[string]string{
		"exit=3":                                 "ExitCode in main (exit 3), Workload, -1000, ran",
		"exit=3 in=second at=-2000 exit=4":       "ExitCode in second (exit 4), Workload, -2000, ran",
		"exit=3 in=second exit=4":                "ExitCode in main (exit 3), Workload, -1000, ran",
		"exit=3 in=proxy at=-2000 exit=143":      "ExitCode in main (exit 3), Workload, -1000, ran",
		"lost in=proxy exit=2":                   "ExitCode in proxy (exit 2), Workload, -1000, ran",
		"lost in=setup exit=2":                   "ExitCode in setup (exit 2), Workload, -1000, ran",
		"exit=3 in=second at=-5 oom":             "ExitCode in main (exit 3), Workload, -1000, ran",
		"lost":                                   "Unexplained, Unknown, -3000",
		"waiting=RunContainerError phase=Failed": "RuntimeError in main, Unknown, -3000",

		"deleted":                      "Deleted, Unknown, -1000",
		"deleted at=-990 exit=143":     "Deleted, Unknown, -1000, ran",
		"deleted exit=143":             "Deleted, Unknown, -1000, ran",
		"exit=3 at=-999 deleted":       "ExitCode in main (exit 3), Workload, -1000, ran",
		"deleted at=-990 oom":          "Deleted, Unknown, -1000, ran",
		"oom at=-990 preempted":        "OutOfMemory in main (exit 137), Workload, -1000, ran",
		"exit false=DisruptionTarget":  "ExitCode in main (exit 1), Workload, -1000, ran",
		"preempted oom reason=Evicted": "NodePressure, Infrastructure, -1000, ran",
		"exit reason=SomethingNew":     "ExitCode in main (exit 1), Workload, -1000, ran",

		"deleted true=DisruptionTarget:PreemptionByKubeScheduler":                       "Preempted, Infrastructure, -1000",
		"deleted true=DisruptionTarget:EvictionByEvictionAPI":                           "Drained, Infrastructure, -1000",
		"deleted true=DisruptionTarget:DeletionByTaintManager":                          "TaintEviction, Infrastructure, -1000",
		"deleted true=DisruptionTarget:DeletionByDeviceTaintManager":                    "TaintEviction, Infrastructure, -1000",
		"deleted true=DisruptionTarget:DeletionByPodGC":                                 "NodeLost, Infrastructure, -1000",
		"deleted true=DisruptionTarget:Novel":                                           "Disrupted, Infrastructure, -1000",
		"lost true=DisruptionTarget:TerminationByKubelet":                               "Disrupted, Infrastructure, -1000",
		"lost true=DisruptionTarget:TerminationByKubelet:The_node_was_low_on_resource":  "NodePressure, Infrastructure, -1000",
		"lost true=DisruptionTarget:TerminationByKubelet:imminent_node_shutdown":        "NodeShutdown, Infrastructure, -1000",
		"lost true=DisruptionTarget:DeletionByKubelet:Preempted_to_admit_critical_pod":  "Preempted, Infrastructure, -1000",
		"lost reason=Evicted:The_node_was_low_on_resource:_ephemeral-storage":           "NodePressure, Infrastructure, -3000",
		"lost reason=Evicted:Container_c_exceeded_its_local_ephemeral_storage_limit":    "StorageLimit, Workload, -3000",
		"lost reason=Evicted:Pod_ephemeral_local_storage_usage_exceeds_the_total_limit": "StorageLimit, Workload, -3000",
		"lost reason=Evicted:Usage_of_EmptyDir_volume_v_exceeds_the_limit":              "StorageLimit, Workload, -3000",
		"lost reason=Evicted:Pod_The_node_had_condition:_[DiskPressure]":                rejected,
		"lost reason=OutOfexample.com/gpu":                                              rejected,
		"lost reason=NodeAffinity":                                                      rejected,
		"lost reason=Novel:Pod_was_rejected:_no":                                        "AdmissionRejected, Unknown, -3000",
		"lost reason=SysctlForbidden":                                                   "AdmissionRejected, Workload, -3000",
		"lost reason=Terminated":                                                        "NodeShutdown, Infrastructure, -3000",
		"lost reason=Preempting":                                                        "Preempted, Infrastructure, -3000",
		"lost reason=DeadlineExceeded":                                                  "PodDeadline, Workload, -3000",
		"deleted reason=NodeLost":                                                       "NodeLost, Infrastructure",

		"preempted lost " +
			"true=PendingTimeout:ImagePull:Blame:_Workload._ImagePull_in_main_lasted_5m": "ImagePull in main, Workload, -1000",
		"deleted lost true=PendingTimeout:ConfigError:Blame:_Infrastructure._ConfigError_lasted_5m": "ConfigError, Infrastructure, -1000",
		"deleted waiting=ErrImagePull:manifest_unknown " +
			"true=PendingTimeout:ImagePull": "ImagePull in main, Workload, -1000",
		"deleted waiting=ErrImagePull:manifest_unknown " +
			"true=PendingTimeout:ImagePull:Blame:_Unknown.": "ImagePull in main, Unknown, -1000",
		"deleted true=PendingTimeout:Novel":      "Deleted, Unknown, -1000",
		"deleted false=PendingTimeout:ImagePull": "Deleted, Unknown, -1000",
		"exit true=PendingTimeout:ImagePull":     "ExitCode in main (exit 1), Workload, -1000, ran",
	})
}

func TestWhatWordsCannotSay(t *testing.T) {
	main := func(pod *corev1.Pod) *corev1.ContainerStatus { return &pod.Status.ContainerStatuses[0] }
	before := func(reason string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			main(pod).LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 137, Reason: reason}
		}
	}
	endedIn1970 := func(i int) func(*corev1.Pod) {
		return func(pod *corev1.Pod) { pod.Status.ContainerStatuses[i].State.Terminated.FinishedAt = metav1.Unix(0, 0) }
	}
	startedAt := func(seconds int) func(*corev1.Pod) {
		return func(pod *corev1.Pod) { pod.Status.StartTime = &metav1.Time{Time: fixture.In(seconds)} }
	}
	cases := []struct {
		words  string
		change func(*corev1.Pod)
		want   string
	}{
		{"false=PodScheduled:SchedulingGated", func(pod *corev1.Pod) {
			pod.Spec.SchedulingGates = make([]corev1.PodSchedulingGate, 1)
		}, "SchedulingGated, Unknown"},
		{"waiting=ErrImagePull", startedAt(-50), "ImagePull in main, Unknown, -50"},
		{"waiting=ErrImagePull", startedAt(-9000), "ImagePull in main, Unknown, -3000"},
		{"bound", startedAt(-50), "Starting, Unknown, -50"},
		{"in=proxy running in=main waiting=PodInitializing phase=", func(pod *corev1.Pod) {
			pod.Status.InitContainerStatuses[0].Started = ptr.To(false)
		}, "Starting in proxy, Unknown, -1000, ran"},
		{"exit=2 phase=Running", func(pod *corev1.Pod) {
			pod.Spec.RestartPolicy = corev1.RestartPolicyOnFailure
		}, "CrashLoop in main (exit 2), Workload, -3000, ran"},
		{"waiting=CrashLoopBackOff", before("OOMKilled"), "CrashLoop in main (exit 137), Workload, -3000, ran"},
		{"running", before("OOMKilled"), "OutOfMemory in main (exit 137), Workload, ran"},
		{"running", before("Error"), "-"},
		{"exit=2", before("OOMKilled"), "ExitCode in main (exit 2), Workload, -1000, ran"},
		{"oom phase=Succeeded", func(pod *corev1.Pod) {
			main(pod).State.Terminated.ExitCode = 0
		}, "OutOfMemory in main, Workload, -1000, ran"},
		{"exit=128", func(pod *corev1.Pod) {
			main(pod).State.Terminated.Reason = "StartError"
		}, "StartError in main (exit 128), Unknown, -1000"},
		{"exit=2", endedIn1970(0), "ExitCode in main (exit 2), Workload, ran"},
		{"exit=2 deleted", endedIn1970(0), "Deleted, Unknown, -1000, ran"},
		{"exit=2 in=second exit=3", endedIn1970(0), "ExitCode in second (exit 3), Workload, -1000, ran"},
		{"exit=2 in=second exit=3", endedIn1970(1), "ExitCode in main (exit 2), Workload, -1000, ran"},
	}
	for _, c := range cases {
		pod := fixture.Pod("p " + c.words)
		c.change(pod)
		if diff := cmp.Diff(c.want, show(cause.Of(pod))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.words, diff)
		}
	}
}

func TestWhatCameFirst(t *testing.T) {
	const (
		own, deleted = "ExitCode in main (exit 3), Workload, -1000, ran", "Deleted, Unknown, -1000, ran"
		// The kubelet reports the end of all containers at once.
		stopped   = " at=-990 false=Ready false=PodReadyToStartContainers"
		final     = " at=-990 deleted grace=0"
		byKubelet = " reason=Terminated"
		shutdown  = "NodeShutdown, Infrastructure, "
	)
	check(t, map[string]string{
		"deleted grace=30 at=-999 exit=3":                             deleted,
		"exit=3 at=-999 deleted grace=30":                             own,
		"exit=3 phase=Running at=-999 deleted grace=0 generation=2:2": own,
		"exit=3" + stopped + final +
			" generation=2:2": deleted,
		"exit=3" + stopped + final + " generation=2:1": own,
		"exit=3" + stopped +
			" at=-985 deleted grace=0": deleted,
		"exit=3" + stopped + " at=-984 deleted grace=0": own,
		"exit=3 at=-990 false=Ready at=-985 " +
			"deleted grace=0": deleted,
		"exit=143 at=-940 deleted grace=0":                                          deleted,
		"exit=143 at=-939 deleted grace=0":                                          "ExitCode in main (exit 143), Unknown, -1000, ran",
		"exit=3 false=Ready at=-998 in=helper exit=143" + final + " generation=2:2": own,
		"exit=3 false=Ready at=-999 in=helper exit=143" + final +
			" generation=2:2": deleted,
		"exit=3 false=Ready at=-990 false=PodReadyToStartContainers" + final + " generation=2:2": own,
		"exit=3 false=Ready at=-990 in=helper exit=143" + byKubelet:                              own,
		"exit=3 false=Ready at=-990 in=helper exit=143 spec=containers:_[{name:_main,_readinessProbe:_{}}]" +
			byKubelet: shutdown + "-990, ran",
		"exit=3 at=-1001 false=Ready at=-910 in=helper exit=143" +
			byKubelet: shutdown + "-910, ran",
		"exit=3 at=-1001 false=Ready at=-909 in=helper exit=143" + byKubelet: own,
		"exit=143 at=-100 in=helper exit=137" +
			byKubelet: shutdown + "-100, ran",

		// Within the skew of clocks an exit may answer the stop, unless it is an OOM kill or the kubelet never saw the stop.
		"exit=143 at=-995 deleted grace=30":       deleted,
		"oom at=-998 preempted":                   "OutOfMemory in main (exit 137), Workload, -1000, ran",
		"exit=3 at=-998 preempted generation=2:1": own,
		"exit=3 at=-998 preempted generation=2:2": "Preempted, Infrastructure, -998, ran",
		"exit=3 at=-998 preempted generation=2:0": "Preempted, Infrastructure, -998, ran",

		"exit=3 at=-994 preempted": own,
		"preempted exit=3":         "Preempted, Infrastructure, -1000, ran",
		"deleted exit=143" + stopped + " at=-900 true=DisruptionTarget":               deleted,
		"lost" + stopped + " at=-900 true=DisruptionTarget":                           "Unexplained, Unknown, -990",
		"lost at=-3000 false=PodReadyToStartContainers at=-900 true=DisruptionTarget": "Disrupted, Infrastructure, -900",
		"true=PendingTimeout:Starting at=-500 exit=3 " +
			"at=-400 deleted": "ExitCode in main (exit 3), Workload, -500, ran",
		"true=PendingTimeout:Starting deleted at=-500 exit=3": "Starting, Unknown, -1000, ran",

		"exit=3 in=proxy oom":                        own,
		"exit=3 in=proxy at=-1001 oom":               "OutOfMemory in proxy (exit 137), Unknown, -1001, ran",
		"lost in=proxy oom":                          "OutOfMemory in proxy (exit 137), Unknown, -1000, ran",
		"exit=3 in=setup at=-2000 ended=0:OOMKilled": own,
		"in=b exit=4 in=main exit=3 spec=containers:_[{name:_main},{name:_b}]": own,
	})
}

func TestInventedExits(t *testing.T) {
	check(t, map[string]string{
		"ended=255:Unknown":   "NodeLost in main, Infrastructure, -1000, ran",
		"ended=-137:NotFound": "NodeLost in main, Infrastructure, -1000, ran",
		"ended=1:Unknown":     "ExitCode in main (exit 1), Workload, -1000, ran",
		"exit=255":            "ExitCode in main (exit 255), Workload, -1000, ran",
		"exit=-1":             "ExitCode in main (exit -1), Unknown, -1000, ran",
		"exit=137":            "ExitCode in main (exit 137), Unknown, -1000, ran",
		"ended=137:RestartingAllContainers phase=Running": "-",
		"waiting=RestartingAllContainers":                 "Starting in main, Unknown, -3000",
		"ended=127:ContainerCannotRun":                    "StartError in main (exit 127), Workload, -1000",
		"ended=126:ContainerCannotRun":                    "StartError in main (exit 126), Workload, -1000",
		"ended=127:ContainerCannotRun:odd":                "StartError in main (exit 127), Unknown, -1000",
		"ended=128:StartError:nvml_error": "StartError in main (exit 128), " +
			"Infrastructure, -1000",
		"lost before waiting=CrashLoopBackOff phase=Running": "CrashLoop in main, Unknown, -3000, ran",
		"exit=137 before waiting=CrashLoopBackOff phase=Running": "CrashLoop in main (exit 137), " +
			"Unknown, -3000, ran",
		"ended=128:StartError before waiting=CrashLoopBackOff phase=Running": "CrashLoop in main (exit 128), Unknown, -3000",
		"waiting=PostStartHookError:connection_refused":                      "RuntimeError in main, Unknown, -3000",
		"waiting=CreateContainerConfigError:odd":                             "ConfigError in main, Unknown, -3000",
	})
	for id, want := range map[string]cause.Blame{
		"containerd://1": cause.Workload, "cri-o://1": cause.Unknown, "docker://1": cause.Unknown,
	} {
		pod := fixture.Pod("p exit=255")
		pod.Status.ContainerStatuses[0].ContainerID = id
		if got := cause.Of(pod).Blame; got != want {
			t.Errorf("exit 255 of %s is blamed on %s", id, got)
		}
	}
}

func TestRestartPolicyOfAContainer(t *testing.T) {
	const final, loop = "ExitCode in main (exit 3), Workload, -1000, ran",
		"CrashLoop in main (exit 3), Workload, -3000, ran"
	with := func(fields string) string {
		return "exit=3 phase=Running spec=" +
			strings.ReplaceAll("restartPolicy: OnFailure, containers: [{name: main, "+fields+"}]", " ", "_")
	}
	rule := func(codes string) string {
		return with("restartPolicy: Never, restartPolicyRules: [{action: Restart, " + codes + "}]")
	}
	check(t, map[string]string{
		with(""):                         loop,
		with("restartPolicy: Never"):     final,
		with("restartPolicy: OnFailure"): loop,
		rule(""):                         final,
		rule("exitCodes: {operator: In, values: [3]}"):      loop,
		rule("exitCodes: {operator: In, values: [4]}"):      final,
		rule("exitCodes: {operator: NotIn, values: [3]}"):   final,
		rule("exitCodes: {operator: NotIn, values: [4]}"):   loop,
		"exit=3 phase=Running true=AllContainersRestarting": loop,
	})
}

func TestStoppedFromOutside(t *testing.T) {
	const kueue = "deleted true=TerminationTarget:"
	check(t, map[string]string{
		kueue + "WorkloadEvictedDueToPreempted":                                     "Preempted, Infrastructure, -1000",
		kueue + "StoppedByKueue:Preempted_to_accommodate_a":                         "Preempted, Infrastructure, -1000",
		kueue + "WorkloadEvictedDueToClusterQueueStopped":                           "Disrupted, Infrastructure, -1000",
		kueue + "WorkloadEvictedDueToNodeFailures":                                  "Disrupted, Infrastructure, -1000",
		kueue + "WorkloadEvictedDueToPodsReadyTimeout":                              "Disrupted, Unknown, -1000",
		kueue + "WorkloadDeleted":                                                   "Deleted, Unknown, -1000",
		"deleted false=TerminationTarget:WorkloadEvictedDueToPreempted":             "Deleted, Unknown, -1000",
		"deleted true=KueueFailureRecovery":                                         "NodeLost, Infrastructure, -1000",
		"deleted true=DisruptionTarget:DeletionOnUnreachableNode":                   "NodeLost, Infrastructure, -1000",
		"lost reason=Evicted:odd":                                                   "NodePressure, Unknown, -3000",
		"lost reason=SMTAlignmentError":                                             "AdmissionRejected, Unknown, -3000",
		"lost reason=SMTAlignmentError:not_enough_free_physical_CPUs":               "AdmissionRejected, Infrastructure, -3000",
		"lost reason=SMTAlignmentError:requested_3_cpus_not_multiple_cpus_per_core": "AdmissionRejected, Workload, -3000",
		"preempted reason=DeadlineExceeded":                                         "PodDeadline, Workload",
	})
}

func TestReason(t *testing.T) {
	for words, want := range map[string]string{
		"false=PodScheduled:Unschedulable": "Unschedulable", "waiting=ContainerCreating": "ContainerCreating",
		"waiting=ImagePullBackOff": "ImagePullBackOff",
		"exit":                     "Error", "oom": "OOMKilled", "lost reason=OutOfcpu": "OutOfcpu",
		"preempted": "PreemptionByScheduler", "deleted": "",
		"oom before waiting=CrashLoopBackOff phase=Running":  "OOMKilled",
		"exit before waiting=CrashLoopBackOff phase=Running": "CrashLoopBackOff",
	} {
		if got := cause.Of(fixture.Pod("p " + words)).Reason; got != want {
			t.Errorf("%s: %q, want %q", words, got, want)
		}
	}
}

func TestOfContainer(t *testing.T) {
	pod := fixture.Pod(
		"p preempted exit=3 in=second waiting=ErrImagePull in=third oom before running in=fourth succeeded in=proxy exit=143")
	for name, want := range map[string]string{
		"main":   "ExitCode in main (exit 3), Workload, -1000, ran",
		"second": "ImagePull in second, Unknown, -3000", "fourth": "-", "absent": "-",
		"third": "OutOfMemory in third (exit 137), Workload, -1000, ran",
		"proxy": "ExitCode in proxy (exit 143), Unknown, -1000, ran",
	} {
		if got := show(cause.OfContainer(pod, name)); got != want {
			t.Errorf("%s: %s, want %s", name, got, want)
		}
	}
	if cause.OfContainer(nil, "main") != (cause.Cause{}) {
		t.Error("nil has a cause")
	}
}

func TestSchedulerMessage(t *testing.T) {
	for reason, want := range map[string]string{"Unschedulable": "why", "SchedulingGated": ""} {
		if got := cause.Of(fixture.Pod("p false=PodScheduled:" + reason + ":why")).Message; got != want {
			t.Errorf("%s: %q, want %q", reason, got, want)
		}
	}
}

func TestEveryCauseIsWellFormed(t *testing.T) {
	if cause.Of(nil) != (cause.Cause{}) {
		t.Error("nil has a cause")
	}
	rapid.Check(t, func(t *rapid.T) {
		pod := policytest.HostilePod(policytest.Job().Draw(t, "job"), fixture.Now).Draw(t, "pod")
		c := cause.Of(pod)
		if c.Kind == "" && pod.Status.Phase != corev1.PodRunning && pod.Status.Phase != corev1.PodSucceeded {
			t.Fatal("a Pod that is not well has no cause")
		}
		if c.Kind != "" && (!slices.Contains(cause.Kinds(), c.Kind) || c.Blame == "" ||
			(!c.Since.IsZero() && !c.Since.After(time.Unix(0, 0)))) {
			t.Fatalf("%#v", c)
		}
	})
}

func TestScope(t *testing.T) {
	const mark = "deleted lost true=PendingTimeout:ImagePull:Blame:_Infrastructure._ImagePull_in_main"
	for words, want := range map[string]cause.Scope{
		"waiting=ErrImagePull:no_space_left_on_device": cause.NodeScope,
		"waiting=ErrImagePull:i/o_timeout":             cause.SharedScope,
		"waiting=RegistryUnavailable":                  cause.SharedScope,
		"waiting=ErrImagePull:manifest_unknown":        "", "running preempted": "",
		"lost reason=OutOfcpu": cause.NodeScope, "lost reason=SysctlForbidden": "",
		"ended=255:Unknown before waiting=CrashLoopBackOff phase=Running":    cause.NodeScope,
		"running deleted true=DisruptionTarget:DeletionByTaintManager":       cause.NodeScope,
		"running deleted true=DisruptionTarget:DeletionByDeviceTaintManager": "",
		mark + "_(scope_Node)_lasted":                                        cause.NodeScope,
		mark + "_lasted:_(scope_Node)":                                       "",
	} {
		if got := cause.Of(fixture.Pod("p " + words)).Scope; got != want {
			t.Errorf("%s: %q, want %q", words, got, want)
		}
	}
}

func TestWhatProvesNothing(t *testing.T) {
	const retries42 = " spec=containers:_[{name:_main,_restartPolicy:_Never,_restartPolicyRules:_[{action:_Restart,_exitCodes:_{operator:_In,_values:_[42]}}]}]"
	check(t, map[string]string{
		"exit=247":                              "ExitCode in main (exit 247), Unknown, -1000, ran",
		"exit=241":                              "ExitCode in main (exit 241), Unknown, -1000, ran",
		"exit=42 at=-970 preempted" + retries42: "Preempted, Infrastructure, -970, ran",
		"exit=1 at=-970 preempted" + retries42:  "ExitCode in main (exit 1), Workload, -1000, ran",
		"exit=42 in=second at=-990 exit=2 at=-970 preempted" + retries42: "ExitCode in second (exit 2), Workload, -990, ran",
	})
	nominated := fixture.Pod("p false=PodScheduled:Unschedulable:persistentvolumeclaim_c_not_found")
	nominated.Status.NominatedNodeName = "node"
	if c := fixture.Evidence("FailedScheduling | persistentvolumeclaim c not found",
		"").Of(nominated); c.Blame != cause.Unknown {
		t.Errorf("a Pod with a nominated node has %+v", c)
	}
}
