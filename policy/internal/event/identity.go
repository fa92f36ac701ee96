package event

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// IdentityIn returns what the Events of one Pod tell about who that Pod was. There must be an Event.
func IdentityIn(events []*corev1.Event, spec *corev1.PodSpec) finding.Identity {
	last := slices.MaxFunc(events, ByRecency)
	first := slices.MinFunc(events, func(a, b *corev1.Event) int { return cmp.Compare(FirstSeen(a), FirstSeen(b)) })
	id := finding.Identity{
		Namespace: cmp.Or(last.Namespace, last.InvolvedObject.Namespace),
		Name:      last.InvolvedObject.Name, UID: last.InvolvedObject.UID,
		Spec: spec, Created: time.Unix(FirstSeen(first), 0).UTC(),
	}
	if scheduled := Latest(events, WithReason("Scheduled")); scheduled != nil {
		_, id.Node, _ = strings.Cut(scheduled.Message, " to ")
	} else if kubelets := Latest(events, func(ev *corev1.Event) bool { return ev.Source.Host != "" }); kubelets != nil {
		id.Node = kubelets.Source.Host
	}
	return id
}

// HasRun reports whether the Events show that a container was started.
func HasRun(events []*corev1.Event) bool {
	return slices.ContainsFunc(events, WithReason(podstate.Started))
}
