package gang_test

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"
)

type cost string

const counted, free, nothing cost = "counted", "free", "nothing"

// fault is what ends an attempt. Its steps happen to the victim V, so many seconds after the fault.
type fault struct {
	name  string
	cost  cost
	steps []timed
	// peersEndAt is when the other Pods begin to exit. They exit with 1, unless they checkpoint.
	peersEndAt      int
	peersCheckpoint bool
	// harmsNode means that the victim's node may be blamed. needsGPU means that the victim holds one.
	harmsNode, needsGPU bool
}

type timed struct {
	after int
	step  string
}

const (
	pressure = "The_node_was_low_on_resource:_memory."
	// atCreation is the time of a step that happens as the Pod is created, and never that of peers which do not exit.
	atCreation, never = -1, 99999
	// private stands in each log and in no termination message.
	private = "patient 4711"
)

var faults = []fault{
	{name: "a suspension", cost: nothing, peersEndAt: never, steps: []timed{{0, "suspend"}, {400, "resume"}}},
	{name: "an edit", cost: nothing, peersEndAt: never, steps: []timed{{0, "edit"}}},
	{name: "an edit at once", cost: nothing, peersEndAt: never, steps: []timed{{atCreation, "edit"}}},
	{name: "a bug", cost: counted, steps: []timed{{0, "print KeyError: 'lr'"}, {0, "V exit=3"}}},
	{name: "a bug, then a drain", cost: counted, steps: []timed{{0, "V exit=3"}, {20, "V " + drained}, {21, "-V"}}},
	{name: "a bug, then a suspension", cost: counted, peersEndAt: never, steps: []timed{
		{0, "V exit=3"}, {9, "suspend"}, {900, "resume"},
	}},
	{name: "an OOM kill", cost: counted, steps: []timed{{0, "V oom"}}},
	{name: "a hang", cost: counted, peersEndAt: 600},
	{name: "a forced delete", cost: counted, steps: []timed{{0, "-V"}}},
	{name: "a delete, and all checkpoint", cost: counted, peersCheckpoint: true, steps: []timed{
		{0, "V deleted grace=30"}, {8, "V succeeded"}, {9, "V deleted grace=0"}, {40, "-V"},
	}},
	{name: "a preemption", cost: free, steps: []timed{
		{0, "V preempted"}, {0, "event Preempted of=V"}, {10, "V exit=143"}, {12, "-V"},
	}},
	{name: "a drain answered at once", cost: free, steps: []timed{{0, "V " + drained}, {0, "V exit=143"}, {30, "-V"}}},
	{name: "a drain answered with 0", cost: free, peersEndAt: 10, steps: []timed{
		{0, "V " + drained}, {10, "V succeeded"}, {12, "-V"},
	}},
	{name: "a drain, and all checkpoint", cost: free, peersCheckpoint: true, steps: []timed{
		{0, "V " + drained}, {8, "V succeeded"}, {40, "-V"},
	}},
	{name: "an eviction", cost: free, harmsNode: true, steps: []timed{
		{0, "event Evicted of=V | The node was low on resource: memory."}, {25, "V exit=137 reason=Evicted:" + pressure},
	}},
	{name: "a shutdown", cost: free, harmsNode: true, steps: []timed{{25, "V succeeded reason=Terminated"}}},
	{name: "a lost node", cost: free, harmsNode: true, steps: []timed{
		{0, "stick"}, {45, "node silent"}, {345, "V deleted true=DisruptionTarget:DeletionByTaintManager"},
	}},
	{name: "a deleted Node", cost: free, harmsNode: true, steps: []timed{
		{0, "stick"}, {30, "-node"}, {90, "V true=DisruptionTarget:DeletionByPodGC phase=Failed"}, {90, "-V"},
	}},
	{name: "a reboot", cost: free, harmsNode: true, steps: []timed{{35, "V ended=255:Unknown"}}},
	{name: "a failed GPU", cost: free, harmsNode: true, needsGPU: true, peersEndAt: 2, steps: []timed{
		{2, "V exit"}, {15, "event XIDError node=N | XID=79"},
	}},
	{name: "a failed GPU, and the Pod is gone", cost: free,
		harmsNode: true, needsGPU: true, peersEndAt: 12, steps: []timed{
			{0, "node ready true=XIDError:XID=79"}, {10, "event Unhealthy of=V in=main | Liveness probe failed: timeout"},
			{10, "event Killing of=V in=main | Container main failed liveness probe"}, {10, "-V"},
		}},
	{name: "a GPU that only the log reports", cost: counted, harmsNode: true, needsGPU: true, steps: []timed{
		{0, "print RuntimeError: CUDA error: uncorrectable ECC error encountered"}, {19, "V exit"},
	}},
	{name: "a hang on a GPU, beyond killing", cost: free, harmsNode: true, needsGPU: true, peersEndAt: 600, steps: []timed{
		{0, "stick"}, {0, "V device=d:Unhealthy"},
	}},
	{name: "a pull that fails on one node", cost: free, harmsNode: true, peersEndAt: 100, steps: []timed{
		{atCreation, "V " + outage + " phase=Pending"},
	}},
	{name: "no room until a peer ends", cost: nothing, peersEndAt: 300, steps: []timed{
		{atCreation, "unplace"}, {302, "place"},
	}},
}

