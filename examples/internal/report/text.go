package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/policy"
)

const (
	width = 110
	// maxMessage is how many characters of a message are shown. The JSON output has all of it.
	maxMessage = 300
)

// The terminal's codes for bold text in each colour.
const plain, red, green, yellow = "1", "1;31", "1;32", "1;33"

// page is the text output in the making.
type page struct {
	strings.Builder
	now      time.Time
	coloured bool
	// starred is whether a verdict has been marked as one that Kubernetes would not reach.
	starred bool
	// hasDoubt is whether a blame has been marked as one that is in doubt.
	hasDoubt bool
	// quoted is the message that the last summary has given, so that the table need not repeat it.
	quoted     string
	likenessOf func(*jobReport) likeness
	// wereRemoved has the Jobs that only Events show.
	wereRemoved map[types.UID]bool
	// hasOwnRules means that the user has given the rules, and so knows them by their numbers.
	hasOwnRules bool
}

var (
	rolloutKinds = [...]string{"Deployment", "StatefulSet", "DaemonSet"}
	looseTitles  = [...]string{
		"Pods whose Job was not found, judged as under a default Job", "Pods that belong to no Job",
	}
)

func (r *Report) rolloutsByKind() [3][]rolloutReport {
	return [...][]rolloutReport{r.Deployments, r.StatefulSets, r.DaemonSets}
}

func (r *Report) text(coloured, isWide bool) string {
	p := &page{now: r.Now, coloured: coloured, wereRemoved: r.wereRemoved, hasOwnRules: r.hasOwnRules}
	if r.isMany() && !isWide {
		p.overview(r)
	} else {
		p.inFull(r, isWide)
	}
	for _, kind := range slices.Sorted(maps.Keys(r.Skipped)) {
		p.linef("Skipped: %d of kind %s.", r.Skipped[kind], kind)
	}
	for _, note := range r.Notes {
		p.wrap("", note)
	}
	if r.Fetch != "" {
		p.linef("The dump has no %s, which could tell more. To get them, run:\n  %s | explain",
			strings.Join(r.Missing, " and no "), r.Fetch)
	}
	if p.hasDoubt {
		p.linef("? The Pod's node is a suspect, or could not be checked.")
	}
	if p.starred {
		p.linef("* Kubernetes would not reach this verdict by itself.")
	}
	p.linef("As of %s. Times are UTC.", r.Now.Format(time.DateTime))
	return p.String()
}

func (p *page) inFull(r *Report, isWide bool) {
	p.likenessOf = r.likenessOfJobs()
	if isWide {
		p.likenessOf = func(job *jobReport) likeness { return likeness{message: job.String() + string(job.job.UID)} }
	}
	p.nodes(r.Nodes, isWide)
	for _, job := range r.Jobs {
		if job.group == nil {
			p.job(job)
		}
	}
	for _, g := range r.Groups {
		p.group(g, isWide)
	}
	for i, rollouts := range r.rolloutsByKind() {
		for _, rollout := range rollouts {
			p.rollout(rolloutKinds[i], rollout)
		}
	}
	for i, loose := range r.loose {
		p.loosePods(looseTitles[i], loose)
	}
	for _, ledger := range r.Ledgers {
		p.ledger(ledger)
	}
}

// jobs tells of like Jobs once.
func (p *page) jobs(jobs []*jobReport, tell func(*jobReport)) {
	for _, alike := range classify(jobs, p.likenessOf) {
		tell(alike[0])
		if len(alike) > 1 {
			p.wrap("  ", sameGoesFor("Job", alike[1:]))
			p.linef("")
		}
	}
}

func (p *page) linef(format string, args ...any) {
	_, _ = fmt.Fprintf(p, format+"\n", args...) // A Builder cannot fail.
}

func (p *page) heading(colour, text string) {
	if p.coloured {
		text = "\x1b[" + colour + "m" + text + "\x1b[0m"
	}
	p.linef("%s", text)
}

// wrap writes the text in lines that fit the width, if its words allow.
func (p *page) wrap(indent, text string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && utf8.RuneCountInString(indent+line+word) >= width {
			p.linef("%s%s", indent, line[1:])
			line = ""
		}
		line += " " + word
	}
	if line != "" {
		p.linef("%s%s", indent, line[1:])
	}
}

func (p *page) answer(a answer) {
	p.wrap("  ", a.Summary)
	if a.Advice != "" {
		p.linef("  What to try: %s", a.Advice) // It is not wrapped, because it may hold a command.
	}
	for _, warning := range a.Warnings {
		p.wrap("  ", "Warning: "+warning)
	}
}

