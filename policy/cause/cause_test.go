package cause_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/policytest"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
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
		"in=proxy exit=2 phase=Pending":                                             "CrashLoop in proxy (exit 2), Workload, -3000, ran",
		"in=setup exit=2 in=proxy exit=143 phase=Pending":                           "ExitCode in setup (exit 2), Workload, -1000, ran",
	})
}

func TestPullBlame(t *testing.T) {
	for message, want := range map[string]cause.Blame{
		`Back-off pulling image "x"`: cause.Unknown,
		`Back-off pulling image "example.com/timeout-denied-429:unauthorized@sha256:503429"`: cause.Unknown,
		`rpc error: code = NotFound desc = failed to resolve reference "x": x: not found`:    cause.Workload,
		`pull access denied, repository does not exist or may require authorization`:         cause.Workload,
		`no match for platform in manifest`:                                                  cause.Workload,
		`unexpected status from HEAD request: 403 Forbidden`:                                 cause.Workload,
		`429 Too Many Requests - Server message: toomanyrequests: access denied`:             cause.Infrastructure,
		`pull QPS exceeded`:                   cause.Infrastructure,
		`dial tcp: i/o timeout`:               cause.Infrastructure,
		`status: 503 Service Unavailable`:     cause.Infrastructure,
		`dial tcp: lookup x: no such host`:    cause.Unknown,
		`write blob: no space left on device`: cause.Unknown,
	} {
		c := cause.Of(fixture.Pod("p waiting=ErrImagePull:" + strings.ReplaceAll(message, " ", "_")))
		if c.Blame != want || c.Message != message {
			t.Errorf("%q is blamed on %s, want %s", c.Message, c.Blame, want)
		}
	}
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
		"exit=3 in=second at=-5 oom":             "OutOfMemory in second (exit 137), Workload, -5, ran",
		"lost":                                   "Unexplained, Unknown, -3000",
		"waiting=RunContainerError phase=Failed": "RuntimeError in main, Unknown, -3000",

		"deleted":                      "Deleted, Unknown, -1000",
		"deleted at=-990 exit=143":     "Deleted, Unknown, -1000, ran",
		"deleted exit=143":             "Deleted, Unknown, -1000, ran",
		"exit=3 at=-999 deleted":       "ExitCode in main (exit 3), Workload, -1000, ran",
		"deleted at=-990 oom":          "OutOfMemory in main (exit 137), Workload, -990, ran",
		"oom at=-990 preempted":        "Preempted, Infrastructure, -990, ran",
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
		"lost reason=Novel:Pod_was_rejected:_no":                                        rejected,
		"lost reason=SysctlForbidden":                                                   "AdmissionRejected, Workload, -3000",
		"lost reason=Terminated":                                                        "NodeShutdown, Infrastructure, -3000",
		"lost reason=Preempting":                                                        "Preempted, Infrastructure, -3000",
		"lost reason=DeadlineExceeded":                                                  "PodDeadline, Workload, -3000",
		"deleted reason=NodeLost":                                                       "NodeLost, Infrastructure",

		"preempted lost true=PendingTimeout:ImagePull:Blame:_Workload._ImagePull_in_main_lasted_5m": "ImagePull in main, Workload, -1000",
		"deleted lost true=PendingTimeout:ConfigError:Blame:_Infrastructure._ConfigError_lasted_5m": "ConfigError, Infrastructure, -1000",
		"deleted waiting=ErrImagePull:not_found true=PendingTimeout:ImagePull":                      "ImagePull in main, Workload, -1000",
		"deleted waiting=ErrImagePull:not_found true=PendingTimeout:ImagePull:Blame:_Unknown.":      "ImagePull in main, Unknown, -1000",
		"deleted true=PendingTimeout:Novel":                                                         "Deleted, Unknown, -1000",
		"deleted false=PendingTimeout:ImagePull":                                                    "Deleted, Unknown, -1000",
		"exit true=PendingTimeout:ImagePull":                                                        "ExitCode in main (exit 1), Workload, -1000, ran",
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
		{"false=PodScheduled:SchedulingGated", func(pod *corev1.Pod) { pod.Spec.SchedulingGates = make([]corev1.PodSchedulingGate, 1) }, "SchedulingGated, Unknown"},
		{"waiting=ErrImagePull", startedAt(-50), "ImagePull in main, Unknown, -50"},
		{"waiting=ErrImagePull", startedAt(-9000), "ImagePull in main, Unknown, -3000"},
		{"bound", startedAt(-50), "Starting, Unknown, -50"},
		{"in=proxy running in=main waiting=PodInitializing phase=", func(pod *corev1.Pod) { pod.Status.InitContainerStatuses[0].Started = ptr.To(false) }, "Starting in proxy, Unknown, -1000, ran"},
		{"exit=2 phase=Running", func(pod *corev1.Pod) { pod.Spec.RestartPolicy = corev1.RestartPolicyOnFailure }, "CrashLoop in main (exit 2), Workload, -3000, ran"},
		{"waiting=CrashLoopBackOff", before("OOMKilled"), "CrashLoop in main (exit 137), Workload, -3000, ran"},
		{"running", before("OOMKilled"), "OutOfMemory in main (exit 137), Workload, ran"},
		{"running", before("Error"), "-"},
		{"exit=2", before("OOMKilled"), "ExitCode in main (exit 2), Workload, -1000, ran"},
		{"oom phase=Succeeded", func(pod *corev1.Pod) { main(pod).State.Terminated.ExitCode = 0 }, "OutOfMemory in main, Workload, -1000, ran"},
		{"exit=128", func(pod *corev1.Pod) { main(pod).State.Terminated.Reason = "StartError" }, "StartError in main (exit 128), Workload, -1000"},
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
		if c.Kind != "" && (!slices.Contains(cause.Kinds(), c.Kind) || c.Blame == "" || !c.Since.IsZero() && !c.Since.After(time.Unix(0, 0))) {
			t.Fatalf("%#v", c)
		}
	})
}
