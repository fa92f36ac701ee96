package report

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy"
)

// whyNoRun has the reasons of the Events in which the CronJob controller says that it has started no Job, with what to try.
var whyNoRun = map[string]struct{ why, advice string }{
	"JobAlreadyActive": {"Its runs are being skipped, because an earlier Job is still active and its concurrencyPolicy is Forbid.",
		"Find out why that Job takes so long. An activeDeadlineSeconds would limit it."},
	"MissSchedule": {"A run was skipped, because it could not be started within startingDeadlineSeconds.",
		"Raise startingDeadlineSeconds, or find out what held the run up."},
	"TooManyMissedTimes": {"It has missed more than 100 runs. Only the latest of them is started.",
		"Set startingDeadlineSeconds, and check the control plane's clock."},
	"FailedCreate":               {"The API server refuses to create its Jobs.", "Check the quota or the policy that the message names."},
	"UnknownTimeZone":            {"No run is scheduled, because its timeZone is not known.", "Correct the timeZone."},
	"InvalidSchedule":            badSchedule,
	"UnparseableSchedule":        badSchedule,
	"UnParseableCronJobSchedule": badSchedule,
}

var badSchedule = struct{ why, advice string }{"No run is scheduled, because its schedule cannot be used.", "Correct the schedule."}

// explainCronJob says why runs are not being started. It names the latest Job only if the CronJob shows that no later one was scheduled.
func (j *judge) explainCronJob(g *groupReport) {
	cron := g.owner
	if n := len(g.jobs); n > 0 && (cron == nil || !j.wants(cron) || !g.jobs[n-1].job.CreationTimestamp.Time.Before(cron.Status.LastScheduleTime.Time)) {
		g.adoptTroubleOf(g.jobs[n-1])
	}
	if cron == nil || !j.wants(cron) {
		return
	}
	lastRun := cron.Status.LastScheduleTime.Time
	switch {
	case g.example != nil:
		g.Summary = sentences(g.Summary, "The latest is", g.example.Name+",", "which is", string(g.example.Outcome)+".")
	case lastRun.IsZero(), len(cron.Status.Active) > 0:
		g.Outcome = policy.Undecided
	case cron.Status.LastSuccessfulTime.Before(lastRun): // A history limit of zero removes the latest Job at once.
		g.Outcome, g.Summary = policy.Failed, sentences(g.Summary, "The Job of its last run is not in the input, and has not succeeded.")
	default:
		g.Outcome, g.Summary = policy.Succeeded, sentences(g.Summary, "The Job of its last run is not in the input, but has succeeded.")
	}
	var why string
	isBlocked := cron.Spec.ConcurrencyPolicy == "Forbid" && len(cron.Status.Active) > 0
	switch ev := j.latestObstacle(cron, lastRun); {
	case cron.Spec.Suspend:
		why, g.Advice = "It is suspended, so no run is scheduled.", "Set its suspend to false."
	case isBlocked && ev != nil && slices.Contains([]string{"JobAlreadyActive", "TooManyMissedTimes", "MissSchedule"}, ev.Reason):
		why = sentences("Its runs are being skipped, because its concurrencyPolicy is Forbid and Job", cron.Status.Active[0].Name, "is still active.")
		g.Advice = whyNoRun["JobAlreadyActive"].advice
	case ev != nil:
		why, g.Advice = sentences(whyNoRun[ev.Reason].why, "The message is:",
			strings.TrimSuffix(display.Short(ev.Message, maxMessage), ".")+"."), whyNoRun[ev.Reason].advice
	case isBlocked:
		why = sentences("Its concurrencyPolicy is Forbid, so no run starts while Job", cron.Status.Active[0].Name, "is active.")
	case lastRun.IsZero() && len(g.jobs) == 0:
		why = sentences(`No run has been scheduled yet, and no Event says why. Its schedule is "` + cron.Spec.Schedule + `".`)
	}
	if !lastRun.IsZero() {
		why += " Its last run was scheduled for " + clock(lastRun, j.now) + "."
	}
	g.Summary = sentences(why, g.Summary)
}

// latestObstacle returns the last Event that says why no Job was started, unless one has been started since.
func (j *judge) latestObstacle(cron *dump.Owner, lastRun time.Time) *corev1.Event {
	for _, ev := range j.eventsAbout(cron) {
		switch _, isObstacle := whyNoRun[ev.Reason]; {
		case ev.Reason == "SuccessfulCreate", finishtime.Event(ev).Before(lastRun):
			return nil
		case isObstacle && (ev.Reason != "JobAlreadyActive" || len(cron.Status.Active) > 0):
			return ev
		}
	}
	return nil
}
