package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// This file writes the report on many workloads, so that it fits a screen.

// standing is how a workload stands. Its values are in the JSON.
type standing string

const (
	failed    standing = "failed"
	inTrouble standing = "inTrouble"
	waiting   standing = "waiting"
	running   standing = "running"
	succeeded standing = "succeeded"
)

const (
	// mostInFull is how many workloads are shown with all their tables.
	mostInFull = 5
	// mostTroubles is how many different troubles an overview tells of.
	mostTroubles = 40
)

// entry is one workload in an overview.
type entry struct {
	objectName
	likeness
	standing standing
	heading  string
	answer   answer
}

func standingOf(outcome policy.Outcome, isTroubled, isWaiting bool) standing {
	switch {
	case outcome == policy.Failed:
		return failed
	case isTroubled:
		return inTrouble
	case outcome == policy.Succeeded:
		return succeeded
	case isWaiting:
		return waiting
	}
	return running
}

// entries leaves out the Pods that belong to nothing.
func (r *Report) entries() (entries []entry) {
	likenessOf := r.likenessOfJobs()
	for _, job := range r.Jobs {
		if job.group == nil {
			health := job.diagnosis.Healthy
			stands := standingOf(job.Outcome, health == metav1.ConditionFalse ||
				len(job.Warnings) > 0, health == metav1.ConditionUnknown)
			entries = append(entries,
				entry{job.objectName, likenessOf(job), stands, job.heading(string(job.Outcome)), job.answer})
		}
	}
	for _, g := range r.Groups {
		entries = append(entries, g.entry())
	}
	for i, rollouts := range r.rolloutsByKind() {
		for _, rollout := range rollouts {
			k := likeness{
				kind: rolloutKinds[i], cause: rollout.cause.Kind, blame: rollout.cause.Blame, message: rollout.String(),
			}
			stands := standingOf("", rollout.Advice != "" || len(rollout.Warnings) > 0, !rollout.Done)
			if rollout.result.Outcome == policy.Failed {
				stands = failed
			}
			a := rollout.answer
			a.Summary = cmp.Or(a.Summary, rollout.Message)
			entries = append(entries, entry{rollout.objectName, k, stands, rollout.heading(k.kind), a})
		}
	}
	return entries
}

func (g *groupReport) entry() entry {
	d := &g.workload.Diagnosis
	message := cmp.Or(g.Excerpt, d.Cause.Message, g.Queue, g.String())
	k := likeness{g.Kind, g.workload.Outcome, g.Cause, g.Blame, "", message, strings.Join(g.Warnings, "")}
	isTroubled := d.Healthy == metav1.ConditionFalse || len(g.Warnings) > 0
	stands := standingOf(g.workload.Outcome, isTroubled, d.Healthy == metav1.ConditionUnknown)
	return entry{g.objectName, k, stands, g.Kind + " " + g.String(), g.answer}
}

func totalsOf(entries []entry) map[standing]int {
	totals := map[standing]int{}
	for _, e := range entries {
		totals[e.standing]++
	}
	return totals
}

func (e entry) isWorthTelling() bool {
	return e.standing == failed || e.standing == inTrouble || (e.standing == waiting && e.answer.Advice != "")
}

func (p *page) overview(r *Report, entries []entry) {
	t := r.Totals
	p.heading(plain, fmt.Sprintf("%s: %d failed, %d in trouble, %d waiting, %d running, %d succeeded.",
		count(len(entries), "workload"), t[failed], t[inTrouble], t[waiting], t[running], t[succeeded]))
	p.nodes(r.Nodes)
	told := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !e.isWorthTelling() })
	p.troubleByCause(told)
	classes := largestFirst(classify(told, func(e entry) likeness { return e.likeness }))
	for _, class := range classes[:min(len(classes), mostTroubles)] {
		p.heading(map[bool]string{true: red, false: yellow}[class[0].standing == failed], class[0].heading)
		p.answer(class[0].answer)
		p.wrap("  ", sameGoesFor(class[0].kind, class[1:]))
	}
	if len(classes) > mostTroubles {
		p.linef("Another %d troubles are not shown.", len(classes)-mostTroubles)
	}
	if len(classes) > 0 {
		p.linef("")
	}
	for i, loose := range r.loose {
		troubled := slices.DeleteFunc(slices.Clone(loose.pods), func(pod *podReport) bool {
			return pod.Cause == "" || pod.isNew
		})
		p.loosePods(looseTitles[i], looseReport{loose.answer, troubled})
		if well := len(loose.pods) - len(troubled); well > 0 {
			p.linef("%s: %d are well.", looseTitles[i], well)
		}
	}
	for _, stands := range []standing{waiting, running, succeeded} {
		const mostNames = 3
		if well := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
			return e.standing != stands || e.isWorthTelling()
		}); len(well) > 0 {
			p.linef("%d %s: %s", len(well), stands, namesOf(well, mostNames))
		}
	}
	p.linef("-o wide shows every workload with its Pods.")
}

func (p *page) troubleByCause(told []entry) {
	rows := [][]string{{"WORKLOADS", "CAUSE", "BLAME", "EXAMPLE"}}
	causeOf := func(e entry) likeness {
		unexplained := map[bool]cause.Kind{true: "waiting", false: "other"}[e.standing == waiting]
		k := likeness{cause: cmp.Or(e.cause, unexplained), blame: e.blame}
		if e.answer.Doubt != "" {
			k.blame, p.hasDoubt = k.blame+"?", true
		}
		return k
	}
	for _, class := range largestFirst(classify(told, causeOf)) {
		k := causeOf(class[0])
		rows = append(rows, []string{strconv.Itoa(len(class)), string(k.cause), string(k.blame), class[0].String()})
	}
	if len(told) > 0 {
		p.table(rows)
		p.linef("")
	}
}

func largestFirst(classes [][]entry) [][]entry {
	slices.SortStableFunc(classes, func(a, b []entry) int { return cmp.Compare(len(b), len(a)) })
	return classes
}
