package words

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
)

// suspension tells an owner that waits in a queue from one that the queue has stopped.
func (g *group) suspension(o *owner.Owner) Diagnosis {
	queue, kind := queueName(o), o.Kind
	d := Diagnosis{Cause: g.facts.QueueStop(o), Healthy: metav1.ConditionFalse}
	stop, stall := &d.Cause, g.stallThatTimedOut(&d.Cause)
	switch {
	case stop.Kind == cause.Preempted:
		d.Summary = sentences("The queue", queue, "preempted the", kind, "to make room for other work,",
			whoseFault(stop.Blame), quote(stop))
		d.Advice = "It will run again once the queue has room. If that happens too often, give it a higher priority."
	case stall != nil:
		d = g.tell(story{lead: stall})
		d.Summary = sentences("The queue", queue, "stopped the",
			kind+", because its Pods did not become ready in time.", d.Summary)
	case stop.Kind != "":
		d.Summary = sentences("The queue", queue, "stopped the", kind+",", whoseFault(stop.Blame), quote(stop))
		d.Advice = "Run kubectl describe on the " + kind + "'s Workload to see whether it will be admitted again."
	case queue == "":
		d.Summary, d.Healthy = "The "+kind+" is suspended, so it gets no Pods until it is resumed.", metav1.ConditionUnknown
	default:
		d.Summary = sentences("The", kind, "is waiting in the queue", queue+", which has not admitted it.")
		d.Advice = "Run kubectl describe on the " + kind + "'s Workload to see what it waits for."
		d.Healthy = metav1.ConditionUnknown
	}
	return d
}

// queueName is empty for an owner that Kueue does not manage. The Job of a JobSet has the name only for its Pods.
func queueName(o *owner.Owner) string {
	name := o.Labels["kueue.x-k8s.io/queue-name"]
	if job := o.Job(); job != nil {
		name = cmp.Or(name, job.Spec.Template.Labels["kueue.x-k8s.io/local-queue-name"])
	}
	if o.Queue != nil {
		name = cmp.Or(name, o.Queue.Spec.QueueName)
	}
	return name
}

// stallThatTimedOut returns the stall that the queue ran out of patience with, or nil.
func (g *group) stallThatTimedOut(stop *cause.Cause) *member {
	if stop.Blame != cause.Unknown || !strings.Contains(stop.Message, "PodsReady") {
		return nil
	}
	past := slices.Concat(g.gone, g.stallsBeforeEnd(g.members))
	return latest(only(past, func(m *member) bool { return m.Cause.Kind.IsStall() && !m.isOnlySlow() }))
}

// AddQueue adds why Kueue does not let the owner run, and returns those sentences. They are empty if Kueue lets it run.
// It reads the Workload's conditions, which outlast its Events, and does not repeat the message of the cause.
func (d *Diagnosis) AddQueue(o *owner.Owner, now time.Time) string {
	w := o.Queue
	evicted, waiting := w.Condition("Evicted", metav1.ConditionTrue), w.Condition("QuotaReserved", metav1.ConditionFalse)
	isAdmitted := evicted == nil && w.Condition("Admitted", metav1.ConditionTrue) != nil
	if w == nil || isAdmitted || w.Condition("Finished", metav1.ConditionTrue) != nil {
		return ""
	}
	var says []string
	if evicted != nil && evicted.Message != d.Cause.Message {
		says = append(says, quoted("Kueue has evicted it with the reason "+evicted.Reason, evicted.Message))
	}
	if waiting != nil && (evicted == nil || waiting.Message != evicted.Message) {
		says = append(says, quoted("Kueue says of its place in the queue "+w.Spec.QueueName, waiting.Message))
		d.adviseOnWaiting(waiting)
	}
	for _, check := range w.Status.AdmissionChecks {
		if check.State != "Ready" && waiting == nil {
			state := "Its admission check " + check.Name + " is " + check.State
			says = append(says, cmp.Or(quoted(state, check.Message), state+"."))
			d.Advice = "Look at the controller of that admission check."
		}
	}
	if again := w.Status.RequeueState.RequeueAt; again.After(now) {
		says = append(says, "Kueue will queue it again at "+clockTime(again.Time)+".")
	}
	d.Summary = sentences(d.Summary, sentences(says...))
	return sentences(says...)
}

// adviseOnWaiting lets a request that can never fit decide, because one message joins the reasons of several resources.
func (d *Diagnosis) adviseOnWaiting(waiting *owner.Condition) {
	says := func(phrase string) bool { return strings.Contains(waiting.Message, phrase) }
	switch {
	case waiting.Reason == "ExceedsMaxQuota", says("insufficient quota"), says("maximum capacity"):
		d.Advice = "It asks for more than the whole quota, so waiting will not help. Request less, or ask for a larger quota."
		d.Healthy = metav1.ConditionFalse
	case says("doesn't exist"):
		d.Advice, d.Healthy = "Correct the label kueue.x-k8s.io/queue-name, or create the queue.", metav1.ConditionFalse
	case d.Cause.Kind != "" && d.Cause.Kind != cause.SchedulingGated: // The advice on that cause matters more.
	case says("insufficient unused quota"):
		d.Advice = "Wait until other work has freed the quota, or give this work a higher priority."
	default:
		d.Advice = "Check the queue and its ClusterQueue for what the message names."
	}
}
