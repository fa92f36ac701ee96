package cause

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
)

// Suspect is a node on which Pods fail far more often than the same workloads do elsewhere.
type Suspect struct {
	Node string
	// Failed and Succeeded count the Pods that were started on it from Since on.
	// A Pod that has run for a while counts as succeeded.
	Failed, Succeeded int
	Since             time.Time
	// Message says the same in a sentence.
	Message string
}

// The score of a node is a sum of log-likelihood ratios. It asks whether each Pod's outcome is better explained by a
// node that fails nearly everything, or by how that Pod's workload fares on other nodes.
const (
	failureRateOfABadNode = 0.97
	suspectScore          = 10
	// A cap on the score lets a few successes clear a node, however long it had been failing.
	highestScore = 13
	// No workload is taken to fail less often than this, so that a few failures never suffice.
	lowestFailureRate = 0.08
)

// Suspects returns the nodes that fail whatever runs on them, with the worst first. It finds those that report
// themselves as healthy too. Give it the Pods of many Jobs, running and succeeded ones included.
//
// It is a suspicion, and never changes a blame. A node must have failed at least three workloads. One broken workload
// cannot frame the node that its retries land on, nor can a gang the node that most of its Pods share. A node
// that fails only some of its Pods is mostly missed, unless three workloads report a DeviceFault there.
// The time that it takes is linear in the number of Pods.
func (e Evidence) Suspects(pods []*corev1.Pod) []Suspect {
	type scored struct {
		Suspect
		score float64
	}
	var found []scored
	for node, trials := range e.trialsByNode(pods) {
		if suspect, score := examine(node, trials); score >= suspectScore {
			found = append(found, scored{suspect, score})
		} else if suspect, isReported := examineDevices(node, trials); isReported {
			found = append(found, scored{suspect, suspectScore})
		}
	}
	slices.SortFunc(found, func(a, b scored) int {
		return cmp.Or(cmp.Compare(b.Failed-b.Succeeded, a.Failed-a.Succeeded),
			cmp.Compare(b.score, a.score), cmp.Compare(a.Node, b.Node))
	})
	var suspects []Suspect
	for _, s := range found {
		suspects = append(suspects, s.Suspect)
	}
	return suspects
}

// examineDevices finds a node of which several workloads say that a device is broken. Its other devices may work well.
// As many Pods that began after the last such report, and did not fail, clear the node.
func examineDevices(node string, trials []trial) (s Suspect, isReported bool) {
	reporters, wellSince := sets.New[string](), 0
	for i := range trials {
		switch t := &trials[i]; {
		// A workload that says so of every node proves nothing.
		case t.saysDeviceFault && len(t.workload.deviceFaultsOn) < finding.FewestWorkloads:
			if s.Failed == 0 {
				s = Suspect{Node: node, Since: time.Unix(t.began, 0).UTC()}
			}
			s.Failed, wellSince = s.Failed+1, 0
			reporters.Insert(cmp.Or(t.pod.Labels["jobset.sigs.k8s.io/jobset-name"], string(workloadKey(t.pod))))
		case !t.failed && signal.GPU.IsHeldBy(t.pod):
			s.Succeeded, wellSince = s.Succeeded+1, wellSince+1
		}
	}
	if len(reporters) < finding.FewestWorkloads || wellSince >= finding.FewestWorkloads {
		return Suspect{}, false
	}
	s.Message = fmt.Sprintf("Node %s has failed %d Pods, of %d workloads, that all report a broken device.",
		node, s.Failed, len(reporters))
	return s, true
}

// examine goes through a node's trials in the order that they began. The score starts again whenever it falls to zero.
func examine(node string, trials []trial) (s Suspect, score float64) {
	for i := range trials {
		trials[i].record(-1) // What remains is how each workload fares elsewhere.
	}
	workloads := 0
	for i := range trials {
		t := &trials[i]
		if score == 0 {
			s, workloads = Suspect{Node: node, Since: time.Unix(t.began, 0).UTC()}, 0
		}
		rate := min(max(t.expectedFailureRate(), lowestFailureRate), failureRateOfABadNode)
		if !t.failed {
			s.Succeeded++
			score = max(score+math.Log((1-failureRateOfABadNode)/(1-rate)), 0)
			continue
		}
		s.Failed++
		switch {
		case t.failsAnywhere:
			continue
		case t.isFirstOfItsKind():
			workloads++
		case !t.countsAsAnotherIndex():
			continue
		}
		score = min(score+math.Log(failureRateOfABadNode/rate), highestScore)
	}
	for i := range trials {
		trials[i].record(+1)
	}
	if workloads < finding.FewestWorkloads {
		return s, 0
	}
	s.Message = fmt.Sprintf(
		"Node %s has failed %d of its last %d Pods, of at least %d workloads. That is far more than other nodes do.",
		node, s.Failed, s.Failed+s.Succeeded, workloads)
	return s, score
}
