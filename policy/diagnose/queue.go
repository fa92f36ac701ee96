package diagnose

import (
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
	queue := j.job.Labels["kueue.x-k8s.io/queue-name"]
	if stop := j.queueStop(); stop.Kind != "" {
		what, advice := "stopped the Job,", "Run kubectl describe on the Job's Workload to see whether it will be admitted again."
		if stop.Kind == cause.Preempted {
			what, advice = "preempted the Job to make room for other work,", "It will run again once the queue has room. "+
				"If that happens too often, give it a higher priority."
		}
		return Diagnosis{Cause: stop, Summary: sentences("The queue", queue, what, whoseFault(stop.Blame),
			quote(&stop)), Advice: advice, Healthy: metav1.ConditionFalse}
	}
	if queue == "" {
		return Diagnosis{Summary: "The Job is suspended, so it gets no Pods until it is resumed.", Healthy: metav1.ConditionUnknown}
	}
	return Diagnosis{
		Summary: sentences("The Job is waiting in the queue", queue+", which has not admitted it."), Healthy: metav1.ConditionUnknown,
		Advice: "Run kubectl describe on the Job's Workload to see what it waits for.",
	}
}

// queueStop returns the cause that the Job's Pods got when a queue suspended the Job. It is zero if no queue did.
func (j *jobGroup) queueStop() cause.Cause {
	x := finding.Open(j.Evidence).Index
	stop := event.Latest(x.Stops(j.job.Namespace, j.job.UID), func(ev *corev1.Event) bool { return ev.Message != "Not admitted by cluster queue" })
	if stop == nil || event.LastSeenOf(x.Events(j.job.Namespace, j.job.UID), event.WithReason("Started", "Resumed")) > event.LastSeen(stop) {
		return cause.Cause{}
	}
	at := event.LastTime(stop)
	if suspended, _ := condition.OfJob(j.job, batchv1.JobSuspended); suspended.Status == corev1.ConditionTrue && at.Before(&suspended.LastTransitionTime) {
		at = suspended.LastTransitionTime
	}
	return finding.Open(j.Evidence).OfQueueStop(stop, at.Time)
}
