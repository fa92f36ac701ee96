package workload_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/workload"
)

const failJob = "{action: FailJob, onPodConditions: [{type: RetriesExhausted, status: 'True'}]}"

func budget(text string) string {
	return "metadata: {annotations: {jobverdict.example.com/max-counted: '" + text + "'}}, "
}

// jobWith has room for free retries, and the rule that a mark needs.
func jobWith(metadata, spec string) []runtime.Object {
	return owners(object("batch Job job",
		metadata+"spec: {backoffLimit: 100, podFailurePolicy: {rules: ["+failJob+"]}, "+spec+"}"))
}

// enter passes the books through JSON, as a controller's store does. The Pods that are named in gone are gone.
func enter(t interface{ Fatal(...any) }, in workload.Input, books workload.Books, gone ...string) workload.Posting {
	var stored workload.Books
	if text, err := json.Marshal(books); err != nil || json.Unmarshal(text, &stored) != nil {
		t.Fatal("the books cannot be stored")
	}
	root := workload.Read(in)[0].Owner
	in.Pods = slices.DeleteFunc(slices.Clone(in.Pods), func(pod *corev1.Pod) bool {
		if slices.Contains(gone, pod.Name) {
			in.Gone = append(in.Gone, pod)
		}
		return slices.Contains(gone, pod.Name)
	})
	posting, err := workload.Enter(in, root, stored)
	if err != nil {
		t.Fatal(err)
	}
	return posting
}

// charges writes each entry as CULPRIT:CHARGE, with +N for its followers. The oldest comes first.
func charges(books workload.Books) string {
	var all []string
	for _, e := range slices.Backward(books.Incidents) {
		all = append(all, strings.TrimSuffix(fmt.Sprintf("%s:%s+%d", e.Culprit, e.Charge, e.Followers), "+0"))
	}
	return strings.Join(all, " ")
}

func TestWhatIsEntered(t *testing.T) {
	const gang = "parallelism: 3, completions: 3"
	one, together := jobWith(budget("1"), ""), jobWith(budget("1"), gang)
	ignoring := owners(object("batch Job job",
		"spec: {podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: In, values: [42]}}]}}"))
	for name, c := range map[string]struct {
		scene
		want string
	}{
		"nothing has failed": {scene{owners: one, pods: "a running"}, ""},
		"the second bug is final": {scene{owners: one, pods: "a exit; b at=-900 preempted; c at=-800 exit"},
			"a:Counted b:Free c:Final"},
		"with no budget nothing is final": {scene{owners: jobWith("", ""), pods: "a exit; b at=-900 exit"},
			"a:Counted b:Counted"},
		"an unproved blame is counted": {scene{owners: one, pods: "a " + lostPeer}, "a:Counted"},
		"followers cost nothing": {
			scene{owners: together, pods: "a preempted; b at=-990 exit; c at=-980 exit"}, "a:Free+2",
		},
		"late proof has had its time": {scene{owners: one, pods: "a at=-35 exit"}, "a:Counted"},
		"late proof may still come":   {scene{owners: one, pods: "a at=-34 exit; b at=-30 preempted"}, ""},
		"the Events may have expired": {
			scene{owners: one, pods: "a at=-4000 created at=-3300 exit; b at=-4000 created at=-3299 exit"}, "b:Counted",
		},
		"and so may those of a follower's culprit": {
			scene{owners: together, pods: "a at=-4000 created at=-3400 exit; b at=-4000 created at=-3000 " + lostPeer}, ""},
		"the Job's own policy ignores it": {scene{owners: ignoring, pods: "a exit=42; b at=-900 exit"}, "a:Free b:Counted"},
		"a rule ignores it": {scene{owners: one, pods: "a oom", rules: "failures: [{causes: [OutOfMemory], action: Ignore}]"},
			"a:Free"},
		"a rule counts the cluster's fault": {
			scene{owners: one, pods: "a preempted", rules: "failures: [{causes: [Preempted], action: Count}]"}, "a:Counted"},
		"a rule fails the run at once": {
			scene{owners: one, pods: "a oom", rules: "failures: [{causes: [OutOfMemory], action: FailJob}]"}, "a:Final"},
		"only Events show the Pod": {scene{owners: one,
			events: "SuccessfulCreate job at=-2000|Created pod: a; Killing of=a|Stopping container main"}, ""},
		"a culprit that was not seen is free": {scene{owners: together, pods: "b at=-990 " + lostPeer,
			events: "SuccessfulCreate job at=-3000|Created pod: a; Killing of=a at=-1000|Stopping container main"}, "a:Free+1"},
		"the Pod that was deleted to end the run": {
			scene{owners: one, pods: "a true=RetriesExhausted deleted exit=143; b at=-900 deleted exit=143"}, "b:Counted"},
	} {
		t.Run(name, func(t *testing.T) {
			first := enter(t, c.input(), workload.Books{})
			if diff := cmp.Diff(c.want, charges(first.Books)); diff != "" || first.HasChanged != (c.want != "") {
				t.Error(diff, first.HasChanged)
			}
			if again := enter(t, c.input(), first.Books); again.HasChanged || len(again.Entered) > 0 {
				t.Errorf("a second look gives %s", charges(again.Books))
			}
		})
	}
}

