package output_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/output"
)

type sample struct {
	name, text string
	want       output.Symptom
}

func samples(t testing.TB) (all []sample) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	for line := range strings.Lines(read("testdata/lines.txt")) {
		if symptom, text, isRow := strings.Cut(line, "\t"); isRow {
			all = append(all, sample{text, strings.ReplaceAll(text, `\n`, "\n"), output.Symptom(strings.Trim(symptom, "-"))})
		}
	}
	runs, _ := filepath.Glob("testdata/runs/*.txt")
	for _, path := range runs {
		symptom, _, _ := strings.Cut(filepath.Base(path), "-")
		all = append(all, sample{path, read(path), output.Symptom(symptom)})
	}
	if len(runs) == 0 || len(all) == len(runs) {
		t.Fatal("the samples are missing")
	}
	return all
}

func TestSamples(t *testing.T) {
	for _, s := range samples(t) {
		for _, text := range []string{s.text, strings.ReplaceAll(s.text, "\n", "\r\n")} {
			if got := output.Read(text, 1); got.Symptom != s.want {
				t.Errorf("%s: got %+v, want %q", s.name, got, s.want)
			}
		}
	}
}

func TestExcerpt(t *testing.T) {
	const full = "OSError: [Errno 28] No space left on device"
	for name, c := range map[string]struct{ text, want string }{
		"it is the line with the error":    {"step 1\n" + full + "\nbye\n", full},
		"it has no tag and no colour":      {"\x1b[36m(Worker pid=4) [rank2]: " + full, full},
		"it has no progress bar":           {" 40%|####  | 4/10\r" + full, full},
		"a long line is cut at its end":    {full + strings.Repeat(".", 900), full + strings.Repeat(".", 400-len(full))},
		"a late error keeps its own words": {strings.Repeat("x ", 300) + "disk quota exceeded", "disk quota exceeded"},
		"only the last 64 KiB are read":    {full + strings.Repeat("\n", 64<<10), ""},
	} {
		if diff := cmp.Diff(c.want, output.Read(c.text, 1).Excerpt); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestHarmlessLinesBeforeTheErrorChangeNothing(t *testing.T) {
	all := samples(t)
	harmless := rapid.SampledFrom([]string{
		"", "step 12 loss 0.25", "Loading the data set", " 40%|####      | 4/10 [00:02<00:03, 1.9it/s]",
		"UserWarning: CUDA initialization is slow",
		"WARNING: Connection reset by peer, retrying", "NCCL INFO Using network IB",
		"CUDA out of memory, skipping this batch", "uncorrectable errors: 0",
	})
	rapid.Check(t, func(t *rapid.T) {
		s, before := rapid.SampledFrom(all).Draw(t, "sample"), strings.Join(rapid.SliceOf(harmless).Draw(t, "before"), "\n")
		if diff := cmp.Diff(output.Read(s.text, 1), output.Read(before+"\n"+s.text, 1)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := output.Read(text, 1)
		isOneLine := !strings.ContainsAny(got.Excerpt, "\r\n") && len(got.Excerpt) <= 400
		if !isOneLine || (got.Symptom != "" && got.Excerpt == "") {
			t.Errorf("%+v", got)
		}
	})
}

// BenchmarkRead compares Read with splitting the same text into lines.
// Read must go furthest into the texts that end in no plain error.
func BenchmarkRead(b *testing.B) {
	for _, c := range []struct{ name, line, last string }{
		{"progress", "step 1200 loss 0.3125 lr 0.0003 tokens/s 51234\n", "RuntimeError: CUDA error: out of memory\n"},
		{"traceback", "  File \"/app/model.py\", line 120, " +
			"in forward\n    return self.layer(hidden)\n", "RuntimeError: bad shape\n"},
		{"epilogue", "step 1200 loss 0.3125 lr 0.0003 tokens/s 51234\n", "ChildFailedError:\n"},
		{"unknown", "2026-01-10 10:30:00,123 loader: read the next shard of the data set from the cache\n", ""},
		{"long-lines", strings.Repeat("the connection of the cuda ", 30) + "\n", ""},
	} {
		for _, size := range []int{8 << 10, 64 << 10} {
			text := strings.Repeat(c.line, size/len(c.line)) + c.last
			b.Run(fmt.Sprintf("%s/KiB=%d", c.name, size>>10), func(b *testing.B) {
				times := fixture.Medians(b, func() { _ = strings.Split(text, "\n") }, func() { output.Read(text, 1) })
				b.ReportMetric(1000*times[1], "read-µs")
				b.ReportMetric(times[1]/times[0], "read/split")
			})
		}
	}
}
