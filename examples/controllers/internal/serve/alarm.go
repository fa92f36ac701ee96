package serve

import (
	"context"
	"time"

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
