package podops

import (
	"unique"

	"github.com/jobverdict/jobverdict/examples/internal/slim"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// isController is shared by cached Pods, which nobody writes to.
var isController = true

// Slim is a cache transform. It drops managed fields, and the parts of a Pod's spec that
// the library does not read. It also makes Pods share the values that every pass reads,
// each of which would otherwise be a fetch from memory.
func Slim(object any) (any, error) {
	if meta, ok := object.(metav1.Object); ok {
		slim.Object(meta)
	}
	pod, ok := object.(*corev1.Pod)
	if !ok {
		return object, nil
	}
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
		pod.Annotations[key] = value // replaces the stored key too
	}
	return pod, nil
}

// SlimUnlessOfJob is Slim for a controller that reads only the Pods for which [JobOf] is true. Other Pods keep little more than their name.
func SlimUnlessOfJob(object any) (any, error) {
	if pod, ok := object.(*corev1.Pod); ok {
		if _, ofJob := JobOf(pod); !ofJob {
			return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
				Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, ResourceVersion: pod.ResourceVersion, OwnerReferences: pod.OwnerReferences,
			}}, nil
		}
	}
	return Slim(object)
}

func share[S ~string](text *S) { *text = unique.Make(*text).Value() }
