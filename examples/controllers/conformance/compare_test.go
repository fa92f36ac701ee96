package conformance

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/client-go/util/workqueue"
)

var (
	twinCount = flag.Int("twins", defaultTwins, "how many generated stories to run")
	firstSeed = flag.Int("seed", 0, "the seed of the first story")
	record    = flag.String("record", "", "write the real controller's answers to this file")
)

const (
	// defaultTwins leaves 300 after those that a bug of the real controller cuts short.
	defaultTwins = 360
	sideBySide   = 200
	// The plane is far slower with all the twins on it than with a few.
	patienceUnderLoad, patienceWhenIdle = time.Minute, 6 * time.Second
)

func TestTwins(t *testing.T) {
	p := controlPlane(t)
	p.controller(t, "managedjob").run(t)

	all, errs := make([]*twins, *twinCount), make([]error, *twinCount)
	workqueue.ParallelizeUntil(t.Context(), sideBySide, len(all), func(i int) {
		all[i], errs[i] = p.live(t.Context(), storyOf(*firstSeed+i), patienceUnderLoad)
	})
	time.Sleep(2 * quiet)
	counts, shrunk := map[string]int{}, 0
	for i, w := range all {
		if errs[i] == nil {
			errs[i] = w.stillAgree(t.Context())
		}
		if errs[i] == nil {
			w.tally(counts)
			continue
		}
		s := storyOf(*firstSeed + i)
		t.Errorf("%s (rerun with -seed %d -twins 1): %v", s.name, *firstSeed+i, errs[i])
		shrunk++
		if shrunk <= 3 && errors.Is(errs[i], errDiffer) {
			smallest, err := p.shrink(t.Context(), s, errs[i])
			t.Logf("the smallest story that shows it, %d of %d events:\n%s\n%v",
				len(smallest.events), len(s.events), smallest, err)
		}
	}
	t.Logf("%d twins against %s:", len(all), p.version)
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%6d %s", counts[key], key)
	}
	if len(all) >= defaultTwins && counts[agreeToTheEnd] < 300 {
		t.Errorf("only %d twins agree to the end of their story", counts[agreeToTheEnd])
	}
	p.checkNoneRefused(t)
	if *record != "" && !t.Failed() {
		must(t, writeCorpus(*record, all))
	}
}

const agreeToTheEnd = "agree to the end"

func (w *twins) tally(counts map[string]int) {
	if w.wedged {
		counts["agree until the real controller wedges"]++
	} else {
		counts[agreeToTheEnd]++
	}
	counts["compared steps"] += len(w.recorded.Steps)
	for b := range w.bugs {
		counts["bug: "+string(b)]++
	}
	for _, v := range w.verbs {
		counts["event: "+string(v)]++
	}
	for _, interim := range []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobFailureTarget} {
		if c, found := condition.OfJob(w.real.state.Job, interim); found {
			counts["outcome: "+c.Reason]++
		}
	}
}

func (p *plane) checkNoneRefused(t *testing.T) {
	t.Helper()
	refusals, err := p.audit.refusalsOf(serviceAccount("managedjob"))
	must(t, err)
	if len(refusals) > 0 {
		t.Errorf("the API server refused %d of managedjob's statuses, first: %s", len(refusals), refusals[0])
	}
}

// shrink cuts the story short and drops events for as long as the twins still differ.
func (p *plane) shrink(ctx context.Context, s story, difference error) (story, error) {
	for {
		var candidates []story
		for i := range s.events {
			candidates = append(candidates, story{s.name, s.job, s.events[:i]},
				story{s.name, s.job, slices.Delete(slices.Clone(s.events), i, i+1)})
		}
		slices.SortStableFunc(candidates, func(a, b story) int { return len(a.events) - len(b.events) })
		errs := make([]error, len(candidates))
		workqueue.ParallelizeUntil(ctx, len(candidates), len(candidates), func(i int) {
			_, errs[i] = p.live(ctx, candidates[i], patienceWhenIdle)
		})
		i := slices.IndexFunc(errs, func(err error) bool { return errors.Is(err, errDiffer) })
		if i < 0 {
			return s, difference
		}
		s, difference = candidates[i], errs[i]
	}
}

// TestKnownBugs also proves that the audit log shows a refusal when there is one.
func TestKnownBugs(t *testing.T) {
	p := controlPlane(t)
	p.controller(t, "managedjob").run(t)
	cases := []struct {
		want   bug
		spec   string
		events []event
	}{
		{activeZero, "parallelism: 2, completions: 2", []event{{verb: exitLate, n: 1}}},
		{readyAboveActive, "parallelism: 2, completions: 2", []event{{verb: start}, {verb: exitLate, n: 1}}},
		{indexInBothSets, "parallelism: 2, completions: 2, completionMode: Indexed, backoffLimitPerIndex: 0", []event{
			{verb: exit, n: 1}, {verb: stray}, {verb: exit},
		}},
	}
	workqueue.ParallelizeUntil(t.Context(), len(cases), len(cases), func(i int) {
		c := cases[i]
		w, err := p.live(t.Context(), story{string(c.want), jobWith(t, c.spec), c.events}, patienceUnderLoad)
		if err != nil {
			t.Errorf("%s: %v", c.want, err)
		} else if !w.bugs[c.want] && p.version == "v1.34.3" { // later patches fix some
			t.Errorf("%s did not show; saw %v", c.want, w.bugs)
		}
	})
	p.checkNoneRefused(t)
}

// TestOffByOneIsCaught builds managedjob on a library that allows one failure too few.
func TestOffByOneIsCaught(t *testing.T) {
	p := controlPlane(t)
	original, err := filepath.Abs("../../../policy/internal/engine/census/outcome.go")
	must(t, err)
	source, err := os.ReadFile(original)
	must(t, err)
	mutated := strings.Replace(string(source), "c.Failed > c.Judge.Spec.BackoffLimit",
		"c.Failed >= c.Judge.Spec.BackoffLimit", 1)
	if mutated == string(source) {
		t.Fatal("the line to mutate has changed")
	}
	mutant, overlay := filepath.Join(t.TempDir(), "outcome.go"), filepath.Join(t.TempDir(), "overlay.json")
	replace, err := json.Marshal(map[string]map[string]string{"Replace": {original: mutant}})
	must(t, errors.Join(err, os.WriteFile(mutant, []byte(mutated), 0o600), os.WriteFile(overlay, replace, 0o600)))
	p.controller(t, "managedjob", "-overlay", overlay).run(t)

	s := story{"off by one", jobWith(t, "parallelism: 2, completions: 3, backoffLimit: 1"), []event{
		{verb: exit}, {verb: exit, n: 1}, {verb: start},
	}}
	_, err = p.live(t.Context(), s, 2*patienceWhenIdle)
	if !errors.Is(err, errDiffer) {
		t.Fatalf("the comparison missed it: %v", err)
	}
	s, err = p.shrink(t.Context(), s, err)
	if got := fmt.Sprint(s.events); got != "[exit pick=0 n=1]" ||
		!strings.Contains(err.Error(), batchv1.JobReasonBackoffLimitExceeded) {
		t.Errorf("shrunk to %s: %v", got, err)
	}
}
