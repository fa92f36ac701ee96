package cause

import (
	"cmp"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// trial is one Pod as a test of its node.
type trial struct {
	pod      *corev1.Pod
	began    int64
	failed   bool
	workload *workload
	// failsAnywhere means that the same index has failed on another node too.
	failsAnywhere, isFluke bool
	// period is set on the first trial of each workload. It tallies the workloads that began at about that time.
	period *period
}

// period has the workloads that began at about the same time. One tally counts those whose first Pod failed, and the other those with flukes.
type period struct{ firsts, flukes tally }

// tally counts trials.
type tally struct {
	failed, all int
	// chargedTo is the first trial of the node against which a failure of this group was last held.
	chargedTo *trial
}

// rate starts from the prior, which counts as that many trials.
func (t *tally) rate(prior, weight float64) float64 {
	return (float64(t.failed) + prior*weight) / (float64(t.all) + weight)
}

// workload is the Pods of one owner. Its family is all that run any build of the same image in its namespace, as the Jobs of one release do.
type workload struct {
	tally
	family   *tally
	period   *period
	first    *trial
	failures []indexFailure
	// flukesOn is the node that has all the workload's flukes, if one does.
	flukesOn string
	// furtherFlukes counts those that were held against that node after the first failure.
	furtherFlukes int
}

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
	if w.family.failed == w.family.all {
		rate = w.family.rate(rate, 1)
	}
	rate = w.rate(rate, 1)
	if w.flukesOn == t.pod.Spec.NodeName {
		return min(rate, w.period.flukes.rate(usual, 2))
	}
	return rate
}

// isFirstOfItsKind counts related failures once on each node: those of a workload, and those of a family that has succeeded nowhere.
func (t *trial) isFirstOfItsKind(node *trial) bool {
	group := &t.workload.tally
	if family := t.workload.family; family.failed == family.all {
		group = family
	}
	isFirst := group.chargedTo != node
	group.chargedTo = node
	return isFirst
}

// countsAsAnotherIndex lets two more indexes of a workload count, if they failed on this node alone while others ran elsewhere.
func (t *trial) countsAsAnotherIndex() bool {
	w := t.workload
	if !t.isFluke || w.flukesOn != t.pod.Spec.NodeName || w.all == 0 {
		return false
	}
	w.furtherFlukes++
	return w.furtherFlukes <= 2
}

func (w *workload) meet(t *trial) {
	if w.first == nil || t.compare(w.first) < 0 {
		w.first = t
	}
	if t.failed {
		w.failures = append(w.failures, indexFailure{jobspec.IndexOf(t.pod), t})
	}
}

type indexFailure struct {
	index int32
	*trial
}

// findFlukes compares the failures of each index. A fluke is a Pod that failed at once, and whose index has
// not failed on any other attempt. It shows even if the attempt that succeeded has been deleted.
func (w *workload) findFlukes() {
	slices.SortFunc(w.failures, func(a, b indexFailure) int { return cmp.Compare(a.index, b.index) })
	var nodes []string
	for rest := w.failures; len(rest) > 0; {
		first := rest[0]
		n := sort.Search(len(rest), func(i int) bool { return rest[i].index > first.index })
		isOnOtherNode := func(f indexFailure) bool { return f.pod.Spec.NodeName != first.pod.Spec.NodeName }
		if first.index != jobspec.NoIndex && slices.ContainsFunc(rest[:n], isOnOtherNode) {
			for _, f := range rest[:n] {
				f.failsAnywhere = true
			}
		}
		first.isFluke = n == 1 && finishtime.Pod(first.pod).Time.Unix()-first.began < window.Seconds(window.ProvingNode)
		if first.isFluke {
			nodes = append(nodes, first.pod.Spec.NodeName)
		}
		rest = rest[n:]
	}
	nodes = slices.Compact(nodes)
	if len(nodes) == 1 {
		w.flukesOn = nodes[0]
	}
}

func (t *trial) compare(other *trial) int {
	if t.began != other.began {
		return cmp.Compare(t.began, other.began)
	}
	return cmp.Or(podstate.ByName(t.pod, other.pod), podstate.CompareVersions(other.pod.ResourceVersion, t.pod.ResourceVersion))
}
