package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// manyKinds has the objects of each of several workloads, by their names.
func manyKinds() map[string][]string {
	failing := func(name, clock, message string) []string {
		return []string{
			job(name, "", "spec: {backoffLimit: 0}"), podOf("Job", name, name+"-p", "n-"+name, exited(1, clock, "message: '"+message+"'")),
		}
	}
	return map[string][]string{
		"bug":  failing("bug", "10:20:00", "KeyError: a"),
		"old":  failing("old", "10:01:00", "KeyError: b"),
		"net":  failing("net", "10:25:00", "ConnectionError: connection refused"),
		"well": {job("well", "", "spec: {}"), podOf("Job", "well", "well-p", "n1", "phase: Running")},
		"ray":  {object("RayJob", "ray", "", "status: {jobDeploymentStatus: Failed, message: no trials}")},
		"ttl":  {event("Job", "ttl", "BackoffLimitExceeded", "10:27:00", "It has reached the limit")},
		"past": {object("Ledger", "job-past", "",
			"status: {workload: {kind: Job, namespace: ml, name: past, uid: past}, counted: 1, "+
				"lostDeviceSeconds: {nvidia.com/gpu: 7200}, incidents: [{at: "+at(
				"09:00:00")+", charge: Counted, culprit: past-p, node: n9, "+
				"cause: ExitCode, exitCode: 42, blame: Workload, summary: It exited with code 42.}]}")},
	}
}

type toldWorkload struct {
	Kind, Name, Outcome, State, Cause, Blame, Node, Summary, Advice string
	Incidents                                                       []struct{ Culprit, Blame string }
}

func workloadsIn(names []string, args ...string) (byName map[string]toldWorkload, text string) {
	var objects []string
	for _, name := range names {
		objects = append(objects, manyKinds()[name]...)
	}
	var report struct{ Workloads []toldWorkload }
	stdout, _, _ := explainOn(list(objects...), append(args, "-o", "json")...)
	must(0, json.Unmarshal([]byte(stdout), &report))
	byName = map[string]toldWorkload{}
	for _, w := range report.Workloads {
		byName[w.Name] = w
	}
	text, _, _ = explainOn(list(objects...), args...)
	return byName, text
}

func allKinds() []string { return slices.Sorted(maps.Keys(manyKinds())) }

func TestTheOverviewHasARowForEachTrouble(t *testing.T) {
	told, text := workloadsIn(allKinds())
	checkHas(t, text, "NAMESPACE WORKLOAD STATE CAUSE BLAME NODE AGE WHY ml job/ttl Failed - Unknown - 3m",
		"ml job/bug Failed ExitCode Workload n-bug 10m KeyError: a",
		"ml rayjob/ray Failed - Unknown - - The RayJob has failed",
		"ml job/past Gone ExitCode Workload n9 90m It exited with code 42.",
		"In trouble: 6 of 7 workloads. The others: 1 running")
	if lines := strings.Count(text, "\n"); lines > 12 {
		t.Errorf("it takes %d lines:\n%s", lines, text)
	}
	if got := fmt.Sprint(told["bug"].Outcome, told["bug"].Incidents,
		told["well"].Incidents); got != "Failed[{bug-p Workload}] []" {
		t.Error(got)
	}
}

func TestSinceAndBlame(t *testing.T) {
	for args, want := range map[string]string{
		"-since 10m": "bug net ray ttl well", "-since 9m": "net ray ttl well", "-blame workload": "bug old past",
		"-blame Workload -since 1h": "bug old", "-blame Infrastructure": "",
	} {
		told, text := workloadsIn(allKinds(), strings.Fields(args)...)
		if got := strings.Join(slices.Sorted(maps.Keys(told)), " "); got != want ||
			strings.Contains(text, "No workload matches") != (want == "") {
			t.Errorf("%s gives %s:\n%s", args, got, text)
		}
	}
	for _, args := range []string{"-since 3d", "-since -1h", "-blame me"} {
		if _, _, exitCode := explainOn("", strings.Fields(args)...); exitCode != 2 {
			t.Errorf("%s exits with %d", args, exitCode)
		}
	}
}

// Only a node that is a suspect may make a difference, and these workloads share no node.
func TestAWorkloadGetsTheSameAnswerAloneAndAmongOthers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.Permutation(allKinds()).Draw(t, "order")[:rapid.IntRange(2, len(allKinds())).Draw(t, "count")]
		together, _ := workloadsIn(names)
		alone, _ := workloadsIn(names[:1])
		if diff := cmp.Diff(alone[names[0]], together[names[0]]); diff != "" || alone[names[0]].State == "" {
			t.Fatal(names, diff)
		}
	})
}

func TestWhatIsLeftOfAWorkload(t *testing.T) {
	_, text := workloadsIn([]string{"past", "ttl"})
	checkHas(t, text, "Ledger of Job ml/past: 1 counted, 0 free", "have cost 2.0 hours of nvidia.com/gpu.",
		"09:00:00 Counted past-p ExitCode (exit 42) Workload n9", "Job ml/ttl: Failed", "The Job itself was not found")
	ofCronJob := list(object("CronJob", "nightly", "", "spec: {}"),
		event("Job", "nightly-7", "BackoffLimitExceeded", "10:27:00", ""),
		event("Job", "done", "Completed", "10:27:00", ""))
	if text, _, _ := explainOn(ofCronJob); strings.Contains(text, "nightly-7") || strings.Contains(text, "done") {
		t.Error(text)
	}
}

func TestTheLedgerCorrectsAPodThatIsGone(t *testing.T) {
	ledger := object("Ledger", "job-j", "", "status: {workload: {kind: Job, name: j, uid: j}, maxCounted: 0, incidents: [{at: "+
		at("10:20:00")+", run: j, culprit: p, cause: Drained, blame: Infrastructure}]}")
	text, _, _ := explainOn(list(ledger, job("j", "", "spec: {}"), event("Job", "j", "SuccessfulCreate", "10:00:00", "Created pod: p")))
	checkHas(t, text, "p Drained, gone Infrastructure", "in all runs (the budget of each run is 0)")
}

func TestVersion(t *testing.T) {
	if stdout, _, exitCode := explainOn("", "-version"); exitCode != 0 ||
		len(strings.Fields(stdout)) != 2 || !strings.HasPrefix(stdout, "explain ") {
		t.Error(stdout, exitCode)
	}
}

// JSON loses its indentation as it is read, and the YAML that may follow it must not.
func TestYAMLAfterJSONKeepsItsIndentation(t *testing.T) {
	const first = "{\n  \"kind\": \"Job\",\n  \"metadata\": {\n    \"name\": \"a  b\"\n  }\n}\n"
	for _, between := range []string{"---\n", "# a comment\n", ""} {
		stdout, stderr, _ := explainOn(first + between + "kind: Job\nmetadata:\n  name: second\n")
		checkHas(t, stdout+stderr, "Job a b:", "Job second:")
	}
}
