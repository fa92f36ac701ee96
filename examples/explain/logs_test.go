package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	utf "golang.org/x/text/encoding/unicode"
)

func TestSavedLogs(t *testing.T) {
	const lostPeer, fullDisk = "RuntimeError: gloo: Connection closed by peer\n",
		"OSError: [Errno 28] No space left on device --token abc123\n"
	gang := list(job("j", "", "spec: {parallelism: 2, completions: 2}"),
		podOf("Job", "j", "a", "n1", exited(1, "10:20:00", "")), podOf("Job", "j", "b", "n2", exited(1, "10:20:09", "")))
	ofA := fileWith(t, "a.log", lostPeer)
	for name, logs := range map[string][]string{
		"named for the Pod":         {ofA, fileWith(t, "b.txt", "PRIVATE\n"+fullDisk)},
		"given with the Pod's name": {ofA, "ml/b=" + fileWith(t, "saved", fullDisk)},
		"with timestamps":           {ofA, fileWith(t, "b.log", "2026-01-10T10:20:08.5Z "+fullDisk)},
		"saved by PowerShell": {
			ofA, fileWith(t, "b.log", must(utf.UTF16(utf.LittleEndian, utf.UseBOM).NewEncoder().String(fullDisk+"\r\n"))),
		},
		"with --prefix, and no last line break": {fileWith(t, "all",
			"[pod/b/main] "+strings.TrimSpace(fullDisk)+"[pod/a/main] "+lostPeer)},
		"with --prefix, CR alone and no-break spaces": {fileWith(t,
			"all", strings.NewReplacer("\n", "\r", " ", "\u00a0").Replace(
				"[pod/a/main] "+lostPeer+"[pod/b/main] step 1\n[pod/b/main] "+fullDisk))},
		"longer than what is read": {ofA, fileWith(t, "b.log", strings.Repeat("PRIVATE\n", 1<<17)+fullDisk)},
		"all in one, with --prefix": {fileWith(t, "all",
			"[pod/b/main] "+fullDisk+"[pod/b/proxy] KeyError\n[pod/a/main] "+lostPeer+"[pod/gone/main] bye")},
	} {
		args := []string{"-o", "json"}
		for _, log := range logs {
			args = append(args, "-log", log)
		}
		type told struct{ FirstFailure, Blame, Symptom, Excerpt string }
		var got struct{ Jobs []told }
		stdout, stderr, _ := explainOn(gang, args...)
		want := []told{{"b", "Unknown", "DiskFull", "OSError: [Errno 28] No space left on device --token ***"}}
		err := json.Unmarshal([]byte(stdout), &got)
		if diff := cmp.Diff(want, got.Jobs); diff != "" || err != nil ||
			strings.Contains(stdout, "PRIVATE") || strings.Contains(stdout, "abc123") {
			t.Errorf("%s: %s%s%s", name, diff, stderr, stdout)
		}
	}
}

func TestAnEmptyLogGetsANote(t *testing.T) {
	stdout, _, _ := explainOn(podOf("Job", "j", "a", "n1", exited(1, "10:20:00", "")), "-log", fileWith(t, "a.log", "\n"))
	checkHas(t, stdout, "a.log is empty")
}

func TestALogThatFitsNoPodIsRefused(t *testing.T) {
	pod := podOf("Job", "j", "a", "n1", exited(1, "10:20:00", ""))
	twins := list(pod, strings.ReplaceAll(pod, "namespace: ml", "namespace: other"))
	for log, want := range map[string]string{
		fileWith(t, "train.log", "bye"): "belongs to no Pod",
		fileWith(t, "a.log", "bye"):     "NAMESPACE/POD=FILE", "a=absent": "absent: no such file",
	} {
		if _, stderr, exitCode := explainOn(twins, "-log", log); exitCode != 1 || !strings.Contains(stderr, want) {
			t.Errorf("exit code %d, and %q is not in %q", exitCode, want, stderr)
		}
	}
}
