package main

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// notFound is the API server's answer for an object that does not exist. It has the resource and the name.
var notFound = regexp.MustCompile(`\(NotFound\): ([a-z0-9]+)\S* "([^"]+)" not found`)

// getWhatIsLeftOfMissing lets Ledgers and Events stand in for the targets that are gone.
// It is false unless something is left of each.
func (f *fetch) getWhatIsLeftOfMissing(err error) (hasAll bool) {
	missing := notFound.FindAllStringSubmatch(err.Error(), -1)
	if len(missing) == 0 || len(missing) < strings.Count(err.Error(), "Error from server") {
		return false
	}
	left := &fetch{cluster: f.cluster, ctx: f.ctx}
	left.getAll(request{args: []string{ledgers}},
		request{args: []string{"events", "--field-selector=involvedObject.kind=Job"}})
	left.objects.Settle()
	for _, target := range missing {
		resource, name := target[1], target[2]
		found := dump.Objects{Ledgers: slices.DeleteFunc(slices.Clone(left.objects.Ledgers), func(l *dump.Ledger) bool {
			return !tellsOf(&l.Status, resource, name)
		})}
		for _, ledger := range found.Ledgers { // For one run of a CronJob, the other runs' incidents would mislead.
			isOfOtherRun := func(e workload.Entry) bool { return resource == "jobs" && e.Run != "" && e.Run != name }
			if len(missing) == 1 {
				ledger.Status.Incidents = slices.DeleteFunc(ledger.Status.Incidents, isOfOtherRun)
			}
		}
		if resource == "jobs" {
			found.Jobs, found.Removed = left.objects.AddRemovedJobs(name), left.objects.Removed
		}
		if len(found.Ledgers)+len(found.Jobs) == 0 {
			return false
		}
		f.objects.Add(&found)
		f.notes = append(f.notes, resource+"/"+name+" no longer exists, so this is told from what is left of it.")
	}
	return true
}

// tellsOf is also true for one Job of a CronJob, and for a Pod that was a culprit.
func tellsOf(books *workload.Books, resource, name string) bool {
	own, _ := meta.UnsafeGuessKindToResource(books.Workload.GroupVersionKind())
	return (own.Resource == resource && books.Workload.Name == name) ||
		slices.ContainsFunc(books.Incidents, func(e workload.Entry) bool {
			return (resource == "jobs" && e.Run == name) || (resource == "pods" && e.Culprit == name)
		})
}
