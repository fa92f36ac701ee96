package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/report"
	"github.com/jobverdict/jobverdict/policy"
)

const (
	longestPause = 10 * time.Second
	// longestOutage is how long the cluster may give no answer before the wait ends with an error.
	longestOutage = 10 * time.Minute
)

func sleep(ctx context.Context, span time.Duration, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(span):
	}
}

// wait looks whenever a Pod has ended, and now and then, until the result is known.
// It returns the last look that it could take.
func wait(options *report.Options, c *cluster, targets []string,
	timeout time.Duration) (last *snapshot, exitCode int, _ error) {
	ctx := context.Background()
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	watching, stopWatching := context.WithCancel(ctx)
	c.watch = newPodWatch(watching)
	defer c.watch.running.Wait()
	defer stopWatching()
	options.KeepMemory()
	var shown []string
	for pause, answered := time.Second, time.Now(); ctx.Err() == nil; pause = min(pause+pause/8, longestPause) {
		began := time.Now()
		oneLook, cancel := context.WithTimeout(ctx, longestOutage/4)
		r, err := takeSnapshot(oneLook, options, c, targets)
		cancel()
		var lines []string
		switch {
		case err == nil:
			last, answered, lines = r, time.Now(), r.Progress()
		case ctx.Err() != nil:
			continue
		case r != nil, last == nil, strings.Contains(err.Error(), "(NotFound)"), time.Since(answered) > longestOutage:
			return r, 1, err
		default:
			lines = []string{"The cluster does not answer, so the wait goes on: " + display.Short(err.Error(), 200)}
		}
		switch result := last.Result(true).Outcome; {
		case result == policy.Succeeded:
			return last, 0, nil
		case result == policy.Failed:
			return last, report.ExitFailed, nil
		case len(lines) == 0:
			return last, 1, errors.New("there is no workload to wait for")
		}
		for _, line := range lines {
			if !slices.Contains(shown, line) {
				_, _ = fmt.Fprintln(c.prompts.stderr, time.Now().UTC().Format(time.TimeOnly), line)
			}
		}
		shown = lines
		took := time.Since(began) // A large cluster is slow to list, and is asked less often.
		sleep(ctx, max(took, time.Second/2), nil)
		sleep(ctx, pause-took, c.watch.hasNews)
	}
	return last, report.ExitTimeout, fmt.Errorf("the result is still not known after %s", timeout)
}
