package kit

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// podIndex has the informer's own Pods by owner and by node. A client's List would copy each one,
// and even the informer's index looks each up by name, which costs nearly as much
// as judging it. The library never writes to its arguments.
type podIndex struct {
	kind  schema.GroupKind
	mutex sync.RWMutex
	// byOwner has the UIDs of the owners that have had the name. The Pods that have no owner come under an empty name and UID.
	byOwner map[types.NamespacedName]podsBy[types.UID]
	byNode  podsBy[string]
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

func newPodIndex(kind schema.GroupKind) *podIndex {
	return &podIndex{kind: kind, byOwner: map[types.NamespacedName]podsBy[types.UID]{}, byNode: podsBy[string]{}}
}

// feed filters nothing. As a predicate of the watch on Pods, it gives the index a change
// before that change's reconcile is queued, and every Pod before the first reconcile.
func (i *podIndex) feed() predicate.Predicate {
	return predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool { return i.replace(nil, e.Object) },
		UpdateFunc: func(e event.UpdateEvent) bool { return i.replace(e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(e event.DeleteEvent) bool { return i.replace(e.Object, nil) },
	}
}

func (i *podIndex) replace(before, after client.Object) (pass bool) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if pod, isPod := before.(*corev1.Pod); isPod {
		name, _ := i.ownerOf(pod)
		i.byOwner[name].remove(controllerOf(pod).UID, pod.UID)
		i.byNode.remove(pod.Spec.NodeName, pod.UID)
		if len(i.byOwner[name]) == 0 {
			delete(i.byOwner, name)
		}
	}
	pod, isPod := after.(*corev1.Pod)
	if !isPod {
		return true
	}
	if name, isOfKind := i.ownerOf(pod); isOfKind {
		if i.byOwner[name] == nil {
			i.byOwner[name] = podsBy[types.UID]{}
		}
		i.byOwner[name].add(controllerOf(pod).UID, pod)
		i.byNode.add(pod.Spec.NodeName, pod)
	}
	return true
}

func controllerOf(pod metav1.Object) *metav1.OwnerReference {
	return cmp.Or(metav1.GetControllerOfNoCopy(pod), &metav1.OwnerReference{})
}

// ownerOf gives an empty name for a Pod that has no controller. isOfKind is false if its controller has another kind.
func (i *podIndex) ownerOf(pod metav1.Object) (_ types.NamespacedName, isOfKind bool) {
	owner := controllerOf(pod)
	isOfKind = owner.Name == "" || schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == i.kind
	return types.NamespacedName{Namespace: pod.GetNamespace(), Name: owner.Name}, isOfKind
}

func (i *podIndex) of(name types.NamespacedName, owner types.UID) []*corev1.Pod {
	i.mutex.RLock()
	defer i.mutex.RUnlock()
	return i.byOwner[name].list(owner)
}

// notOf returns the picked Pods that come under that name, but are not that owner's. The UID is empty if there is no owner.
func (i *podIndex) notOf(name types.NamespacedName, owner types.UID, picks func(metav1.Object) bool) (pods []*corev1.Pod) {
	i.mutex.RLock()
	defer i.mutex.RUnlock()
	for uid := range i.byOwner[name] {
		if uid != owner || owner == "" {
			pods = append(pods, i.byOwner[name].list(uid)...)
		}
	}
	return slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !picks(pod) })
}

func (i *podIndex) hasOwner(name types.NamespacedName) bool {
	i.mutex.RLock()
	defer i.mutex.RUnlock()
	return len(i.byOwner[name]) > 0
}

// current returns the index's version of the Pod, or nil if it has none.
func (i *podIndex) current(pod *corev1.Pod) *corev1.Pod {
	i.mutex.RLock()
	defer i.mutex.RUnlock()
	name, _ := i.ownerOf(pod)
	return i.byOwner[name][controllerOf(pod).UID][pod.UID]
}

func (i *podIndex) on(node string) []*corev1.Pod {
	i.mutex.RLock()
	defer i.mutex.RUnlock()
	return i.byNode.list(node)
}
