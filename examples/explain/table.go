package main

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/jobverdict/jobverdict/policy/cause"
)

// maxRows is the most Pods that are listed one by one.
const maxRows = 50

func (p *page) pods(pods []podReport, name func(*podReport) string) {
	switch {
	case len(pods) == 0:
		p.linef("  None of its Pods is in the input.")
	case len(pods) > maxRows:
		p.summary(pods, name)
	default:
		p.list(pods, name)
	}
	p.linef("")
}

func (p *page) list(pods []podReport, name func(*podReport) string) {
	rows := [][]string{{"POD", "VERDICT", "RULE", "CAUSE", "BLAME", "FINISHED", "NEXT CHECK"}}
	for i := range pods {
		pod := &pods[i]
		why := cause.Cause{Kind: pod.Cause, Container: pod.Container, ExitCode: pod.ExitCode}
		rows = append(rows, []string{name(pod), p.verdict(pod), pod.Rule, why.String(), string(pod.Blame), p.clock(pod.FinishedAt), p.clock(pod.RecheckAt)})
	}
	p.table(rows)
	for i := range pods {
		pod, note := &pods[i], shortened(pods[i].Evidence, 160)
		if pod.AfterDeletion != "" {
			note = strings.TrimSpace(note + " (once deleted: " + string(pod.AfterDeletion) + ")")
		}
		if note != "" {
			p.linef("  %s: %s", name(pod), note)
		}
	}
}

func (p *page) summary(pods []podReport, name func(*podReport) string) {
	type class struct{ verdict, rule, cause, blame string }
	type group struct {
		class
		count   int
		example string
	}
	var groups []group
	position := map[class]int{}
	for i := range pods {
		pod := &pods[i]
		c := class{p.verdict(pod), pod.Rule, string(pod.Cause), string(pod.Blame)}
		if _, seen := position[c]; !seen {
			position[c], groups = len(groups), append(groups, group{class: c, example: name(pod)})
		}
		groups[position[c]].count++
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(b.count, a.count) })
	rows := [][]string{{"PODS", "VERDICT", "RULE", "CAUSE", "BLAME", "EXAMPLE"}}
	for _, g := range groups {
		rows = append(rows, []string{strconv.Itoa(g.count), g.verdict, g.rule, g.cause, g.blame, g.example})
	}
	p.table(rows)
	p.linef("  -o json lists all %d Pods.", len(pods))
}

func (p *page) verdict(pod *podReport) string {
	return p.star(string(pod.Action), pod.Kubernetes != "")
}

func (p *page) table(rows [][]string) {
	columns := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = orDash(row[i])
		}
		_, _ = io.WriteString(columns, "  "+strings.Join(row, "\t")+"\n") // a page cannot fail
	}
	_ = columns.Flush()
}
