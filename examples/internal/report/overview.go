package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// This file writes the report on many workloads, so that it fits a screen.

const (
	// mostInFull is how many workloads are shown with all their tables.
	mostInFull = 5
	// mostShared is how many troubles that several workloads share are told in full.
	mostShared = 3
	// mostRows keeps an outage that hits thousands of workloads from hiding the rest of the report.
	mostRows = 200
	// longestWhy is how many characters of a message fit in a row.
	longestWhy = 120
)

func (p *page) overview(r *Report) {
	troubled := slices.DeleteFunc(slices.Clone(r.Workloads), func(w *workloadReport) bool { return !w.needsALook() })
	slices.SortStableFunc(troubled, func(a, b *workloadReport) int { return b.since.Compare(a.since) })
	p.nodeTable(r.Nodes)
	rows := [][]string{{"NAMESPACE", "WORKLOAD", "STATE", "CAUSE", "BLAME", "NODE", "AGE", "WHY"}}
	for _, w := range troubled[:min(len(troubled), mostRows)] {
		blame := string(w.Blame)
		if w.Doubt != "" {
			blame, p.hasDoubt = string(w.cause.Blame)+"?", true
		}
		rows = append(rows, []string{
			w.Namespace, w.asTarget(), w.State, string(w.Cause), blame, w.Node, p.age(w.since), w.why(),
		})
	}
	if len(troubled) > 0 {
		p.wideTable(rows)
	}
	if more := len(troubled) - mostRows; more > 0 {
		p.linef("Another %d are older. --since and --blame choose among them, and -o json lists all.\n", more)
	}
	p.sharedTroubles(r, troubled)
	well := map[standing]int{}
	for _, w := range r.Workloads {
		if !w.needsALook() {
			well[w.standing]++
		}
	}
	p.linef("In trouble: %d of %s. The others: %d running, %d waiting, %d succeeded.",
		len(troubled), count(len(r.Workloads), "workload"), well[running], well[waiting], well[succeeded])
	p.linef("Name a workload, or add -o wide, to see the whole story and what to try.")
}

// sharedTroubles tells of the Jobs that have the same trouble, because that is how an outage shows.
func (p *page) sharedTroubles(r *Report, troubled []*workloadReport) {
	var jobs []*jobReport
	for _, w := range troubled {
		if w.job != nil {
			jobs = append(jobs, w.job)
		}
	}
	classes := slices.DeleteFunc(classify(jobs, r.likenessOfJobs()), func(class []*jobReport) bool {
		return len(class) == 1
	})
	slices.SortStableFunc(classes, func(a, b []*jobReport) int { return cmp.Compare(len(b), len(a)) })
	for _, class := range classes[:min(len(classes), mostShared)] {
		job := class[0]
		p.linef("%d Jobs have the same trouble as this one:", len(class))
		p.heading(colourOf(job.Outcome, job.answer), job.heading(job.state))
		p.answer(job.answer)
		p.wrap("  ", sameGoesFor("Job", class[1:]))
		p.linef("")
	}
}

// asTarget is the name as kubectl takes it.
func (w *workloadReport) asTarget() string { return strings.ToLower(w.Kind) + "/" + w.Name }

// why prefers the words of the program or of Kubernetes, because the other columns have the rest of the summary.
func (w *workloadReport) why() string {
	message := masked(w.cause.Message)
	switch {
	case w.Outcome == policy.Succeeded && len(w.Warnings) > 0:
		return opening(w.Warnings[0])
	case w.cause.Kind == cause.Unschedulable:
		// The summary's second sentence draws the conclusion from the scheduler's counts.
		_, rest, _ := strings.Cut(w.Summary, ". ")
		return opening(cmp.Or(rest, w.Summary))
	case w.cause.Kind == cause.CreateRefused:
		_, reason, _ := strings.Cut(message, " is forbidden: ")
		return opening(cmp.Or(reason, message))
	case w.Excerpt == "" && message != "" && w.cause.ExitCode != 0: // A program's last words are at the end.
		return display.Short(message, longestWhy)
	}
	return opening(cmp.Or(w.Excerpt, message, w.queue, w.Summary))
}

// opening returns as many words as fit in a row.
func opening(text string) string {
	if len(text) <= longestWhy {
		return text
	}
	if end := strings.LastIndex(text[:longestWhy], ". "); end > longestWhy/2 {
		return text[:end+1]
	}
	end := max(strings.LastIndexByte(text[:longestWhy], ' '), longestWhy*3/4)
	return strings.ToValidUTF8(text[:end], "") + " ..."
}

func (p *page) age(since time.Time) string {
	if since.IsZero() {
		return ""
	}
	return duration.HumanDuration(max(p.now.Sub(since), 0))
}
