package evidence

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/examples/internal/slim"
)

// CacheOptions keeps the caches small: only the fields that the library reads, and of most Events only the name.
func CacheOptions() map[client.Object]cache.ByObject {
	return map[client.Object]cache.ByObject{
		&corev1.Event{}: {Field: fields.ParseSelectorOrDie("reason!=Scheduled"), Transform: transform},
		&corev1.Node{}:  {Transform: transform},
	}
}

func transform(object any) (any, error) {
	// Of the Events of a Pod's owner, only a queue's stop tells about the Pod.
	if ev, ok := object.(*corev1.Event); ok && ev.InvolvedObject.Kind != "Pod" && ev.InvolvedObject.Kind != "Node" && ev.Reason != "Stopped" {
		return &corev1.Event{ObjectMeta: metav1.ObjectMeta{Namespace: ev.Namespace, Name: ev.Name, ResourceVersion: ev.ResourceVersion}}, nil
	}
	if meta, ok := object.(metav1.Object); ok {
		slim.Object(meta)
	}
	return object, nil
}
