package output_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobverdict/jobverdict/policy/internal/output"
)

// blamed stands in a log where the excerpt begins. A log without it shows no error.
const blamed = "» "

// Each of these is an error, or a line between errors, of one sort.
const (
	uncaughtKey    = "KeyError: 'a'\n"
	uncaughtVague  = "RuntimeError: the queue is empty\n"
	uncaughtDisk   = "OSError: [Errno 28] No space left on device\n"
	uncaughtFile   = "FileNotFoundError: a.csv\n"
	uncaughtPeer   = "RuntimeError: Connection closed by peer\n"
	loggedVague    = "ERROR the queue is empty\n"
	loggedDisk     = "ERROR save: no space left on device\n"
	loggedFile     = "ERROR load: no such file or directory\n"
	loggedNetwork  = "ERROR upload: connection refused\n"
	loggedPeer     = "ERROR gloo: connection closed by peer\n"
	mentionedVague = "the upload has failed\n"
	mentionedDisk  = "the writer found no space left on device\n"
	mentionedFault = "GPU 3 has fallen off the bus\n"
	makeGivesUp    = "make: *** [Makefile:5: run] Error 1\n"
	shellSawAbort  = "Aborted (core dumped)\n"
	oneStep        = "step 12 loss 0.25\n"
	triesAgain     = "retrying in 5s\n"
	recovers       = "reconnected to the server\n"
	pythonOpening  = "Traceback (most recent call last):\n  File \"a.py\", line 4, in <module>\n"
)

func idleLines(n int) string { return strings.Repeat("INFO closing a shard\n", n) }

func ofRank(rank, text string) string { return prefixed("[rank" + rank + "]: ")(text) }

func checkBlame(t *testing.T, exitCode int32, logs map[string]string) {
	t.Helper()
	for rule, log := range logs {
		before, after, _ := strings.Cut(log, blamed)
		want, _, _ := strings.Cut(after, "\n")
		if diff := cmp.Diff(want, output.Read(before+after, exitCode).Excerpt); diff != "" {
			t.Errorf("%s (-want +got):\n%s", rule, diff)
		}
	}
}

func TestAnErrorThatTheProgramSurvivedIsNotBlamed(t *testing.T) {
	const drawing = "4it [00:02, 1.9it/s]\r"
	checkBlame(t, 1, map[string]string{
		"a page may follow a crash":              blamed + uncaughtKey + idleLines(80),
		"more than a page shows that it went on": uncaughtKey + idleLines(81),
		"twenty lines may follow a complaint":    blamed + loggedDisk + idleLines(20),
		"more show that it went on":              loggedDisk + idleLines(21),
		"unless a wrapper then reports failure":  blamed + loggedDisk + idleLines(21) + makeGivesUp,
		"a bar may be drawn five more times":     blamed + loggedDisk + strings.Repeat(drawing, 5),
		"a sixth drawing shows that it went on":  loggedDisk + strings.Repeat(drawing, 6),
		"two steps show that too":                loggedDisk + "step 12\nstep 13\n",
		"progress adds up across other errors":   loggedDisk + oneStep + loggedFile + oneStep + blamed + loggedNetwork,
		"one line may follow the last try":       blamed + loggedNetwork + triesAgain + idleLines(1),
		"two lines show that the try worked":     loggedNetwork + triesAgain + idleLines(2),
		"so does an error of another sort":       loggedDisk + triesAgain + blamed + loggedNetwork,
		"the same error does not":                blamed + loggedNetwork + triesAgain + "it got connection refused\n",

		"a complaint that skips something is harmless": "ERROR the shard is bad, skipping\n",
		"a crash with the same words is not":           blamed + "RuntimeError: the shard is bad, skipping\n",
		"a traceback printed for a retry was survived": "ERROR no upload, retrying\n" + pythonOpening + uncaughtDisk +
			idleLines(2),
		"a clean-up that recovers does not undo a crash": blamed + uncaughtKey + loggedNetwork + recovers,
		"a failed test stays failed": loggedVague + blamed + "FAILED test_a.py::test_b\n" +
			"uploaded the report\n",
		"an exception under a logger's error was caught": loggedVague + uncaughtKey + recovers,
		"so was one of Java under a warning": "WARN the upload stopped\n" +
			"java.net.ConnectException: Connection refused\n" + recovers,
		"progress after a later error clears all before it": ofRank("0", pythonOpening+uncaughtKey) + loggedNetwork +
			oneStep + oneStep,
	})
}

