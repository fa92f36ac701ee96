package index

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// NodeShapes returns one Node for each set of Nodes that a Pod cannot tell apart: they have the same values for
// these labels, the same taints and the same resources. It is nil if the Index may lack some Nodes.
//
// A cluster has thousands of Nodes but few shapes. The result is kept, so that many Pods cost one pass over the Nodes.
func (x Index) NodeShapes(labelKeys []string) []*corev1.Node {
	if x.AllNodes() == nil {
		return nil
	}
	question := strings.Join(labelKeys, " ")
	if shapes, isKnown := x.all.shapes.Load(question); isKnown {
		return shapes.([]*corev1.Node)
	}
	var shapes []*corev1.Node
	isTaken := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(x.all.nodes)) {
		node := x.all.nodes[name]
		if shape := shapeOf(node, labelKeys); !isTaken[shape] {
			isTaken[shape] = true
			shapes = append(shapes, node)
		}
	}
	x.all.shapes.Store(question, shapes)
	return shapes
}

func shapeOf(node *corev1.Node, labelKeys []string) string {
	var parts []string
	for _, key := range labelKeys {
		if value, has := node.Labels[key]; has {
			parts = append(parts, key+"="+value)
		}
	}
	for _, taint := range node.Spec.Taints {
		parts = append(parts, taint.ToString())
	}
	for name, amount := range node.Status.Allocatable {
		parts = append(parts, string(name)+" "+amount.String()+" of "+node.Status.Capacity.Name(name, "").String())
	}
	slices.Sort(parts)
	return strings.Join(parts, "\n")
}
