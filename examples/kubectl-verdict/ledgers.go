package main

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// getLedgers says nothing if it fails, because most clusters have no Ledgers.
func (f *fetch) getLedgers(into *dump.Objects) {
	_ = f.cluster.get(f.ctx, into, "ledgers.jobverdict.example.com")
}

// notFound is the API server's answer for an object that does not exist. It has the resource and the name.
var notFound = regexp.MustCompile(`\(NotFound\): ([a-z0-9]+)\S* "([^"]+)" not found`)

// getLedgersOfMissing lets Ledgers stand in for the targets that are gone. It is false unless each of those has one.
func (f *fetch) getLedgersOfMissing(err error) (hasAll bool) {
	missing := notFound.FindAllStringSubmatch(err.Error(), -1)
	if len(missing) == 0 || len(missing) < strings.Count(strings.ToLower(err.Error()), "error") {
		return false
	}
	var all dump.Objects
	f.getLedgers(&all)
	for _, target := range missing {
		at := slices.IndexFunc(all.Ledgers, func(l *dump.Ledger) bool { return tellsOf(&l.Status, target[1], target[2]) })
		if at < 0 {
			return false
		}
		f.objects.Ledgers = append(f.objects.Ledgers, all.Ledgers[at])
		f.notes = append(f.notes, target[1]+"/"+target[2]+" no longer exists, so only its Ledger tells of it.")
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
