package workload

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/words"
)

// Posting is what to write after one look at a workload. The caller does it in this order, and stops at an error:
//
//  1. If HasChanged is set, it stores the Books.
//  2. It sets the Condition on each Pod in Mark.
//  3. It deletes the Pods in Delete.
//
// The caller may crash between any two writes. An incident is still entered only once.
type Posting struct {
	Books      Books
	HasChanged bool
	// Entered has the new entries among Books.Incidents, with the newest first.
	Entered []Entry
	// Mark and Delete are empty unless a run has a budget, and has passed it or has matched a FailJob rule.
	Mark, Delete []*corev1.Pod
	Condition    corev1.PodCondition
	// Warnings say what keeps the budget from working, and what to change.
	Warnings []string
	// RecheckAt is when to look again even if no Pod has failed since. It is zero if there is no need.
	RecheckAt time.Time
}

// Enter brings the books of the workload with that highest owner up to date. They are zero before the first incident.
// It enters each incident once, when late proof has had its time, and charges it by the same rules as a gang.
// Of the Evaluator's rules, only the failure rules apply.
//
// A run is the whole workload, or one Job of a CronJob. Its budget is the annotation [condition.MaxCounted].
// Once more incidents than that are counted, Enter ends the run with the condition [condition.RetriesExhausted].
//
// Old news is no reason to act. A failure from more than 55 minutes ago is not entered, because its Events may have
// expired. A run whose next attempt has been running for ten minutes is left alone until its next counted incident.
//
// The books start from zero once a new workload of the same name has an incident.
// The error tells of books whose Memory cannot be read.
func Enter(in Input, workload corev1.ObjectReference, books Books) (Posting, error) {
	roots := in.forest()
	at := slices.IndexFunc(roots, func(o *owner.Owner) bool { return o.Reference() == workload })
	if at < 0 {
		return Posting{Books: books}, nil
	}
	k := &keeper{Input: &in, root: roots[at], Posting: Posting{Books: *books.DeepCopy()}}
	if books.Workload.UID != workload.UID {
		k.Books = Books{Workload: workload}
	}
	var err error
	if k.known, err = recall(k.Books.Memory); err != nil {
		return Posting{Books: books}, err
	}
	if books.Workload.UID != workload.UID && len(books.Incidents) > 0 {
		// This may be the earlier of two workloads of one name, whose last Pods are still going.
		k.known.Through = books.Incidents[0].At.Unix()
	}
	k.known.forgetOld(in.Now)
	k.keep()
	if !k.HasChanged {
		k.Books = books
	}
	return k.Posting, nil
}

// keeper makes one Posting.
type keeper struct {
	*Input
	Posting
	root  *owner.Owner
	known *remembered
	// entered counts the new entries.
	entered int
}

// run is a part of a workload that has a budget of its own.
type run struct {
	*owner.Owner
	words.Budget
}

func (k *keeper) keep() {
	evaluator := judge.Evaluator(k.Evaluator)
	reading := incident.Open(evaluator.Evidence()).Read(k.root, k.Now, k.known.Memos...)
	runs, runOf := k.runs(), map[*owner.Owner]*run{}
	for _, r := range runs {
		for _, o := range r.Tree() {
			runOf[o] = r
		}
	}
	j := evaluator.For(nil, k.Now)
	for _, i := range incident.Among(reading.Under(k.root)) {
		if isSettled := k.enter(i, runOf[ownerOf(i)], &j); !isSettled {
			k.RecheckAt = i.SettlesAt // The later ones wait too, so that the books are in the order of time.
			break
		}
	}
	for _, r := range runs {
		k.Warnings = append(k.Warnings, r.Mistakes...)
		k.end(r)
	}
	k.Warnings = slices.Compact(k.Warnings)
	if k.HasChanged {
		k.close()
	}
}

func (k *keeper) runs() (runs []*run) {
	owners := []*owner.Owner{k.root}
	if k.root.Shape() == owner.Schedule && len(k.root.Pods) == 0 {
		owners = k.root.Parts
	}
	for _, o := range owners {
		runs = append(runs, &run{o, words.BudgetOf(o)})
	}
	return runs
}

// ownerOf asks the followers if the culprit was found only by a comparison, and so has no owner.
func ownerOf(i *incident.Incident) (o *owner.Owner) {
	for _, m := range i.Lost() {
		o = cmp.Or(o, m.Owner)
	}
	return o
}

