package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// ledgerReport is a Ledger's books without their memory.
type ledgerReport struct {
	objectName
	workload.Books
}

// gone is the state of a workload that only its Ledger shows.
const gone = "Gone"

func (j *judge) booksByWorkload() map[types.UID]*workload.Books {
	books := map[types.UID]*workload.Books{}
	for _, ledger := range j.objects.Ledgers {
		books[ledger.Status.Workload.UID] = &ledger.Status
	}
	return books
}

// addLedgers adds those of the workloads that are told of, and those that were asked for.
// isTold has each workload that was found, and is false for those that are left out.
func (w *walk) addLedgers(isTold map[types.UID]bool) {
	for _, ledger := range w.objects.Ledgers {
		books := ledger.Status
		books.Memory = ""
		isWanted, wasFound := isTold[books.Workload.UID]
		if !wasFound && (w.named == nil || w.named[ledger.UID]) {
			told := &workloadReport{
				Kind: display.Printable(books.Workload.Kind), objectName: nameIn(&books.Workload), Outcome: policy.Undecided,
				State: gone, standing: inTrouble, Incidents: []incidentReport{}, LostDeviceSeconds: books.LostDeviceSeconds,
			}
			told.tellFrom(&books)
			if isWanted = w.filter.keeps(told, w.now); isWanted {
				w.Workloads = append(w.Workloads, told)
			}
		}
		if isWanted || (wasFound && w.named[ledger.UID]) {
			w.Ledgers = append(w.Ledgers, &ledgerReport{nameOf(ledger), books})
		}
	}
}

// correctFrom gives a Pod that is gone the cause that was entered while it could be seen.
func (a *attemptReport) correctFrom(books *workload.Books) {
	at := slices.IndexFunc(books.Incidents, func(e workload.Entry) bool { return e.Culprit == a.Pod })
	if a.Gone && at >= 0 {
		a.Cause, a.Blame = books.Incidents[at].Cause, books.Incidents[at].Blame
	}
}

// tellFrom takes the trouble from the last entry, for a workload whose Pods no longer show it.
func (w *workloadReport) tellFrom(books *workload.Books) {
	if len(books.Incidents) == 0 {
		return
	}
	last := &books.Incidents[0]
	w.Cause, w.Blame, w.Node, w.Symptom = last.Cause, last.Blame, display.Printable(last.Node), last.Symptom
	w.since, w.Summary = last.At.Time, sentences(last.Summary, w.Summary)
}

func (l *ledgerReport) owner() objectName {
	return objectName{l.Namespace, display.Printable(l.Workload.Name)}
}

func (p *page) ledger(l *ledgerReport) {
	totals := fmt.Sprintf("%d counted", l.Counted)
	if hasRuns := len(l.Incidents) > 0 && l.Incidents[0].Run != ""; hasRuns && l.MaxCounted != nil {
		totals += fmt.Sprintf(" in all runs (the budget of each run is %d)", *l.MaxCounted)
	} else if l.MaxCounted != nil {
		totals += fmt.Sprintf(" (the budget is %d)", *l.MaxCounted)
	}
	p.heading(plain, sentences("Ledger of", l.Workload.Kind,
		l.owner().String()+":", totals+",", fmt.Sprint(l.Free), "free"))
	if len(l.Incidents) > 0 {
		p.wrap("  ", sentences("The last incident:", l.Incidents[0].Summary))
	}
	p.wrap("  ", describeLoss(l.LostDeviceSeconds))
	rows := [][]string{{"TIME", "RUN", "CHARGE", "CULPRIT", "CAUSE", "OUTPUT", "BLAME", "NODE", "FOLLOWERS"}}
	for _, e := range l.Incidents {
		row := []string{
			clock(e.At.Time, p.now), e.Run, string(e.Charge), e.Culprit,
			cause.Cause{Kind: e.Cause, ExitCode: e.ExitCode}.String(), string(e.Symptom), string(e.Blame), e.Node,
			strconv.Itoa(int(e.Followers)),
		}
		for i := range row {
			row[i] = display.Printable(row[i])
		}
		rows = append(rows, row)
	}
	p.table(rows)
	p.linef("")
}

func describeLoss(lost map[corev1.ResourceName]int64) (text string) {
	for _, name := range slices.Sorted(maps.Keys(lost)) {
		text = sentences(cmp.Or(text, "The incidents have cost"),
			fmt.Sprintf("%.1f hours of %s,", float64(lost[name])/time.Hour.Seconds(), name))
	}
	if text == "" {
		return ""
	}
	return text[:len(text)-1] + "."
}
