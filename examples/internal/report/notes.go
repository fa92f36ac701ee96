package report

import (
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/finishtime"
)

// addNotes says what in the input may mislead.
func (r *Report) addNotes(o *dump.Objects) {
	for _, note := range o.Notes {
		r.Notes = append(r.Notes, display.Printable(note))
	}
	if n := len(o.WithoutStatus); n > 0 {
		r.Notes = append(r.Notes, sentences("The report leaves out", count(n, "Pod"),
			"with no status, such as", nameOf(o.WithoutStatus[0]).String()+".",
			"A manifest, or a dump that was stripped of its status, does not show what happened."))
	}
	assumed := sets.New[string]()
	for _, g := range r.Groups {
		if g.workload.IsAssumed {
			assumed.Insert(g.Kind)
		}
	}
	for _, kind := range sets.List(assumed) {
		r.Notes = append(r.Notes,
			"How a "+kind+" finishes is not known. It is assumed to have finished if its phase or a condition says "+
				"Succeeded, Complete, Failed or the like. If it has no phase and no conditions, it is assumed to go by its Pods.")
	}
	const skew = 5 * time.Second
	if newest := newestTime(o); newest.After(r.Now.Add(skew)) {
		r.Notes = append(r.Notes, "Warning: some objects changed as late as "+inUTC(newest).Format(time.RFC3339)+
			", which is after the time of this report. They are not taken back to that time, "+
			"so durations and verdicts may be wrong.")
	}
}

func newestTime(o *dump.Objects) (newest time.Time) {
	note := func(t time.Time) {
		if t.After(newest) {
			newest = t
		}
	}
	for _, job := range o.Jobs {
		note(job.CreationTimestamp.Time)
		note(finishtime.Job(job).Time)
	}
	for _, pod := range o.Pods {
		note(pod.CreationTimestamp.Time)
		note(finishtime.Pod(pod).Time)
		for _, c := range pod.Status.Conditions {
			note(c.LastTransitionTime.Time)
		}
	}
	for _, ev := range o.Events {
		note(finishtime.Event(ev))
	}
	return newest
}
