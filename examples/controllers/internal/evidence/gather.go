package evidence

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// About returns the evidence about these Pods, which are each other's siblings.
func (w Watcher) About(pods []*corev1.Pod) cause.Evidence {
	if w.events == nil && w.nodes == nil && w.catalog == nil {
		return cause.Evidence{}
	}
	sources, seen := cause.Sources{Pods: pods, Catalog: w.catalog}, map[string]bool{nodeKey(""): true}
	for _, pod := range pods {
		sources.Events = w.addEvents(sources.Events, string(pod.UID))
		if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && !seen[string(owner.UID)] {
			seen[string(owner.UID)], sources.Events = true, w.addEvents(sources.Events, string(owner.UID))
		}
		key := nodeKey(pod.Spec.NodeName)
		if seen[key] {
			continue
		}
		seen[key], sources.Events = true, w.addEvents(sources.Events, key)
		if w.nodes == nil {
			continue
		}
		// Only the whole list shows whether a Node was deleted, or is one of many that have gone silent.
		cached, _, _ := w.nodes.GetByKey(pod.Spec.NodeName) // A store in memory cannot fail.
		node, found := cached.(*corev1.Node)
		if _, silent := condition.SilentSince(node); found && !silent {
			sources.Nodes = append(sources.Nodes, node)
		} else {
			sources.AllNodes = true
		}
	}
	if sources.AllNodes {
		sources.Nodes = nil
		for _, node := range w.nodes.List() {
			sources.Nodes = append(sources.Nodes, node.(*corev1.Node))
		}
	}
	return cause.Gather(sources)
}

func (w Watcher) addEvents(list []*corev1.Event, key string) []*corev1.Event {
	if w.events == nil {
		return list
	}
	events, _ := w.events.ByIndex(byObject, key) // The index exists.
	for _, event := range events {
		list = append(list, event.(*corev1.Event))
	}
	return list
}

// ConfirmSilence asks the API server whether the Pod's Node has really not answered since the cache saw it go
// silent. The cache can be minutes behind after an outage of the API server. Call it before a Pod is failed by force.
func (w Watcher) ConfirmSilence(ctx context.Context, pod *corev1.Pod) (confirmed bool, _ error) {
	if pod.Status.Phase == corev1.PodFailed { // Only the delete is left to do.
		return true, nil
	}
	var live corev1.NodeList
	if err := w.live.List(ctx, &live, client.MatchingFields{metav1.ObjectNameField: pod.Spec.NodeName}); err != nil || len(live.Items) == 0 {
		return false, err
	}
	cachedSince, _ := w.About([]*corev1.Pod{pod}).Unreachable(pod.Spec.NodeName)
	since, silent := condition.SilentSince(&live.Items[0])
	return silent && since.Equal(cachedSince), nil
}
