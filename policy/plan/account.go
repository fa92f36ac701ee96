package plan

import (
	"fmt"
	"slices"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// account releases the Pods whose result is in, and writes each result into the
// status that goes out before. A UID waits in uncountedTerminatedPods until its
// Pod is seen released, and only then moves to a counter: so none is lost or counted twice.
func (p *pass) account() error {
	lists := p.status.UncountedTerminatedPods
	room := census.PassLimit - len(lists.Succeeded) - len(lists.Failed)
	for _, pod := range p.releasable() {
		r := p.recordOf(pod)
		if r.list != nil || r.completesIndex {
			if room <= 0 {
				continue
			}
			room--
		}
		if r.list != nil {
			if pod.UID == "" {
				return fmt.Errorf("pod %s/%s cannot be counted: it has no UID", pod.Namespace, pod.Name)
			}
			*r.list = append(*r.list, pod.UID)
		}
		if r.handled != "" {
			p.plan.Metrics.countHandled(policy.Action(r.handled))
		}
		p.release(pod)
	}
	return nil
}

// releasable returns the Pods that may be released, by index or else by name.
// If a plan has no room for all, the first ones go.
func (p *pass) releasable() (pods []census.Pod) {
	for _, pod := range p.census.Pods {
		if pod.Is(census.Tracked) && p.mayRelease(pod) {
			pods = append(pods, pod)
		}
	}
	if !p.spec.Indexed {
		slices.SortFunc(pods, func(a, b census.Pod) int { return podstate.ByName(a.Pod, b.Pod) })
	}
	return pods
}

func (p *pass) mayRelease(pod census.Pod) bool {
	switch {
	case p.census.Outcome.Stage == census.Finished, p.actsOn != census.Undecided, p.job.DeletionTimestamp != nil:
		return true
	case pod.Is(census.Fatal): // the only proof of an outcome that could not be stored yet
		return p.census.Outcome.Stage != census.Predicted
	}
	return pod.IsAny(census.Succeeded|census.Failed) && !pod.Is(census.Held)
}

// record is what the status has to say of a Pod before it is released.
type record struct {
	list           *[]types.UID
	completesIndex bool
	handled        judge.Action
}

func (p *pass) recordOf(pod census.Pod) (r record) {
	lists := p.status.UncountedTerminatedPods
	switch {
	case !pod.Is(census.Countable), pod.Is(census.Listed):
	case pod.Is(census.Succeeded) && p.spec.Indexed:
		r.completesIndex = !p.census.RecordedIndexes.Has(pod.Index())
	case pod.Is(census.Succeeded):
		r.list = &lists.Succeeded
	case pod.Is(census.Failed) && !pod.Is(census.Matched):
		r.list = &lists.Failed
	case pod.Is(census.Failed), p.actsOn == census.Failure: // a failing Job takes its running Pods with it
		subject := p.census.Judge.SubjectForCounting(pod.Pod)
		r.handled = p.census.Judge.Failure(&subject).RuleAction
		if r.handled != judge.Ignore {
			r.list = &lists.Failed
		}
	}
	return r
}

func (p *pass) release(pod census.Pod) {
	p.plan.Release = append(p.plan.Release, pod.Pod)
	if !pod.Is(census.Active) {
		p.plan.Metrics.TerminatedPodsReleased++
	}
}

func (p *pass) isTracked(pod *corev1.Pod) bool {
	return slices.Contains(pod.Finalizers, p.census.Judge.Rules.Finalizer)
}

func (m *Metrics) countHandled(action policy.Action) {
	if m.FailuresHandled == nil {
		m.FailuresHandled = map[policy.Action]int{}
	}
	m.FailuresHandled[action]++
}