func TestTheBooksHaveTotalsAndNoOutput(t *testing.T) {
	s := scene{owners: jobWith(budget("5"), ""), pods: "a exit=3:ValueError:_secret on=n1" + gpus +
		"; b at=-900 preempted exit=143" + gpus + "; c at=-10 exit"}
	got := enter(t, s.input(), workload.Books{})
	want := fixture.Decode(&workload.Books{},
		`workload: {apiVersion: batch/v1, kind: Job, namespace: ns, name: job, uid: job-uid},
		maxCounted: 5, counted: 1, free: 1, byBlame: {Workload: 1, Infrastructure: 1},
		lostDeviceSeconds: {nvidia.com/gpu: 32800}`)
	want.Incidents, want.Memory = got.Entered, got.Books.Memory
	if diff := cmp.Diff(*want, got.Books); diff != "" || !got.RecheckAt.Equal(fixture.In(25)) {
		t.Error(diff, got.RecheckAt)
	}
	wantEntry := fixture.Decode(&workload.Entry{},
		"at: "+at(-1000)+`, charge: Counted, culprit: a, node: n1, cause: ExitCode,
		blame: Workload, symptom: ProgramError, exitCode: 3, lostDeviceSeconds: {nvidia.com/gpu: 16000}`)
	wantEntry.Summary = "Pod a failed because the container main exited with code 3, which is the workload's fault. " +
		"Its log shows an error of the program."
	if diff := cmp.Diff(*wantEntry, got.Entered[1]); diff != "" {
		t.Error(diff)
	}
}

func TestAFollowerIsFreeAfterItsCulpritIsForgotten(t *testing.T) {
	const gang = "parallelism: 3, completions: 3"
	inSet := func(job string) []runtime.Object {
		return owners(object("batch Job "+job+" JobSet set", "spec: {"+gang+"}"),
			object("jobset.x-k8s.io JobSet set", budget("0")))
	}
	for name, c := range map[string]struct {
		before, after []runtime.Object
		pod           string
	}{
		"in a Job":                   {jobWith(budget("0"), gang), jobWith(budget("0"), gang), ""},
		"in another Job of a JobSet": {inSet("job"), inSet("other"), " owner=other"},
	} {
		books := enter(t, scene{owners: c.before, pods: "a preempted"}.input(), workload.Books{}).Books
		later := scene{owners: c.after, pods: "b at=-200 exit" + gpus + c.pod + "; c at=-100 exit" + c.pod}
		got := enter(t, later.input(), books)
		if charges(got.Books) != "a:Free+2" || got.Books.Incidents[0].LostDeviceSeconds["nvidia.com/gpu"] != 8*2800 {
			t.Errorf("%s: %s, %v", name, charges(got.Books), got.Books.Incidents)
		}
	}
}

func TestEachRunOfACronJobHasItsOwnBudget(t *testing.T) {
	var books workload.Books
	for _, pods := range []string{"a owner=one exit", "b owner=two at=-900 exit", "c owner=one at=-800 exit"} {
		run := string(fixture.Pod(pods).OwnerReferences[0].UID)
		books = enter(t, scene{pods: pods, owners: owners(object("batch CronJob nightly", budget("1")),
			object("batch Job "+run+" CronJob nightly", ""))}.input(), books).Books
	}
	if charges(books) != "a:Counted b:Counted c:Final" || books.Counted != 3 || books.Incidents[1].Run != "two" {
		t.Errorf("%+v", books)
	}
}

