package kit

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/apicall"
)

func (k *Kit) watchEvidence(ctx context.Context, manager ctrl.Manager, watches *builder.Builder) (err error) {
	k.events, err = indexerOf(ctx, manager, &corev1.Event{}, "events")
	if k.events != nil {
		watches.Watches(&corev1.Event{}, handler.EnqueueRequestsFromMapFunc(k.requestsForEvent))
		if _, exists := k.events.GetIndexers()[eventIndex]; !exists { // Another Kit of this manager may have added it.
			err = k.events.AddIndexers(toolscache.Indexers{eventIndex: keysOfEvent})
		}
	}
	if err == nil && !k.options.Owner.Empty() {
		k.nodes, err = indexerOf(ctx, manager, &corev1.Node{}, "nodes")
	}
	if k.nodes != nil {
		isNews := predicate.Funcs{CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList }, UpdateFunc: nodeHasChanged}
		watches.Watches(&corev1.Node{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, node client.Object) []ctrl.Request {
			return k.requestsForNode(ctx, node.GetName())
		}), builder.WithPredicates(isNews))
	}
	if err != nil {
		return err
	}
	mayReadLogs, err := apicall.May(ctx, k.client, "", "pods/log", "get")
	if !mayReadLogs {
		return err
	}
	pods, err := corev1client.NewForConfigAndClient(manager.GetConfig(), manager.GetHTTPClient())
	k.logs = newLogCache(pods)
	return err
}

func (k *Kit) requestsForEvent(ctx context.Context, changed client.Object) (requests []ctrl.Request) {
	ev := changed.(*corev1.Event)
	about, pod := &ev.InvolvedObject, &corev1.Pod{}
	name := types.NamespacedName{Namespace: about.Namespace, Name: about.Name}
	switch {
	case about.Kind == "Node":
		return k.requestsForNode(ctx, about.Name)
	case about.Kind == k.options.Owner.Kind && ev.Reason == "Stopped": // The owner's other Events are mostly its controller's own.
		return []ctrl.Request{{NamespacedName: name}}
	case about.Kind != "Pod":
		return nil
	case k.client.Get(ctx, name, pod, client.UnsafeDisableDeepCopy) == nil:
		return k.options.Requests(ctx, pod)
	}
	for _, name.Name = range stemsOf(about.Name) { // The Pod is gone, or is yet to come.
		if k.pods.hasOwner(name) {
			requests = append(requests, ctrl.Request{NamespacedName: name})
		}
	}
	return requests
}

func (k *Kit) requestsForNode(ctx context.Context, name string) (requests []ctrl.Request) {
	for _, pod := range k.pods.on(name) {
		requests = append(requests, k.options.Requests(ctx, pod)...)
	}
	return requests
}

// nodeHasChanged is false for a heartbeat.
func nodeHasChanged(e event.UpdateEvent) bool {
	before, after := *e.ObjectOld.(*corev1.Node), *e.ObjectNew.(*corev1.Node)
	before.ResourceVersion = after.ResourceVersion
	return !reflect.DeepEqual(before, after)
}

// indexerOf returns nil if the role does not allow that resource to be watched.
func indexerOf(ctx context.Context, manager ctrl.Manager, kind client.Object, resource string) (toolscache.Indexer, error) {
	allowed, err := apicall.May(ctx, manager.GetClient(), "", resource, "list", "watch")
	if err != nil {
		return nil, err
	}
	if !allowed {
		ctrl.Log.Info("Running without this evidence, because the role does not allow list and watch on it. "+
			"Apply the current role and restart to get it", "resource", resource)
		return nil, nil
	}
	informer, err := manager.GetCache().GetInformer(ctx, kind)
	if indexed, ok := informer.(toolscache.SharedIndexInformer); ok {
		return indexed.GetIndexer(), err
	}
	return nil, errors.Join(err, fmt.Errorf("the cache of %s must cover all namespaces", resource))
}
