// Package index finds the Events, the Node and the siblings of a Pod. A cause.Evidence
// is made of an Index, which lets the packages of this module look inside one, and nobody else.
package index

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
)

// Index never changes once it is made. The zero value has nothing.
type Index struct {
	_ [0]func() // It cannot be compared.
	// all is a pointer, because an Index is copied for each Pod that is judged.
	all *contents
}

type contents struct {
	events map[object][]*corev1.Event
	// podsByName finds the Events of a Pod that is gone.
	podsByName map[types.NamespacedName]object
	// claims has the Events of each PersistentVolumeClaim, which a Pod knows only by its name.
	claims map[types.NamespacedName][]*corev1.Event
	// naming has the Events that tell of a Pod's removal by its name alone.
	naming map[types.NamespacedName][]*corev1.Event
	// conditionChanges has, for each Node, the changes of its conditions that Events tell of.
	conditionChanges map[string][]corev1.NodeCondition
	// nodeEvents has a timeline for each Node and reason.
	nodeEvents map[nodeReason]timeline
	// downZones are the zones in which most Nodes are not ready.
	downZones map[zone]bool
	nodes     map[string]*corev1.Node
	// pulledBy names one Pod that has each image.
	pulledBy map[imageKey]string
	// started has, for each owner, its Pods that have started a container.
	started map[object][]start
	// nodeSignals and podSignals have only the objects of which a fault is reported.
	nodeSignals map[string][]Signal
	podSignals  map[object][]Signal
	// stops has the Events in which a queue stops an owner of Pods, or the kubelet evicts a Pod.
	stops    map[object][]*corev1.Event
	allNodes bool
	catalog  signal.Catalog
	logs     map[run]Output
	// shapes keeps the answers of NodeShapes. It changes no answer, and goroutines may share it.
	shapes sync.Map
}

// Sources is a cause.Sources.
type Sources struct {
	Events   []*corev1.Event
	Nodes    []*corev1.Node
	Pods     []*corev1.Pod
	AllNodes bool
	Catalog  signal.Catalog
	Logs     []Log
}

// New indexes the objects.
func New(sources Sources) Index {
	all := &contents{
		events: map[object][]*corev1.Event{}, podsByName: map[types.NamespacedName]object{},
		naming: map[types.NamespacedName][]*corev1.Event{}, conditionChanges: map[string][]corev1.NodeCondition{},
		claims:     map[types.NamespacedName][]*corev1.Event{},
		nodeEvents: map[nodeReason]timeline{}, stops: map[object][]*corev1.Event{},
		nodes:    make(map[string]*corev1.Node, len(sources.Nodes)),
		pulledBy: map[imageKey]string{}, started: map[object][]start{},
		nodeSignals: map[string][]Signal{}, podSignals: map[object][]Signal{},
		allNodes: sources.AllNodes, catalog: sources.Catalog,
	}
	all.addEvents(sources.Events)
	for _, node := range sources.Nodes {
		if node != nil && node.Name != "" && isNewer(node, all.nodes[node.Name]) {
			all.nodes[node.Name] = node
		}
	}
	all.findDownZones()
	all.finishSignals()
	all.addSiblings(sources.Pods)
	all.addLogs(sources.Logs)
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

// AllNodes returns every Node of the cluster by its name, for reading only. It is nil if the Index may lack some.
func (x Index) AllNodes() map[string]*corev1.Node {
	if x.all == nil || !x.all.allNodes {
		return nil
	}
	return x.all.nodes
}

// HasLostItsNode reports whether the Pod has not ended, and the Node whose kubelet reported on it has been deleted.
func (x Index) HasLostItsNode(pod *corev1.Pod) bool {
	wasReported := pod.Status.StartTime != nil || len(pod.Status.ContainerStatuses) > 0
	return x.AllNodes() != nil && wasReported && pod.Spec.NodeName != "" &&
		!condition.HasEnded(pod) && x.Node(pod.Spec.NodeName) == nil
}

// MessageSignatures returns the site's own signatures of messages.
func (x Index) MessageSignatures() []signal.Message {
	if x.all == nil {
		return nil
	}
	return x.all.catalog.Messages
}

// NodeSignatures returns the site's own signatures of nodes.
func (x Index) NodeSignatures() []signal.Node {
	if x.all == nil {
		return nil
	}
	return x.all.catalog.Nodes
}