func TestARankDoesNotSurviveItsUncaughtException(t *testing.T) {
	first := func(mark string) string { return ofRank("0", pythonOpening+mark+uncaughtKey+oneStep+oneStep) }
	checkBlame(t, 1, map[string]string{
		"its buffered progress comes after it":          first(blamed),
		"its own clean-up complains":                    first(blamed) + ofRank("0", loggedNetwork),
		"another rank crashes later":                    first(blamed) + ofRank("1", pythonOpening+uncaughtFile),
		"a second crash shows that it had been revived": first("") + ofRank("0", pythonOpening+blamed+uncaughtFile),
	})
}

func TestAKilledProgramIsBlamedOnlyForItsLastLine(t *testing.T) {
	checkBlame(t, 137, map[string]string{
		"nothing came after the complaint": blamed + loggedDisk,
		"one step came after it":           loggedDisk + oneStep,
	})
}

func TestWhichOfTwoErrorsEndedTheProgram(t *testing.T) {
	const otherPeer, deviceError = "RuntimeError: NCCL communicator was aborted\n", "RuntimeError: CUDA error: unknown\n"
	const thread = "Exception in thread Thread-1:\n" + pythonOpening
	checkBlame(t, 1, map[string]string{
		"a wrapper with a symptom beats one without": blamed + shellSawAbort + makeGivesUp,
		"of two wrappers without, the last is shown": makeGivesUp + blamed + "Execution halted\n",
		"a vague mention beats a wrapper":            blamed + mentionedVague + makeGivesUp,
		"but not one with a symptom":                 mentionedVague + blamed + shellSawAbort,
		"a mention with a symptom beats that too":    blamed + mentionedDisk + shellSawAbort,
		"a vague complaint beats that too":           blamed + loggedVague + shellSawAbort,

		"a thread's trouble explains a vague crash": thread + blamed + uncaughtDisk + uncaughtVague,
		"but not a crash that names its cause":      thread + uncaughtDisk + blamed + uncaughtKey,

		"a logged fault of a device explains any crash": blamed + "ERROR " + mentionedFault + uncaughtKey,
		"a mentioned fault explains a device's error":   blamed + mentionedFault + deviceError,
		"but not an error of the program":               mentionedFault + blamed + uncaughtKey,

		"of two crashes for a lost peer, the first counts":    blamed + uncaughtPeer + otherPeer,
		"of two complaints of a lost peer, the first counts":  blamed + loggedPeer + "ERROR barrier timed out\n",
		"a crash for a lost peer beats a complaint of it":     loggedPeer + idleLines(1) + blamed + otherPeer,
		"a crash explains a peer lost forty lines later":      blamed + uncaughtKey + idleLines(40) + uncaughtPeer,
		"but not one that is lost later still":                uncaughtKey + idleLines(41) + blamed + uncaughtPeer,
		"a full disk explains a lost peer":                    blamed + loggedDisk + uncaughtPeer,
		"a complaint of a missing file does not":              loggedFile + blamed + uncaughtPeer,
		"a full disk also explains a peer lost before it":     uncaughtPeer + blamed + loggedDisk,
		"unless it is only mentioned":                         blamed + uncaughtPeer + mentionedDisk,
		"after any other crash, a full disk is the clean-up":  blamed + uncaughtKey + loggedDisk,
		"a crash of the network gives way to a later crash":   "ConnectionError: refused\n" + blamed + uncaughtKey,
		"a vague crash beats a later error of the program":    blamed + uncaughtVague + uncaughtKey,
		"a vague crash gives way to one with a graver cause":  uncaughtVague + blamed + uncaughtDisk,
		"a signal beats a later complaint":                    blamed + "Killed\n" + loggedFile,
		"a signal gives way to a crash that names its cause":  "Killed\n" + blamed + uncaughtKey,
		"a full disk explains a vague crash one line later":   blamed + loggedDisk + idleLines(1) + uncaughtVague,
		"but not one that comes two lines later":              loggedDisk + idleLines(2) + blamed + uncaughtVague,
		"a complaint beats a later mention, even a grave one": blamed + loggedFile + mentionedDisk,
		"a mention explains a vague complaint close by":       blamed + mentionedDisk + idleLines(3) + loggedVague,
		"but not one that is further away":                    mentionedDisk + idleLines(4) + blamed + loggedVague,
		"nor a complaint that names its own cause":            mentionedDisk + blamed + loggedFile,
		"of two vague complaints in a row, the first counts":  blamed + "ERROR no rows\n" + loggedVague,
		"with a line between them, the last counts":           "ERROR no rows\n" + idleLines(1) + blamed + loggedVague,

		"the lines between errors add up": loggedDisk + idleLines(2) + loggedFile + idleLines(2) +
			blamed + loggedNetwork,
		"the repeats of one error do not part it from its cause": blamed + loggedDisk + idleLines(3) + loggedNetwork +
			idleLines(3) + loggedNetwork,
	})
}

