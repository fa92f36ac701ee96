package report

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"
)

// scope is the Pods of one workload in one namespace. With no UID, it is those whose workload is not known.
type scope struct {
	namespace string
	workload  types.UID
}

// label is one label in one scope. With no key, it stands for the whole scope.
type label struct {
	scope
	key, value string
}

// podIndex finds the Pods of a selector without a pass over all the Pods.
type podIndex map[label][]*corev1.Pod

func (index podIndex) add(in scope, pod *corev1.Pod) {
	index[label{scope: in}] = append(index[label{scope: in}], pod)
	for key, value := range pod.Labels {
		index[label{in, key, value}] = append(index[label{in, key, value}], pod)
	}
}

// selected tries only the Pods that meet the selector's rarest requirement.
func (index podIndex) selected(in scope, selector *metav1.LabelSelector) (pods []*corev1.Pod) {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return nil // The rollout's status says so.
	}
	rarest := []label{{scope: in}}
	requirements, _ := parsed.Requirements()
	for _, requirement := range requirements {
		var allowed []label
		for value := range requirement.Values() {
			allowed = append(allowed, label{in, requirement.Key(), value})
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
