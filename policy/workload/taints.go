package workload

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// suspectTaint is the key of the taint. Its time is about when the node was last seen to be unwell.
const suspectTaint = "jobverdict.example.com/suspect"

// Taint returns copies of those Nodes whose taints should change. Give it all the Nodes, Pods and books of the cluster.
//
// A node gets the taint jobverdict.example.com/suspect:PreferNoSchedule if it is proved to be at fault, or is a
// suspect. The output of one workload never suffices. The taint goes once the node has been well for an hour.
// At most a tenth of the nodes have it, or one in a small cluster. It never keeps a Pod from running.
func Taint(in Input, nodes []*corev1.Node, books []Books) (changed []*corev1.Node) {
	unwellAt := lastUnwell(&in, nodes, books)
	hasTaint := map[string]int{}
	for _, node := range nodes {
		if at := slices.IndexFunc(node.Spec.Taints, isOurs); at >= 0 {
			// The taint's time is renewed only now and then, so the node may have been unwell for that much longer.
			added := cmp.Or(node.Spec.Taints[at].TimeAdded, &metav1.Time{Time: in.Now}).Add(window.RenewingTaint)
			hasTaint[node.Name] = 1
			unwellAt[node.Name] = podstate.Later(unwellAt[node.Name], podstate.Earliest(added, in.Now))
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(nodes), func(node *corev1.Node) bool {
		return in.Now.Sub(unwellAt[node.Name]) >= window.Recovering
	})
	slices.SortFunc(chosen, func(a, b *corev1.Node) int {
		return cmp.Or(unwellAt[b.Name].Compare(unwellAt[a.Name]),
			cmp.Compare(hasTaint[b.Name], hasTaint[a.Name]), cmp.Compare(a.Name, b.Name))
	})
	isChosen := sets.New(chosen[:min(len(chosen), max(len(nodes)/10, 1))]...)
	for _, node := range nodes {
		if taints, isNew := taintsOf(node, isChosen.Has(node), unwellAt[node.Name]); isNew {
			node = node.DeepCopy()
			node.Spec.Taints = taints
			changed = append(changed, node)
		}
	}
	return changed
}

func isOurs(taint corev1.Taint) bool { return taint.Key == suspectTaint }

func taintsOf(node *corev1.Node, isChosen bool, unwellAt time.Time) (_ []corev1.Taint, isNew bool) {
	others := slices.DeleteFunc(slices.Clone(node.Spec.Taints), isOurs)
	if !isChosen {
		return others, len(others) < len(node.Spec.Taints)
	}
	isFresh := slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return isOurs(taint) && taint.TimeAdded != nil && unwellAt.Sub(taint.TimeAdded.Time) <= window.RenewingTaint
	})
	return append(others, corev1.Taint{
		Key: suspectTaint, Effect: corev1.TaintEffectPreferNoSchedule, TimeAdded: &metav1.Time{Time: unwellAt},
	}), !isFresh
}

// lastUnwell returns, by name, when each node last showed a fault or was a suspect.
func lastUnwell(in *Input, nodes []*corev1.Node, books []Books) map[string]time.Time {
	unwellAt, reporters := map[string]time.Time{}, map[string]map[int]time.Time{}
	for i := range books {
		for _, e := range books[i].Incidents {
			switch {
			case in.Now.Sub(e.At.Time) >= window.Recovering:
			case e.Blame == cause.Infrastructure && e.Scope == cause.NodeScope:
				unwellAt[e.Node] = podstate.Later(unwellAt[e.Node], e.At.Time)
			case e.Symptom == cause.DeviceFault:
				if reporters[e.Node] == nil {
					reporters[e.Node] = map[int]time.Time{}
				}
				reporters[e.Node][i] = podstate.Later(reporters[e.Node][i], e.At.Time)
			}
		}
	}
	for name, times := range reporters {
		if len(times) >= finding.FewestWorkloads {
			last := slices.MaxFunc(slices.Collect(maps.Values(times)), time.Time.Compare)
			unwellAt[name] = podstate.Later(unwellAt[name], last)
		}
	}
	evidence := judge.Evaluator(in.Evaluator).Evidence()
	// Failed Pods can be kept for days, and say nothing of how the node is now.
	recent := slices.DeleteFunc(slices.Concat(in.Pods, in.Gone), func(pod *corev1.Pod) bool {
		ended := finishtime.Pod(pod).Time
		return !ended.IsZero() && in.Now.Sub(ended) >= window.Recovering
	})
	for _, suspect := range evidence.Suspects(recent) {
		unwellAt[suspect.Node] = in.Now
	}
	for _, node := range nodes {
		// Kubernetes itself taints a node that is not ready, as every new node is at first.
		if isReady := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		}); isReady && evidence.OfNode(node.Name).Kind == cause.NodeFault {
			unwellAt[node.Name] = in.Now
		}
	}
	return unwellAt
}
