package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
)

func writeJSON(out io.Writer, r *report) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// page is the text output in the making.
type page struct {
	strings.Builder
	now time.Time
	// starred is whether a verdict has been marked as one that Kubernetes would not reach.
	starred bool
}

func (p *page) linef(format string, args ...any) {
	_, _ = fmt.Fprintf(p, format+"\n", args...) // a Builder cannot fail
}

func writeText(out io.Writer, r *report) error {
	p := &page{now: r.Now}
	for i := range r.Jobs {
		p.job(&r.Jobs[i])
	}
	if len(r.PodsWithoutJob) > 0 {
		p.linef("Pods whose Job is not in the input, judged as under a default Job")
		p.pods(r.PodsWithoutJob, func(pod *podReport) string { return pod.String() })
	}
	for _, d := range r.Deployments {
		state := "rollout not done"
		if d.Done {
			state = "rollout done"
		}
		p.linef("Deployment %s: %s (%s)\n  %s\n", d.objectName, state, d.Reason, d.Message)
	}
	for _, kind := range slices.Sorted(maps.Keys(r.Skipped)) {
		p.linef("Skipped: %d of kind %s.", r.Skipped[kind], kind)
	}
	if p.starred {
		p.linef("* Kubernetes would not reach this verdict by itself.")
	}
	p.linef("As of %s. Times are UTC.", r.Now.Format(time.DateTime))
	_, err := io.WriteString(out, p.String())
	return err
}

func (p *page) job(job *jobReport) {
	head := fmt.Sprintf("Job %s: %s", job.objectName, p.star(string(job.Outcome), job.Kubernetes != ""))
	if job.Stage != "" {
		head += fmt.Sprintf(" (%s) %s", job.Stage, job.Reason)
	}
	p.linef("%s", strings.TrimSpace(head))
	if job.Message != "" {
		p.linef("  %s", job.Message)
	}
	facts := []string{fmt.Sprintf("%d active, %d terminating, %d succeeded, %d failed", job.Active, job.Terminating, job.Succeeded, job.Failed)}
	if job.Suspended {
		facts = append(facts, "suspended")
	}
	for _, fact := range [][2]string{
		{"failed indexes", shortened(job.FailedIndexes, 60)},
		{"finished", p.clock(job.FinishedAt)},
		{"TTL ends", p.clock(job.ExpiresAt)},
		{"next retry", p.clock(job.RetryAt)},
		{"next check", p.clock(job.RecheckAt)},
		{"Kubernetes alone:", job.Kubernetes},
	} {
		if fact[1] != "" {
			facts = append(facts, fact[0]+" "+fact[1])
		}
	}
	p.linef("  %s", strings.Join(facts, "; "))
	p.pods(job.Pods, func(pod *podReport) string { return pod.Name })
}

func (p *page) star(verdict string, beyondKubernetes bool) string {
	if !beyondKubernetes {
		return verdict
	}
	p.starred = true
	return verdict + "*"
}

// clock leaves out the date if it is today's.
func (p *page) clock(t time.Time) string {
	switch {
	case t.IsZero():
		return ""
	case t.Format(time.DateOnly) == p.now.Format(time.DateOnly):
		return t.Format(time.TimeOnly)
	}
	return t.Format(time.DateTime)
}

func shortened(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit]) + "..."
	}
	return text
}

func orDash(text string) string { return cmp.Or(text, "-") }