func TestWhichExceptionOfAChainIsTheCause(t *testing.T) {
	chain := func(inner, outer string) string {
		return pythonOpening + inner + "\nDuring handling of the above exception, another exception occurred:\n\n" +
			pythonOpening + outer
	}
	checkBlame(t, 1, map[string]string{
		"a grave inner one beats an error of the program": chain(blamed+uncaughtDisk, uncaughtKey),
		"a missing file that was handled does not":        chain(uncaughtFile, blamed+uncaughtKey),
		"a chain may have lost its start": "During handling of the above exception, another exception occurred:\n" +
			pythonOpening + blamed + uncaughtKey,
		"the whole chain of a shutdown hook is beside the point": blamed + loggedVague +
			"Exception ignored in: <function close>\n" + chain(uncaughtKey, uncaughtFile),
		"an inner exit code names no cause": chain("OSError: exit code 3\n", blamed+uncaughtVague),
	})
}

func TestTheLinesOfAnErrorAreReadTogether(t *testing.T) {
	const detail, reason = "  one detail\n", "no space left on device\n"
	checkBlame(t, 1, map[string]string{
		"the eighth line may give the reason":     uncaughtVague + strings.Repeat(detail, 7) + "  " + blamed + reason,
		"the ninth is too far":                    blamed + uncaughtVague + strings.Repeat(detail, 8) + "  " + reason,
		"a test of Go gives its reason below":     "--- FAIL: TestSum (0.00s)\n    " + blamed + "sum_test.go:3: got 1\n",
		"a class of any name ends a traceback":    pythonOpening + blamed + "Halt: no more rows\n",
		"a sentence does not":                     pythonOpening + "saving the state\n",
		"a log may begin at a cause":              blamed + "Caused by: java.io.IOException: " + reason,
		"a log may begin at a loader's traceback": "Original " + pythonOpening + blamed + uncaughtKey,

		"a group of exceptions is named by its member": uncaughtKey + "  +-+--- 1 ---\n    " + blamed + "| " + uncaughtDisk,
		"torchrun names the first worker to fail": "ChildFailedError:\nFailures:\n[1]:\n  exitcode  : -15 (pid: 42)\n" +
			"Root Cause (first observed failure):\n[0]:\n  " + blamed + "exitcode  : -11 (pid: 41)\n",
		"another rank's line does not end a traceback": ofRank("0", "hello\n") + ofRank("1", pythonOpening) +
			ofRank("2", "hello\n") + ofRank("1", blamed+"StopIteration\n"),
		"a rank's line does not end the launcher's traceback": pythonOpening + ofRank("0", "hello\n") +
			blamed + "StopIteration\n",
	})
}

