package serve

import (
	"context"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/policy"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
)

// Alarm brings a request back in time, even after a reconcile that failed. Add it to the controller with WatchesRawSource.
//
// controller-runtime ignores RequeueAfter if there is an error, and its own delay grows to 1,000 seconds. A deadline cannot wait for that.
type Alarm struct {
	queue workqueue.TypedRateLimitingInterface[ctrl.Request]
}

// Start is called by the controller, before the first reconcile.
func (a *Alarm) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
	a.queue = queue
	return nil
}

// Set queues the request after the wait, unless that is zero.
func (a *Alarm) Set(request ctrl.Request, wait time.Duration) {
	if wait > 0 {
		a.queue.AddAfter(request, wait)
	}
}

// WhileHeldBack keeps a Job coming back while it has a Pod in a zone that is down. The Nodes that end that have none of its Pods.
func (a *Alarm) WhileHeldBack(request ctrl.Request, verdict *policy.JobVerdict) {
	if slices.ContainsFunc(verdict.HeldBack, func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil }) {
		a.Set(request, 15*time.Second)
	}
}
