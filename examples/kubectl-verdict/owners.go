package main

import (
	"bufio"
	"io"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobverdict/jobverdict/policy/workload"
)

// This file fetches the owners, so that a workload gets the same answer alone and among others.

// otherKindsOfWorkload returns those of the cluster's custom resources that the library knows.
// No Pod leads to such an owner once its operator has removed the Pods.
func (f *fetch) otherKindsOfWorkload() (resources []string) {
	// kubectl fails if any API is down, and lists the others all the same.
	_ = f.run(f.ctx, append([]string{"api-resources", "--namespaced", "--no-headers"}, f.connectionFlags()...),
		func(output io.Reader) error {
			lines := bufio.NewScanner(output)
			for lines.Scan() {
				// The columns are the name, any short names, the API version, "true" and the kind.
				columns := strings.Fields(lines.Text())
				if n := len(columns); n >= 4 && isOtherWorkload(columns[n-3], columns[n-1]) {
					resources = append(resources, columns[0]+"."+schema.FromAPIVersionAndKind(columns[n-3], "").Group)
				}
			}
			return lines.Err()
		})
	return resources
}

func isOtherWorkload(apiVersion, kind string) bool {
	sample := &unstructured.Unstructured{}
	sample.SetAPIVersion(apiVersion)
	sample.SetKind(kind)
	sample.SetName("sample")
	isCustom := strings.Contains(sample.GroupVersionKind().Group, ".")
	return isCustom && !workload.Read(workload.Input{Owners: []runtime.Object{sample}})[0].IsAssumed
}

// getOwnersAbove goes up from the Pods and Jobs, one kind at a time. It also asks for the kinds that labels show.
// It leaves the objects settled.
func (f *fetch) getOwnersAbove() {
	o, tried := &f.objects, sets.New("Node.", "Pod.", "ReplicaSet.apps")
	for o.Settle(); f.scope == nil; o.Settle() { // The report on a node needs no owners.
		wanted := sets.New[string]()
		for object := range o.All() {
			for _, owner := range object.GetOwnerReferences() {
				if !o.Has(owner.UID) {
					wanted.Insert(owner.Kind + "." + schema.FromAPIVersionAndKind(owner.APIVersion, "").Group)
				}
			}
			for key := range object.GetLabels() {
				if strings.HasPrefix(key, "kueue.x-k8s.io/") && f.named != nil {
					wanted.Insert("workloads.kueue.x-k8s.io")
				} else if key == "jobset.sigs.k8s.io/jobset-name" && !slices.ContainsFunc(o.Owners, isJobSet) {
					wanted.Insert("JobSet.jobset.x-k8s.io")
				}
			}
		}
		var requests []request
		for _, kind := range sets.List(wanted.Difference(tried)) {
			r := request{args: []string{"--", strings.TrimSuffix(kind, ".")}}
			if f.named == nil || strings.HasSuffix(kind, ".x-k8s.io") { // Other kinds may have nothing to do with a target.
				r.what = kind
			}
			requests = append(requests, r)
		}
		if tried = tried.Union(wanted); len(requests) == 0 {
			return
		}
		f.getAll(requests...)
	}
}

func isJobSet(owner *unstructured.Unstructured) bool { return owner.GetKind() == "JobSet" }
