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

// Index has the informer's own Pods by Job. A client's List would copy each one,
// and even the informer's index looks each up by name, which costs nearly as much
// as judging it. The library never writes to its arguments.
type Index struct {
	mutex sync.RWMutex
	byJob map[types.NamespacedName]map[types.UID]*corev1.Pod
}

// NewIndex returns an empty Index.
func NewIndex() *Index {
	return &Index{byJob: map[types.NamespacedName]map[types.UID]*corev1.Pod{}}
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
	if before != nil {
		job, _ := JobOf(before)
		if delete(i.byJob[job], before.GetUID()); len(i.byJob[job]) == 0 {
			delete(i.byJob, job)
		}
	}
	if after == nil {
		return true
	}
	if job, ok := JobOf(after); ok {
		if i.byJob[job] == nil {
			i.byJob[job] = map[types.UID]*corev1.Pod{}
		}
		i.byJob[job][after.GetUID()] = after.(*corev1.Pod)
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
	return slices.AppendSeq(make([]*corev1.Pod, 0, len(i.byJob[job])), maps.Values(i.byJob[job]))
}

// Current returns the index's version of the Pod, or nil if it has none.
func (i *Index) Current(pod *corev1.Pod) *corev1.Pod {
	i.mutex.RLock()
	defer i.mutex.RUnlock()
	job, _ := JobOf(pod)
	return i.byJob[job][pod.UID]
}

// On returns the Pods that are bound to the node. It reads every Pod, so it is for rare changes only.
func (i *Index) On(node string) (pods []*corev1.Pod) {
	i.mutex.RLock()
	defer i.mutex.RUnlock()
	for _, ofJob := range i.byJob {
		for _, pod := range ofJob {
			if pod.Spec.NodeName == node {
				pods = append(pods, pod)
			}
		}
	}
	return pods
}
