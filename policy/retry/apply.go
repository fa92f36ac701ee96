package retry

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Apply returns a copy of the spec that follows the advice. Pass the original spec
// each time, and not that of the last attempt, so that forgotten nodes are allowed again.
//
// The nodes to avoid are added to every term of the required node affinity, so the
// affinity that the spec already has still holds. Under SoftAvoidance they go into a preferred term instead.
// A spec with a nodeName is pinned to that node, and gets no affinity.
//
// Memory is only ever raised. A container's request rises in proportion to its limit,
// which keeps the Pod's QoS class. Memory that is set for the whole Pod rises so that it still covers the containers.
func (a Advice) Apply(spec *corev1.PodSpec) *corev1.PodSpec {
	if spec == nil {
		return nil
	}
	original := spec
	spec = spec.DeepCopy()
	if len(a.AvoidNodes) > 0 && spec.NodeName == "" {
		if affinity := orNew(&orNew(&spec.Affinity).NodeAffinity); a.SoftAvoidance {
			preferOthers(affinity, a.AvoidNodes)
		} else {
			requireOthers(affinity, a.AvoidNodes)
		}
	}
	a.applyMemory(spec)
	for _, role := range a.Roles {
		if advice := role.advice(); role.covers(original) {
			advice.applyMemory(spec)
		}
	}
	return spec
}

func preferOthers(affinity *corev1.NodeAffinity, nodes []string) {
	const highestWeight = 100
	term, preferred := corev1.PreferredSchedulingTerm{Weight: highestWeight},
		&affinity.PreferredDuringSchedulingIgnoredDuringExecution
	exclude(&term.Preference, nodes)
	if !slices.ContainsFunc(*preferred, func(other corev1.PreferredSchedulingTerm) bool {
		return reflect.DeepEqual(other, term)
	}) {
		*preferred = append(*preferred, term)
	}
}

func requireOthers(affinity *corev1.NodeAffinity, nodes []string) {
	required := orNew(&affinity.RequiredDuringSchedulingIgnoredDuringExecution)
	hadTerms := len(required.NodeSelectorTerms) > 0
	if !hadTerms {
		required.NodeSelectorTerms = make([]corev1.NodeSelectorTerm, 1)
	}
	for i := range required.NodeSelectorTerms {
		term := &required.NodeSelectorTerms[i]
		if hadTerms && len(term.MatchExpressions)+len(term.MatchFields) == 0 {
			continue // An empty term matches no node. With a requirement, it would match nearly all.
		}
		exclude(term, nodes)
	}
}

func exclude(term *corev1.NodeSelectorTerm, nodes []string) {
	for _, node := range nodes {
		// The API server allows only one value in a requirement on a field.
		if !slices.ContainsFunc(term.MatchFields, func(r corev1.NodeSelectorRequirement) bool {
			return r.Operator == corev1.NodeSelectorOpNotIn && slices.Contains(r.Values, node)
		}) {
			term.MatchFields = append(term.MatchFields, corev1.NodeSelectorRequirement{
				Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpNotIn, Values: []string{node},
			})
		}
	}
}

func orNew[T corev1.Affinity | corev1.NodeAffinity | corev1.NodeSelector](field **T) *T {
	if *field == nil {
		*field = new(T)
	}
	return *field
}