func TestHowFarBackAnErrorIsFound(t *testing.T) {
	otherRank := func(lines int) string { return ofRank("1", strings.Repeat(oneStep, lines)) }
	checkBlame(t, 1, map[string]string{
		"a mention is found in the last hundred lines": idleLines(5) + blamed + mentionedDisk + otherRank(99),
		"it is not found before them":                  idleLines(5) + mentionedDisk + otherRank(100),
		"indented lines do not count":                  blamed + mentionedDisk + strings.Repeat("  one detail\n", 200),
		"a crash is found even on the first line":      blamed + "panic: no rows\n" + otherRank(200),
	})
}

func TestALongCascadeKeepsItsFirstAndLastErrors(t *testing.T) {
	noise := func(errors int) string { return strings.Repeat(loggedVague, errors) }
	checkBlame(t, 1, map[string]string{
		"the first error is kept":   blamed + uncaughtKey + noise(200),
		"the last errors are kept":  noise(200) + blamed + loggedDisk + noise(23),
		"so is the order of events": noise(25) + oneStep + oneStep + blamed + loggedDisk + noise(23),
		"a cause still finds its exception": noise(30) + ofRank("0", "java.lang.IllegalStateException: no rows\n") +
			noise(20) + ofRank("0", blamed+"Caused by: java.io.IOException: No space left on device\n"),
	})
	for before := range 60 {
		log := uncaughtKey + noise(before) + oneStep + oneStep + noise(60-before) + loggedDisk
		if got := output.Read(log, 1); got.Symptom != output.DiskFull {
			t.Errorf("the progress after %d errors shows that the crash was survived, but got %+v", before, got)
		}
	}
}

func TestALoggersLevelMakesALineAnError(t *testing.T) {
	errors := []string{
		"CRITICAL", "SEVERE", "ERR", "[severe]", "main loader SEVERE", "[main] [loader] [shard] SEVERE",
		"E0110 10:30:00.1 7 load.go:4]", "F0110 10:30:00.1 7 load.go:4]", "E110 10:30:00.1 7 load.go:4]", "[E load.cpp:4]",
	}
	others := []string{
		"Panic", "[severe: 0]", "this run was SEVERE", "E11", "E", "D0110 10:30:00.1 7 load.go:4]",
		strings.Repeat("-", 90) + "SEVERE",
	}
	for _, opening := range slices.Concat(errors, others) {
		isError := output.Read(opening+" the queue is empty\n", 1).Excerpt != ""
		if want := slices.Contains(errors, opening); isError != want {
			t.Errorf("a line that opens with %q is an error: %t, want %t", opening, isError, want)
		}
	}
}

func TestAWarningIsNoError(t *testing.T) {
	checkBlame(t, 1, map[string]string{
		"it may open the line":            "Warning, the disk is full\n",
		"it may follow a tool's name":     "tar: warning: the disk is full\n",
		"it may be one of Python":         "a.py:1: UserWarning: the disk is full\n",
		"the word may stand in an error":  blamed + "stopped after one warning: the disk is full\n",
		"learning is not a warning":       blamed + "learning stopped, the disk is full\n",
		"a level with no message is none": "[ERROR]\n",
	})
}

// A complaint beats the shell's report of an abort, and a line that only has words of failure does not.
func TestWhichLinesAreComplaints(t *testing.T) {
	for line, want := range map[string]bool{
		"error while saving": true, "errors are listed below": false,
		"7z: cannot start": true, "Archive: cannot start": false, "Zip: cannot start": false,
		"curl: (47) Maximum redirects followed": true, "curl: (": false, "curl: hello": false,
	} {
		if got := output.Read(line+"\n"+shellSawAbort, 1).Excerpt == line; got != want {
			t.Errorf("%q is a complaint: %t, want %t", line, got, want)
		}
	}
}

