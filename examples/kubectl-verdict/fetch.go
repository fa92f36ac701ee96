package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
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
	// hasAllPods means that the Pods of the whole namespace have been fetched.
	hasAllPods bool
	// notes say what could not be read.
	notes []string
}

// all gets the targets and all that tells of them. It gets an owner before its Pods, so that no Pod is counted twice.
func (f *fetch) all(targets []string) (err error) {
	o, selector := &f.objects, "--selector="+f.selector
	if len(targets) == 0 {
		for _, resource := range []string{
			"cronjobs.batch", "jobs.batch", "deployments.apps", "statefulsets.apps", "daemonsets.apps",
		} {
			f.try(resource, selector)
		}
		err = f.get("pods", selector)
	} else {
		err = f.getTargets(append(targets, selector))
	}
	if err != nil && !f.isWaiting && f.getLedgersOfMissing(err) {
		err = nil
	}
	if err != nil {
		return err
	}
	scope, asksForNodes := []string{}, len(o.Nodes) > 0
	if len(targets) > 0 || f.selector != "" {
		f.named = map[types.UID]bool{}
		for object := range o.All() {
			f.named[object.GetUID()] = true
		}
		f.hasAllPods = len(o.Nodes)+len(o.Owners) > 0 || o.Workloads() > 1
		scope, err = f.getWhatTheyOwn()
		if err != nil {
			return err
		}
	}
	if len(o.Ledgers) == 0 && !f.isWaiting {
		f.getLedgers(o)
	}
	if o.Workloads()+len(o.Pods)+len(o.Owners)+len(o.Nodes)+len(o.Ledgers) == 0 {
		return errors.New(strings.Join(append([]string{"found no Job, Pod, Deployment, StatefulSet or DaemonSet."},
			f.notes...), " "))
	}
	if len(o.Deployments) > 0 {
		f.try("replicasets.apps")
	}
	if len(o.DaemonSets) > 0 {
		f.try("controllerrevisions.apps")
	}
	f.getQueuesAndJobSets()
	f.try("events", scope...)
	if len(o.Pods) > 0 || asksForNodes {
		f.hasAllNodes = f.try("nodes")
		f.try("events", "--field-selector=involvedObject.kind=Node", "--all-namespaces=false", "--namespace=default")
	}
	o.Settle()
	return f.ctx.Err()
}

// getQueuesAndJobSets asks for those kinds only if a label shows that the cluster has them.
func (f *fetch) getQueuesAndJobSets() {
	hasLabel := func(prefix string) bool {
		for object := range f.objects.All() {
			for key := range object.GetLabels() {
				if strings.HasPrefix(key, prefix) {
					return true
				}
			}
		}
		return false
	}
	if hasLabel("jobset.sigs.k8s.io/") && !slices.ContainsFunc(f.objects.Owners, isJobSet) {
		f.try("jobsets.jobset.x-k8s.io")
	}
	if hasLabel("kueue.x-k8s.io/") {
		f.try("workloads.kueue.x-k8s.io")
	}
}

func isJobSet(owner *unstructured.Unstructured) bool { return owner.GetKind() == "JobSet" }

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

// getWhatTheyOwn gets the Pods of the targets, and the owners in between.
// It returns the flags for the namespaces that the Pods are from.
func (f *fetch) getWhatTheyOwn() (scope []string, _ error) {
	o := &f.objects
	switch {
	case len(o.Nodes) > 0: // A node is told from the others by how the same workloads fare there.
		scope = []string{"--all-namespaces"}
		if f.try("pods", scope...) {
			return scope, nil
		}
		return nil, f.get("pods")
	case len(o.Owners) > 0:
		if err := f.get("jobs.batch,pods"); err != nil {
			return nil, err
		}
		f.getOwnersInBetween()
	case o.Workloads() > 0:
		return nil, f.get("pods", "--selector="+podSelector(o))
	}
	return nil, nil
}

// getOwnersInBetween goes up from the namespace's Pods, one kind at a time,
// to find those that a target owns through other objects.
func (f *fetch) getOwnersInBetween() {
	o, tried := &f.objects, map[string]bool{"Job.batch": true, "Node.": true, "Pod.": true}
	for _, owner := range o.Owners {
		tried[owner.GetKind()+"."+owner.GroupVersionKind().Group] = true
	}
	mayOwnOtherKinds := func(owner *unstructured.Unstructured) bool {
		return owner.GetKind() != "CronJob" && !isJobSet(owner)
	}
	if !slices.ContainsFunc(o.Owners, mayOwnOtherKinds) {
		return
	}
	for more := true; more; {
		o.Settle()
		more = false
		for _, object := range slices.Collect(o.All()) {
			for _, owner := range object.GetOwnerReferences() {
				if kind := owner.Kind + "." + schema.FromAPIVersionAndKind(owner.APIVersion,
					owner.Kind).Group; !o.Has(owner.UID) && !tried[kind] {
					tried[kind], more = true, true
					_ = f.get("--", strings.TrimSuffix(kind, ".")) // Most kinds in a namespace have nothing to do with the target.
				}
			}
		}
	}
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

// try gets a resource that the report can do without.
func (f *fetch) try(resource string, args ...string) (ok bool) {
	err := f.get(append([]string{resource}, args...)...)
	if err != nil {
		f.notes = append(f.notes,
			display.Short(fmt.Sprintf("The report goes without %s, which could not be read: %v", resource, err), 400))
	}
	return err == nil
}

func (f *fetch) get(args ...string) error { return f.cluster.get(f.ctx, &f.objects, args...) }
