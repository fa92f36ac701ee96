package main

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/slim"
)

// podWatch sees how each Pod ends, however soon the Pod is then removed. It is nil except under --wait.
type podWatch struct {
	ctx     context.Context
	once    sync.Once
	running sync.WaitGroup
	// hasNews wakes the wait when a Pod has ended.
	hasNews chan struct{}

	mutex sync.Mutex
	// failed has the first copy in which each Pod had failed, because a later delete can hide which came first.
	failed map[types.UID]*corev1.Pod
}

func newPodWatch(ctx context.Context) *podWatch {
	return &podWatch{ctx: ctx, hasNews: make(chan struct{}, 1), failed: map[types.UID]*corev1.Pod{}}
}

// start begins to watch, unless it has already. The looks go on without it if the user may not watch.
func (w *podWatch) start(c *cluster, selector string) {
	if w == nil {
		return
	}
	args := slices.Concat([]string{"get", "--output=json", "--watch", "--selector=" + selector}, c.flags, []string{"pods"})
	w.once.Do(func() {
		w.running.Add(1)
		go func() {
			defer w.running.Done()
			for pause := time.Second; w.ctx.Err() == nil; pause = min(2*pause, longestPause) {
				_ = c.run(w.ctx, args, w.read) // The API server ends every watch after a while.
				sleep(w.ctx, pause, nil)
			}
		}()
	})
}

func (w *podWatch) read(output io.Reader) error {
	for decoder := json.NewDecoder(output); ; {
		pod := &corev1.Pod{}
		if err := decoder.Decode(pod); err != nil {
			return err
		}
		w.see(pod)
	}
}

func (w *podWatch) see(pod *corev1.Pod) {
	if !condition.HasEnded(pod) {
		return
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	// This bounds the memory of a long wait in a busy namespace.
	const mostKept = 10_000
	wasStopped := pod.Status.Phase == corev1.PodFailed || condition.PodHas(pod, corev1.DisruptionTarget)
	if wasStopped && w.failed[pod.UID] == nil && len(w.failed) < mostKept {
		slim.Object(pod)
		pod.Finalizers = nil // A Pod goes only once its Job has counted it.
		w.failed[pod.UID] = pod
	}
	select {
	case w.hasNews <- struct{}{}:
	default:
	}
}

// addGone adds the Pods that have failed and that the last list lacks.
func (w *podWatch) addGone(o *dump.Objects) {
	if w == nil {
		return
	}
	o.Settle()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for uid, pod := range w.failed {
		if !o.Has(uid) {
			o.Pods = append(o.Pods, pod)
		}
	}
}
