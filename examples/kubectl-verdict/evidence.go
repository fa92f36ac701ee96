package main

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
)

// This file fetches the Events, Nodes and Ledgers. For a few Pods it asks only for what can tell of those.

// mostSingly is how many objects are asked for one by one. For more, one list of them all is quicker.
const mostSingly = 4

const ledgers = "ledgers.jobverdict.example.com"

func (f *fetch) getEvidence(asksForNodes bool) {
	o := &f.objects
	requests := f.requestsForEvents()
	if f.watch == nil && len(o.Ledgers) == 0 { // Most clusters have no Ledgers, which is not worth a note.
		requests = append(requests, request{args: append([]string{ledgers}, f.scope...)})
	}
	if len(o.Deployments) > 0 {
		requests = append(requests, optional("replicasets.apps"))
	}
	if len(o.DaemonSets) > 0 {
		requests = append(requests, optional("controllerrevisions.apps"))
	}
	f.getAll(requests...)
	f.getEventsOfGonePods()
	if len(o.Pods)+len(o.Jobs) == 0 && !asksForNodes {
		return
	}
	f.hasAllNodes = f.getNodes()
}

// isNarrow is false under --wait, whose every look would otherwise start many programs.
func (f *fetch) isNarrow() bool {
	return f.named != nil && f.watch == nil && f.scope == nil && len(f.objects.Pods) <= mostSingly
}

func (f *fetch) requestsForEvents() []request {
	if f.scope != nil && !f.hasAllPods { // They are the Pods of one node, and only a troubled Pod's Events tell anything.
		troubled := slices.DeleteFunc(slices.Clone(f.objects.Pods), isWell)
		if len(troubled) <= mostSingly {
			return requestsForEventsOf(troubled)
		}
	}
	if !f.isNarrow() {
		return []request{optional("events", f.scope...)}
	}
	return append(requestsForEventsOf(f.objects.Pods), optional("events", "--field-selector=involvedObject.kind!=Pod"))
}

func isWell(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil &&
		(pod.Status.Phase == corev1.PodSucceeded || condition.PodHas(pod, corev1.PodReady))
}

func requestsForEventsOf(pods []*corev1.Pod) (requests []request) {
	for _, pod := range pods {
		requests = append(requests, optional("events", "--field-selector=involvedObject.name="+pod.Name,
			"--all-namespaces=false", "--namespace="+pod.Namespace))
	}
	return requests
}

// getEventsOfGonePods is for the Pods that the Jobs' own Events name.
func (f *fetch) getEventsOfGonePods() {
	if !f.isNarrow() {
		return
	}
	o := &f.objects
	evidence := cause.Gather(cause.Sources{Events: o.Events})
	var gone []*corev1.Pod
	for _, job := range o.Jobs {
		for _, attempt := range diagnose.Attempts(evidence, job, o.Pods) {
			if attempt.Pod == nil {
				gone = append(gone, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: job.Namespace, Name: attempt.Name}})
			}
		}
	}
	if len(gone) > mostSingly {
		f.getAll(optional("events"))
	} else {
		f.getAll(requestsForEventsOf(gone)...)
	}
}

// getNodes gets the Nodes with their Events, and reports whether it has all of them.
func (f *fetch) getNodes() (hasAll bool) {
	const whichEvents = "--field-selector=involvedObject.kind=Node"
	events := request{what: "the Events of Nodes", args: []string{
		"events", whichEvents, "--all-namespaces=false", "--namespace=default",
	}}
	names, needsAll := sets.New[string](), f.named == nil || len(f.objects.Pods) == 0
	for _, pod := range f.objects.Pods {
		// Only the whole list shows where a Pod could run, whether its Node was deleted, and whether its zone is down.
		needsAll = needsAll || pod.Spec.NodeName == "" || (!condition.HasEnded(pod) && !isWell(pod))
		names.Insert(pod.Spec.NodeName)
	}
	nodes := optional("nodes")
	if needsAll = needsAll || !f.isNarrow(); !needsAll {
		nodes.args = append(nodes.args, sets.List(names)...)
		nodes.what = "" // If one is gone, the whole list must show that.
	}
	before := len(f.objects.Nodes)
	f.getAll(nodes, events)
	if !needsAll && len(f.objects.Nodes)-before < len(names) {
		return f.getAll(optional("nodes"))
	}
	return needsAll && len(f.objects.Nodes) > before
}
