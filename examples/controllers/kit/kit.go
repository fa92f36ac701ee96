// Package kit does the fetching and the writing for a controller that is built on jobverdict and controller-runtime.
//
// Create the manager with [CacheOptions], and call [New] with your controller's builder. Each reconcile then does this:
//
//  1. [Kit.Get] reads the owner of the Pods, such as a Job. If the owner is gone, it releases the Pods.
//  2. [Kit.Pods] and [Kit.Evidence] read the caches.
//  3. The library decides, with diagnose.Job, plan.Beside, plan.Next or gang.Next.
//  4. [Kit.CarryOutPlan] or [Kit.CarryOutGang] makes the writes, and brings the request back at RecheckAt.
//
// A controller that only wants to know what happened to workloads calls [Kit.Follow] instead.
//
// The controller's role needs list and watch on Pods, and whatever the writes need. Events, Nodes and logs are
// used if the role allows list and watch on events and nodes, and get on pods/log. A Role in the Pods' own namespace is
// enough for the logs and the Events, if the manager's cache is limited to that namespace.
// The Events of Nodes are in the namespace default, and the Nodes themselves need a ClusterRole.
//
// The operator in examples/controllers/training is a whole program to copy.
package kit

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/jobverdict/jobverdict/policy/cause"
)

// Options say what a Kit is for.
type Options struct {
	// Name is the controller's name in its Events. It is required.
	Name string
	// Owner is the kind that controls the Pods, such as batch Job.
	// A change to a Pod, or to the evidence about it, reconciles its owner.
	// If it is zero, the Kit only gathers evidence, and does without Nodes.
	Owner schema.GroupKind
	// Requests, if set, says what to reconcile for a Pod in place of its owner.
	Requests handler.MapFunc
	// Finalizer keeps a Pod visible until it has been judged. For plan.Next, give the same name to policy.WithFinalizer.
	// Leave it empty beside the stock Job controller.
	Finalizer string
	// Catalog has the site's own signatures. It may be nil.
	Catalog *cause.Catalog
	// WithoutEvidence spares the caches of Events and Nodes, for a controller whose rules read no cause.
	WithoutEvidence bool
}

// Kit serves one controller. Its workers may share it.
type Kit struct {
	options  Options
	client   client.Client
	live     client.Reader
	cache    cache.Informers
	recorder events.EventRecorder
	pods     *podIndex
	logs     *logCache
	// sourcesFor returns the evidence that there is for Pods of these namespaces.
	sourcesFor func(context.Context, sets.Set[string]) *sources
	// expected has the *expectations of each owner that has any. No two workers ever have the same owner.
	expected sync.Map
	// queue is nil until the controller has started. It then reconciles every owner anyway.
	queue atomic.Pointer[workqueue.TypedRateLimitingInterface[ctrl.Request]]
}

// New adds the watches on Pods, Events and Nodes to the builder. Call it before the builder's Complete.
// It asks once for each namespace what the role allows, and logs the evidence that it has to do without.
func New(ctx context.Context, manager ctrl.Manager, watches *builder.Builder, options Options) (*Kit, error) {
	if options.Name == "" || (options.Owner.Empty() && options.Requests == nil) {
		return nil, errors.New("the kit's options need a Name, and an Owner or Requests")
	}
	k := &Kit{
		options: options, client: manager.GetClient(), live: manager.GetAPIReader(), cache: manager.GetCache(),
		recorder: manager.GetEventRecorder(options.Name), pods: newPodIndex(options.Owner),
	}
	if options.Requests == nil {
		k.options.Requests = k.requestsForOwner
	}
	watches.Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(k.options.Requests),
		builder.WithPredicates(k.pods.feed())).
		WatchesRawSource(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
			k.queue.Store(&queue)
			return nil
		}))
	if options.WithoutEvidence {
		k.sourcesFor = func(context.Context, sets.Set[string]) *sources { return &sources{} }
		return k, nil
	}
	return k, k.watchEvidence(ctx, manager)
}

// requestsForOwner gives an empty name for a Pod that has lost its owner, but still has the finalizer.
func (k *Kit) requestsForOwner(_ context.Context, pod client.Object) []ctrl.Request {
	if name, isOfKind := k.pods.ownerOf(pod); isOfKind && (name.Name != "" || k.tracks(pod)) {
		return []ctrl.Request{{NamespacedName: name}}
	}
	return nil
}

// wakeAfter works even after a reconcile that failed.
// controller-runtime then ignores RequeueAfter, and its own delay grows to 1,000 seconds.
func (k *Kit) wakeAfter(owner types.NamespacedName, wait time.Duration) {
	if queue := k.queue.Load(); queue != nil && wait > 0 {
		(*queue).AddAfter(ctrl.Request{NamespacedName: owner}, wait)
	}
}
