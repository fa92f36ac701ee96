package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/cause"
)

type nodeReport struct {
	Name    string     `json:"name"`
	Summary string     `json:"summary"`
	Cause   cause.Kind `json:"cause,omitempty"`
	Since   time.Time  `json:"since,omitzero"`
	Suspect bool       `json:"suspect,omitempty"`
	// Signals and Pods are given for a Node that was asked for.
	// Signals are its bad conditions, its taints and its latest warnings.
	Signals []string     `json:"signals,omitempty"`
	Pods    []*podReport `json:"pods,omitempty"`

	isNamed bool
}

// nodes returns the faulty Nodes by name, and then the suspect ones with the worst first.
// If only some objects were asked for, it leaves out the Nodes that have none of their Pods.
func (j *judge) nodes(r *Report) (nodes []*nodeReport) {
	byName, isUsed := map[string]*nodeReport{}, map[string]bool{}
	for pod := range r.allPods() {
		isUsed[pod.Node] = true
	}
	add := func(name, summary string) *nodeReport {
		if byName[name] == nil {
			byName[name] = &nodeReport{Name: display.Printable(name)}
			nodes = append(nodes, byName[name])
		}
		byName[name].Summary = sentences(byName[name].Summary, summary)
		return byName[name]
	}
	for _, name := range j.nodeNames() {
		if c := j.evidence.OfNode(name); c.Kind != "" {
			n := add(name, strings.TrimSuffix(display.Short(c.Message, maxMessage), ".")+".")
			n.Cause, n.Since = c.Kind, inUTC(c.Since)
		}
	}
	for _, suspect := range j.evidence.Suspects(j.objects.Pods) {
		n := add(suspect.Node, suspect.Message)
		n.Suspect, n.Since = true, cmp.Or(n.Since, inUTC(suspect.Since))
	}
	for _, node := range j.objects.Nodes {
		if !j.named[node.UID] {
			continue
		}
		n := add(node.Name, "")
		n.isNamed, n.Signals, n.Summary = true, j.signalsOf(node),
			cmp.Or(n.Summary, sentences("Node", node.Name, "reports no fault, and is not a suspect."))
	}
	for _, pod := range j.objects.Pods {
		if n := byName[pod.Spec.NodeName]; n != nil && n.isNamed {
			n.Pods = append(n.Pods, j.pod(j.pods[pod]))
		}
	}
	return slices.DeleteFunc(nodes, func(n *nodeReport) bool { return j.named != nil && !n.isNamed && !isUsed[n.Name] })
}

// nodeNames also has the nodes that only Events tell of.
func (j *judge) nodeNames() (names []string) {
	for _, node := range j.objects.Nodes {
		names = append(names, node.Name)
	}
	for _, ev := range j.objects.Events {
		if ev.InvolvedObject.Kind == "Node" && len(j.objects.Nodes) == 0 {
			names = append(names, ev.InvolvedObject.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (j *judge) signalsOf(node *corev1.Node) (signals []string) {
	say := func(format string, args ...any) {
		signals = append(signals, display.Short(fmt.Sprintf(format, args...), maxMessage))
	}
	for _, c := range node.Status.Conditions {
		if c.Status == corev1.ConditionUnknown || condition.IsBadForNode(c) {
			say("Condition %s=%s since %s: %s %s", c.Type, c.Status,
				clock(c.LastTransitionTime.Time, j.now), c.Reason, c.Message)
		}
	}
	for _, taint := range node.Spec.Taints {
		say("Taint %s", taint.ToString())
	}
	const mostEvents = 10
	events := slices.DeleteFunc(slices.Clone(j.objects.Events), func(ev *corev1.Event) bool {
		about := &ev.InvolvedObject
		return about.Kind != "Node" || about.Name != node.Name || about.Namespace != ""
	})
	slices.SortStableFunc(events, func(a, b *corev1.Event) int { return finishtime.Event(b).Compare(finishtime.Event(a)) })
	for _, ev := range events[:min(len(events), mostEvents)] {
		say("Event %s at %s: %s", ev.Reason, clock(finishtime.Event(ev), j.now), ev.Message)
	}
	return signals
}
