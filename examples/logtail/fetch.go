package logtail

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/jobverdict/jobverdict/policy/cause"
)

const (
	// Lines is the tailLines of a request. It reaches past the epilogue of a launcher with eight workers.
	Lines  = 500
	atOnce = 8
	// timeout is for one log. The API server would wait for 30 seconds on each log of a dead node.
	timeout = 10 * time.Second
)

// Request asks the kubelet for the last [Lines] of the log, with timestamps, and hands the answer to read.
type Request func(ctx context.Context, log cause.Log, read func(io.Reader) error) error

// Fetch fills in the Tail of the logs, and returns them with an error or nil for each.
// It begins no request after the time until, and leaves out the logs that it has not asked for by then.
func Fetch(ctx context.Context, wanted []cause.Log, until time.Time, request Request) (logs []cause.Log, errs []error) {
	logs, errs = slices.Clone(wanted), make([]error, len(wanted))
	var running sync.WaitGroup
	defer running.Wait()
	slots := make(chan struct{}, atOnce)
	for i := range logs {
		slots <- struct{}{}
		if time.Now().After(until) {
			return logs[:i], errs[:i]
		}
		running.Add(1)
		go func(log *cause.Log, err *error) {
			defer running.Done()
			*err = fetchOne(ctx, log, request)
			<-slots
		}(&logs[i], &errs[i])
	}
	return logs, errs
}

func fetchOne(ctx context.Context, log *cause.Log, request Request) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := request(ctx, *log, func(answer io.Reader) error { return readAnswer(answer, log) })
	if err != nil && ctx.Err() != nil {
		return errors.New("it did not come in time, so its node may be down")
	}
	return err
}

// readAnswer tells the program's lines from the kubelet's errors, which come with the status 200,
// no time and no line break.
func readAnswer(answer io.Reader, log *cause.Log) error {
	var tail Tail
	isKubelets := false
	err := EachLine(answer, func(part []byte, opensLine bool) {
		_, _, isStamped := cutStamp(part)
		isKubelets = opensLine && !isStamped && !bytes.HasSuffix(part, []byte("\n")) && len(part) < longest
		if !isKubelets {
			tail.Add(part)
		}
	})
	switch {
	case err != nil:
		return err
	case isKubelets: // The lines before it are not the log's end.
		return errors.New("the kubelet no longer has it, or cannot read it")
	case isOfLaterRun(tail.lastStamp, log):
		return errors.New("the container has run again since")
	}
	log.Tail = tail.String()
	return nil
}

// isOfLaterRun is needed because a request names neither the Pod's UID nor the run.
func isOfLaterRun(lastStamp time.Time, log *cause.Log) bool {
	const flushing = 5 * time.Second
	end := EndOfRun(log)
	return !end.IsZero() && lastStamp.Sub(end) > flushing
}

// EndOfRun returns when the run ended whose log is wanted. It is zero if the Pod does not say.
func EndOfRun(log *cause.Log) time.Time {
	for _, status := range slices.Concat(log.Pod.Status.InitContainerStatuses, log.Pod.Status.ContainerStatuses) {
		end := status.State.Terminated
		if log.Previous {
			end = status.LastTerminationState.Terminated
		}
		if status.Name == log.Container && end != nil {
			return end.FinishedAt.Time
		}
	}
	return time.Time{}
}
