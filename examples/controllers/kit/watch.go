package kit

import (
	"context"
	"errors"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlmanager "sigs.k8s.io/controller-runtime/pkg/manager"
)

func (k *Kit) watchEvidence(ctx context.Context, manager ctrl.Manager) error {
	config := rest.CopyConfig(manager.GetConfig())
	config.ContentType = runtime.ContentTypeProtobuf
	api, err := corev1client.NewForConfigAndClient(config, manager.GetHTTPClient())
	if err != nil {
		return err
	}
	lifetime, stop := context.WithCancel(context.WithoutCancel(ctx))
	err = manager.Add(ctrlmanager.RunnableFunc(func(ctx context.Context) error {
		<-ctx.Done()
		stop()
		return nil
	}))
	f := &feeds{
		lifetime: lifetime, api: api.RESTClient(), reviewer: k.client, wantsNodes: !k.options.Owner.Empty(),
		rights: map[right]bool{}, informers: map[right]toolscache.SharedIndexInformer{},
		onChange: func(before, after any) { k.wakeOnChange(lifetime, before, after) },
	}
	k.sourcesFor, k.logs = f.sourcesFor, newLogCache(api)
	return errors.Join(err, f.askAboutTheCluster(ctx))
}

// wakeOnChange reconciles the owners that a changed Event or Node can matter to. before is nil unless it was updated.
func (k *Kit) wakeOnChange(ctx context.Context, before, after any) {
	var requests []ctrl.Request
	switch changed := after.(type) {
	case *corev1.Event:
		requests = k.requestsForEvent(ctx, changed)
	case *corev1.Node:
		if old, isUpdate := before.(*corev1.Node); !isUpdate || nodeHasChanged(*old, *changed) {
			requests = k.requestsForNode(ctx, changed.Name)
		}
	}
	if queue := k.queue.Load(); queue != nil {
		for _, request := range requests {
			(*queue).Add(request)
		}
	}
}

func (k *Kit) requestsForEvent(ctx context.Context, ev *corev1.Event) (requests []ctrl.Request) {
	about, pod := &ev.InvolvedObject, &corev1.Pod{}
	name := types.NamespacedName{Namespace: about.Namespace, Name: about.Name}
	switch {
	case about.Kind == "Node":
		return k.requestsForNode(ctx, about.Name)
	case about.Kind == k.options.Owner.Kind && ev.Reason == "Stopped":
		// The owner's other Events are mostly its controller's own.
		return []ctrl.Request{{NamespacedName: name}}
	case about.Kind != "Pod":
		return nil
	case k.client.Get(ctx, name, pod, client.UnsafeDisableDeepCopy) == nil:
		return k.options.Requests(ctx, pod)
	}
	if k.options.Owner.Empty() {
		return nil
	}
	// The Pod is gone, or is yet to come. A request for an owner that does not exist costs only a look in the cache.
	for _, name.Name = range stemsOf(about.Name) {
		requests = append(requests, ctrl.Request{NamespacedName: name})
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
func nodeHasChanged(before, after corev1.Node) bool {
	before.ResourceVersion = after.ResourceVersion
	return !reflect.DeepEqual(before, after)
}
