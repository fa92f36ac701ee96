package index

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
)

type zone struct{ region, name string }

func zoneOf(node *corev1.Node) zone {
	return zone{node.Labels[corev1.LabelTopologyRegion], node.Labels[corev1.LabelTopologyZone]}
}

// findDownZones has the thresholds of Kubernetes' node controller: all of a zone's Nodes, or
// more than two that are at least 55% of them. One Node alone is never a zone that is down.
func (all *contents) findDownZones() {
	type tally struct{ nodes, unready int }
	tallies := map[zone]tally{}
	for _, node := range all.nodes {
		if _, silent := condition.SilentSince(node); silent {
			tallies[zoneOf(node)] = tally{}
		}
	}
	if len(tallies) == 0 {
		return
	}
	for _, node := range all.nodes {
		if t, hasSilentNode := tallies[zoneOf(node)]; hasSilentNode {
			t.nodes++
			if !isReady(node) {
				t.unready++
			}
			tallies[zoneOf(node)] = t
		}
	}
	all.downZones = map[zone]bool{}
	for z, t := range tallies {
		all.downZones[z] = (t.unready > 1 && t.unready == t.nodes) || (t.unready > 2 && t.unready*100 >= t.nodes*55)
	}
}

func isReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// IsReady reports whether the Node is known, and says that it is ready.
func (x Index) IsReady(nodeName string) bool {
	node := x.Node(nodeName)
	return node != nil && isReady(node)
}

// IsInDownZone reports whether most Nodes of this Node's zone are not ready. The fault
// then more likely lies on the way to them, and their Pods may well be running.
func (x Index) IsInDownZone(nodeName string) bool {
	node := x.Node(nodeName)
	return node != nil && x.all.downZones[zoneOf(node)]
}