// enter returns false for a new incident whose cause may still change.
func (k *keeper) enter(i *incident.Incident, r *run, j *judge.Judge) (isSettled bool) {
	lost := i.Lost()
	unknown := slices.DeleteFunc(slices.Clone(lost), func(m *incident.Member) bool { return k.known.has(m, i) })
	wasSeen := slices.ContainsFunc(unknown, func(m *incident.Member) bool { return m.Pod != nil })
	isNew := len(unknown) == len(lost) && !k.known.has(i.Culprit, i)
	switch {
	case !wasSeen, r == nil, !isNew && len(k.Books.Incidents) == 0:
		return true
	case isNew && i.SettlesAt.After(k.Now):
		return false
	case isNew:
		k.open(i, r, j)
	}
	k.addLosses(i, unknown)
	return true
}

func (k *keeper) open(i *incident.Incident, r *run, j *judge.Judge) {
	m, b := i.Culprit, &k.Books
	c := &m.Cause
	const longestSummary = 400
	summary := words.Record(m.Finding)
	entry := Entry{
		At: metav1.NewTime(i.At.UTC().Truncate(time.Second)), Charge: k.charge(i, r, j), Culprit: m.Name, Node: m.Node,
		Cause: c.Kind, Blame: c.Blame, Scope: c.Scope, Symptom: c.Symptom, ExitCode: c.ExitCode,
		Summary: strings.ToValidUTF8(summary[:min(len(summary), longestSummary)], ""),
	}
	if r.Owner != k.root {
		entry.Run = r.Name
	}
	if b.ByBlame == nil {
		b.ByBlame = map[cause.Blame]int32{}
	}
	b.ByBlame[c.Blame]++
	b.MaxCounted = r.MaxCounted
	b.Incidents = slices.Insert(b.Incidents[:min(len(b.Incidents), mostEntries-1)], 0, entry)
	k.entered++
	k.known.entered[keyOf(m)] = failedAt(m, i)
	k.known.Memos = slices.Insert(k.known.Memos[:min(len(k.known.Memos), mostMemos)], 0, i.Memo())
}

// charge adds the incident to the totals, and to the account of its run.
func (k *keeper) charge(i *incident.Incident, r *run, j *judge.Judge) Charge {
	m := i.Culprit
	charge := incident.ChargeFor(j, m.Pod, &m.Cause, incident.Counted)
	if m.Pod == nil || costsNoRetry(i, k.Now) || charge == incident.Free || charge == incident.NoCharge {
		k.Books.Free++
		return Free
	}
	k.Books.Counted++
	a := k.known.accountOf(r.UID)
	a.Counted++
	a.IsFatal = a.IsFatal || charge == incident.Fatal
	if !r.isExhausted(a) {
		return Counted
	}
	a.FinalAt, a.FinalPod = i.At.Unix(), m.UID
	return Final
}

// addLosses enters Pods of an incident that is in the books already. Followers can fail long after their culprit.
func (k *keeper) addLosses(i *incident.Incident, members []*incident.Member) {
	k.HasChanged = true
	entry := &Entry{}
	if at := slices.IndexFunc(k.Books.Incidents, func(e Entry) bool { return e.Culprit == i.Culprit.Name }); at >= 0 {
		entry = &k.Books.Incidents[at]
	}
	for _, m := range members {
		k.known.entered[keyOf(m)] = failedAt(m, i)
		if m != i.Culprit {
			entry.Followers++
		}
	}
	for _, pod := range podsOf(members, k.Now) {
		k.Books.LostDeviceSeconds = sum(k.Books.LostDeviceSeconds, pod.LostDeviceSeconds)
		entry.LostDeviceSeconds = sum(entry.LostDeviceSeconds, pod.LostDeviceSeconds)
	}
}

const (
	mostEntries, mostResources = 20, 8
	mostBytes                  = 30 << 10
)

// close makes the books fit their limits.
func (k *keeper) close() {
	b := &k.Books
	b.Memory = k.known.text()
	keepFirstResources(b.LostDeviceSeconds)
	for i := range b.Incidents {
		keepFirstResources(b.Incidents[i].LostDeviceSeconds)
	}
	for len(b.Incidents) > 1 && sizeOf(b) > mostBytes {
		b.Incidents = b.Incidents[:len(b.Incidents)-1]
	}
	k.Entered = slices.Clone(b.Incidents[:min(len(b.Incidents), k.entered)])
}

func keepFirstResources(seconds map[corev1.ResourceName]int64) {
	for _, name := range slices.Sorted(maps.Keys(seconds))[min(len(seconds), mostResources):] {
		delete(seconds, name)
	}
}

func sizeOf(b *Books) int {
	text, _ := json.Marshal(b) // It has nothing that can fail.
	return len(text)
}

func (k *keeper) recheckBy(at time.Time) { k.RecheckAt = podstate.Earliest(k.RecheckAt, at) }
