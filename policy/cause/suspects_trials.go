package cause

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// trial is one Pod as a test of its node.
type trial struct {
	pod      *corev1.Pod
	began    int64
	failed   bool
	workload *workload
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

// workload is the Pods of one owner. Its family is all that run the same image in its namespace, as the Jobs of one release do.
type workload struct {
	tally
	family   *tally
	period   *period
	first    *trial
	failures []indexFailure
	flukesOn string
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
	if t.all += n; failed {
		t.failed += n
	}
}

// expectedFailureRate goes by the workload's own trials, and where it has few, by all workloads of its time. That
// rate is high during an outage, and also for a time whose succeeded Pods have been deleted.
func (t *trial) expectedFailureRate() float64 {
	const usual = 0.3
	w := t.workload
	rate := w.period.firsts.rate(usual, 2)
	if w.family.failed == w.family.all {
		rate = w.family.rate(rate, 1)
	}
	if rate = w.rate(rate, 1); w.flukesOn == t.pod.Spec.NodeName {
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

// trialsByNode returns each node's trials in the order that they began, with all of them recorded.
func (e Evidence) trialsByNode(pods []*corev1.Pod) map[string][]trial {
	var latest int64
	byNode, workloads := map[string][]trial{}, make(map[types.UID]*workload, len(pods)/8)
	for _, pod := range pods {
		if pod == nil || pod.Spec.NodeName == "" {
			continue
		}
		t := trial{pod: pod, began: pod.CreationTimestamp.Unix()}
		if pod.Status.StartTime != nil {
			t.began = pod.Status.StartTime.Unix()
		}
		latest = max(latest, t.began)
		var isTrial bool
		if t.failed, isTrial = e.outcome(pod); isTrial {
			key := workloadKey(pod)
			if t.workload = workloads[key]; t.workload == nil {
				t.workload = &workload{}
				workloads[key] = t.workload
			}
			byNode[pod.Spec.NodeName] = append(byNode[pod.Spec.NodeName], t)
		}
	}
	for node, trials := range byNode {
		trials = slices.DeleteFunc(trials, func(t trial) bool {
			return !t.failed && t.began > latest-provenAfterSeconds && t.pod.Status.Phase == corev1.PodRunning
		})
		slices.SortFunc(trials, func(a, b trial) int { return a.compare(&b) })
		trials = slices.CompactFunc(trials, func(a, b trial) bool { return a.began == b.began && podstate.ByName(a.pod, b.pod) == 0 })
		for i := range trials {
			trials[i].workload.meet(&trials[i])
		}
		byNode[node] = trials
	}
	group(workloads)
	for _, trials := range byNode {
		for i := range trials {
			trials[i].record(+1)
		}
	}
	return byNode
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

// findFlukes notes the node that has all the workload's flukes, if one does. A fluke is a Pod that failed at once, and whose
// index has not failed on any other attempt. It shows even if the attempt that succeeded has been deleted.
func (w *workload) findFlukes() {
	slices.SortFunc(w.failures, func(a, b indexFailure) int { return cmp.Compare(a.index, b.index) })
	for i, f := range w.failures {
		isRepeated := i > 0 && w.failures[i-1].index == f.index || i+1 < len(w.failures) && w.failures[i+1].index == f.index
		if isRepeated || finishtime.Pod(f.pod).Time.Unix()-f.began >= provenAfterSeconds {
			continue
		}
		if w.flukesOn != "" && w.flukesOn != f.pod.Spec.NodeName {
			w.flukesOn = ""
			return
		}
		w.flukesOn = f.pod.Spec.NodeName
	}
}

const provenAfterSeconds = 90

func (t *trial) compare(other *trial) int {
	if t.began != other.began {
		return cmp.Compare(t.began, other.began)
	}
	return cmp.Or(podstate.ByName(t.pod, other.pod), podstate.CompareVersions(other.pod.ResourceVersion, t.pod.ResourceVersion))
}

// group gives each workload its family and its period.
func group(workloads map[types.UID]*workload) {
	const periodSeconds = 600
	families, periods := map[[2]string]*tally{}, map[int64]*period{}
	for _, w := range workloads {
		if w.first == nil {
			continue
		}
		family := [2]string{w.first.pod.Namespace}
		if containers := w.first.pod.Spec.Containers; len(containers) > 0 {
			family[1] = containers[0].Image
		}
		w.family, w.period = tallyOf(families, family), tallyOf(periods, w.first.began/periodSeconds)
		w.first.period = w.period
		w.findFlukes()
	}
}

func tallyOf[K comparable, T tally | period](tallies map[K]*T, key K) *T {
	t := tallies[key]
	if t == nil {
		t = new(T)
		tallies[key] = t
	}
	return t
}

func workloadKey(pod *corev1.Pod) types.UID {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		return cmp.Or(owner.UID, types.UID(owner.Name))
	}
	return cmp.Or(pod.UID, types.UID(pod.Name))
}

// outcome leaves out what says nothing about the node's health, such as a preemption or an image that does not exist.
func (e Evidence) outcome(pod *corev1.Pod) (failed, isTrial bool) {
	if pod.Status.Phase == corev1.PodSucceeded {
		return false, true
	}
	switch c := e.Of(pod); c.Kind {
	case "":
		return false, pod.Status.Phase == corev1.PodRunning
	case ExitCode, CrashLoop, ProbeFailed, Unexplained, NodeFault:
		return true, true
	case StartError, RuntimeError, ImagePull, ConfigError, AdmissionRejected:
		return true, c.Blame != Workload
	case SandboxNotReady:
		return true, c.Blame == Infrastructure
	default:
		return false, false
	}
}
