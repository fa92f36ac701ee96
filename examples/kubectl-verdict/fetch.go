package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
)

// fetch is one look at the cluster.
type fetch struct {
	*cluster
	ctx     context.Context
	objects dump.Objects
	// named has the objects that the targets name. It is nil if the whole namespace was asked for.
	named       map[types.UID]bool
	hasAllNodes bool
	// hasAllPods means that no more Pods need be fetched to tell whether a node is a suspect.
	hasAllPods bool
	// scope has the flags for the namespaces that the Pods are from, if those are not the user's.
	scope []string
	// notes say what could not be read.
	notes []string
}

// all gets the targets and all that tells of them. It gets an owner before its Pods, so that no Pod is counted twice.
func (f *fetch) all(targets []string) error {
	o := &f.objects
	if err := f.getFirst(targets); err != nil {
		return err
	}
	asksForNodes := len(o.Nodes) > 0
	if len(targets) > 0 || f.selector != "" {
		f.named = map[types.UID]bool{}
		for object := range o.All() {
			f.named[object.GetUID()] = true
		}
		if err := f.getWhatTheyOwn(); err != nil {
			return err
		}
	}
	f.watch.addGone(o)
	f.getEvidence(asksForNodes)
	f.getOwnersAbove()
	if f.named == nil {
		o.AddRemovedJobs()
	}
	if o.Workloads()+len(o.Pods)+len(o.Owners)+len(o.Nodes)+len(o.Ledgers) == 0 {
		return errors.New(strings.Join(append([]string{"found no Job, Pod, Deployment, StatefulSet or DaemonSet."},
			f.notes...), " "))
	}
	return f.ctx.Err()
}

// getFirst gets the targets, or else all the workloads of the namespace.
func (f *fetch) getFirst(targets []string) error {
	selector := "--selector=" + f.selector
	if len(targets) > 0 {
		err := f.getTargets(append(targets, selector))
		if err != nil && f.watch == nil && f.getWhatIsLeftOfMissing(err) {
			return nil
		}
		return err
	}
	var requests []request
	for _, resource := range slices.Concat([]string{
		"cronjobs.batch", "jobs.batch", "deployments.apps", "statefulsets.apps", "daemonsets.apps",
	}, f.otherKindsOfWorkload()) {
		requests = append(requests, optional(resource, selector))
	}
	f.getAll(requests...)
	return f.get("pods", selector)
}

// getTargets lets a Job that was there at the last look stand in for itself, if it is gone now.
func (f *fetch) getTargets(args []string) error {
	o := &f.objects
	err := f.get(args...)
	if err != nil && len(f.jobs) > 0 && strings.Contains(err.Error(), "(NotFound)") {
		for _, job := range f.jobs {
			if !slices.ContainsFunc(o.Jobs, func(other *batchv1.Job) bool { return other.UID == job.UID }) {
				o.Jobs, o.Deleted[job.UID], err = append(o.Jobs, job), true, nil
			}
		}
	}
	if err == nil {
		f.jobs = slices.Clone(o.Jobs)
	}
	return err
}

// getWhatTheyOwn gets the Pods of the targets, and the Jobs in between.
func (f *fetch) getWhatTheyOwn() error {
	switch o := &f.objects; {
	case len(o.Nodes) > 0:
		f.hasAllPods = len(o.Nodes) > 1
		onNode := "--field-selector=spec.nodeName=" + o.Nodes[0].Name
		if f.hasAllPods {
			onNode = "--field-selector="
		}
		if f.getAll(request{what: "the Pods of other namespaces", args: []string{"pods", onNode, allNamespaces}}) {
			f.scope = []string{allNamespaces}
			return nil
		}
		return f.get("pods", onNode)
	case len(o.Owners) > 0:
		f.hasAllPods = true
		f.watch.start(f.cluster, "")
		return f.get("jobs.batch,pods")
	case o.Workloads() > 0:
		f.hasAllPods = o.Workloads() > 1
		f.watch.start(f.cluster, podSelector(o))
		return f.get("pods", "--selector="+podSelector(o))
	}
	return nil
}

// podSelector selects the Pods of the only workload. For several workloads it selects all Pods.
func podSelector(o *dump.Objects) string {
	var selector *metav1.LabelSelector
	switch {
	case o.Workloads() > 1:
	case len(o.Jobs) > 0:
		selector = o.Jobs[0].Spec.Selector
	case len(o.Deployments) > 0:
		selector = o.Deployments[0].Spec.Selector
	case len(o.StatefulSets) > 0:
		selector = o.StatefulSets[0].Spec.Selector
	default:
		selector = o.DaemonSets[0].Spec.Selector
	}
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil {
		return parsed.String()
	}
	return ""
}

const allNamespaces = "--all-namespaces"

// request is for objects that the report can do without.
type request struct {
	// what names them in the note that says that they could not be read. There is no note if it is empty.
	what string
	args []string
}

func optional(resource string, args ...string) request {
	return request{what: resource, args: append([]string{resource}, args...)}
}

// getAll makes a few requests at a time, because each kubectl mostly waits. It reports whether all were answered.
func (f *fetch) getAll(requests ...request) (hasAll bool) {
	const atOnce = 6
	parts, errs := make([]dump.Objects, len(requests)), make([]error, len(requests))
	turns := make(chan struct{}, atOnce)
	var all sync.WaitGroup
	for i, r := range requests {
		all.Add(1)
		turns <- struct{}{}
		go func() {
			defer all.Done()
			errs[i] = f.cluster.get(f.ctx, &parts[i], r.args...)
			<-turns
		}()
	}
	all.Wait()
	for i, r := range requests {
		f.objects.Add(&parts[i])
		if errs[i] == nil || r.what == "" {
			continue
		}
		opening := "The report goes without " + r.what + ", which could not be read: "
		if !slices.ContainsFunc(f.notes, func(note string) bool { return strings.HasPrefix(note, opening) }) {
			f.notes = append(f.notes, display.Short(opening+errs[i].Error(), 400))
		}
	}
	return errors.Join(errs...) == nil
}

func (f *fetch) get(args ...string) error { return f.cluster.get(f.ctx, &f.objects, args...) }
