package kit

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// podIndex has the informer's own Pods by owner and by node. A client's List would copy each one.
type podIndex struct {
	kind  schema.GroupKind
	store toolscache.Indexer
}

const byOwner, byNode = "owner", "node"

func newPodIndex(kind schema.GroupKind) *podIndex {
	i := &podIndex{kind: kind}
	i.store = toolscache.NewIndexer(
		func(pod any) (string, error) { return string(pod.(*corev1.Pod).UID), nil },
		toolscache.Indexers{
			byOwner: func(pod any) ([]string, error) {
				name, _ := i.ownerOf(pod.(*corev1.Pod))
				return []string{name.String()}, nil
			},
			byNode: func(pod any) ([]string, error) { return []string{pod.(*corev1.Pod).Spec.NodeName}, nil },
		})
	return i
}

// feed filters nothing. As a predicate of the watch on Pods, it gives the index a change
// before that change's reconcile is queued, and every Pod before the first reconcile.
func (i *podIndex) feed() predicate.Predicate {
	return predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool { return i.replace(e.Object, e.Object) },
		UpdateFunc: func(e event.UpdateEvent) bool { return i.replace(e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(e event.DeleteEvent) bool { return i.store.Delete(e.Object) == nil },
	}
}

// replace ignores the store's errors, which can only be those of the functions above.
func (i *podIndex) replace(before, after client.Object) (pass bool) {
	_, isOfKind := i.ownerOf(after)
	if !isOfKind || before.GetUID() != after.GetUID() {
		_ = i.store.Delete(before)
	}
	if isOfKind {
		_ = i.store.Update(after)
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

// of splits the Pods that come under that name into the owner's own and the others.
// The UID is empty if there is no owner.
func (i *podIndex) of(name types.NamespacedName, owner types.UID) (own, others []*corev1.Pod) {
	for _, pod := range listBy[*corev1.Pod](i.store, byOwner, name.String()) {
		if owner != "" && controllerOf(pod).UID == owner {
			own = append(own, pod)
		} else {
			others = append(others, pod)
		}
	}
	return own, others
}

// current returns the index's version of the Pod, or nil if it has none.
func (i *podIndex) current(pod *corev1.Pod) *corev1.Pod {
	cached, _, _ := i.store.Get(pod)
	current, _ := cached.(*corev1.Pod)
	return current
}

func (i *podIndex) on(node string) []*corev1.Pod { return listBy[*corev1.Pod](i.store, byNode, node) }

func listBy[O client.Object](store toolscache.Indexer, index, key string) []O {
	cached, _ := store.ByIndex(index, key) // The index exists.
	objects := make([]O, len(cached))
	for i := range cached {
		objects[i] = cached[i].(O)
	}
	return objects
}
