package judge

import (
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/memory"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// Stall is what the pending rules make of an active Pod.
type Stall struct {
	// Action is None, Wait, MarkPendingFailed or Unmark.
	Action Action
	Rule   Rule
	// Cause has the blame and the start that the rule went by.
	Cause cause.Cause
	// Due is when a Wait ends.
	Due time.Time
}

// IsPending reports whether the Pod has yet to start.
func IsPending(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodPending || pod.Status.Phase == ""
}

// Stall applies the pending rules to an active Pod with cause c.
func (j *Judge) Stall(pod *corev1.Pod, c cause.Cause) Stall {
	if len(j.Rules.Pending) == 0 {
		return Stall{Action: None, Cause: c}
	}
	if mark, marked := markOn(pod); marked {
		return j.markedStall(pod, c, &mark)
	}
	if !IsPending(pod) || !j.times(c.Kind) || j.endsItsPods() {
		return Stall{Action: None, Cause: c}
	}
	timed := c
	if j.Remembers {
		timed.Since, timed.Blame = j.sighting(memory.StallKey(pod, c.Kind, c.Container), c.Blame)
		if c.Since.After(timed.Since) { // the Pod shows that this stall is newer than the one seen
			timed.Since = c.Since
		}
	} else if c.Since.IsZero() {
		timed.Since = j.Now
	}
	rule, found := j.pendingRule(&timed)
	if !found {
		return Stall{Action: None, Cause: c}
	}
	if due := timed.Since.Add(j.Rules.Pending[rule.Index].After); j.Now.Before(due) {
		return Stall{Action: Wait, Rule: rule, Cause: timed, Due: due}
	}
	return Stall{Action: MarkPendingFailed, Rule: rule, Cause: timed}
}

// markedStall needs no clock: the mark proves that the time was served.
func (j *Judge) markedStall(pod *corev1.Pod, c cause.Cause, mark *corev1.PodCondition) Stall {
	newerThanMark := !mark.LastTransitionTime.IsZero() && c.Since.After(mark.LastTransitionTime.Time)
	if IsPending(pod) && string(c.Kind) == mark.Reason && !newerThanMark && !j.endsItsPods() {
		givenUp := c
		givenUp.Blame = blameOn(mark, c.Blame)
		if rule, found := j.pendingRule(&givenUp); found {
			return Stall{Action: MarkPendingFailed, Rule: rule, Cause: givenUp}
		}
	}
	return Stall{Action: Unmark, Cause: c}
}

// Sighting appends what Memory should keep of an active Pod with cause c, if anything.
func (j *Judge) Sighting(pod *corev1.Pod, c *cause.Cause, into []memory.Stall) []memory.Stall {
	if !IsPending(pod) {
		return into
	}
	if c.Kind == cause.Starting {
		// Between two crashes a container runs, and the loop has not passed until it succeeds.
		key := memory.StallKey(pod, cause.CrashLoop, c.Container)
		if since, blame, seen := j.Memory.Stall(key); seen {
			into = append(into, memory.NewStall(key, since, blame))
		}
	}
	if !j.times(c.Kind) {
		return into
	}
	key := memory.StallKey(pod, c.Kind, c.Container)
	since, blame := j.sighting(key, c.Blame)
	return append(into, memory.NewStall(key, since, blame))
}

// sighting keeps the last known blame, as a back-off message may not repeat the pull's error.
func (j *Judge) sighting(key memory.Key, shown cause.Blame) (since time.Time, blame cause.Blame) {
	since, blame, seen := j.Memory.Stall(key)
	if !seen {
		return j.Now, shown
	}
	if shown != cause.Unknown {
		blame = shown
	}
	return since, blame
}

func (j *Judge) times(kind cause.Kind) bool {
	return slices.ContainsFunc(j.Rules.Pending, func(rule PendingRule) bool { return slices.Contains(rule.Causes, kind) })
}

func (j *Judge) pendingRule(c *cause.Cause) (_ Rule, found bool) {
	for i := range j.Rules.Pending {
		if rule := &j.Rules.Pending[i]; allows(rule.Causes, c.Kind) && allows(rule.Blame, c.Blame) && allows(rule.Containers, c.Container) {
			return Rule{PendingRules, i, rule.Name}, true
		}
	}
	return Rule{}, false
}

// endsItsPods is true of a suspended or decided Job, whose Pods are about to be
// deleted anyway. Giving up on one first could only add a failure.
func (j *Judge) endsItsPods() bool {
	return j.Spec.Suspended || condition.JobHas(j.job, batchv1.JobSuccessCriteriaMet) || condition.JobHas(j.job, batchv1.JobFailureTarget)
}
