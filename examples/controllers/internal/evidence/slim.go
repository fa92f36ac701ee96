package evidence

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// CacheOptions keeps the caches small: only the Events of Pods, and only the fields that the library reads.
func CacheOptions() map[client.Object]cache.ByObject {
	return map[client.Object]cache.ByObject{
		&corev1.Event{}: {Field: fields.ParseSelectorOrDie("involvedObject.kind=Pod,reason!=Scheduled"), Transform: slim},
		&corev1.Node{}:  {Transform: slim},
	}
}

func slim(object any) (any, error) {
	switch o := object.(type) {
	case *corev1.Event:
		return &corev1.Event{
			ObjectMeta: slimMeta(&o.ObjectMeta), InvolvedObject: o.InvolvedObject, Reason: o.Reason, Message: o.Message,
			FirstTimestamp: o.FirstTimestamp, LastTimestamp: o.LastTimestamp, Count: o.Count, EventTime: o.EventTime, Series: o.Series,
		}, nil
	case *corev1.Node:
		node := &corev1.Node{ObjectMeta: slimMeta(&o.ObjectMeta), Spec: corev1.NodeSpec{Taints: o.Spec.Taints}}
		if i := slices.IndexFunc(o.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady }); i >= 0 {
			ready := &o.Status.Conditions[i]
			node.Status.Conditions = []corev1.NodeCondition{{Type: ready.Type, Status: ready.Status, LastTransitionTime: ready.LastTransitionTime}}
		}
		return node, nil
	}
	return object, nil
}

func slimMeta(meta *metav1.ObjectMeta) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: meta.Namespace, Name: meta.Name, UID: meta.UID, ResourceVersion: meta.ResourceVersion,
		CreationTimestamp: meta.CreationTimestamp, DeletionTimestamp: meta.DeletionTimestamp,
	}
}
