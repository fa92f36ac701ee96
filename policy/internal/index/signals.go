package index

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
)

// Signal is a fault that is reported of one Node or one Pod: by a condition, by a taint, or by any number of Events.
type Signal struct {
	signal.Kind
	// standing is the report of a condition or a taint.
	standing Report
	// mayBeLater means that the condition has the time of an earlier entry.
	mayBeLater bool
	events     timeline
	// healedAt is when the Node last said that a fault of this kind was over.
	healedAt time.Time
}

// Report is what was said of a fault, and when. At is zero if that is not known.
type Report struct {
	At   time.Time
	Text string
}

// Standing returns the report of a condition or a taint. Unlike an Event, it says that the fault still lasts.
func (s *Signal) Standing() (_ Report, stands bool) { return s.standing, s.events == nil }

// HadHealed reports whether the Node had said, by that time, that the reported fault was over.
func (s *Signal) HadHealed(r Report, by time.Time) bool {
	return s.healedAt.After(r.At) && !s.healedAt.After(by)
}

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
	if c, isChange := signal.ConditionIn(ev); isChange {
		all.conditionChanges[name] = append(all.conditionChanges[name], c)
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
	for name, signals := range all.nodeSignals {
		all.sortSignals(signals)
		redateByEvents(signals)
		all.findHealing(name, signals)
	}
	for _, signals := range all.podSignals {
		all.sortSignals(signals)
	}
}

// redateByEvents gives a fault that was added to a condition the time of its own first Event.
func redateByEvents(signals []Signal) {
	for i := range signals {
		for _, other := range signals {
			if s := &signals[i]; s.mayBeLater && other.Name == s.Name && len(other.events) > 0 {
				s.standing.At = podstate.Later(s.standing.At, time.Unix(other.events[0].seconds, 0).UTC())
			}
		}
	}
}

// findHealing notes when the faults that Events report were said to be over.
// A condition that still stands has not healed.
func (all *contents) findHealing(name string, signals []Signal) {
	conditions := all.conditionChanges[name]
	if node := all.nodes[name]; node != nil {
		conditions = slices.Concat(conditions, node.Status.Conditions)
	}
	for i := range signals {
		for _, c := range conditions {
			if s := &signals[i]; len(s.events) > 0 && s.IsHealedBy(&c) {
				s.healedAt = podstate.Later(s.healedAt, c.LastTransitionTime.Time)
			}
		}
	}
}

func (all *contents) standingSignals(node *corev1.Node) (signals []Signal) {
	for i := range node.Status.Conditions {
		c := &node.Status.Conditions[i]
		add := func(kind signal.Kind, mayBeLater bool) {
			text := strings.Join(strings.Fields(string(c.Type)+"="+string(c.Status)+" "+c.Reason+" "+c.Message), " ")
			signals = append(signals,
				Signal{Kind: kind, standing: Report{c.LastTransitionTime.Time, text}, mayBeLater: mayBeLater})
		}
		for _, site := range all.catalog.Nodes {
			if site.ConditionType != "" && site.ConditionType == c.Type && site.Status == c.Status {
				add(site.Kind, false)
			}
		}
		if kind, isFirst, isFault := signal.OfCondition(c); isFault {
			add(kind, !isFirst)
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

// sortSignals puts the site's own first, as it has listed them.
// Of two with one name, the condition stays before the Events.
func (all *contents) sortSignals(signals []Signal) {
	position := func(s *Signal) uint {
		// -1 becomes the last.
		return uint(slices.IndexFunc(all.catalog.Nodes, func(site signal.Node) bool { return site.Name == s.Name }))
	}
	slices.SortStableFunc(signals, func(a, b Signal) int {
		return cmp.Or(cmp.Compare(position(&a), position(&b)), cmp.Compare(a.Name, b.Name),
			cmp.Compare(min(len(a.events), 1), min(len(b.events), 1)), cmp.Compare(a.Poll, b.Poll))
	})
	for i := range signals {
		signals[i].events.sort()
	}
}