func TestAWorkloadThatIsMadeAgainStartsFromZero(t *testing.T) {
	earlier := scene{owners: jobWith(budget("1"), ""), pods: "a exit"}.input()
	later := scene{owners: jobWith(budget("1"), ""), pods: "b owner=again at=-900 exit"}.input()
	later.Owners[0].(interface{ SetUID(types.UID) }).SetUID("again")
	books := enter(t, later, enter(t, earlier, workload.Books{}).Books).Books
	if charges(books) != "b:Counted" || books.Counted != 1 {
		t.Errorf("%+v", books)
	}
	if stale := enter(t, earlier, books); stale.HasChanged || stale.Books.Workload.UID != "again" {
		t.Errorf("a look at the earlier workload gives %+v", stale.Books)
	}
}

func TestTheBooksStaySmall(t *testing.T) {
	for name, c := range map[string]struct{ nameLength, entries int }{"short names": {1, 20}, "long names": {248, 12}} {
		long, books := strings.Repeat("n", c.nameLength), workload.Books{}
		var pods []string
		for i := range 3000 {
			pods = append(pods, fmt.Sprintf("%s%d at=%d exit holds=example.com/%s%d:1 on=%s",
				long, i, i/50-1000, long[:1], i%9, long))
			if i%1000 == 999 {
				books = enter(t, scene{owners: jobWith("", ""), pods: strings.Join(pods, ";")}.input(), books).Books
			}
		}
		text, _ := json.Marshal(books)
		if books.Counted != 3000 || len(text) > 30<<10 || len(books.Incidents) < c.entries || len(books.Incidents) > 20 ||
			len(books.LostDeviceSeconds) != 8 {
			t.Errorf("%s: %d counted and %d entries in %d bytes", name, books.Counted, len(books.Incidents), len(text))
		}
	}
}

// The file has books as version 1 stored them, and must never change.
func TestStoredBooksOpenWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/books-v1.json")
	var books workload.Books
	if err != nil || json.Unmarshal(text, &books) != nil {
		t.Fatal("the file cannot be read", err)
	}
	if again, _ := json.Marshal(books); string(again)+"\n" != string(text) {
		t.Errorf("the books became %s", again)
	}
	later := scene{owners: jobWith(budget("1"), "parallelism: 2, completions: 2"),
		pods: "a at=-2900 exit; c at=-500 exit at=-2000 created; d at=-300 created at=-100 exit"}
	if got := charges(enter(t, later.input(), books).Books); got != "a:Counted b:Free+1 d:Final" {
		t.Error(got)
	}
}

func TestUnreadableBooksAreRefused(t *testing.T) {
	in := scene{owners: jobWith("", ""), pods: "a exit"}.input()
	root := workload.Read(in)[0].Owner
	for memory, want := range map[string]string{
		"v2:{}": "a later release", "v1:{": "damaged", `v1:{"pods":"AAAA"}`: "cut short",
	} {
		posting, err := workload.Enter(in, root, workload.Books{Workload: root, Memory: memory})
		if err == nil || !strings.Contains(err.Error(), want) || posting.HasChanged {
			t.Errorf("%s: %v", memory, err)
		}
	}
	if posting, err := workload.Enter(in, corev1.ObjectReference{Name: "other"},
		workload.Books{}); posting.HasChanged || err != nil {
		t.Error("another workload has an incident", err)
	}
}

// A container can be OOM-killed and still exit with 0, if only one of its processes was killed.
func TestNoTerminationMessageIsStored(t *testing.T) {
	for _, end := range []string{"exit=1:private_words", "ended=0:OOMKilled:private_words phase=Failed"} {
		books := enter(t, scene{owners: jobWith("", ""), pods: "a " + end}.input(), workload.Books{}).Books
		if len(books.Incidents) != 1 || strings.Contains(books.Incidents[0].Summary, "private") {
			t.Errorf("%s gives %+v", end, books.Incidents)
		}
	}
}