func TestWhichWordsOfALineNameItsSymptom(t *testing.T) {
	const opening, full = "RuntimeError: ", " the disk is full "
	dots := func(n int) string { return strings.Repeat(".", n) }
	for _, c := range []struct {
		rule, line string
		want       output.Symptom
	}{
		{"a phrase begins a word", opening + "ramdisk full", output.ProgramError},
		{"of two equal phrases the first counts", opening + "input/output error," + full, output.StorageError},
		{"the end of a long line is read", opening + dots(2000) + full, output.DiskFull},
		{"its middle is not", opening + dots(1000) + full + dots(1000), output.ProgramError},
		{"nor is it after a long word", opening + strings.Repeat("x", 1000) + full + dots(1000), output.ProgramError},
		{"a bad value is read", "ValueError:" + full, output.DiskFull},
		{"but not what it quotes", "ValueError: no label '" + full + "'", output.ProgramError},
		{"nor what it has in double quotes", `ValueError: no label "` + full + `"`, output.ProgramError},
		{"a class counts without its package", "json.JSONDecodeError:" + full, output.ProgramError},
		{"a package may begin with an underscore", "_pickle.UnpicklingError: bad data", output.ProgramError},
		{"an exception may be printed as a call", "ShardError('no rows')", output.ProgramError},
		{"a sentence may begin with a class", "ShardError is handled here", ""},
	} {
		if got := output.Read(c.line, 1).Symptom; got != c.want {
			t.Errorf("%s: got %q, want %q", c.rule, got, c.want)
		}
	}
}

func TestAStatusAtTheVeryEndSaysWhatWasRefused(t *testing.T) {
	if got := output.RefusalIn("the server returned HTTP 401"); got != output.OfACredential {
		t.Errorf("got %v, want the refusal of a credential", got)
	}
}

func TestWhatIsTakenOffTheStartOfALine(t *testing.T) {
	const sixPrefixes = "2026-01-10T10:30:00Z worker-1: [default0]:[rank0]: (Trainer pid=4) 10:30:00 "
	checkBlame(t, 1, map[string]string{
		"a time alone":                    "10:30:00 " + blamed + uncaughtKey,
		"a date with a short year":        "26/01/10 10:30:00 " + blamed + uncaughtKey,
		"up to six prefixes":              sixPrefixes + blamed + "3: " + loggedDisk,
		"a bar that ended in no new line": " 40%|####  | 4/10 [00:02<00:03, 1.9it/s]" + blamed + uncaughtKey,
		"a host with its port stays":      blamed + "db-1:5432 said connection refused\n",
		"a date at the very end stays":    blamed + loggedDisk + "2026-01-10 ",
	})
}

func TestAStructuredLineIsQuotedByItsMessage(t *testing.T) {
	for line, want := range map[string]string{
		`level=error msg="the queue is empty" shard=3`:                          "the queue is empty",
		`{"level":"error","message":"no upload","err":{"message":"disk full"}}`: "no upload: disk full",
		`{"level":"error","msg":"the line was cut o`:                            "the line was cut o",
	} {
		if got := output.Read(line, 1).Excerpt; got != want {
			t.Errorf("%s is quoted as %q, want %q", line, got, want)
		}
	}
}

func TestAnExcerptKeepsTheStartOfItsLineWhereItCan(t *testing.T) {
	const words = "disk quota exceeded"
	for rule, line := range map[string]string{
		"a line of 400 bytes is whole":                strings.Repeat(".", 400-len(words)) + words,
		"the telling words begin in the first half":   strings.Repeat(".", 200) + words + strings.Repeat(".", 400),
		"the telling words begin with the line's own": words + strings.Repeat(".", 400),
	} {
		if diff := cmp.Diff(line[:400], output.Read(line, 1).Excerpt); diff != "" {
			t.Errorf("%s (-want +got):\n%s", rule, diff)
		}
	}
}

func TestTheTailOfAHugeLineKeepsItsStart(t *testing.T) {
	const kib = 1 << 10
	if fits := strings.Repeat("x", 64*kib); output.Tail(fits) != fits {
		t.Error("a line of exactly 64 KiB was cut")
	}
	before, huge := idleLines(500), "ValueError: "+strings.Repeat("x", 100*kib)+" is no number"
	want := before[len(before)-2*kib:] + huge[:2*kib] + huge[len(huge)-60*kib:]
	if got := output.Tail(before + huge); got != want {
		t.Errorf("got %d bytes, want 2 KiB on each side of the line's start and its last 60 KiB", len(got))
	}
}
