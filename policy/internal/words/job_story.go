package words

import (
	"cmp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
)

// This file chooses what to tell of a Job.

// story finds what to tell of. If that is a trouble which goes on, it also returns the failure before it.
func (j *jobGroup) story() (_ story, earlier *member) {
	own := only(j.members, func(m *member) bool { return m.Stop == incident.NotStopped })
	past := j.past(own)
	failure, present := j.storyOfFailure(own, past), j.presentTrouble(own, past)
	switch lead := failure.lead; {
	case present == nil:
		return failure, nil
	case lead == nil:
		return story{lead: present}, nil
	case present.is(lead.Pod), present.isOnItsWay(), lead.goesOn():
		return failure, nil
	case lead.Cause.Kind == present.Cause.Kind:
		return story{lead: present}, nil
	}
	return story{lead: present}, failure.lead
}

// past returns the Pods that are gone, and the stalls that a failed Job's Pods had when it ended them.
// It is empty for a Job that shows no sign of a failure.
func (j *jobGroup) past(own []*member) (past []*member) {
	v := &j.verdict
	lacksItsFailedPods := v.Failed > 0 && v.Active == 0
	if v.Outcome == policy.Failed || lacksItsFailedPods || slices.ContainsFunc(own, (*member).hasIncident) {
		past = only(j.gone, func(m *member) bool { return m.Stop == incident.NotStopped })
	}
	if v.Outcome == policy.Failed {
		past = append(past, j.stallsBeforeEnd(only(j.members, func(m *member) bool {
			ranOutOfTime := v.Reason == batchv1.JobReasonDeadlineExceeded && m.Cause.Kind == cause.Deleted
			return m.Stop != incident.NotStopped || ranOutOfTime || (m.is(v.Culprit) && m.Cause.Kind == "")
		}))...)
	}
	return past
}

// storyOfFailure tells of the failure that decided the Job, or else of the first one.
func (j *jobGroup) storyOfFailure(own, past []*member) story {
	decisive := cmp.Or(j.culprit(slices.Concat(own, past)), firstToFail(own), latest(past))
	switch {
	case decisive == nil:
		return story{}
	case decisive.hasIncident():
		return j.storyOf(decisive.Incident)
	}
	return story{lead: decisive}
}

// presentTrouble returns what holds the Job up, or what did when its time ran out. It may return nil.
func (j *jobGroup) presentTrouble(own, past []*member) *member {
	switch {
	case j.verdict.Outcome == policy.Undecided:
		return mostTelling(own)
	case j.verdict.Reason == batchv1.JobReasonDeadlineExceeded:
		return mostTelling(only(slices.Concat(own, past), func(m *member) bool { return m.Cause.Kind.IsStall() }))
	}
	return nil
}

// culprit also finds a Pod that is gone, if the Job's message names it.
func (j *jobGroup) culprit(members []*member) *member {
	for _, m := range members {
		isNamed := m.isGone && strings.Contains(j.verdict.Message, "/"+m.Name+" ")
		if m.Cause.Kind != "" && (m.is(j.verdict.Culprit) || isNamed) {
			return m
		}
	}
	return nil
}

func firstToFail(members []*member) (first *member) {
	for _, m := range members {
		if m.hasIncident() && (first == nil || m.Incident.At.Before(first.Incident.At)) {
			first = m
		}
	}
	return first
}

// latest returns the member whose cause came last. One that has a blame comes before one that has none.
func latest(members []*member) *member {
	if len(members) == 0 {
		return nil
	}
	return slices.MaxFunc(members, func(a, b *member) int {
		return cmp.Or(a.weight()-b.weight(), a.Cause.Since.Compare(b.Cause.Since))
	})
}
