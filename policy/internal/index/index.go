// Package index finds the Events, the Node and the siblings of a Pod. A cause.Evidence
// is made of an Index, which lets the packages of this module look inside one, and nobody else.
package index

import (
	corev1 "k8s.io/api/core/v1"
)

// Index never changes once it is made. The zero value has nothing.
type Index struct {
	_ [0]func() // It cannot be compared.
	// all is a pointer, because an Index is copied for each Pod that is judged.
	all *contents
}

type contents struct {
	events map[object][]*corev1.Event
	// nodeEvents has a timeline for each Node and reason.
	nodeEvents map[nodeReason]timeline
	// downZones are the zones in which most Nodes are not ready.
	downZones map[zone]bool
	nodes     map[string]*corev1.Node
	// pulledBy names one Pod that has each image.
	pulledBy map[imageKey]string
}

// New indexes the objects.
func New(events []*corev1.Event, nodes []*corev1.Node, pods []*corev1.Pod) Index {
	all := &contents{events: map[object][]*corev1.Event{}, nodeEvents: map[nodeReason]timeline{}, nodes: make(map[string]*corev1.Node, len(nodes)), pulledBy: map[imageKey]string{}}
	all.addEvents(events)
	for _, node := range nodes {
		if node != nil && node.Name != "" && isNewer(node, all.nodes[node.Name]) {
			all.nodes[node.Name] = node
		}
	}
	all.findDownZones()
	for _, pod := range pods {
		if pod != nil {
			all.notePulledImages(pod)
		}
	}
	return Index{all: all}
}

// IsZero reports whether the Index was not made by New.
func (x Index) IsZero() bool { return x.all == nil }

// Node returns the Node of that name, or nil.
func (x Index) Node(name string) *corev1.Node {
	if x.all == nil {
		return nil
	}
	return x.all.nodes[name]
}
