package index

import (
	"cmp"
	"slices"
	"sort"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/internal/event"
)

// object has the namespace that an Event is stored in. Anyone who may write an Event in one namespace can name any UID in it.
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
			}
		case ev.InvolvedObject.UID != "":
			key := object{cmp.Or(ev.Namespace, ev.InvolvedObject.Namespace), ev.InvolvedObject.UID}
			all.events[key] = append(all.events[key], ev)
		}
	}
	for _, events := range all.nodeEvents {
		events.sort()
	}
}

// Events returns the Events about the object with that UID, in no order.
func (x Index) Events(namespace string, uid types.UID) []*corev1.Event {
	if x.all == nil {
		return nil
	}
	return x.all.events[object{namespace, uid}]
}

// NodeEvent returns the Node's last Event with that reason that happened between the two times, or nil.
func (x Index) NodeEvent(node, reason string, from, to time.Time) *corev1.Event {
	if x.all == nil {
		return nil
	}
	return x.all.nodeEvents[nodeReason{node, reason}].lastWithin(from, to).event
}

// timeline has Events by time, so that a Node with many Events does not slow down each of its Pods.
type timeline []moment

type moment struct {
	seconds int64
	event   *corev1.Event
}

// with adds the two times of an Event that are known: its first and its last.
func (t timeline) with(ev *corev1.Event) timeline {
	return append(t, moment{event.FirstSeen(ev), ev}, moment{event.LastSeen(ev), ev})
}

func (t timeline) sort() {
	slices.SortFunc(t, func(a, b moment) int {
		if a.seconds != b.seconds {
			return cmp.Compare(a.seconds, b.seconds)
		}
		return event.ByRecency(a.event, b.event)
	})
}

func (t timeline) lastWithin(from, to time.Time) moment {
	after := sort.Search(len(t), func(i int) bool { return t[i].seconds > to.Unix() })
	if after == 0 || t[after-1].seconds < from.Unix() {
		return moment{}
	}
	return t[after-1]
}
