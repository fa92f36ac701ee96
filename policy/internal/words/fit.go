package words

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// fit says why no node takes a Pod, and what to try. It changes no blame, because a pool may be at zero nodes.
type fit struct{ why, advice string }

const orAddNodes = ", unless an autoscaler is going to add such a node."

// fitOf is zero unless the Pod waits for a node and nobody is to blame.
func (g *group) fitOf(m *member) fit {
	if m.Cause.Kind != cause.Unschedulable || m.Cause.Blame != cause.Unknown {
		return fit{}
	}
	if m.Cause.Reason == "Nominated" || m.Cause.Reason == "TriggeredScaleUp" { // The Nodes that exist then tell nothing.
		return fit{"An autoscaler has asked for a node for it.", "If no node joins within minutes, " +
			"find out from the autoscaler why its new nodes do not come up."}
	}
	if f := cmp.Or(fitOfScheduler(m), g.fitOfVolumes(m)); f != (fit{}) {
		return f
	}
	required, requests := requiredLabels(m.Spec), withoutClaimedDevices(requestsOf(m.Spec), m.Cause.Message)
	all := g.facts.Index.NodeShapes(keysOf(required))
	lacksRoom := strings.Contains(m.Cause.Message, "Insufficient") || strings.Contains(m.Cause.Message, "Too many pods")
	suitable := fitting(all, required, requests)
	switch {
	case len(all) > 0 && len(suitable) == 0:
		return noSuchNode(all, required, requests)
	case len(all) > 0 && !slices.ContainsFunc(suitable, func(node *corev1.Node) bool {
		return barringTaint(m.Spec, node) == nil
	}):
		return barred(barringTaint(m.Spec, suitable[0]))
	case lacksClaimedDevices(m.Cause.Message):
		return fit{"Its devices come through resource claims, and no free device matches.",
			"Wait for other Pods to free their devices, or compare the claim with the cluster's ResourceSlices."}
	case !lacksRoom:
		return fit{}
	case len(all) == 0:
		return fit{why: "Either the cluster is busy, or no Node is large enough."}
	case avoidsNodesByName(m.Spec):
		return fit{"It must stay away from some Nodes, and the others have no room.", "Wait for other Pods to end, " +
			"add nodes, or let it use those Nodes again."}
	}
	return fit{
		"A Node that is large enough exists, so the cluster is only busy.", "Wait for other Pods to end, or add nodes.",
	}
}

// fitOfScheduler is for a Pod on which no scheduler has written a condition or an Event.
func fitOfScheduler(m *member) fit {
	if _, wasTried := condition.OfPod(m.Pod, corev1.PodScheduled); wasTried || m.Pod == nil || m.Cause.Message != "" {
		return fit{}
	}
	name := cmp.Or(m.Spec.SchedulerName, corev1.DefaultSchedulerName)
	if name == corev1.DefaultSchedulerName {
		return fit{"No scheduler has said anything about it.", "Check that kube-scheduler runs."}
	}
	return fit{"Its schedulerName is " + name + ", and no scheduler has said anything about it.",
		"Check the spelling of " + name + ", and that this scheduler runs. It may also hold the Pod in a queue of its own."}
}

// fitOfVolumes quotes the Event of a claim, because the scheduler says only that some claim is not bound.
func (g *group) fitOfVolumes(m *member) fit {
	if !strings.Contains(m.Cause.Message, "unbound immediate") && !strings.Contains(m.Cause.Message, "binding volumes") {
		return fit{}
	}
	for _, volume := range m.Spec.Volumes {
		name := m.Name + "-" + volume.Name // That is the claim of an ephemeral volume.
		if volume.PersistentVolumeClaim != nil {
			name = volume.PersistentVolumeClaim.ClaimName
		}
		ev := event.Latest(g.facts.Index.EventsOfClaim(m.Namespace, name), func(*corev1.Event) bool { return true })
		if ev != nil && ev.Reason != "ProvisioningSucceeded" {
			return fit{quoted("The Event "+ev.Reason+" of its claim "+name+" says", event.Text(ev)),
				"Check the claim " + name + ", its StorageClass and that one's provisioner."}
		}
	}
	return fit{advice: "Run kubectl describe on the Pod's PersistentVolumeClaims to see why one is not bound."}
}

func noSuchNode(all []*corev1.Node, required []labels.Selector, requests corev1.ResourceList) fit {
	nodes := all
	for _, want := range required {
		if nodes = fitting(nodes, []labels.Selector{want}, nil); len(nodes) > 0 {
			continue
		}
		why := "No Node has the label " + want.String()
		if len(fitting(all, []labels.Selector{want}, nil)) > 0 {
			why += " together with the others that the Pod selects"
		}
		return fit{why + ".", "Correct the Pod's selector" + orAddNodes}
	}
	return cmp.Or(fitOfDevices(requests, nodes), fit{tooLarge(requests, nodes), "Request less" + orAddNodes})
}

