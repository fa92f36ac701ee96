package owner

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/cron"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Outcome returns the result that the owner's status tells, and the facts that decide it. The outcome
// is empty if the status has no say, as for an unknown kind with no phase and no conditions.
func (o *Owner) Outcome() (_ policy.Outcome, because string) {
	k, isKnown := o.kind()
	s := &o.Status
	isSilent := !isKnown && s.Phase == "" && s.State.Phase == "" && len(s.Conditions) == 0
	switch {
	case !o.IsGiven, isSilent, k.succeeded == nil:
		return "", ""
	case s.ObservedGeneration > 0 && s.ObservedGeneration < o.Generation:
		return policy.Undecided, "its status is older than its spec"
	}
	facts := sets.New(o.stateFields()...).Insert(fmt.Sprint("conditions=", len(s.Conditions)))
	for _, c := range s.Conditions {
		facts.Insert(c.Type+"="+c.Status, c.Type+".reason="+c.Reason)
	}
	if because := firstThatHolds(k.failed, facts); because != "" {
		return policy.Failed, because
	}
	if because := firstThatHolds(k.goesOn, facts); because != "" {
		return policy.Undecided, because
	}
	if because := firstThatHolds(k.succeeded, facts); because != "" {
		return policy.Succeeded, because
	}
	return policy.Undecided, strings.Join(o.stateFields(), " ")
}

// EndedAt returns when the owner's status got its outcome. It is zero if there is none, or if the status does not say.
func (o *Owner) EndedAt() (at time.Time) {
	if outcome, _ := o.Outcome(); outcome != policy.Failed && outcome != policy.Succeeded {
		return at
	}
	for _, c := range o.Status.Conditions {
		at = podstate.Later(at, c.LastTransitionTime.Time)
	}
	return cmp.Or(o.Status.CompletionTime.Time, o.Status.EndTime.Time, o.Status.FinishedAt.Time, at)
}

func firstThatHolds(alternatives []string, facts sets.Set[string]) string {
	for _, alternative := range alternatives {
		if facts.HasAll(strings.Fields(alternative)...) {
			return alternative
		}
	}
	return ""
}

// stateFields returns the status's own words for its state, as the table writes them.
func (o *Owner) stateFields() (fields []string) {
	s := &o.Status
	for _, field := range [...]struct{ name, value string }{
		{"phase", cmp.Or(s.Phase, s.State.Phase)}, {"state", s.ApplicationState.State},
		{"jobDeploymentStatus", s.JobDeploymentStatus}, {"jobStatus", s.JobStatus}, {"action", s.Action},
	} {
		if field.value != "" {
			fields = append(fields, field.name+"="+field.value)
		}
	}
	return fields
}

// Message returns what the owner's status says about a failure or a wait. It is empty if the status says nothing.
func (o *Owner) Message() string {
	s := &o.Status
	if own := cmp.Or(s.Message, s.State.Message, s.ApplicationState.ErrorMessage); own != "" {
		return own
	}
	for _, troubled := range [...]struct {
		conditionType string
		status        metav1.ConditionStatus
	}{
		{"Failed", metav1.ConditionTrue}, {"Error", metav1.ConditionTrue}, {"Aborted", metav1.ConditionTrue},
		{"Finished", metav1.ConditionTrue}, {"Succeeded", metav1.ConditionFalse}, {"Restarting", metav1.ConditionTrue},
		{"Healthy", metav1.ConditionFalse}, {"Created", metav1.ConditionFalse}, {"Ready", metav1.ConditionFalse},
		{"Available", metav1.ConditionFalse}, {"Succeeded", metav1.ConditionUnknown},
	} {
		if c := o.Condition(troubled.conditionType, troubled.status); c != nil && c.Message != "" {
			return c.Message
		}
	}
	return ""
}

// LatestRun returns the newest part of a schedule. It is nil if there is none, or if the status shows a later run.
func (o *Owner) LatestRun() *Owner {
	if len(o.Parts) == 0 {
		return nil
	}
	latest := o.Parts[len(o.Parts)-1]
	if latest.IsGiven && latest.CreationTimestamp.Time.Before(o.Status.LastScheduleTime.Time) {
		return nil
	}
	return latest
}

// NextRunDueBy returns a time by which a CronJob must have started its next run. It is zero if that is not known.
func (o *Owner) NextRunDueBy() time.Time {
	last := o.Status.LastScheduleTime.Time
	if last.IsZero() && o.CreationTimestamp.IsZero() {
		return time.Time{}
	}
	return cron.DueBy(o.Spec.Schedule, cmp.Or(last, o.CreationTimestamp.Time), !last.IsZero())
}

// OutcomeOfMissingRun goes by a CronJob's status. A history limit of zero removes each Job as soon as it has ended.
func (o *Owner) OutcomeOfMissingRun() policy.Outcome {
	switch s := &o.Status; {
	case s.LastScheduleTime.IsZero(), len(s.Active) > 0:
		return policy.Undecided
	case s.LastSuccessfulTime.Before(s.LastScheduleTime.Time):
		return policy.Failed
	}
	return policy.Succeeded
}

// AttemptOf returns the attempt that a JobSet or a Training has put in the labels of a Job or a Pod, or else zero.
func AttemptOf(labels map[string]string) int32 {
	attempt, _ := strconv.ParseInt(cmp.Or(labels[jobSetAttempt], labels[trainingAttempt]), 10, 32)
	return int32(attempt)
}

// Restarts returns how often the owner has restarted all its Pods.
// The labels tell that even if the owner was not given.
func (o *Owner) Restarts() int32 {
	restarts := max(o.Status.Restarts, o.Status.Gang.Attempt, AttemptOf(o.Labels))
	for _, pod := range o.Pods {
		restarts = max(restarts, AttemptOf(pod.Labels))
	}
	for _, part := range o.Parts {
		restarts = max(restarts, part.Restarts())
	}
	return restarts
}
