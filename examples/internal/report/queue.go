package report

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
)

// queueWait is why Kueue does not let a workload run, and what to try. It is zero if Kueue does.
type queueWait struct{ says, advice string }

// indexWorkloads has Kueue's Workloads by the UID of what they stand for. That may be several Pods.
func indexWorkloads(owners []*dump.Owner) map[types.UID]*dump.Owner {
	index := map[types.UID]*dump.Owner{}
	for _, w := range owners {
		if !w.IsWorkload() || w.Condition("Finished", metav1.ConditionTrue) != nil {
			continue
		}
		index[w.UID] = w
		for _, ref := range w.OwnerReferences {
			index[ref.UID] = w
		}
	}
	delete(index, "")
	return index
}

// queueOf reads the Workload's conditions, which outlast its Events. It does not repeat the message that has been told already.
func (j *judge) queueOf(uid types.UID, told string) queueWait {
	w := j.workloadOf[uid]
	evicted, waiting := w.Condition("Evicted", metav1.ConditionTrue), w.Condition("QuotaReserved", metav1.ConditionFalse)
	if w == nil || evicted == nil && w.Condition("Admitted", metav1.ConditionTrue) != nil {
		return queueWait{}
	}
	quote := func(message string) string { return strings.TrimRight(display.Short(message, maxMessage), ". ") + "." }
	var says []string
	var advice string
	if evicted != nil && display.Printable(evicted.Message) != told {
		says = append(says, "Kueue has evicted it with the reason "+evicted.Reason+":", quote(evicted.Message))
	}
	if waiting != nil && (evicted == nil || waiting.Message != evicted.Message) {
		says, advice = append(says, "Kueue says of its place in the queue "+w.Spec.QueueName+":", quote(waiting.Message)), adviceOnWaiting(waiting.Message)
	}
	for _, check := range w.Status.AdmissionChecks {
		if check.State != "Ready" && waiting == nil {
			says = append(says, "Its admission check "+check.Name+" is "+quote(strings.TrimSuffix(check.State+": "+check.Message, ": ")))
			advice = "Look at the controller of that admission check."
		}
	}
	if again := w.Status.RequeueState.RequeueAt; again.After(j.now) {
		says = append(says, "Kueue will queue it again at "+clock(again.Time, j.now)+".")
	}
	return queueWait{sentences(says...), advice}
}

func adviceOnWaiting(message string) string {
	switch {
	case strings.Contains(message, "insufficient unused quota"):
		return "Wait until other work has freed the quota, or give this work a higher priority."
	case strings.Contains(message, "insufficient quota"):
		return "It asks for more than the whole quota, so waiting will not help. Request less, or ask for a larger quota."
	case strings.Contains(message, "doesn't exist"):
		return "Correct the label kueue.x-k8s.io/queue-name, or create the queue."
	}
	return "Check the queue and its ClusterQueue for what the message names."
}
