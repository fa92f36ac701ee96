package dump

import (
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobverdict/jobverdict/condition"
)

// AddRemovedJobs adds an empty, deleted Job for each one that only the Event of its outcome still shows,
// as after its TTL.
// With no names it adds those that have failed, unless an owner that is there seems to have made them.
// It needs Settle, and returns the Jobs that it has added.
func (o *Objects) AddRemovedJobs(names ...string) (added []*batchv1.Job) {
	isKnown, isTaken := sets.New[types.UID](""), sets.New[types.NamespacedName]()
	for _, pod := range o.Pods {
		for _, owner := range pod.OwnerReferences {
			isKnown.Insert(owner.UID)
		}
	}
	for _, job := range o.Jobs {
		isTaken.Insert(types.NamespacedName{Namespace: job.Namespace, Name: job.Name})
	}
	owners := sets.New[types.NamespacedName]()
	for _, owner := range o.Owners {
		owners.Insert(types.NamespacedName{Namespace: owner.GetNamespace(), Name: owner.GetName()})
	}
	for _, ev := range slices.Backward(o.Events) { // An Event's name ends in its time, so the newest Job of a name wins.
		about := &ev.InvolvedObject
		outcome, isOutcome := condition.InJobEvent(ev)
		name := types.NamespacedName{Namespace: about.Namespace, Name: about.Name}
		if !isOutcome || about.Kind != "Job" || isKnown.Has(about.UID) || isTaken.Has(name) {
			continue
		}
		isTaken.Insert(name)
		isWanted := len(names) == 0 && outcome.Type == batchv1.JobFailed && !isNamedAfter(name, owners)
		if isWanted || slices.Contains(names, about.Name) {
			added = append(added, &batchv1.Job{ObjectMeta: metav1.ObjectMeta{
				Namespace: about.Namespace, Name: about.Name, UID: about.UID, DeletionTimestamp: &metav1.Time{},
			}})
			o.Removed[about.UID] = true
		}
	}
	o.Jobs = newest(append(o.Jobs, added...), nil)
	return added
}

// isNamedAfter is true of the names that a CronJob or a JobSet gives its Jobs, such as nightly-29978679.
func isNamedAfter(job types.NamespacedName, owners sets.Set[types.NamespacedName]) bool {
	for !owners.Has(job) {
		end := strings.LastIndexByte(job.Name, '-')
		if end < 0 {
			return false
		}
		job.Name = job.Name[:end]
	}
	return true
}
