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
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// ledgerReport is a Ledger's books without their memory.
type ledgerReport struct {
	objectName
	workload.Books
	// isAlone means that the report has nothing else on that workload.
	isAlone bool
}

// ledgers returns those of the workloads that are told of, and those that were asked for.
func (j *judge) ledgers(isTold map[types.UID]bool) (ledgers []*ledgerReport) {
	for _, ledger := range j.objects.Ledgers {
		books := ledger.Status
		if isAlone := !isTold[books.Workload.UID]; !isAlone || j.named == nil || j.named[ledger.UID] {
			books.Memory = ""
			ledgers = append(ledgers, &ledgerReport{nameOf(ledger), books, isAlone})
		}
	}
	return ledgers
}

func (l *ledgerReport) owner() objectName {
	return objectName{l.Namespace, display.Printable(l.Workload.Name)}
}

func (p *page) ledger(l *ledgerReport) {
	totals := fmt.Sprintf("%d counted", l.Counted)
	if l.MaxCounted != nil {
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
