package cause

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// This file says how likely a Pod was to fail on a healthy node. That is how its workload fares on the other nodes.

// trial is one Pod as a test of its node.
type trial struct {
	pod      *corev1.Pod
	began    int64
	failed   bool
	workload *workload
	// saysDeviceFault means that the Pod's output tells of broken hardware.
	saysDeviceFault bool
	// failsAnywhere means that the same index has failed on another node too.
	failsAnywhere bool
	// isFluke means that the Pod failed at once, and that its index has not failed on any other attempt.
	isFluke bool
	// period is set on the first trial of each workload. It tallies the workloads that began at about that time.
	period *period
}

// period has the workloads that began at about the same time.
// One tally counts those whose first Pod failed, and the other those with flukes.
type period struct{ firsts, flukes tally }

// tally counts trials.
type tally struct {
	failed, all int
	// chargedTo is the node against which a failure of this group was last held.
	chargedTo string
}

func (t *tally) hasNoSuccess() bool { return t.failed == t.all }

// rate starts from the prior, which counts as that many trials.
func (t *tally) rate(prior, weight float64) float64 {
	return (float64(t.failed) + prior*weight) / (float64(t.all) + weight)
}

// workload is the Pods of one owner.
// Its family is all that run any build of the same image in its namespace, as the Jobs of one release do.
type workload struct {
	tally
	family *tally
	period *period
	first  *trial
	// failures has the failed trials by their completion index.
	failures map[int32][]*trial
	// deviceFaultsOn has the nodes on which its Pods have told of broken hardware.
	deviceFaultsOn sets.Set[string]
	// flukesOn is the node that has all the workload's flukes, if one does.
	flukesOn string
	// furtherFlukes counts those that were held against that node after the first failure.
	furtherFlukes int
}

// record adds the trial to all its tallies if n is 1, and takes it out of them again if n is -1.
func (t *trial) record(n int) {
	t.workload.add(n, t.failed)
	t.workload.family.add(n, t.failed)
	if t.period != nil {
		t.period.firsts.add(n, t.failed)
		t.period.flukes.add(n, t.workload.flukesOn != "")
	}
}

func (t *tally) add(n int, failed bool) {
	t.all += n
	if failed {
		t.failed += n
	}
}

// expectedFailureRate goes by the workload's own trials, and where it has few, by all workloads of its time. That
// rate is high during an outage, and also for a time whose succeeded Pods have been deleted. Flukes are rare even then.
func (t *trial) expectedFailureRate() float64 {
	const usual = 0.3
	w := t.workload
	rate := w.period.firsts.rate(usual, 2)
	if w.family.hasNoSuccess() {
		rate = w.family.rate(rate, 1)
	}
	rate = w.rate(rate, 1)
	if w.flukesOn == t.pod.Spec.NodeName {
		return min(rate, w.period.flukes.rate(usual, 2))
	}
	return rate
}

// isFirstOfItsKind counts related failures once on each node: those of a workload, and those of a family that has
// succeeded nowhere.
func (t *trial) isFirstOfItsKind() bool {
	related := &t.workload.tally
	if t.workload.family.hasNoSuccess() {
		related = t.workload.family
	}
	isFirst := related.chargedTo != t.pod.Spec.NodeName
	related.chargedTo = t.pod.Spec.NodeName
	return isFirst
}

// countsAsAnotherIndex lets two more indexes of a workload count,
// if they failed on this node alone while others ran elsewhere.
func (t *trial) countsAsAnotherIndex() bool {
	w := t.workload
	if !t.isFluke || w.flukesOn != t.pod.Spec.NodeName || w.all == 0 {
		return false
	}
	const mostFurtherFlukes = 2
	w.furtherFlukes++
	return w.furtherFlukes <= mostFurtherFlukes
}

func (w *workload) meet(t *trial) {
	if w.first == nil || t.compare(w.first) < 0 {
		w.first = t
	}
	if t.saysDeviceFault {
		if w.deviceFaultsOn == nil {
			w.deviceFaultsOn = sets.New[string]()
		}
		w.deviceFaultsOn.Insert(t.pod.Spec.NodeName)
	}
	if t.failed {
		if w.failures == nil {
			w.failures = map[int32][]*trial{}
		}
		index := jobspec.IndexOf(t.pod)
		w.failures[index] = append(w.failures[index], t)
	}
}

// findFlukes compares the failures of each index. A fluke shows even if the attempt that succeeded has been deleted.
func (w *workload) findFlukes() {
	nodesWithFlukes := sets.New[string]()
	for index, failures := range w.failures {
		first, node := failures[0], failures[0].pod.Spec.NodeName
		isOnOtherNode := func(t *trial) bool { return t.pod.Spec.NodeName != node }
		if index != jobspec.NoIndex && slices.ContainsFunc(failures, isOnOtherNode) {
			for _, t := range failures {
				t.failsAnywhere = true
			}
		}
		ranFor := finishtime.Pod(first.pod).Time.Unix() - first.began
		first.isFluke = len(failures) == 1 && ranFor < window.Seconds(window.ProvingNode)
		if first.isFluke {
			nodesWithFlukes.Insert(node)
		}
	}
	if nodesWithFlukes.Len() == 1 {
		w.flukesOn = nodesWithFlukes.UnsortedList()[0]
	}
}

func (t *trial) compare(other *trial) int {
	if t.began != other.began {
		return cmp.Compare(t.began, other.began)
	}
	return cmp.Or(podstate.ByName(t.pod, other.pod),
		podstate.CompareVersions(other.pod.ResourceVersion, t.pod.ResourceVersion))
}
