package podops

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
)

const byJob = "job"

// Index hands out the informer's own Pods. A client's List would copy each one,
// which costs more than judging it; the library never writes to its arguments.
type Index struct{ indexer toolscache.Indexer }

// NewIndex must be called before the cache starts, and on a cache that is not split by namespace.
func NewIndex(ctx context.Context, c cache.Cache) (Index, error) {
	informer, err := c.GetInformer(ctx, &corev1.Pod{})
	if err != nil {
		return Index{}, err
	}
	shared, ok := informer.(toolscache.SharedIndexInformer)
	if !ok {
		return Index{}, errors.New("the Pod cache has no single indexer")
	}
	return Index{shared.GetIndexer()}, shared.AddIndexers(toolscache.Indexers{byJob: func(object any) ([]string, error) {
		if job, ok := JobOf(object.(*corev1.Pod)); ok {
			return []string{job.String()}, nil
		}
		return nil, nil
	}})
}

// JobOf names the Pod's Job. The name is empty if the Pod has no controller, and ok is false if it has another kind.
func JobOf(pod metav1.Object) (job types.NamespacedName, ok bool) {
	job.Namespace = pod.GetNamespace()
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return job, true
	}
	job.Name = owner.Name
	return job, owner.APIVersion == "batch/v1" && owner.Kind == "Job"
}

// Of returns the Pods for which JobOf gives that name. They must not be changed.
func (i Index) Of(job types.NamespacedName) ([]*corev1.Pod, error) {
	objects, err := i.indexer.ByIndex(byJob, job.String())
	pods := make([]*corev1.Pod, len(objects))
	for n, object := range objects {
		pods[n] = object.(*corev1.Pod)
	}
	return pods, err
}

// Current returns the cache's version of the Pod, or nil if it has none.
func (i Index) Current(pod *corev1.Pod) *corev1.Pod {
	object, _, _ := i.indexer.Get(pod) // a missing Pod is the only failure
	if cached, ok := object.(*corev1.Pod); ok && cached.UID == pod.UID {
		return cached
	}
	return nil
}
