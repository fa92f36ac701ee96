package cause

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
)

// OfJob returns CreateRefused while the API server refuses to create the Job's
// Pods, and the zero Cause otherwise. Only the Job's Events tell of that.
//
// The workload is to blame for a spec that will always be refused, and infrastructure
// for a webhook that is down. For a full quota the blame is Unknown, unless one Pod asks for more than the whole quota.
func (e Evidence) OfJob(job *batchv1.Job) Cause {
	if job == nil {
		return Cause{}
	}
	events := e.index().Events(job.Namespace, job.UID)
	refusal, createdAt := event.Latest(events, event.WithReason("FailedCreate")),
		event.LastSeenOf(events, event.WithReason("SuccessfulCreate"))
	if refusal == nil || createdAt > event.LastSeen(refusal) || !lacksPods(job) {
		return Cause{}
	}
	// Each refusal may name another generated Pod name, and is then an Event of its own.
	since := event.FirstSeen(refusal)
	for _, ev := range events {
		if ev.Reason == refusal.Reason && event.LastSeen(ev) >= createdAt {
			since = min(since, event.FirstSeen(ev))
		}
	}
	c := finding.Open(e).OfRefusal(event.Text(refusal))
	c.Since = time.Unix(since, 0).UTC()
	c.finish()
	return c
}

// OfRefusal returns the cause in the API server's answer to the creation of a Pod.
func (r finder) OfRefusal(message string) Cause {
	c := Cause{Kind: CreateRefused, Reason: "FailedCreate", Message: message}
	c.blameOn(phrase.Read(message, phrase.Admission))
	if exceedsWholeQuota(message) {
		c.Blame = Workload
	}
	r.evidence().matchSignature(&c, "")
	c.finish()
	return c
}

// lacksPods guards against a lost SuccessfulCreate.
func lacksPods(job *batchv1.Job) bool {
	spec := jobspec.Of(job)
	return !jobspec.EndsItsPods(job) && job.Status.Active < spec.Target(job.Status.Active, job.Status.Succeeded)
}
