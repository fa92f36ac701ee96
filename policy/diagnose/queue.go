package diagnose

import (
	"cmp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
)

// suspension tells a Job that waits in a queue from one that the queue has stopped.
func (j *jobGroup) suspension() Diagnosis {
	queue := j.queueName()
	if stop := j.queueStop(); stop.Kind == cause.Preempted {
		return Diagnosis{
			Cause: stop, Healthy: metav1.ConditionFalse,
			Summary: sentences("The queue", queue, "preempted the Job to make room for other work,", whoseFault(stop.Blame), quote(&stop)),
			Advice:  "It will run again once the queue has room. If that happens too often, give it a higher priority.",
		}
	} else if stop.Kind != "" {
		return j.tellOfStop(&stop)
	}
	if queue == "" {
		return Diagnosis{Summary: "The Job is suspended, so it gets no Pods until it is resumed.", Healthy: metav1.ConditionUnknown}
	}
	return Diagnosis{
		Summary: sentences("The Job is waiting in the queue", queue+", which has not admitted it."), Healthy: metav1.ConditionUnknown,
		Advice: "Run kubectl describe on the Job's Workload to see what it waits for.",
	}
}

// queueName is empty for a Job that Kueue does not manage. The Job of a JobSet has the name only for its Pods.
func (j *jobGroup) queueName() string {
	return cmp.Or(j.job.Labels["kueue.x-k8s.io/queue-name"], j.job.Spec.Template.Labels["kueue.x-k8s.io/local-queue-name"])
}

// tellOfStop goes back to the stall that the queue ran out of patience with, if there was one.
func (j *jobGroup) tellOfStop(stop *cause.Cause) Diagnosis {
	past, _ := j.goneMembers()
	for _, m := range j.members {
		if before := j.beforeItsEnd(m); before != nil {
			past = append(past, before)
		}
	}
	stall := latest(only(past, func(m *member) bool { return m.Cause.Kind.IsStall() && !m.isOnlySlow() }))
	if stall == nil || stop.Blame != cause.Unknown || !strings.Contains(stop.Message, "PodsReady") {
		return Diagnosis{
			Cause: *stop, Summary: sentences("The queue", j.queueName(), "stopped the Job,", whoseFault(stop.Blame), quote(stop)),
			Advice: "Run kubectl describe on the Job's Workload to see whether it will be admitted again.", Healthy: metav1.ConditionFalse,
		}
	}
	d := j.tell(story{lead: stall})
	d.Summary = sentences("The queue", j.queueName(), "stopped the Job, because its Pods did not become ready in time.", d.Summary)
	return d
}

// queueStop returns the cause that the Job's Pods got when a queue suspended the Job. It is zero if no queue did.
func (j *jobGroup) queueStop() cause.Cause {
	x := finding.Open(j.Evidence).Index
	stop := event.Latest(slices.Concat(x.Stops(j.job.Namespace, j.job.UID), x.StopsOfOwners(j.job)), func(ev *corev1.Event) bool {
		return ev.Message != "Not admitted by cluster queue"
	})
	if stop == nil || event.LastSeenOf(x.Events(j.job.Namespace, j.job.UID), event.WithReason("Started", "Resumed")) > event.LastSeen(stop) {
		return cause.Cause{}
	}
	at := event.LastTime(stop)
	if suspended, _ := condition.OfJob(j.job, batchv1.JobSuspended); suspended.Status == corev1.ConditionTrue && at.Before(&suspended.LastTransitionTime) {
		at = suspended.LastTransitionTime
	}
	return finding.Open(j.Evidence).OfQueueStop(stop, at.Time)
}
