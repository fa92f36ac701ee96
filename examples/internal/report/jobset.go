package report

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
)

// The labels that a JobSet gives its Jobs and their Pods.
const (
	jobSetName    = "jobset.sigs.k8s.io/jobset-name"
	jobSetUID     = "jobset.sigs.k8s.io/jobset-uid"
	jobSetAttempt = "jobset.sigs.k8s.io/restart-attempt"
)

var firstFailedJob = regexp.MustCompile(`\(first failed job: ([^)]+)\)`)

// attemptOf is zero for an object that belongs to no JobSet.
func attemptOf(object metav1.Object) int {
	attempt, _ := strconv.ParseInt(object.GetLabels()[jobSetAttempt], 10, 32)
	return int(attempt)
}

// stateOfJobSet also sets the restarts and the Job that failed first. The labels and the Events tell those even if the JobSet is not in the input.
func (j *judge) stateOfJobSet(g *groupReport) string {
	set := cmp.Or(g.owner, &dump.Owner{})
	about := metav1.ObjectMeta{Namespace: cmp.Or(set.Namespace, g.Namespace), UID: set.UID}
	g.Restarts = set.Status.Restarts
	for _, job := range g.jobs {
		g.Restarts, about.UID = max(g.Restarts, int32(attemptOf(job.job))), cmp.Or(about.UID, ownerOf(job.job).UID)
	}
	var messages []string
	for _, c := range set.Status.Conditions {
		if c.Status == string(metav1.ConditionTrue) {
			messages = append(messages, c.Message)
		}
	}
	for _, ev := range j.eventsAbout(&about) {
		messages = append(messages, ev.Message)
	}
	var restarts, culprit string
	if allowed := set.Spec.FailurePolicy.MaxRestarts; g.Restarts > 0 {
		restarts = "It has restarted " + count(g.Restarts, "time") + "."
		if g.owner != nil {
			restarts = fmt.Sprintf("It has restarted %s, and its maxRestarts is %d.", count(g.Restarts, "time"), allowed)
		}
	}
	if name := firstFailedJob.FindStringSubmatch(strings.Join(messages, " ")); name != nil {
		g.FirstFailedJob = display.Printable(name[1])
		culprit = "In its last failure, the Job " + g.FirstFailedJob + " failed first."
	}
	return sentences(conditionOfJobSet(g.owner), restarts, culprit)
}

func conditionOfJobSet(set *dump.Owner) string {
	switch failed := set.Condition("Failed", metav1.ConditionTrue); {
	case set == nil:
		return ""
	case failed != nil:
		return "The JobSet has failed" + strings.TrimSuffix(" with the reason "+failed.Reason, " with the reason ") + "."
	case set.Condition("Completed", metav1.ConditionTrue) != nil:
		return "The JobSet has succeeded."
	case isSuspended(set):
		return "The JobSet is suspended."
	case set.Condition("RestartingJobSet", metav1.ConditionTrue) != nil:
		return "The JobSet is restarting."
	}
	return "The JobSet goes on."
}