func colourOf(outcome policy.Outcome, a answer) string {
	switch {
	case outcome == policy.Failed:
		return red
	case a.Advice != "" || len(a.Warnings) > 0:
		return yellow
	case outcome == policy.Succeeded:
		return green
	}
	return plain
}

func (r *jobReport) heading(state string) string {
	head := fmt.Sprintf("Job %s: %s", r.objectName, state)
	if r.Stage != "" {
		head += fmt.Sprintf(" (%s) %s", r.Stage, r.Reason)
	}
	return strings.TrimSpace(head)
}

func (p *page) job(job *jobReport) {
	p.heading(colourOf(job.Outcome, job.answer), job.heading(p.star(job.state, job.Kubernetes != "")))
	p.answer(job.answer)
	if strings.HasPrefix(job.Summary, job.diagnosis.Summary) { // A diagnosis quotes the message of its cause.
		p.quoted = cmp.Or(job.Excerpt, job.Evidence)
	}
	p.linef("")
	p.wrap("  ", display.Short(job.Message, maxMessage))
	facts := []string{fmt.Sprintf("%d active, %d terminating, %d succeeded, %d failed",
		job.Active, job.Terminating, job.Succeeded, job.Failed)}
	if job.Suspended {
		facts = append(facts, "suspended")
	}
	for _, fact := range [][2]string{
		{"failed indexes", display.Short(job.FailedIndexes, 60)},
		{"finished", clock(job.FinishedAt, p.now)},
		{"TTL ends", clock(job.ExpiresAt, p.now)},
		{"next retry", clock(job.RetryAt, p.now)},
		{"next check", clock(job.RecheckAt, p.now)},
		{"Kubernetes alone:", strings.Replace(job.Kubernetes, string(policy.Undecided), "it goes on", 1)},
	} {
		if fact[1] != "" {
			facts = append(facts, fact[0]+" "+fact[1])
		}
	}
	if p.wereRemoved[job.job.UID] {
		facts = []string{"The Job itself was not found, so only its Events tell of it. Its TTL may have removed it."}
	}
	p.linef("  %s", strings.Join(facts, "; "))
	if len(job.Pods) == 0 && job.Active+job.Terminating+job.Succeeded+job.Failed > 0 {
		p.linef("  None of its Pods was found, so these numbers come from the Job's status.")
	}
	p.pods(job.Pods, func(pod *podReport) string { return pod.Name }, job.Attempts...)
}

// group leaves out the Jobs that succeeded without a warning, and gives each older run of a CronJob only its summary.
func (p *page) group(g *groupReport, isWide bool) {
	p.heading(colourOf(g.workload.Outcome, g.answer), g.Kind+" "+g.String())
	p.answer(g.answer)
	p.pods(g.pods, func(pod *podReport) string { return pod.Name })
	newestFirst := slices.Clone(g.jobs)
	slices.Reverse(newestFirst)
	p.jobs(slices.DeleteFunc(newestFirst, func(job *jobReport) bool {
		return job.Outcome == policy.Succeeded && len(job.Warnings) == 0 && len(g.jobs) > 1 && !isWide
	}), func(job *jobReport) {
		if g.Kind != "CronJob" || job == g.jobs[len(g.jobs)-1] || job.Outcome == policy.Undecided || isWide {
			p.job(job)
			return
		}
		p.heading(colourOf(job.Outcome, job.answer), fmt.Sprintf("Earlier run %s: %s", job.objectName, job.Outcome))
		p.answer(job.answer)
		p.linef("")
	})
}

func (r *rolloutReport) heading(kind string) string {
	state := "rollout not done"
	if r.Down {
		state = "rolled out, but no Pod is working"
	} else if r.Done {
		state = "rollout done"
	}
	return fmt.Sprintf("%s %s: %s (%s)", kind, r.objectName, state, r.Reason)
}

func (p *page) rollout(kind string, r rolloutReport) {
	p.heading(colourOf(r.result.Outcome, r.answer), r.heading(kind))
	p.answer(r.answer)
	p.wrap("  ", r.Message)
	p.pods(r.UnreadyPods, func(pod *podReport) string { return pod.Name })
}

func (p *page) loosePods(title string, loose looseReport) {
	if len(loose.pods) > 0 {
		p.heading(colourOf(policy.Undecided, loose.answer), title)
		p.answer(loose.answer)
		p.pods(loose.pods, (*podReport).String)
	}
}

func (p *page) star(verdict string, beyondKubernetes bool) string {
	if !beyondKubernetes {
		return verdict
	}
	p.starred = true
	return verdict + "*"
}
