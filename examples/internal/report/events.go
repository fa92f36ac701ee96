package report

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/finishtime"
)

// indexEvents sorts each object's Events with the latest first. As in the library, an Event counts only in its object's namespace.
func indexEvents(events []*corev1.Event) map[string][]*corev1.Event {
	index := map[string][]*corev1.Event{}
	for _, ev := range events {
		switch about := &ev.InvolvedObject; about.Kind {
		case "Pod":
		case "Node":
			index[about.Namespace+about.Name] = append(index[about.Namespace+about.Name], ev)
		default:
			key := cmp.Or(ev.Namespace, about.Namespace) + "/" + string(about.UID)
			index[key] = append(index[key], ev)
		}
	}
	for _, list := range index {
		slices.SortStableFunc(list, func(a, b *corev1.Event) int { return finishtime.Event(b).Compare(finishtime.Event(a)) })
	}
	return index
}

func (j *judge) eventsAbout(object metav1.Object) []*corev1.Event {
	if object.GetUID() == "" {
		return nil
	}
	return j.eventsOf[object.GetNamespace()+"/"+string(object.GetUID())]
}
