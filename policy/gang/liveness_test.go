package gang_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/gang"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// pool is a gang on a fixed set of nodes, with a scheduler, kubelets, and ranks that give up on each other.
// Its operator looks only when something has changed, or at RecheckAt.
type pool struct {
	world
	t   *rapid.T
	now int
	// until has, for each trouble, the second at which it ends. The name of a node stands for its silence.
	until   map[string]int
	nodes   []string
	pods    []*corev1.Pod
	verdict gang.Verdict
	// incompleteSince is when the present attempt last had all its Pods running, or else when it began.
	incompleteSince int
	hasChanged      bool
}

const tick = 10

func (p *pool) suffers(trouble string) bool { return p.now < p.until[trouble] }

func (p *pool) change(pod *corev1.Pod, words string) {
	node := pod.Spec.NodeName
	fixture.Change(pod, fmt.Sprint("at=", p.now, " ", words))
	pod.Spec.NodeName, p.hasChanged = node, true
}

func (p *pool) strike() {
	node, length := rapid.SampledFrom(p.nodes).Draw(p.t, "node"), rapid.IntRange(tick, 1500).Draw(p.t, "length")
	trouble := rapid.SampledFrom([]string{
		"reboot", "preemption", "silence", "death", "zone", "401", "quota", "busy", "suspension", "edit",
	}).Draw(p.t, "trouble")
	p.until[trouble], p.hasChanged = p.now+length, true
	for _, pod := range p.pods {
		if words := map[string]string{"reboot": "ended=255:Unknown", "preemption": "preempted"}[trouble]; words != "" &&
			pod.Spec.NodeName == node {
			p.change(pod, words)
		}
	}
	switch {
	case trouble == "silence":
		p.until[node] = max(p.until[node], p.now+length)
	case trouble == "death" && len(p.nodes) > p.in.Size: // The gang can spare one node for good.
		p.until[p.nodes[0]] = math.MaxInt
	case trouble == "edit" && !p.suffers("401"):
		p.in.Revision = fmt.Sprint(p.now)
	}
}

func (p *pool) isSilent(node string) bool { return p.suffers(node) || p.suffers("zone") }

func (p *pool) reportNodes() {
	for _, name := range p.nodes {
		i := slices.IndexFunc(p.sources.Nodes, func(node *corev1.Node) bool { return node.Name == name })
		if _, wasSilent := condition.SilentSince(p.sources.Nodes[i]); wasSilent != p.isSilent(name) {
			p.do(p.now, "node name="+name+map[bool]string{true: " ready", false: " silent"}[wasSilent])
			p.hasChanged = true
		}
	}
}

func (p *pool) runKubelets() {
	p.pods = slices.DeleteFunc(p.pods, func(pod *corev1.Pod) bool {
		leaves := pod.DeletionTimestamp != nil && (pod.Spec.NodeName == "" || !p.isSilent(pod.Spec.NodeName))
		p.hasChanged = p.hasChanged || leaves
		return leaves
	})
	if p.isRunning() {
		p.incompleteSince = p.now
	}
	for _, pod := range p.pods {
		switch {
		case pod.Spec.NodeName == "":
			p.schedule(pod)
		case p.isSilent(pod.Spec.NodeName):
		case pod.Status.Phase == corev1.PodPending && !p.suffers("401"):
			p.change(pod, "running")
		case pod.Status.Phase == corev1.PodRunning && p.now-p.incompleteSince > 900:
			p.change(pod, "exit")
		}
	}
}

func (p *pool) schedule(pod *corev1.Pod) {
	advice := p.verdict.State.Advice
	for i, node := range p.nodes {
		isTaken := slices.ContainsFunc(p.pods, func(other *corev1.Pod) bool {
			return other.Spec.NodeName == node && !condition.HasEnded(other)
		})
		isAvoided := !advice.SoftAvoidance && slices.Contains(advice.AvoidNodes, node)
		if !isTaken && !isAvoided && !p.isSilent(node) && (i > 1 || !p.suffers("busy")) {
			pod.Spec.NodeName = node
			p.change(pod, "true=PodScheduled waiting=ErrImagePull:401_Unauthorized")
			return
		}
	}
}

