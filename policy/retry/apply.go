package retry

import (
	"slices"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Apply returns a copy of the spec that follows the advice. Pass the original spec
// each time, and not that of the last attempt, so that forgotten nodes are allowed again.
//
// The nodes to avoid are added to every term of the required node affinity, so the
// affinity that the spec already has still holds. A spec with a nodeName is pinned to
// that node, and gets no affinity.
//
// Memory is only ever raised. A container's request rises in proportion to its limit,
// which keeps the Pod's QoS class. Memory that is set for the whole Pod rises by the same amounts.
func (a Advice) Apply(spec *corev1.PodSpec) *corev1.PodSpec {
	if spec == nil {
		return nil
	}
	spec = spec.DeepCopy()
	if len(a.AvoidNodes) > 0 && spec.NodeName == "" {
		avoid(spec, a.AvoidNodes)
	}
	for name, memory := range a.Memory {
		if container, _ := podstate.Spec(spec, name); container != nil {
			raiseMemory(container, spec.Resources, memory)
		}
	}
	return spec
}

func avoid(spec *corev1.PodSpec, nodes []string) {
	affinity := orNew(&orNew(&spec.Affinity).NodeAffinity)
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
}

func orNew[T corev1.Affinity | corev1.NodeAffinity | corev1.NodeSelector](field **T) *T {
	if *field == nil {
		*field = new(T)
	}
	return *field
}

func raiseMemory(container *corev1.Container, ofPod *corev1.ResourceRequirements, memory resource.Quantity) {
	had := memoryOf(container)
	if had.Sign() <= 0 || memory.Cmp(had) <= 0 {
		return
	}
	if ofPod == nil {
		ofPod = &corev1.ResourceRequirements{}
	}
	raise := func(own, whole corev1.ResourceList) {
		before, found := own[corev1.ResourceMemory]
		if !found {
			return
		}
		after := memory.DeepCopy()
		if before.Cmp(had) != 0 {
			after = scaled(before, memory.AsApproximateFloat64()/had.AsApproximateFloat64(), memory)
		}
		own[corev1.ResourceMemory] = after
		if total, found := whole[corev1.ResourceMemory]; found {
			total.Add(after)
			total.Sub(before)
			whole[corev1.ResourceMemory] = total
		}
	}
	raise(container.Resources.Limits, ofPod.Limits)
	raise(container.Resources.Requests, ofPod.Requests)
	// The Pod's request may not exceed its limit. It could, if only the container's request was there to raise.
	if limit, found := ofPod.Limits[corev1.ResourceMemory]; found && container.Resources.Limits.Memory().IsZero() {
		limit.Add(memory)
		limit.Sub(had)
		ofPod.Limits[corev1.ResourceMemory] = limit
	}
}
