package kit

import (
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Get reads the owner of that name from the cache, and reports whether there is one to reconcile.
// An owner that is being deleted is none, unless it is a Job, whose plan goes on counting.
//
// It also removes the finalizer from the Pods that no owner will judge any more.
// Without that, they could never be deleted.
func (k *Kit) Get(ctx context.Context, name types.NamespacedName, owner client.Object) (exists bool, err error) {
	current, _ := owner.DeepCopyObject().(client.Object)
	exists, err = get(ctx, k.client, name, owner)
	if !exists {
		k.expectationsAt(name).refusal = ""
		k.unmet(name) // A new owner of this name must wait for the Pods that are still on their way to the cache.
	}
	if err != nil || k.options.Finalizer == "" {
		return exists, err
	}
	// A cache can show a new owner's Pods before the owner, so the API server has the last word.
	_, others := k.pods.of(name, uidOf(owner, exists))
	orphans := slices.DeleteFunc(others, func(pod *corev1.Pod) bool { return !k.tracks(pod) })
	if len(orphans) == 0 {
		return exists, nil
	}
	isCurrent, err := get(ctx, k.live, name, current)
	if err == nil {
		err = inParallel(slices.DeleteFunc(orphans, func(pod *corev1.Pod) bool {
			return isCurrent && metav1.IsControlledBy(pod, current)
		}),
			func(pod *corev1.Pod) error { return k.release(ctx, pod) })
	}
	return exists && err == nil, err
}

func get(
	ctx context.Context, from client.Reader, name types.NamespacedName, owner client.Object,
) (exists bool, _ error) {
	if name.Name == "" {
		return false, nil
	}
	err := from.Get(ctx, name, owner)
	_, isJob := owner.(*batchv1.Job)
	return err == nil && (isJob || owner.GetDeletionTimestamp() == nil), client.IgnoreNotFound(err)
}

func uidOf(owner client.Object, exists bool) types.UID {
	if !exists {
		return ""
	}
	return owner.GetUID()
}

func (k *Kit) tracks(pod metav1.Object) bool {
	return slices.Contains(pod.GetFinalizers(), k.options.Finalizer)
}

// Pods are the Pods of one owner, as the cache has them.
type Pods struct {
	// Items are the cache's own objects, in no order. They must not be changed.
	Items []*corev1.Pod
	// Earlier are the Pods of an owner that had the same name and has been deleted. Add them to a gang's Earlier.
	Earlier []*corev1.Pod
	// Refusal is for a gang's input. It is the API server's error if it refused the last Pod that the Kit tried to create.
	Refusal string
	// CacheBehind is for the library's input. It means that Items lacks creates or deletes that the Kit has made.
	CacheBehind bool
	// Releasing means that Items lacks the removal of a finalizer. A plan would report
	// that Pod in its Metrics again, so a caller that keeps those should wait for the next reconcile.
	Releasing bool
}

// Pods returns the Pods that the owner controls.
func (k *Kit) Pods(owner client.Object) (pods Pods) {
	name := client.ObjectKeyFromObject(owner)
	// This comes before the listing, which is then at least as fresh.
	pods.Refusal = k.expectationsAt(name).refusal
	pods.CacheBehind, pods.Releasing = k.unmet(name)
	pods.Items, pods.Earlier = k.pods.of(name, owner.GetUID())
	return pods
}

// unmet says which kinds of writes the cache has yet to show.
// It forgets an owner of which there is nothing to remember.
func (k *Kit) unmet(owner types.NamespacedName) (cacheBehind, releasing bool) {
	expected := k.expectationsAt(owner)
	cacheBehind, releasing = expected.unmet(k.pods.current, k.options.Finalizer, time.Now())
	switch {
	case cacheBehind || releasing:
		k.wakeAfter(owner, expectationTimeout)
	case expected.refusal == "":
		k.expected.Delete(owner)
	}
	return cacheBehind, releasing
}

func (k *Kit) expectationsOf(owner client.Object) *expectations {
	return k.expectationsAt(client.ObjectKeyFromObject(owner))
}

func (k *Kit) expectationsAt(owner types.NamespacedName) *expectations {
	stored, _ := k.expected.LoadOrStore(owner, &expectations{})
	return stored.(*expectations)
}
