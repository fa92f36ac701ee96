package report

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// label is one label in one namespace. With no key, it stands for the whole namespace.
type label struct{ namespace, key, value string }

// podIndex finds the Pods of a selector without a pass over all the Pods.
type podIndex map[label][]*corev1.Pod

func newPodIndex(pods []*corev1.Pod) podIndex {
	index := podIndex{}
	for _, pod := range pods {
		index[label{namespace: pod.Namespace}] = append(index[label{namespace: pod.Namespace}], pod)
		for key, value := range pod.Labels {
			index[label{pod.Namespace, key, value}] = append(index[label{pod.Namespace, key, value}], pod)
		}
	}
	return index
}

// selected tries only the Pods that meet the selector's rarest requirement.
func (index podIndex) selected(namespace string, selector *metav1.LabelSelector) (pods []*corev1.Pod) {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return nil // The rollout's status says so.
	}
	rarest := []label{{namespace: namespace}}
	requirements, _ := parsed.Requirements()
	for _, requirement := range requirements {
		var allowed []label
		for value := range requirement.Values() {
			allowed = append(allowed, label{namespace, requirement.Key(), value})
		}
		if op := requirement.Operator(); (op == selection.Equals || op == selection.In) && index.count(allowed) < index.count(rarest) {
			rarest = allowed
		}
	}
	for _, l := range rarest {
		for _, pod := range index[l] {
			if parsed.Matches(labels.Set(pod.Labels)) {
				pods = append(pods, pod)
			}
		}
	}
	return pods
}

func (index podIndex) count(list []label) (pods int) {
	for _, l := range list {
		pods += len(index[l])
	}
	return pods
}
