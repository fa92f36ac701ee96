package output_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy/internal/output"
)

func eachLine(text string, change func(string) string) string {
	var changed strings.Builder
	for line := range strings.Lines(text) {
		changed.WriteString(change(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return changed.String()
}

func prefixed(prefix string) func(string) string {
	return func(text string) string { return eachLine(text, func(line string) string { return prefix + line }) }
}

// dressings change how each line looks.
func dressings() map[string]func(string) string {
	return map[string]func(string) string{
		"colours": func(text string) string {
			return eachLine(text, func(line string) string {
				return "\x1b[1;31m" + strings.Replace(line, ": ", "\x1b[0m: ", 1) + "\x1b[0m"
			})
		},
		"the kubelet's times": prefixed("2026-01-10T10:00:00.123456789Z "),
		"times in brackets":   prefixed("[2026-01-10 10:00:00,123] "),
		"torchrun's prefixes": prefixed("[default3]:"),
		"mpirun's prefixes":   prefixed("[1,3]<stderr>:"),
		"pdsh's prefixes":     prefixed("worker-3: "),
		"JSON": func(text string) string {
			return eachLine(text, func(line string) string {
				wrapped, _ := json.Marshal(map[string]string{"log": line + "\n", "stream": "stderr"})
				return string(wrapped)
			})
		},
		"line ends of CR alone": func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"no-break spaces":       func(text string) string { return strings.ReplaceAll(text, " ", "\u00a0") },
	}
}

func failures(t *testing.T, picks func(*sample) bool) *rapid.Generator[sample] {
	return rapid.SampledFrom(slices.DeleteFunc(samples(t), func(s sample) bool { return s.want == "" || !picks(&s) }))
}

func checkSame(t *rapid.T, before, after string) {
	if diff := cmp.Diff(output.Read(before, 1), output.Read(after, 1)); diff != "" {
		t.Fatalf("%s\n%s", after, diff)
	}
}

func TestHowLinesLookChangesNothing(t *testing.T) {
	all := failures(t, func(s *sample) bool {
		return !strings.HasPrefix(s.text, "{") && !strings.HasPrefix(s.text, "time=")
	})
	for name, dress := range dressings() {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			text := all.Draw(t, "sample").text
			checkSame(t, text, dress(text))
		}))
	}
}

func TestWhatComesAfterACrashChangesNothing(t *testing.T) {
	const opening = "Traceback (most recent call last):\n  File \"a.py\", line 4, in <module>\n    main()\n"
	isOneException := regexp.MustCompile(`^[\w.]+Error: .*\n$`)
	crashes := failures(t, func(s *sample) bool { return isOneException.MatchString(s.text) })
	for name, after := range map[string]func(n int) string{
		"progress from other ranks": func(n int) string { return strings.Repeat("[default1]:step 12 loss 0.25\n", n) },
		"a launcher's epilogue": func(n int) string {
			return strings.Repeat("W0110 10:30:00.1 7 api.py:1028] Sending process 24 closing signal SIGTERM\n", n) +
				"E0110 10:30:00.2 7 api.py:984] failed (exitcode: 1) local_rank: 0 (pid: 41)\n" + opening +
				"torch.distributed.elastic.multiprocessing.errors.ChildFailedError:\n====\nFailures:\n" +
				strings.Repeat("[1]:\n  exitcode  : -15 (pid: 24)\n  traceback : Signal 15 (SIGTERM) received by PID 24\n", n) +
				"Root Cause (first observed failure):\n[0]:\n  exitcode  : 1 (pid: 41)\n====\n"
		},
		"a clean-up": func(n int) string {
			return strings.Repeat("removing scratch files\n", n%20) +
				"cp: cannot stat '/out/model.pt': No such file or directory\n" +
				"Exception ignored in: <function f>\n" + opening + "AttributeError: 'NoneType' object has no attribute 'x'\n"
		},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			crash := opening + crashes.Draw(t, "sample").text
			checkSame(t, crash, crash+after(rapid.IntRange(0, 250).Draw(t, "length")))
		}))
	}
}

func TestAnErrorOfAnyShapeIsQuoted(t *testing.T) {
	for _, c := range []struct{ before, want, after string }{
		{"ALTER TABLE\n", `psql:up.sql:3: ERROR:  relation "a" does not exist`, "\nLINE 1: update a\n"},
		{"", "main.c:2:10: error: 'n' undeclared", "\n    2 | return " +
			"n;\nmain.c:2:10: note: once\nmake: *** [Makefile:5: main.o] Error 1\n"},
		{"[INFO] BUILD FAILURE\n", "[ERROR] Failed to execute goal: no tests", "\n[ERROR]\n[ERROR] " +
			"Re-run Maven using the -X switch\n"},
		{"10:00:00  Completed with 1 error:\n10:00:00    Database Error in model " +
			"a (a.sql)\n  ", `column "b" is ambiguous`, "\n10:00:00  Done. PASS=1 ERROR=1\n"},
		{"rake aborted!\n", "Don't know how to build task 'a'", "\n"},
		{"╷\n│ ", "Error: Invalid provider configuration", "\n│ \n╵\n"},
		{"", "PHP Fatal error:  Uncaught Exception: no rows in /a.php:3", "\nStack trace:\n#0 {main}\n"},
		{"thread 'main' panicked at a.rs:4:5:\n", "the queue is empty", "\nnote: run with RUST_BACKTRACE=1\n"},
		{"KeyError: Caught KeyError in DataLoader worker process 0.\nOriginal Traceback " +
			"(most recent call last):\n  File \"a.py\", line 1, in get\n", "KeyError: 'a'", "\n"},
		{"", "gzip: dump.gz: unexpected end of file", "\nrmdir: failed to remove 'a': No such file or directory\n"},
		{"checking rows\n", "the upload has failed", "\n"},
	} {
		if got := output.Read(c.before+c.want+c.after, 1).Excerpt; got != c.want {
			t.Errorf("%q, want %q", got, c.want)
		}
	}
}

func TestAProgramThatWasKilledHadSurvivedItsErrors(t *testing.T) {
	const log = "ERROR upload: connection refused\nINFO next shard\n"
	if exited, killed := output.Read(log, 1), output.Read(log, 137); exited.Symptom != output.NetworkError ||
		killed.Excerpt != "" {
		t.Error(exited, killed)
	}
}
