// Package index finds the Events, the Node and the siblings of a Pod. A cause.Evidence
// is made of an Index, which lets the packages of this module look inside one, and nobody else.
package index

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Index never changes once it is made. The zero value has nothing.
type Index struct {
	_ [0]func() // It cannot be compared.
	// all is a pointer, because an Index is copied for each Pod that is judged.
	all *contents
}

type contents struct {
	events map[types.UID][]*corev1.Event
	nodes  map[string]*corev1.Node
	// pulledBy names one Pod that has each image.
	pulledBy map[imageKey]string
}

// New indexes the objects.
func New(events []*corev1.Event, nodes []*corev1.Node, pods []*corev1.Pod) Index {
	all := &contents{events: map[types.UID][]*corev1.Event{}, nodes: make(map[string]*corev1.Node, len(nodes)), pulledBy: map[imageKey]string{}}
	for _, event := range events {
		if event != nil && event.InvolvedObject.UID != "" {
			all.events[event.InvolvedObject.UID] = append(all.events[event.InvolvedObject.UID], event)
		}
	}
	for _, node := range nodes {
		if node != nil && node.Name != "" && isNewer(node, all.nodes[node.Name]) {
			all.nodes[node.Name] = node
		}
	}
	for _, pod := range pods {
		if pod != nil {
			all.notePulledImages(pod)
		}
	}
	return Index{all: all}
}

// IsZero reports whether the Index was not made by New.
func (x Index) IsZero() bool { return x.all == nil }

// Events returns the Events about the object with that UID, in no order.
func (x Index) Events(uid types.UID) []*corev1.Event {
	if x.all == nil {
		return nil
	}
	return x.all.events[uid]
}

// Node returns the Node of that name, or nil.
func (x Index) Node(name string) *corev1.Node {
	if x.all == nil {
		return nil
	}
	return x.all.nodes[name]
}
