package plan

import (
	"fmt"
	"slices"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/census"
	"github.com/jobverdict/jobverdict/policy/internal/judge"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// account releases the Pods whose result is in, and writes each result into the
// status that goes out before. A UID waits in uncountedTerminatedPods until its
// Pod is seen released, and only then moves to a counter: so none is lost or counted twice.
func (p *pass) account() error {
	lists := p.status.UncountedTerminatedPods
	room := census.PassLimit - len(lists.Succeeded) - len(lists.Failed)
	for _, pod := range p.Pods {
		if !p.mayRelease(pod) {
			continue
		}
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
		p.release(pod.Pod)
	}
	return nil
}

func (p *pass) mayRelease(pod census.Pod) bool {
	switch {
	case !pod.Is(census.Tracked):
		return false
	case p.outcome != census.Undecided, p.Job.DeletionTimestamp != nil:
		return true
	case pod.Is(census.Fatal): // the only proof of an outcome that could not be stored yet
		return p.Outcome.Stage != census.Predicted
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
	case pod.Is(census.Succeeded) && p.Spec.Indexed:
		r.completesIndex = !p.RecordedIndexes.Has(pod.Index())
	case pod.Is(census.Succeeded):
		r.list = &lists.Succeeded
	case pod.Is(census.Failed), p.outcome == census.Failure: // a failing Job takes its running Pods with it
		r.handled = p.Failure(pod.Pod).RuleAction
		if r.handled != judge.Ignore {
			r.list = &lists.Failed
		}
	}
	return r
}

func (p *pass) releaseAll() {
	for _, pod := range p.Pods {
		if pod.Is(census.Tracked) {
			p.release(pod.Pod)
		}
	}
}

func (p *pass) release(pod *corev1.Pod) {
	p.plan.Release = append(p.plan.Release, pod)
	if pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		p.plan.Metrics.TerminatedPodsReleased++
	}
}

func (p *pass) isTracked(pod *corev1.Pod) bool {
	return slices.Contains(pod.Finalizers, p.Rules.Finalizer)
}

func (m *Metrics) countHandled(action policy.Action) {
	if m.FailuresHandled == nil {
		m.FailuresHandled = map[policy.Action]int{}
	}
	m.FailuresHandled[action]++
}