// scenario is all that is drawn, so that the same story can be played again under other names.
type scenario struct {
	size int
	// hasLauncher means that rank 0 leads and has no GPU. The workers then never finish by themselves.
	hasLauncher bool
	// output is how much the operator learns of what the ranks print: nothing, their termination messages, or their logs.
	output string
	// hasRuleOnExitCodes makes the gang wait for the exit code of a deleted Pod.
	hasRuleOnExitCodes bool
	// hasFinalizer keeps a Pod that has ended until its attempt is over. Only such an operator is away at random.
	hasFinalizer bool
	cacheLag     int
	// troubles has one fault for each attempt but the last.
	troubles []trouble
	// seed gives the skew of each clock, the lag of each peer, and the operator's crashes.
	seed uint64
	// awayFor is how long the operator is away when each fault begins.
	awayFor int
	// isRenamed turns the order of the Pods' names round.
	isRenamed bool
}

type trouble struct {
	*fault
	victim, begins int
	losesEvents    bool
}

// drawScenario takes a function that picks a number below its argument,
// so that both rapid and a plain generator can draw.
func drawScenario(pick func(int) int, kinds ...*fault) scenario {
	s := scenario{
		size: []int{2, 3, 4, 4, 5, 6, 8, 64}[pick(8)], hasLauncher: pick(2) == 1,
		output: []string{"logs", "messages", "nothing"}[pick(3)], hasRuleOnExitCodes: pick(4) == 3,
		hasFinalizer: pick(2) == 1, cacheLag: []int{0, 0, 1, 4}[pick(4)], seed: uint64(pick(math.MaxInt32)),
	}
	for _, kind := range kinds {
		t := trouble{fault: kind, victim: pick(s.size), begins: 200 + pick(700), losesEvents: pick(10) == 9}
		if kind.needsGPU && !s.hasGPU(t.victim) {
			t.victim = 1
		}
		s.troubles = append(s.troubles, t)
	}
	return s
}

func scenarios() *rapid.Generator[scenario] {
	return rapid.Custom(func(t *rapid.T) scenario {
		// rapid prefers small numbers, and the remainder spreads them out again.
		pick := func(n int) int { return int(rapid.Uint32().Draw(t, "pick")) % n }
		var kinds []*fault
		for range rapid.IntRange(1, 5).Draw(t, "attempts that fail") {
			kinds = append(kinds, &faults[pick(len(faults))])
		}
		return drawScenario(pick, kinds...)
	})
}

// The roles are a launcher, workers, and in a larger gang one evaluator, which is last and has no GPU either.
func (s *scenario) isLauncher(rank int) bool { return s.hasLauncher && rank == 0 }
func (s *scenario) hasGPU(rank int) bool {
	return !s.isLauncher(rank) && (s.size < 4 || rank < s.size-1)
}

func (s *scenario) specOf(rank int) corev1.PodSpec {
	limits, grace := corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("512Mi")}, int64(30)
	if s.hasGPU(rank) {
		limits, grace = corev1.ResourceList{
			corev1.ResourceMemory: resource.MustParse("64Gi"), "nvidia.com/gpu": resource.MustParse("8"),
		}, 120
	}
	return corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever, TerminationGracePeriodSeconds: &grace,
		Containers: []corev1.Container{{Name: "main", Resources: corev1.ResourceRequirements{Limits: limits}}},
	}
}
