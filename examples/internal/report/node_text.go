package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jobverdict/jobverdict/examples/internal/display"
)

// nodes tells all about one or two Nodes that were asked for, and gives any others a row each.
func (p *page) nodes(nodes []*nodeReport, isWide bool) {
	const mostInFull = 2
	named := slices.DeleteFunc(slices.Clone(nodes), func(n *nodeReport) bool { return !n.isNamed })
	if len(named) > mostInFull && !isWide {
		troubled := slices.DeleteFunc(slices.Clone(nodes), func(n *nodeReport) bool { return !n.needsALook() })
		p.nodeTable(troubled)
		p.linef("In trouble: %d of %s. Name one, or add -o wide, to see its Pods.", len(troubled), count(len(nodes), "node"))
		return
	}
	for i, n := range nodes {
		if !n.isNamed && i >= maxRows {
			continue
		}
		colour := green
		if n.isUnwell() {
			colour = red
		}
		p.heading(colour, n.Summary)
		if !n.isNamed {
			continue
		}
		for _, signal := range n.Signals {
			p.wrap("  ", signal)
		}
		p.linef("  It has %s.", count(len(n.Pods), "Pod"))
		p.pods(n.Pods, (*podReport).String)
	}
	if len(nodes) > maxRows {
		p.linef("-o json lists all %d nodes.", len(nodes))
	}
	if len(nodes) > 0 && !nodes[len(nodes)-1].isNamed {
		p.linef("")
	}
}

func (n *nodeReport) isUnwell() bool { return n.Cause != "" || n.Suspect || n.hasLostDevices }

// needsALook is false of a node on which only programs have failed of their own bugs.
func (n *nodeReport) needsALook() bool {
	return n.isUnwell() || n.Cordoned || n.lastFault != "" || len(n.signalNames) > 0
}

func (p *page) nodeTable(nodes []*nodeReport) {
	rows := [][]string{{"NODE", "DEVICES", "CORDONED", "SIGNALS", "FAILED IN 24H", "UNWELL FOR", "WHY"}}
	for _, n := range nodes[:min(len(nodes), mostRows)] {
		var devices []string
		for _, name := range slices.Sorted(maps.Keys(n.Devices)) {
			devices = append(devices, fmt.Sprintf("%d of %d %s", n.Devices[name].Allocatable, n.Devices[name].Capacity, name))
		}
		why := n.lastFault
		if n.isUnwell() {
			why = opening(n.Summary)
		}
		rows = append(rows, []string{
			n.Name, display.Printable(strings.Join(devices, ", ")), map[bool]string{true: "yes", false: "no"}[n.Cordoned],
			cmp.Or(display.Short(strings.Join(n.signalNames, ","), longestWhy/2), "none"),
			strconv.Itoa(n.RecentFailures), p.age(n.Since), why,
		})
	}
	if len(nodes) > 0 {
		p.wideTable(rows)
	}
	if len(nodes) > mostRows {
		p.linef("-o json lists all %d nodes.\n", len(nodes))
	}
}
