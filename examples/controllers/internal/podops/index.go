package podops

import (
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// Index has the informer's own Pods by Job and by node. A client's List would copy each one,
// and even the informer's index looks each up by name, which costs nearly as much
// as judging it. The library never writes to its arguments.
type Index struct {
	mutex  sync.RWMutex
	byJob  podsBy[types.NamespacedName]
	byNode podsBy[string]
}

type podsBy[K comparable] map[K]map[types.UID]*corev1.Pod

func (index podsBy[K]) add(key K, pod *corev1.Pod) {
	if index[key] == nil {
		index[key] = map[types.UID]*corev1.Pod{}
	}
	index[key][pod.UID] = pod
}

func (index podsBy[K]) remove(key K, uid types.UID) {
	delete(index[key], uid)
	if len(index[key]) == 0 {
		delete(index, key)
	}
}

func (index podsBy[K]) list(key K) []*corev1.Pod {
	return slices.AppendSeq(make([]*corev1.Pod, 0, len(index[key])), maps.Values(index[key]))
}

// NewIndex returns an empty Index.
func NewIndex() *Index {
	return &Index{byJob: podsBy[types.NamespacedName]{}, byNode: podsBy[string]{}}
}

// Feed filters nothing. Make it the first predicate of the controller's watch on
// Pods: the index then has a change before its reconcile is queued, and has every
// Pod before the first one runs.
func (i *Index) Feed() predicate.Predicate {
	return predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool { return i.replace(nil, e.Object) },
		UpdateFunc: func(e event.UpdateEvent) bool { return i.replace(e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(e event.DeleteEvent) bool { return i.replace(e.Object, nil) },
	}
}

func (i *Index) replace(before, after client.Object) (pass bool) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if pod, isPod := before.(*corev1.Pod); isPod {
		job, _ := JobOf(pod)
		i.byJob.remove(job, pod.UID)
		i.byNode.remove(pod.Spec.NodeName, pod.UID)
	}
	if pod, isPod := after.(*corev1.Pod); isPod {
		if job, ok := JobOf(pod); ok {
			i.byJob.add(job, pod)
			i.byNode.add(pod.Spec.NodeName, pod)
		}
	}
	return true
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
func (i *Index) Of(job types.NamespacedName) []*corev1.Pod {
	i.mutex.RLock()
	defer i.mutex.RUnlock()
	return i.byJob.list(job)
}

// Current returns the index's version of the Pod, or nil if it has none.
func (i *Index) Current(pod *corev1.Pod) *corev1.Pod {
	i.mutex.RLock()
	defer i.mutex.RUnlock()
	job, _ := JobOf(pod)
	return i.byJob[job][pod.UID]
}

// On returns the Pods that are bound to the node. They must not be changed.
func (i *Index) On(node string) []*corev1.Pod {
	i.mutex.RLock()
	defer i.mutex.RUnlock()
	return i.byNode.list(node)
}
