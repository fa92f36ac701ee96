package diagnose

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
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
	required, requests := requiredLabels(m.Spec), requestsOf(m.Spec)
	all := finding.Open(g.Evidence).Index.NodeShapes(keysOf(required))
	lacksRoom := strings.Contains(m.Cause.Message, "Insufficient") || strings.Contains(m.Cause.Message, "Too many pods")
	switch {
	case len(all) > 0 && !anyFits(all, required, requests):
	case !lacksRoom:
		return fit{}
	case len(all) == 0:
		return fit{why: "Either the cluster is busy, or no Node is large enough."}
	default:
		return fit{"A Node that is large enough exists, so the cluster is only busy.", "Wait for other Pods to end, or add nodes."}
	}
	nodes := slices.Clone(all)
	for _, want := range required {
		nodes = slices.DeleteFunc(nodes, func(node *corev1.Node) bool { return !want.Matches(labels.Set(node.Labels)) })
		if len(nodes) > 0 {
			continue
		}
		why := "No Node has the label " + want.String()
		if anyFits(all, []labels.Selector{want}, nil) {
			why += " together with the others that the Pod selects"
		}
		return fit{why + ".", "Correct the Pod's selector" + orAddNodes}
	}
	return fit{tooLarge(requests, nodes), "Request less" + orAddNodes}
}

// anyFits reports whether some Node has the labels, and could hold the requests if it were empty.
func anyFits(nodes []*corev1.Node, required []labels.Selector, requests corev1.ResourceList) bool {
	for _, node := range nodes {
		fits := !slices.ContainsFunc(required, func(want labels.Selector) bool { return !want.Matches(labels.Set(node.Labels)) })
		for name, wanted := range requests {
			fits = fits && wanted.Cmp(node.Status.Allocatable[name]) <= 0
		}
		if fits {
			return true
		}
	}
	return false
}

// requiredLabels returns one selector for each label that the Pod's node must have. An affinity with several terms requires none for certain.
func requiredLabels(spec *corev1.PodSpec) (required []labels.Selector) {
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		required = append(required, labels.SelectorFromValidatedSet(labels.Set{key: spec.NodeSelector[key]}))
	}
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return required
	}
	if all := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; all != nil && len(all.NodeSelectorTerms) == 1 {
		for _, want := range all.NodeSelectorTerms[0].MatchExpressions {
			if want.Operator != corev1.NodeSelectorOpIn && want.Operator != corev1.NodeSelectorOpExists {
				continue
			}
			if r, err := labels.NewRequirement(want.Key, selection.Operator(strings.ToLower(string(want.Operator))), slices.Clone(want.Values)); err == nil {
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
			return "It requests " + wanted.String() + " of " + string(name) + ", and no Node that it may run on has more than " + most.String() + "."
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
		requests[name] = podstate.Total(spec, func(r *corev1.ResourceRequirements) resource.Quantity { return podstate.Request(r, name) })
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
