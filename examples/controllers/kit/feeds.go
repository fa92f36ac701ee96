package kit

import (
	"cmp"
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/apicall"
)

// feeds runs the informers of Events and Nodes. They are not the manager's,
// because the manager's cache may cover other namespaces than the role does.
type feeds struct {
	lifetime   context.Context
	api        rest.Interface
	reviewer   client.Client
	wantsNodes bool
	onChange   func(before, after any)

	mutex     sync.Mutex
	rights    map[right]bool
	informers map[right]toolscache.SharedIndexInformer
}

// right is the reading of a resource in one namespace, or in all if the namespace is empty.
type right struct{ resource, namespace string }

const eventsResource, nodesResource, logsResource = "events", "nodes", "pods/log"

// askAboutTheCluster makes a wrong configuration show at the start.
func (f *feeds) askAboutTheCluster(ctx context.Context) error {
	_, err := f.ask(ctx, right{resource: eventsResource})
	if err == nil && f.wantsNodes {
		_, err = f.ask(ctx, right{resource: nodesResource})
	}
	return err
}

// sourcesFor starts the informers that it needs, and waits until they have listed their objects.
func (f *feeds) sourcesFor(ctx context.Context, namespaces sets.Set[string]) *sources {
	s, watched := &sources{}, sets.New[right]()
	for namespace := range namespaces.Clone().Insert(metav1.NamespaceDefault) { // The Events of Nodes are there.
		if widest, isAllowed := f.widest(ctx, right{eventsResource, namespace}); isAllowed {
			watched.Insert(widest)
		}
	}
	for r := range watched {
		s.events = append(s.events, f.store(ctx, r))
	}
	if nodes := (right{resource: nodesResource}); f.wantsNodes && f.has(ctx, nodes) {
		s.nodes = f.store(ctx, nodes)
	}
	for namespace := range namespaces {
		_, isAllowed := f.widest(ctx, right{logsResource, namespace})
		s.mayReadLogs = s.mayReadLogs || isAllowed
	}
	return s
}

// widest prefers the right for all namespaces, so that one informer serves them all.
func (f *feeds) widest(ctx context.Context, r right) (_ right, isAllowed bool) {
	if everywhere := (right{resource: r.resource}); f.has(ctx, everywhere) {
		return everywhere, true
	}
	return r, f.has(ctx, r)
}

// has asks until the API server answers, because a verdict that went without the evidence could blame the wrong side.
func (f *feeds) has(ctx context.Context, r right) (isAllowed bool) {
	_ = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (isAnswered bool, err error) {
		isAllowed, err = f.ask(ctx, r)
		return err == nil, nil
	})
	return isAllowed
}

func (f *feeds) ask(ctx context.Context, r right) (bool, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if isAllowed, isKnown := f.rights[r]; isKnown {
		return isAllowed, nil
	}
	verbs := []string{"list", "watch"}
	if r.resource == logsResource {
		verbs = []string{"get"}
	}
	isAllowed, err := apicall.May(ctx, f.reviewer, r.namespace, "", r.resource, verbs...)
	if err != nil {
		return false, err
	}
	f.rights[r] = isAllowed
	if !isAllowed && r.resource != logsResource {
		ctrl.Log.Info("Running without this evidence, because the role does not allow list and watch on it. "+
			"Apply the current role and restart to get it", "resource", r.resource,
			"namespace", cmp.Or(r.namespace, "(all at once)"))
	}
	return isAllowed, nil
}

func (f *feeds) store(ctx context.Context, r right) toolscache.Indexer {
	informer := f.informer(r)
	if !informer.HasSynced() {
		toolscache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
	}
	return informer.GetIndexer()
}

func (f *feeds) informer(r right) toolscache.SharedIndexInformer {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if informer := f.informers[r]; informer != nil {
		return informer
	}
	kind, indexers := runtime.Object(&corev1.Node{}), toolscache.Indexers{}
	if r.resource == eventsResource {
		kind, indexers[eventIndex] = &corev1.Event{}, keysOfEvent
	}
	objects := toolscache.NewListWatchFromClient(f.api, r.resource, r.namespace, fields.Everything())
	informer := toolscache.NewSharedIndexInformer(objects, kind, 0, indexers)
	// These two calls fail only on an informer that has been started.
	_ = informer.SetTransform(CacheOptions(nil).DefaultTransform)
	_, _ = informer.AddEventHandler(toolscache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(object any, isInInitialList bool) {
			if !isInInitialList {
				f.onChange(nil, object)
			}
		},
		UpdateFunc: f.onChange,
		DeleteFunc: func(object any) { f.onChange(nil, lastCopy(object)) },
	})
	go informer.RunWithContext(f.lifetime)
	f.informers[r] = informer
	return informer
}

// lastCopy unwraps an object whose removal the informer learned of only by listing again.
func lastCopy(deleted any) any {
	if missed, isMissed := deleted.(toolscache.DeletedFinalStateUnknown); isMissed {
		return missed.Obj
	}
	return deleted
}