// fitting returns the Nodes that have the labels, and could hold the requests if they were empty.
func fitting(nodes []*corev1.Node, required []labels.Selector, requests corev1.ResourceList) (suitable []*corev1.Node) {
	for _, node := range nodes {
		fits := !slices.ContainsFunc(required, func(want labels.Selector) bool {
			return !want.Matches(labels.Set(node.Labels))
		})
		for name, wanted := range requests {
			fits = fits && wanted.Cmp(node.Status.Allocatable[name]) <= 0
		}
		if fits {
			suitable = append(suitable, node)
		}
	}
	return suitable
}

// barringTaint returns a taint that keeps the Pod off the Node, or nil.
func barringTaint(spec *corev1.PodSpec, node *corev1.Node) *corev1.Taint {
	for i, taint := range node.Spec.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && len(podstate.TolerationsOf(spec, &taint)) == 0 {
			return &node.Spec.Taints[i]
		}
	}
	return nil
}

func barred(taint *corev1.Taint) fit {
	why := "Every Node that is large enough has a taint that the Pod does not tolerate, such as " + taint.ToString() + "."
	if strings.HasPrefix(taint.Key, "node.kubernetes.io/") { // Kubernetes sets these on a Node that is unwell or cordoned.
		return fit{why, "Bring those Nodes back into service, or add nodes."}
	}
	return fit{why, "Add a toleration for that taint, if the Pod is meant to run there."}
}

// avoidsNodesByName is true of a spec that follows retry advice.
func avoidsNodesByName(spec *corev1.PodSpec) bool {
	return slices.ContainsFunc(requiredTerms(spec), func(term corev1.NodeSelectorTerm) bool {
		return slices.ContainsFunc(term.MatchFields, func(r corev1.NodeSelectorRequirement) bool {
			return r.Operator == corev1.NodeSelectorOpNotIn
		})
	})
}

func requiredTerms(spec *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return ptr.Deref(spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution,
		corev1.NodeSelector{}).NodeSelectorTerms
}

// requiredLabels returns one selector for each label that the Pod's node must have.
// An affinity with several terms requires none for certain.
func requiredLabels(spec *corev1.PodSpec) (required []labels.Selector) {
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		required = append(required, labels.SelectorFromValidatedSet(labels.Set{key: spec.NodeSelector[key]}))
	}
	if terms := requiredTerms(spec); len(terms) == 1 {
		for _, want := range terms[0].MatchExpressions {
			if want.Operator != corev1.NodeSelectorOpIn && want.Operator != corev1.NodeSelectorOpExists {
				continue
			}
			if r, err := labels.NewRequirement(want.Key, selection.Operator(strings.ToLower(string(want.Operator))),
				slices.Clone(want.Values)); err == nil {
				required = append(required, labels.NewSelector().Add(*r))
			}
		}
	}
	return required
}

func keysOf(selectors []labels.Selector) (keys []string) {
	for _, selector := range selectors {
		requirements, _ := selector.Requirements()
		for _, requirement := range requirements {
			keys = append(keys, requirement.Key())
		}
	}
	return keys
}

// tooLarge names the request that none of the nodes could hold even if it were empty.
func tooLarge(requests corev1.ResourceList, nodes []*corev1.Node) string {
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		wanted := requests[name]
		var most resource.Quantity
		for _, node := range nodes {
			if has := node.Status.Allocatable[name]; has.Cmp(most) > 0 {
				most = has
			}
		}
		if wanted.Cmp(most) > 0 {
			return "It requests " + wanted.String() + " of " + string(name) +
				", and no Node that it may run on has more than " + most.String() + "."
		}
	}
	return "No Node that it may run on can hold all its requests at once."
}

// requestsOf takes a limit for the request where there is none, as the API server does.
func requestsOf(spec *corev1.PodSpec) corev1.ResourceList {
	requests := corev1.ResourceList{}
	for container := range podstate.Specs(spec) {
		maps.Copy(requests, container.Resources.Limits)
		maps.Copy(requests, container.Resources.Requests)
	}
	for name := range requests {
		requests[name] = podstate.Total(spec, func(r *corev1.ResourceRequirements) resource.Quantity {
			return podstate.Request(r, name)
		})
	}
	if spec.Resources != nil {
		maps.Copy(requests, spec.Resources.Requests)
	}
	return requests
}

// withoutPreemption drops the scheduler's remarks on preemption, and keeps what an autoscaler has added after them.
func withoutPreemption(message string) string {
	reasons, tail, hasTail := strings.Cut(message, "preemption: ")
	if !hasTail {
		return message
	}
	_, added, _ := strings.Cut(tail, ". ")
	return strings.TrimSuffix(reasons, "no new claims to deallocate, ") + added
}
