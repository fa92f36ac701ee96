// Package evidence keeps the Events and Nodes that the library can use, as far as the controller's role allows.
package evidence

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/jobverdict/jobverdict/policy/cause"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// byObject indexes Events by their object's UID, or by the nodeKey of their Node.
const byObject = "object"

func nodeKey(name string) string { return "node/" + name }

// Watcher reads Events and Nodes from the informers, without copying them. The zero value has neither.
type Watcher struct {
	events, nodes toolscache.Indexer
	live          client.Reader
	catalog       *cause.Catalog
}

// Watch makes the controller follow the Events of Pods and, if podsOn is not nil, the Nodes and their Events.
// requestsFor says what to reconcile when the evidence about a Pod changes.
// What the role does not allow is left out, with a line in the log.
func Watch(
	ctx context.Context, manager ctrl.Manager, catalog *cause.Catalog, watches *builder.Builder, requestsFor handler.MapFunc, podsOn func(node string) []*corev1.Pod,
) (Watcher, error) {
	forNode := func(ctx context.Context, name string) (requests []ctrl.Request) {
		for _, pod := range podsOn(name) {
			requests = append(requests, requestsFor(ctx, pod)...)
		}
		return requests
	}
	events, err := indexerOf(ctx, manager, &corev1.Event{}, "events")
	w := Watcher{events: events, live: manager.GetAPIReader(), catalog: catalog}
	if err == nil && events != nil {
		err = events.AddIndexers(toolscache.Indexers{byObject: keyOfEvent})
		watches.Watches(&corev1.Event{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) []ctrl.Request {
			about, pod := changed.(*corev1.Event).InvolvedObject, &corev1.Pod{}
			if about.Kind == "Node" && podsOn != nil {
				return forNode(ctx, about.Name)
			}
			if about.Kind != "Pod" || manager.GetCache().Get(ctx, client.ObjectKey{
				Namespace: about.Namespace, Name: about.Name,
			}, pod, client.UnsafeDisableDeepCopy) != nil {
				return nil // If the Pod is yet to come, it brings a reconcile itself.
			}
			return requestsFor(ctx, pod)
		}))
	}
	if err != nil || podsOn == nil {
		return w, err
	}
	w.nodes, err = indexerOf(ctx, manager, &corev1.Node{}, "nodes")
	if w.nodes != nil {
		watches.Watches(&corev1.Node{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, node client.Object) []ctrl.Request {
			return forNode(ctx, node.GetName())
		}),
			builder.WithPredicates(predicate.Funcs{CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList }, UpdateFunc: nodeHasChanged}))
	}
	return w, err
}

func keyOfEvent(object any) ([]string, error) {
	switch about := &object.(*corev1.Event).InvolvedObject; {
	case about.Kind == "Node":
		return []string{nodeKey(about.Name)}, nil
	case about.UID != "":
		return []string{string(about.UID)}, nil
	}
	return nil, nil
}

// nodeHasChanged is false for a heartbeat.
func nodeHasChanged(e event.UpdateEvent) bool {
	before, after := *e.ObjectOld.(*corev1.Node), *e.ObjectNew.(*corev1.Node)
	before.ResourceVersion = after.ResourceVersion
	return !reflect.DeepEqual(before, after)
}

// indexerOf returns nil if the role does not allow that resource to be watched.
func indexerOf(ctx context.Context, manager ctrl.Manager, kind client.Object, resource string) (toolscache.Indexer, error) {
	allowed, err := MayWatch(ctx, manager.GetClient(), "", resource)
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
	return nil, errors.Join(err, fmt.Errorf("the informer of %s has no index", resource))
}

// MayWatch asks the API server whether the client may list and watch the resource in all namespaces.
func MayWatch(ctx context.Context, c client.Client, group, resource string) (bool, error) {
	for _, verb := range []string{"list", "watch"} {
		review := &authorizationv1.SelfSubjectAccessReview{}
		review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{Verb: verb, Group: group, Resource: resource}
		if err := c.Create(ctx, review); err != nil || !review.Status.Allowed {
			return false, err
		}
	}
	return true, nil
}
