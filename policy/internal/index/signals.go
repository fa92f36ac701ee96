package index

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
)

// Signal is a fault that is reported of one Node or one Pod: by a condition, by a taint, or by any number of Events.
type Signal struct {
	signal.Kind
	// standing is the report of a condition or a taint.
	standing Report
	events   timeline
}

// Report is what was said of a fault, and when. At is zero if that is not known.
type Report struct {
	At   time.Time
	Text string
}

// Standing returns the report of a condition or a taint. Unlike an Event, it says that the fault still lasts.
func (s *Signal) Standing() (_ Report, stands bool) { return s.standing, s.events == nil }

// Between returns the last report that was made between the two times.
func (s *Signal) Between(from, to time.Time) (_ Report, found bool) {
	if r, stands := s.Standing(); stands {
		return r, !r.At.IsZero() && !r.At.Before(from) && !r.At.After(to)
	}
	m := s.events.lastWithin(from, to)
	if m.event == nil {
		return Report{}, false
	}
	return Report{time.Unix(m.seconds, 0).UTC(), m.event.Reason + ": " + event.Text(m.event)}, true
}

// NodeSignals returns the faults that are reported of the Node. The site's own come first.
func (x Index) NodeSignals(name string) []Signal {
	if x.all == nil {
		return nil
	}
	return x.all.nodeSignals[name]
}

// PodSignals returns the faults that an agent has recorded on the Pod itself.
func (x Index) PodSignals(pod *corev1.Pod) []Signal {
	return x.all.podSignals[object{pod.Namespace, pod.UID}]
}

func (all *contents) noteNodeEvent(ev *corev1.Event) {
	name := ev.InvolvedObject.Name
	for _, site := range all.catalog.Nodes {
		if site.EventReason != "" && site.EventReason == ev.Reason {
			all.nodeSignals[name] = withEvent(all.nodeSignals[name], site.Kind, ev)
		}
	}
	if kind, isFault := signal.OfEvent(ev); isFault {
		all.nodeSignals[name] = withEvent(all.nodeSignals[name], kind, ev)
	}
}

func withEvent(signals []Signal, kind signal.Kind, ev *corev1.Event) []Signal {
	i := slices.IndexFunc(signals, func(s Signal) bool { return s.Kind == kind })
	if i < 0 {
		i, signals = len(signals), append(signals, Signal{Kind: kind})
	}
	signals[i].events = signals[i].events.with(ev)
	return signals
}

// finishSignals adds the conditions and taints to what the Events have reported, and sorts it all.
func (all *contents) finishSignals() {
	for _, node := range all.nodes {
		if standing := all.standingSignals(node); len(standing) > 0 {
			all.nodeSignals[node.Name] = append(standing, all.nodeSignals[node.Name]...)
		}
	}
	for _, signals := range all.nodeSignals {
		all.sortSignals(signals)
	}
	for _, signals := range all.podSignals {
		all.sortSignals(signals)
	}
}

func (all *contents) standingSignals(node *corev1.Node) (signals []Signal) {
	for i := range node.Status.Conditions {
		c := &node.Status.Conditions[i]
		add := func(kind signal.Kind) {
			text := strings.Join(strings.Fields(string(c.Type)+"="+string(c.Status)+" "+c.Reason+" "+c.Message), " ")
			signals = append(signals, Signal{Kind: kind, standing: Report{c.LastTransitionTime.Time, text}})
		}
		for _, site := range all.catalog.Nodes {
			if site.ConditionType != "" && site.ConditionType == c.Type && site.Status == c.Status {
				add(site.Kind)
			}
		}
		if kind, isFault := signal.OfCondition(c); isFault {
			add(kind)
		}
	}
	for _, site := range all.catalog.Nodes {
		for _, taint := range node.Spec.Taints {
			if site.TaintKey != "" && site.TaintKey == taint.Key {
				signals = append(signals, Signal{Kind: site.Kind, standing: Report{TaintedAt(&taint), "the taint " + taint.Key}})
			}
		}
	}
	return signals
}

// sortSignals puts the site's own first, as it has listed them. Of two with one name, the condition stays before the Events.
func (all *contents) sortSignals(signals []Signal) {
	position := func(s *Signal) uint {
		return uint(slices.IndexFunc(all.catalog.Nodes, func(site signal.Node) bool { return site.Name == s.Name })) // -1 becomes the last.
	}
	slices.SortStableFunc(signals, func(a, b Signal) int {
		return cmp.Or(cmp.Compare(position(&a), position(&b)), cmp.Compare(a.Name, b.Name))
	})
	for i := range signals {
		signals[i].events.sort()
	}
}