func (p *pool) ofThisAttempt(pod *corev1.Pod) bool {
	return strings.HasPrefix(pod.Name, fmt.Sprint(p.verdict.State.Attempt, "-"))
}

func (p *pool) isRunning() bool {
	running := 0
	for _, pod := range p.pods {
		if p.ofThisAttempt(pod) && pod.Status.Phase == corev1.PodRunning &&
			pod.DeletionTimestamp == nil && p.until[pod.Spec.NodeName] < math.MaxInt {
			running++
		}
	}
	return running == p.in.Size
}

func (p *pool) reconcile() {
	p.in.Pods = slices.DeleteFunc(slices.Clone(p.pods), func(pod *corev1.Pod) bool { return !p.ofThisAttempt(pod) })
	p.in.Earlier, p.in.Suspended = slices.DeleteFunc(slices.Clone(p.pods), p.ofThisAttempt), p.suffers("suspension")
	p.verdict, p.hasChanged = p.look(p.now), false
	for _, pod := range p.verdict.Delete {
		p.change(pod, "deleted")
	}
	if p.verdict.Action != gang.Start {
		return
	}
	for _, old := range p.in.Earlier {
		if len(p.in.Pods) == 0 && !condition.HasEnded(old) && old.Spec.NodeName != "" && !p.isSilent(old.Spec.NodeName) {
			p.t.Fatalf("it starts while %s still runs", old.Name)
		}
	}
	for rank := range p.in.Size {
		name := fmt.Sprint(p.verdict.State.Attempt, "-", rank)
		if !slices.Contains(fixture.Names(p.pods...), name) && (rank > 0 || !p.suffers("quota")) {
			p.pods = append(p.pods, fixture.Pod(fmt.Sprint(name, " at=", p.now, " created false=PodScheduled:Unschedulable")))
			p.incompleteSince = p.now
		}
	}
	p.hasChanged = true // A refused create is tried again.
}

// TestAGangRunsAgain holds that once the faults have stopped and there is room,
// the gang runs again within half an hour.
func TestAGangRunsAgain(t *testing.T) {
	const firstFault, lastFault, calm, bound = 100, 3600, 3600 + 1500, 1800
	e := fixture.Evaluator("recommended")
	rapid.Check(t, func(t *rapid.T) {
		p := &pool{t: t, until: map[string]int{}, hasChanged: true}
		p.in = gang.Input{
			Evaluator: e, Size: rapid.IntRange(2, 4).Draw(t, "size"), MaxCounted: 100, MaxFree: 100, Revision: "first",
		}
		for i := range p.in.Size + rapid.IntRange(0, 1).Draw(t, "spare nodes") {
			p.nodes = append(p.nodes, fmt.Sprint("n", i))
			p.do(0, "node ready name="+p.nodes[i])
		}
		faults := rapid.SliceOfN(rapid.IntRange(firstFault/tick, lastFault/tick), 1, 8).Draw(t, "faults")
		for ; p.now < calm || !p.isRunning() || p.verdict.Action != gang.Run; p.now += tick {
			if slices.Contains(faults, p.now/tick) {
				p.strike()
			}
			p.reportNodes()
			p.runKubelets()
			isDue := !p.verdict.RecheckAt.IsZero() && !p.verdict.RecheckAt.After(fixture.In(p.now))
			if p.hasChanged || isDue || p.in.Suspended != p.suffers("suspension") {
				p.reconcile()
			}
			// A new revision that cannot pull its image fails, as it should.
			if p.verdict.Action == gang.Fail && p.in.Revision != "first" {
				return
			}
			if p.now > calm+bound {
				t.Fatalf("the gang does not run: %s, %s", describe(p.verdict), p.verdict.Diagnosis.Summary)
			}
		}
	})
}
