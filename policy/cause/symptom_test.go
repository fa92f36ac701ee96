package cause_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

const (
	keyError = "KeyError:_'labels'"
	eccError = "RuntimeError:_CUDA_error:_uncorrectable_ECC_error_encountered"
	lostPeer = "RuntimeError:_gloo:_Connection_closed_by_peer"
	busError = "Bus_error_(core_dumped)"
)

func spoken(words string) string { return strings.ReplaceAll(words, "_", " ") }

func TestSymptomAndBlame(t *testing.T) {
	const mountsSharedMemory = " spec=containers:_[{name:_main,_volumeMounts:_[{name:_shm,_mountPath:_/dev/shm}]}]"
	site, err := fixture.Decode(&cause.Signatures{},
		`messages: [{name: storage, symptoms: [StorageError], blame: Infrastructure},
		{name: licence, messageRegex: "licence server", blame: Infrastructure}]`).Compile()
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ pod, log, nodes, want string }{
		"a bug stays the workload's":        {"exit=1:" + keyError, "", "", "ProgramError ExitCode Workload"},
		"a broken device only raises doubt": {"exit=1:" + eccError, "", "", "DeviceFault ExitCode Unknown"},
		"an agent confirms it": {
			"exit=1:" + eccError + oneGPU, "", "ready " + xid, "DeviceFault ExitCode Infrastructure Node xid-79",
		},
		"the default /dev/shm is too small": {"exit=1:" + busError, "", "", "SharedMemory ExitCode Workload"},
		"a mounted /dev/shm is too small": {
			"exit=1:" + busError + mountsSharedMemory, "", "", "SharedMemory ExitCode Unknown",
		},
		"the last run of a crash loop": {
			"exit=1:" + lostPeer + " before waiting=CrashLoopBackOff", "", "", "PeerLost CrashLoop Unknown",
		},
		"an OOM kill comes before the text": {
			"holds=memory:1Gi ended=137:OOMKilled:" + lostPeer, "", "", "OutOfMemory Workload",
		},
		"the log comes before the message": {"exit=1:" + lostPeer, keyError, "", "ProgramError ExitCode Workload"},
		"a log that says nothing":          {"exit=1:" + lostPeer, "bye", "", "PeerLost ExitCode Unknown"},
		"the kubelet's text in place of one": {
			"exit", `failed to open log file "0.log": no such file or directory`, "", "ExitCode Workload",
		},
		"a signature on a symptom": {
			"exit", "OSError: Stale file handle", "", "StorageError ExitCode Infrastructure storage",
		},
		"a signature reads the log": {
			"exit", "the licence server is down\nbye", "", "ExitCode Infrastructure licence",
		},
	} {
		pod := fixture.Pod("p " + c.pod)
		sources := fixture.Sources("", c.nodes)
		sources.Catalog, sources.Logs = site, []cause.Log{{Pod: pod, Container: "main", Tail: spoken(c.log)}}
		got := cause.Gather(sources).Of(pod)
		if diff := cmp.Diff(c.want, strings.TrimSpace(string(got.Symptom)+" "+attribution(got))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestALogCountsOnlyForItsRun(t *testing.T) {
	evidence := cause.Gather(cause.Sources{
		Logs: []cause.Log{{Pod: fixture.Pod("p exit"), Container: "main", Tail: spoken(keyError)}},
	})
	for words, want := range map[string]cause.Symptom{
		"exit": cause.ProgramError, "exit before waiting=CrashLoopBackOff": cause.ProgramError,
		"at=-5 exit": "", "exit uid=another": "",
	} {
		if got := evidence.Of(fixture.Pod("p " + words)).Symptom; got != want {
			t.Errorf("%s: %q, want %q", words, got, want)
		}
	}
}

func TestALogWithNoSymptomGivesWayOnlyToAMessageWithOne(t *testing.T) {
	const logged = "ERROR the queue is empty"
	for message, want := range map[string]string{keyError: spoken(keyError), "ERROR_no_rows": logged} {
		pod := fixture.Pod("p exit=1:" + message)
		evidence := cause.Gather(cause.Sources{Logs: []cause.Log{{Pod: pod, Container: "main", Tail: logged}}})
		if got := evidence.Of(pod).Excerpt; got != want {
			t.Errorf("with the message %s: got %q, want %q", message, got, want)
		}
	}
}

func TestACallerThatNeedsNoSymptomHasTheOutputReadOnlyForSignatures(t *testing.T) {
	pod := fixture.Pod("p exit=1:" + keyError)
	for site, want := range map[*cause.Catalog]cause.Symptom{nil: "", catalog(t): cause.ProgramError} {
		if got := finding.Open(cause.Gather(cause.Sources{Catalog: site})).OfWithoutOutput(pod).Symptom; got != want {
			t.Errorf("got the symptom %q, want %q", got, want)
		}
	}
}

func TestWantedLogs(t *testing.T) {
	pods := fixture.Pods("told at=-2000 exit=1:" + keyError +
		"; late at=-5 exit; early exit; looping at=-9 exit before waiting=CrashLoopBackOff;" +
		"fetched exit; well running; done succeeded; killed oom; preempted preempted exit=137")
	var got []string
	for _, log := range cause.Gather(cause.Sources{Logs: []cause.Log{{Pod: pods[4], Container: "main"}}}).WantedLogs(
		append(pods, pods[1], nil)) {
		got = append(got, fmt.Sprint(log.Pod.Name, " ", log.Container, " ", log.Previous))
	}
	if diff := cmp.Diff([]string{"early main false", "looping main true", "late main false", "told main false"},
		got); diff != "" {
		t.Error(diff)
	}
}

func TestFirstGoesByTheOutput(t *testing.T) {
	const followers = "a exit=1:" + lostPeer + "; b exit=1:" + lostPeer + "; "
	for name, c := range map[string]struct{ pods, want string }{
		"a failure that is dated much later":      {followers + "c at=-100 exit=1:" + keyError, "c ExitCode"},
		"a failure that says nothing":             {followers + "c at=-990 exit=137", "c ExitCode"},
		"a Pod that never started":                {followers + "c waiting=ErrImagePull", "c ImagePull"},
		"the one Pod that still runs":             {followers + "c at=-2000 running", "c Unresponsive"},
		"either of two Pods that still run":       {followers + "c at=-2000 running; d at=-2000 running", "a ExitCode"},
		"all have lost a peer":                    {followers, "a ExitCode"},
		"an error just after a silent exit":       {"a exit; b at=-996 exit=1:" + keyError, "b ExitCode"},
		"an error just within the skew of clocks": {"a exit; b at=-995 exit=1:" + keyError, "b ExitCode"},
		"a Pod that ran until it was deleted":     {followers + "c at=-2000 running at=-900 deleted", "c Unresponsive"},
		"an error long after a silent exit":       {"a exit; b at=-900 exit=1:" + keyError, "a ExitCode"},
		"a broken device beside another error":    {"a exit=1:" + keyError + "; b at=-998 exit=1:" + eccError, "b ExitCode"},
	} {
		pod, why := cause.Evidence{}.First(fixture.Pods(strings.TrimSuffix(c.pods, "; ")))
		if got := pod.Name + " " + string(why.Kind); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestReadingTheOutputDoesNotAllocate(t *testing.T) {
	pod := fixture.Pod("p exit=1:" + eccError)
	if allocations := testing.AllocsPerRun(10, func() { cause.Of(pod) }); allocations > 0 || cause.Of(pod).Symptom == "" {
		t.Errorf("%v allocations for %+v", allocations, cause.Of(pod))
	}
}

func ExampleEvidence_WantedLogs() {
	pods := fixture.Pods("rank-0 exit; rank-1 at=-998 exit")
	printed := map[string]string{"rank-0": "RuntimeError: gloo: Connection closed by peer", "rank-1": "KeyError: 'labels'"}

	logs := cause.Evidence{}.WantedLogs(pods)
	for i, log := range logs {
		logs[i].Tail = printed[log.Pod.Name] // A real caller fetches it from pods/log.
	}
	culprit, why := cause.Gather(cause.Sources{Logs: logs}).First(pods)
	fmt.Println(culprit.Name, why.Symptom, why.Excerpt)
	// Output: rank-1 ProgramError KeyError: 'labels'
}
