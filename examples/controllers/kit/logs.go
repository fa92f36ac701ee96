package kit

import (
	"context"
	"io"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/jobverdict/jobverdict/examples/logtail"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// logCache keeps the latest logs in memory, so that a reconcile does not fetch them again.
type logCache struct {
	request logtail.Request
	tails   *cache.LRUExpireCache
}

const (
	mostLogs = 2048
	// longestFetch is for how long one look begins new requests. The next look goes on from there.
	longestFetch = 5 * time.Second
	// A log that could not be had is asked for again after keepFailure.
	keepLog, keepFailure = 24 * time.Hour, time.Minute
)

func newLogCache(client corev1client.PodsGetter) *logCache {
	return &logCache{tails: cache.NewLRUExpireCache(mostLogs),
		request: func(ctx context.Context, log cause.Log, read func(io.Reader) error) error {
			options := &corev1.PodLogOptions{
				Container: log.Container, Previous: log.Previous, TailLines: new(int64(logtail.Lines)), Timestamps: true,
			}
			answer, err := client.Pods(log.Pod.Namespace).GetLogs(log.Pod.Name, options).Stream(ctx)
			if err != nil {
				return err
			}
			defer func() { _ = answer.Close() }()
			return read(answer)
		}}
}

type runKey struct {
	pod       types.UID
	container string
	endedAt   int64
}

func keyOf(log *cause.Log) runKey {
	return runKey{log.Pod.UID, log.Container, logtail.EndOfRun(log).Unix()}
}

// addLogs gathers the evidence again after each round of logs. isWhole is false if the time ran out first.
func (c *logCache) addLogs(ctx context.Context, all cause.Sources) (_ cause.Evidence, isWhole bool) {
	var rounds logtail.Rounds
	evidence, until := cause.Gather(all), time.Now().Add(longestFetch)
	for isWhole = true; isWhole && len(all.Logs) < mostLogs/2; {
		wanted := rounds.Next(evidence, all.Pods)
		if len(wanted) == 0 {
			break
		}
		var logs []cause.Log
		logs, isWhole = c.get(ctx, wanted, until)
		all.Logs = append(all.Logs, logs...)
		evidence = cause.Gather(all)
	}
	return evidence, isWhole
}

// get returns those of the logs that can be had.
func (c *logCache) get(ctx context.Context, wanted []cause.Log, until time.Time) (logs []cause.Log, isWhole bool) {
	var lacking []cause.Log
	for _, log := range wanted {
		switch cached, isKnown := c.tails.Get(keyOf(&log)); {
		case !isKnown:
			lacking = append(lacking, log)
		case cached != nil:
			log.Tail = cached.(string)
			logs = append(logs, log)
		}
	}
	fetched, errs := logtail.Fetch(ctx, lacking, until, c.request)
	for i, log := range fetched {
		if errs[i] != nil {
			ctrl.LoggerFrom(ctx).Info("Going without a log",
				"pod", log.Pod.Name, "container", log.Container, "reason", errs[i].Error())
			c.tails.Add(keyOf(&log), nil, keepFailure)
			continue
		}
		c.tails.Add(keyOf(&log), log.Tail, keepLog)
		logs = append(logs, log)
	}
	return logs, len(fetched) == len(lacking)
}
