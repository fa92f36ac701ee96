package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/client-go/util/workqueue"
)

// TestDelay times a replacement on both sides. The last failure is dated so that
// only a few seconds of its delay are left.
func TestDelay(t *testing.T) {
	p := controlPlane(t)
	p.controller(t, "managedjob").run(t)
	failures := func(n int) []event { return slices.Repeat([]event{{verb: exit, n: 1}}, n) }
	const ignoreAll = "podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: In, values: [1]}}]}"
	cases := []struct {
		name, spec string
		before     []event
		want       time.Duration
	}{
		{"first failure", "", nil, 10 * time.Second},
		{"third failure", "", failures(2), 40 * time.Second},
		{"capped at ten minutes", "backoffLimit: 20", failures(7), 10 * time.Minute},
		{"a success starts over", "completions: 2, parallelism: 1", append(failures(2), event{verb: exit}), 10 * time.Second},
		// The real controller forgets an ignored failure unless the same pass changes the status, as a ready Pod's does.
		{"ignored failures count", ignoreAll, append([]event{{verb: start}}, failures(1)...), 20 * time.Second},
		{"per index", "completions: 1, completionMode: Indexed, backoffLimitPerIndex: 9", failures(3), 80 * time.Second},
		{"per index, capped", "completions: 1, completionMode: Indexed, backoffLimitPerIndex: 0, " +
			ignoreAll, failures(7), 10 * time.Minute},
	}
	workqueue.ParallelizeUntil(t.Context(), len(cases), len(cases), func(i int) {
		c := cases[i]
		w, err := p.live(t.Context(), story{c.name, jobWith(t, c.spec), c.before}, patienceUnderLoad)
		if err == nil {
			err = w.timeReplacement(t.Context(), c.want)
		}
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
		}
	})
}

func (w *twins) timeReplacement(ctx context.Context, delay time.Duration) error {
	const tolerance = 4 * time.Second // less than the smallest step of the curve
	due := time.Now().Add(6 * time.Second).Truncate(time.Second)
	var errs []error
	for _, s := range []*side{&w.real, &w.ours} {
		errs = append(errs, s.write(ctx, s.sorted(isActive)[0], exited(1, due.Add(-delay), time.Time{})))
	}
	time.Sleep(time.Until(due.Add(tolerance)))
	for name, s := range map[string]*side{"real": &w.real, "ours": &w.ours} {
		state, err := stateIn(ctx, s, s.namespace)
		if replacements := only(state.Pods, isActive); len(replacements) != 1 {
			errs = append(errs, err,
				fmt.Errorf("%s: %d replacements %v after the delay of %v", name, len(replacements), tolerance, delay))
		} else if early := due.Sub(replacements[0].CreationTimestamp.Time); early > 0 {
			errs = append(errs, fmt.Errorf("%s: replaced %v before the delay of %v was over", name, early, delay))
		}
	}
	return errors.Join(errs...)
}

func TestDeadlinePassesByItself(t *testing.T) {
	p := controlPlane(t)
	p.controller(t, "managedjob").run(t)
	w, err := p.live(t.Context(), story{"deadline", jobWith(t, "activeDeadlineSeconds: 10"), nil}, patienceUnderLoad)
	must(t, err)
	for _, s := range []*side{&w.real, &w.ours} {
		job := p.awaitFinished(t, s.namespace).Job
		if c := job.Status.Conditions[0]; c.Reason != "DeadlineExceeded" ||
			c.LastTransitionTime.Sub(job.Status.StartTime.Time) < 10*time.Second {
			t.Errorf("started at %v and ended with %+v", job.Status.StartTime, c)
		}
	}
}
