package index

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
)

// object has the namespace that an Event is stored in.
// Anyone who may write an Event in one namespace can name any UID in it.
type object struct {
	namespace string
	uid       types.UID
}

type nodeReason struct{ node, reason string }

func (all *contents) addEvents(events []*corev1.Event) {
	for _, ev := range events {
		switch {
		case ev == nil:
		// The writers of a Node's Events disagree on its UID, so only the name counts.
		case ev.InvolvedObject.Kind == "Node":
			if key := (nodeReason{ev.InvolvedObject.Name, ev.Reason}); ev.InvolvedObject.Namespace == "" {
				all.nodeEvents[key] = all.nodeEvents[key].with(ev)
				all.noteNodeEvent(ev)
			}
		case ev.InvolvedObject.Kind == "PersistentVolumeClaim":
			name := types.NamespacedName{
				Namespace: cmp.Or(ev.Namespace, ev.InvolvedObject.Namespace), Name: ev.InvolvedObject.Name,
			}
			all.claims[name] = append(all.claims[name], ev)
		case podNamedIn(ev) != "":
			name := types.NamespacedName{Namespace: cmp.Or(ev.Namespace, ev.InvolvedObject.Namespace), Name: podNamedIn(ev)}
			all.naming[name] = append(all.naming[name], ev)
		case ev.InvolvedObject.UID != "":
			key := object{cmp.Or(ev.Namespace, ev.InvolvedObject.Namespace), ev.InvolvedObject.UID}
			others := all.events[key]
			all.events[key] = append(others, ev)
			if ev.InvolvedObject.Kind == "Pod" && (others == nil ||
				others[0].InvolvedObject.Name != ev.InvolvedObject.Name || others[0].InvolvedObject.Kind != "Pod") {
				name := types.NamespacedName{Namespace: key.namespace, Name: ev.InvolvedObject.Name}
				all.podsByName[name] = object{key.namespace, max(key.uid, all.podsByName[name].uid)}
			}
			if (ev.Reason == signal.Stopped && signal.OfStop(ev) != signal.NoStop) ||
				(ev.Reason == "Evicted" && ev.InvolvedObject.Kind == "Pod") {
				all.stops[key] = append(all.stops[key], ev)
			} else if kind, isFault := signal.OfEvent(ev); isFault {
				all.podSignals[key] = withEvent(all.podSignals[key], kind, ev)
			}
		}
	}
	for _, events := range all.nodeEvents {
		events.sort()
	}
}

// podNamedIn returns the Pod whose removal an Event tells of without its UID.
// The taint manager and the KAI scheduler write those.
func podNamedIn(ev *corev1.Event) string {
	if about := &ev.InvolvedObject; ev.Reason == "TaintManagerEviction" && about.Kind == "Pod" && about.UID == "" {
		return about.Name
	}
	pod, _ := signal.EvictedIn(ev)
	return pod
}

// Naming returns the Events that tell of the removal of a Pod of that name, but lack its UID.
// It leaves out those from before the Pod was created, which are about an earlier Pod.
func (x Index) Naming(namespace, name string, created time.Time) []*corev1.Event {
	if x.all == nil {
		return nil
	}
	events := slices.Clone(x.all.naming[types.NamespacedName{Namespace: namespace, Name: name}])
	return slices.DeleteFunc(events, func(ev *corev1.Event) bool { return event.LastSeen(ev) < created.Unix() })
}

// StopsOfOwners returns the Events in which a queue stops what owns the Pod or the Job.
// Kueue writes them on the highest owner that it manages, and a JobSet's UID is in a label of its Jobs and Pods.
func (x Index) StopsOfOwners(object metav1.Object) []*corev1.Event {
	stops := x.Stops(object.GetNamespace(), types.UID(object.GetLabels()["jobset.sigs.k8s.io/jobset-uid"]))
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return slices.Concat(stops, x.Stops(object.GetNamespace(), owner.UID))
	}
	return stops
}

// Events returns the Events about the object with that UID, in no order.
func (x Index) Events(namespace string, uid types.UID) []*corev1.Event {
	if x.all == nil {
		return nil
	}
	return x.all.events[object{namespace, uid}]
}

// EventsOfClaim returns the Events of the PersistentVolumeClaim of that name, in no order.
func (x Index) EventsOfClaim(namespace, name string) []*corev1.Event {
	if x.all == nil {
		return nil
	}
	return x.all.claims[types.NamespacedName{Namespace: namespace, Name: name}]
}

// EventsOfPods yields the Events of each Pod in the namespace that has any, with its UID.
// It takes a pass over all objects.
func (x Index) EventsOfPods(namespace string) iter.Seq2[types.UID, []*corev1.Event] {
	return func(yield func(types.UID, []*corev1.Event) bool) {
		if x.all == nil {
			return
		}
		for _, key := range x.all.podsByName {
			if key.namespace == namespace && !yield(key.uid, x.all.events[key]) {
				return
			}
		}
	}
}

// EventsOfPodNamed returns the Events of a Pod whose UID is not known.
// If several Pods have had that name, it takes the highest UID.
func (x Index) EventsOfPodNamed(name types.NamespacedName) []*corev1.Event {
	if x.all == nil {
		return nil
	}
	return x.all.events[x.all.podsByName[name]]
}

// Stops returns the Events in which a queue stops that owner of Pods, or the kubelet evicts that Pod, in no order.
// Few objects have any.
func (x Index) Stops(namespace string, uid types.UID) []*corev1.Event {
	if x.all == nil {
		return nil
	}
	return x.all.stops[object{namespace, uid}]
}

// NodeEvent returns the Node's last Event with that reason that happened between the two times, or nil.
func (x Index) NodeEvent(node, reason string, from, to time.Time) *corev1.Event {
	if x.all == nil {
		return nil
	}
	return x.all.nodeEvents[nodeReason{node, reason}].lastWithin(from, to).event
}

// timeline has Events by time, so that a Node with many Events does not slow down each of its Pods.
type timeline []timedEvent

type timedEvent struct {
	seconds int64
	event   *corev1.Event
}

// with adds the two times of an Event that are known: its first and its last.
func (t timeline) with(ev *corev1.Event) timeline {
	return append(t, timedEvent{event.FirstSeen(ev), ev}, timedEvent{event.LastSeen(ev), ev})
}

func (t timeline) sort() {
	slices.SortFunc(t, func(a, b timedEvent) int {
		if a.seconds != b.seconds {
			return cmp.Compare(a.seconds, b.seconds)
		}
		return event.ByRecency(a.event, b.event)
	})
}

func (t timeline) lastWithin(from, to time.Time) timedEvent {
	after := sort.Search(len(t), func(i int) bool { return t[i].seconds > to.Unix() })
	if after == 0 || t[after-1].seconds < from.Unix() {
		return timedEvent{}
	}
	return t[after-1]
}
