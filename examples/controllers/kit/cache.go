package kit

import (
	"unique"

	"github.com/jobverdict/jobverdict/examples/slim"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
)

// isController is shared by cached Pods, which nobody writes to.
var isController = true

// CacheOptions keeps the manager's caches small. Pods, Events and Nodes keep their metadata and all that the library
// reads, but lose the rest, such as a container's environment. So patch a cached Pod, and never update it.
//
// If isRead is not nil, the Pods for which it is false keep little more than their names.
func CacheOptions(isRead func(*corev1.Pod) bool) cache.Options {
	return cache.Options{DefaultTransform: func(object any) (any, error) {
		pod, isPod := object.(*corev1.Pod)
		if isPod && isRead != nil && !isRead(pod) {
			return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
				Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID,
				ResourceVersion: pod.ResourceVersion, OwnerReferences: pod.OwnerReferences,
			}}, nil
		}
		if meta, hasMeta := object.(metav1.Object); hasMeta {
			slim.Object(meta)
		}
		if isPod {
			shareValues(pod)
		}
		return object, nil
	}}
}

// shareValues makes Pods share the values that every pass reads, each of which would otherwise be a fetch from memory.
func shareValues(pod *corev1.Pod) {
	share(&pod.Status.Phase)
	for i := range pod.Finalizers {
		share(&pod.Finalizers[i])
	}
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		owner.Controller = &isController
		share(&owner.UID)
	}
	for i := range pod.Status.Conditions {
		share(&pod.Status.Conditions[i].Type)
		share(&pod.Status.Conditions[i].Status)
	}
	for key, value := range pod.Annotations {
		share(&key)
		pod.Annotations[key] = value // This replaces the stored key too.
	}
}

func share[S ~string](text *S) { *text = unique.Make(*text).Value() }
