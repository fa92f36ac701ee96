package words

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// schedule tells of a CronJob's latest run, and of why runs are not being started.
func (g *group) schedule(o Part, runs []Part) Diagnosis {
	d := Diagnosis{Healthy: metav1.ConditionUnknown}
	switch latest := o.LatestRun(); {
	case latest != nil:
		run := &runs[len(runs)-1]
		d = run.Diagnosis
		d.Verdict = policy.JobVerdict{}
		if o.IsGiven {
			d.Summary = sentences("Its latest run is", run.Name+".", d.Summary)
		}
	case o.Outcome == policy.Failed:
		d.Summary, d.Healthy = "The Job of its last run was not found, and has not succeeded.", metav1.ConditionFalse
	case o.Outcome == policy.Succeeded:
		d.Summary, d.Healthy = "The Job of its last run was not found, but has succeeded.", metav1.ConditionTrue
	}
	if !o.IsGiven || o.Kind != "CronJob" {
		return d
	}
	why, advice := g.whyNoRun(o.Owner)
	if advice != "" {
		d.Advice, d.Healthy = advice, metav1.ConditionFalse
	}
	if lastRun := o.Status.LastScheduleTime; !lastRun.IsZero() {
		why += " Its last run was scheduled for " + clockTime(lastRun.Time) + "."
	}
	d.Summary = sentences(why, d.Summary)
	return d
}

const findTheSlowJob = "Find out why that Job takes so long. An activeDeadlineSeconds would limit it."

// whyNoRun has advice only if something is wrong.
func (g *group) whyNoRun(cron *owner.Owner) (why, advice string) {
	isBlocked := cron.Spec.ConcurrencyPolicy == string(batchv1.ForbidConcurrent) && len(cron.Status.Active) > 0
	due := cron.NextRunDueBy()
	switch ev := g.latestObstacle(cron); {
	case cron.Spec.Suspend:
		return "It is suspended, so no run is scheduled.", ""
	case isBlocked && ev != nil && event.WithReason("JobAlreadyActive", "TooManyMissedTimes", "MissSchedule")(ev),
		isBlocked && ev == nil && !due.IsZero() && g.Now.Sub(due) > window.LateRun:
		return "Its runs are being skipped, because its concurrencyPolicy is Forbid and Job " +
			cron.Status.Active[0].Name + " is still active.", findTheSlowJob
	case ev != nil:
		why, advice = obstacleIn(ev.Reason)
		return sentences(why, quoted("The message is", ev.Message)), advice
	case isBlocked:
		return "Its concurrencyPolicy is Forbid, so no run starts while Job " + cron.Status.Active[0].Name + " is active.", ""
	case !due.IsZero() && g.Now.Sub(due) > window.LateRun:
		return "It is overdue, because a run should have started by " + clockTime(due) + ", and no Event says why.",
			"Check that kube-controller-manager runs, and whether the CronJob was suspended until lately."
	case cron.Status.LastScheduleTime.IsZero() && len(cron.Parts) == 0:
		return `No run has been scheduled yet, and no Event says why. Its schedule is "` + cron.Spec.Schedule + `".`, ""
	}
	return "", ""
}

// latestObstacle returns the last Event that says why no Job was started, unless one has been started since.
func (g *group) latestObstacle(cron *owner.Owner) *corev1.Event {
	ev := event.Latest(g.facts.Index.Events(cron.Namespace, cron.UID), func(ev *corev1.Event) bool {
		why, _ := obstacleIn(ev.Reason)
		isOver := ev.Reason == "JobAlreadyActive" && len(cron.Status.Active) == 0
		return (why != "" && !isOver) || ev.Reason == "SuccessfulCreate"
	})
	if ev == nil || ev.Reason == "SuccessfulCreate" || finishtime.Event(ev).Before(cron.Status.LastScheduleTime.Time) {
		return nil
	}
	return ev
}

// obstacleIn reads the reason of an Event in which the CronJob controller says that it has started no Job.
func obstacleIn(reason string) (why, advice string) {
	switch reason {
	case "JobAlreadyActive":
		return "Its runs are being skipped, because an earlier Job is still active and its concurrencyPolicy is Forbid.",
			findTheSlowJob
	case "MissSchedule":
		return "A run was skipped, because it could not be started within startingDeadlineSeconds.",
			"Raise startingDeadlineSeconds, or find out what held the run up."
	case "TooManyMissedTimes":
		return "It has missed more than 100 runs. Only the latest of them is started.",
			"Set startingDeadlineSeconds, and check the control plane's clock."
	case "FailedCreate":
		return "The API server refuses to create its Jobs.", "Check the quota or the policy that the message names."
	case "UnknownTimeZone":
		return "No run is scheduled, because its timeZone is not known.", "Correct the timeZone."
	case "InvalidSchedule", "UnparseableSchedule", "UnParseableCronJobSchedule":
		return "No run is scheduled, because its schedule cannot be used.", "Correct the schedule."
	}
	return "", ""
}
