package report

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// maxRows is the most Pods that are listed one by one, and the most classes of them.
const maxRows = 20

// trouble is what Pods that have the same problem share.
type trouble struct {
	kind               cause.Kind
	container, message string
	exitCode           int32
}

var numbers = regexp.MustCompile(`[0-9][0-9a-f]*`)

// trouble ignores what differs from Pod to Pod in the same message: names, ranks, times and addresses.
func (r *podReport) trouble() trouble {
	message := strings.ReplaceAll(cmp.Or(r.Excerpt, r.Evidence), r.Name, "")
	return trouble{
		r.Cause, r.Container, numbers.ReplaceAllString(message[max(0, len(message)-maxMessage):], "0"), r.ExitCode,
	}
}

// classesOf groups the Pods that have the same trouble and the same verdict. The largest troubles come first.
func classesOf(pods []*podReport) (classes [][]*podReport) {
	type key struct {
		trouble
		action                   policy.Action
		rule, blame              string
		follower, ended, stopped bool
	}
	position := map[key]int{}
	for _, r := range pods {
		k := key{r.trouble(), r.Action, r.Rule, string(r.Blame), r.Follower, condition.HasEnded(r.pod), r.StoppedByOwner}
		if _, seen := position[k]; !seen {
			position[k], classes = len(classes), append(classes, nil)
		}
		classes[position[k]] = append(classes[position[k]], r)
	}
	weight := func(class []*podReport) int {
		if class[0].Cause == "" || class[0].Follower {
			return 0
		}
		return len(class)
	}
	slices.SortStableFunc(classes, func(a, b []*podReport) int { return cmp.Compare(weight(b), weight(a)) })
	return classes
}

// pods lists them in the order of the attempts, if there are any.
func (p *page) pods(pods []*podReport, name func(*podReport) string, attempts ...*attemptReport) {
	classes := classesOf(pods)
	shown := classes[:min(len(classes), maxRows)]
	if len(pods) > maxRows {
		rows := [][]string{{"PODS", "EFFECT", "RULE", "CAUSE", "BLAME", "NODE", "STUCK FOR", "EXAMPLE"}}
		for _, class := range shown {
			rows = append(rows, append(p.row(strconv.Itoa(len(class)), class), name(class[0])))
		}
		p.table(rows)
	} else if len(pods)+len(attempts) > 0 {
		rows := p.rowsOf(attempts)
		for i := len(rows); len(attempts) == 0 && i < len(pods); i++ {
			rows = append(rows, p.podRow(name(pods[i]), pods[i]))
		}
		p.table(slices.Insert(rows, 0,
			[]string{"POD", "EFFECT", "RULE", "CAUSE", "BLAME", "NODE", "STUCK FOR", "CREATED", "FINISHED", "NEXT CHECK"}))
		if len(attempts) > len(rows) {
			p.linef("  -o json lists all %d attempts.", len(attempts))
		}
	}
	for _, class := range shown {
		r, who := class[0], name(class[0])
		if len(class) > 1 {
			who += " and " + strconv.Itoa(len(class)-1) + " more"
		}
		said := cmp.Or(r.Excerpt, r.Evidence)
		note := display.Short(said, maxMessage)
		if r.Cause == cause.Unschedulable { // Each of a scheduler's reasons matters.
			note = r.Evidence
		}
		if said == p.quoted {
			note = ""
		}
		if r.AfterDeletion != "" {
			note += " (once deleted: " + effectOf(r.AfterDeletion) + ")"
		}
		if note != "" {
			p.wrap("  ", who+": "+note)
		}
	}
	if len(classes) > maxRows {
		p.linef("  Another %d groups of Pods are not shown.", len(classes)-maxRows)
	}
	if len(pods) > maxRows {
		p.linef("  -o json lists all %d Pods.", len(pods))
	}
	p.quoted = ""
	p.linef("")
}

func (p *page) podRow(name string, r *podReport) []string {
	return append(p.row(name, []*podReport{r}), clock(r.pod.CreationTimestamp.Time, p.now),
		clock(r.FinishedAt, p.now), clock(r.RecheckAt, p.now))
}

func (p *page) row(label string, class []*podReport) []string {
	r, stuckFor := class[0], ""
	why := display.Printable(r.cause.String())
	blame := string(r.Blame)
	switch {
	case r.StoppedByOwner:
		why, blame = "stopped by its owner", ""
	case r.Follower:
		why += ", a follower"
	case r.doubt != "":
		blame, p.hasDoubt = blame+"?", true
	case r.Cause == "":
		why = display.Printable(string(r.pod.Status.Phase))
	}
	if longest := slices.MaxFunc(class, func(a, b *podReport) int {
		return cmp.Compare(a.StuckSeconds, b.StuckSeconds)
	}); longest.StuckSeconds > 0 {
		stuckFor = duration.HumanDuration(longest.stuckFor())
	}
	node, nodes := "", sets.New[string]()
	for _, r := range class {
		if r.Node != "" {
			node = r.Node
			nodes.Insert(node)
		}
	}
	if len(nodes) > 1 {
		node = count(len(nodes), "node")
	}
	return []string{label, p.star(effectOf(r.Action), r.Kubernetes != ""), p.ruleOf(r.Rule), why, blame, node, stuckFor}
}

// effectOf says what the Pod does to its Job.
func effectOf(action policy.Action) string {
	return map[policy.Action]string{
		policy.Count: "counted", policy.Ignore: "not counted", policy.FailJob: "fails the Job",
		policy.FailIndex: "fails its index", policy.MarkPendingFailed: "give up", policy.Wait: "wait",
	}[action]
}

// ruleOf hides the number of a recommended rule, which the reader has never seen.
func (p *page) ruleOf(rule string) string {
	if !p.hasOwnRules && strings.HasPrefix(rule, "pending[") {
		return "usual time limit"
	}
	return rule
}

// table is for a table below a heading.
func (p *page) table(rows [][]string) { p.columns("  ", rows) }

// wideTable is for a table that stands by itself, as kubectl's do.
func (p *page) wideTable(rows [][]string) {
	p.columns("", rows)
	p.linef("")
}

// columns leaves out those that are empty in every row.
func (p *page) columns(indent string, rows [][]string) {
	isUsed := make([]bool, len(rows[0]))
	for i := range isUsed {
		isUsed[i] = slices.ContainsFunc(rows[1:], func(row []string) bool { return row[i] != "" })
	}
	columns := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		var cells []string
		for i, cell := range row {
			if isUsed[i] {
				cells = append(cells, cmp.Or(cell, "-"))
			}
		}
		_, _ = io.WriteString(columns, indent+strings.Join(cells, "\t")+"\n") // A page cannot fail.
	}
	_ = columns.Flush()
}
