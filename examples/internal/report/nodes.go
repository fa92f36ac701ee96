package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/workload"
)

type nodeReport struct {
	Name    string     `json:"name"`
	Summary string     `json:"summary"`
	Cause   cause.Kind `json:"cause,omitempty"`
	Since   time.Time  `json:"since,omitzero"`
	Suspect bool       `json:"suspect,omitempty"`
	// Devices has each extended resource, such as nvidia.com/gpu.
	Devices  map[corev1.ResourceName]deviceCount `json:"devices,omitempty"`
	Cordoned bool                                `json:"cordoned,omitempty"`
	// RecentFailures counts the incidents of the last 24 hours whose culprit ran on it.
	RecentFailures int `json:"recentFailures,omitempty"`
	// Signals and Pods are given for a Node that was asked for.
	// Signals are its bad conditions, its taints and its latest warnings.
	Signals []string     `json:"signals,omitempty"`
	Pods    []*podReport `json:"pods,omitempty"`

	isNamed, hasLostDevices bool
	// signalNames has the types of its bad conditions.
	signalNames []string
	// lastFault tells of the last recent incident that the node may have brought about.
	lastFault string
}

type deviceCount struct {
	Allocatable int64 `json:"allocatable"`
	Capacity    int64 `json:"capacity"`
}

// nodes returns the faulty Nodes by name, and then the suspect ones with the worst first.
// If only some objects were asked for, it leaves out the Nodes that have none of their Pods.
func (j *judge) nodes(r *Report, workloads []workload.Workload) (nodes []*nodeReport) {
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
		if lost := describeLostDevices(node); lost != "" {
			add(node.Name, lost).hasLostDevices = true
		}
		if j.named[node.UID] {
			n := add(node.Name, "")
			n.isNamed, n.Signals = true, j.signalsOf(node)
			n.Summary = cmp.Or(n.Summary, sentences("Node", node.Name, "reports no fault, and is not a suspect."))
		}
		if n := byName[node.Name]; n != nil {
			n.describe(node)
		}
	}
	for _, failure := range j.recentFailures(workloads) {
		if n := byName[failure.Node]; n != nil {
			n.addFailure(&failure, j.now)
		}
	}
	for _, pod := range j.objects.Pods {
		if n := byName[pod.Spec.NodeName]; n != nil && n.isNamed {
			n.Pods = append(n.Pods, j.pod(j.pods[pod]))
		}
	}
	return slices.DeleteFunc(nodes, func(n *nodeReport) bool { return j.named != nil && !n.isNamed && !isUsed[n.Name] })
}

func describeLostDevices(node *corev1.Node) (text string) {
	for _, name := range condition.LostDevices(node) {
		text = sentences(text, fmt.Sprintf("Node %s offers only %d of its %d %s.", node.Name,
			node.Status.Allocatable.Name(name, "").Value(), node.Status.Capacity.Name(name, "").Value(), name))
	}
	return text
}

func (n *nodeReport) describe(node *corev1.Node) {
	n.Cordoned, n.Devices = node.Spec.Unschedulable, map[corev1.ResourceName]deviceCount{}
	for name, capacity := range node.Status.Capacity {
		if strings.Contains(string(name), "/") && !capacity.IsZero() {
			n.Devices[name] = deviceCount{node.Status.Allocatable.Name(name, "").Value(), capacity.Value()}
		}
	}
	for _, c := range node.Status.Conditions {
		if c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue {
			n.signalNames = append(n.signalNames, "NotReady")
		} else if c.Status != corev1.ConditionUnknown && condition.IsBadForNode(c) {
			n.signalNames = append(n.signalNames, string(c.Type))
		}
	}
}

func (n *nodeReport) addFailure(e *workload.Entry, now time.Time) {
	n.RecentFailures++
	if e.Scope == cause.NodeScope || e.Cause == cause.NodeShutdown || e.Symptom == cause.DeviceFault {
		n.lastFault = sentences("Pod", e.Culprit, "failed at",
			clock(e.At.Time, now), "with", string(e.Cause), string(e.Symptom))
	}
}

// recentFailures returns the incidents of the last day in the order of time.
// The Ledgers add the culprits that are gone.
func (j *judge) recentFailures(workloads []workload.Workload) (failures []workload.Entry) {
	isListed := map[objectName]bool{}
	note := func(namespace string, e workload.Entry) {
		if culprit := (objectName{namespace, e.Culprit}); !isListed[culprit] && j.now.Sub(e.At.Time) <= 24*time.Hour {
			isListed[culprit], failures = true, append(failures, e)
		}
	}
	for _, ledger := range j.objects.Ledgers {
		for _, entry := range ledger.Status.Incidents {
			note(ledger.Namespace, entry)
		}
	}
	for i := range workloads {
		for _, in := range workloads[i].Incidents {
			note(workloads[i].Owner.Namespace, workload.Entry{
				At: metav1.NewTime(in.At), Culprit: in.Culprit, Node: in.Node,
				Cause: in.Cause.Kind, Scope: in.Cause.Scope, Symptom: in.Cause.Symptom,
			})
		}
	}
	slices.SortStableFunc(failures, func(a, b workload.Entry) int { return a.At.Compare(b.At.Time) })
	return failures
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
