package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	corev1 "k8s.io/api/core/v1"
)

// surplus returns the active Pods that an undecided Job has no use for.
func (p *pass) surplus() []*corev1.Pod {
	if p.spec.Suspended {
		return mostDispensableFirst(p.activePods())
	}
	surplus := p.misfits()
	if excess := int(p.census.Active-p.census.Target()) - len(surplus); excess > 0 {
		isMisfit := make(map[*corev1.Pod]bool, len(surplus))
		for _, pod := range surplus {
			isMisfit[pod] = true
		}
		others := slices.DeleteFunc(p.activePods(), func(pod *corev1.Pod) bool { return isMisfit[pod] })
		surplus = append(surplus, mostDispensableFirst(others)[:excess]...)
	}
	return surplus[:min(len(surplus), census.PassLimit)]
}

// removeSurplus releases and deletes the Pods, and returns them as a set. Released first, a Pod is never counted.
//
// A FailJob rule still matches such a Pod once it has failed.
// So a marked Pod is only unmarked now, and the next plan deletes it.
func (p *pass) removeSurplus(surplus []*corev1.Pod) (leaving map[*corev1.Pod]bool) {
	leaving = make(map[*corev1.Pod]bool, len(surplus))
	for _, pod := range surplus {
		leaving[pod] = true
		if unmarking := p.census.Judge.Unmarking(pod); len(unmarking) > 0 {
			p.plan.Mark = append(p.plan.Mark, Mark{pod, unmarking})
			continue
		}
		if p.isTracked(pod) {
			p.plan.Release = append(p.plan.Release, pod)
		}
		p.plan.Delete = append(p.plan.Delete, pod)
	}
	return leaving
}

// misfits are the active Pods of an Indexed Job that have no valid index, or share one with a better Pod.
func (p *pass) misfits() (misfits []*corev1.Pod) {
	if !p.spec.Indexed {
		return nil
	}
	for run := range census.Runs(p.census.Pods) {
		places := 0
		if run[0].Is(census.Countable) {
			places = 1
		}
		if len(run) <= places {
			continue
		}
		if active := activeAmong(run); len(active) > places {
			misfits = append(misfits, mostDispensableFirst(active)[:len(active)-places]...)
		}
	}
	return misfits
}

func (p *pass) activePods() []*corev1.Pod { return activeAmong(p.census.Pods) }

func activeAmong(pods []census.Pod) (active []*corev1.Pod) {
	for _, pod := range pods {
		if pod.Is(census.Active) {
			active = append(active, pod.Pod)
		}
	}
	return active
}

// mostDispensableFirst sorts in place, in the Job controller's order: the Pod with the least to lose first.
func mostDispensableFirst(pods []*corev1.Pod) []*corev1.Pod {
	standings := make([]standing, len(pods))
	for i, pod := range pods {
		standings[i] = standingOf(pod)
	}
	slices.SortFunc(standings, func(a, b standing) int {
		if order := cmp.Or(
			cmp.Compare(a.bound, b.bound),
			cmp.Compare(a.phase, b.phase),
			cmp.Compare(a.ready, b.ready),
			newestFirst(a.readySince, b.readySince),
			cmp.Compare(b.appRestarts, a.appRestarts),
			cmp.Compare(b.sidecarRestarts, a.sidecarRestarts),
			newestFirst(a.created, b.created),
		); order != 0 {
			return order
		}
		return podstate.ByName(a.pod, b.pod)
	})
	for i := range standings {
		pods[i] = standings[i].pod
	}
	return pods
}

// standing is all that the order reads of a Pod.
type standing struct {
	pod                          *corev1.Pod
	bound, phase, ready          int8
	readySince, created          time.Time
	appRestarts, sidecarRestarts int32
}

func standingOf(pod *corev1.Pod) standing {
	s := standing{pod: pod, created: pod.CreationTimestamp.Time}
	if pod.Spec.NodeName != "" {
		s.bound = 1
	}
	switch pod.Status.Phase {
	case corev1.PodUnknown:
		s.phase = 1
	case corev1.PodRunning:
		s.phase = 2
	default:
	}
	if ready, _ := condition.OfPod(pod, corev1.PodReady); ready.Status == corev1.ConditionTrue {
		s.ready, s.readySince = 1, ready.LastTransitionTime.Time
	}
	for _, status := range pod.Status.ContainerStatuses {
		s.appRestarts = max(s.appRestarts, status.RestartCount)
	}
	for _, status := range pod.Status.InitContainerStatuses {
		if condition.IsSidecar(pod, status.Name) {
			s.sidecarRestarts = max(s.sidecarRestarts, status.RestartCount)
		}
	}
	return s
}

// newestFirst takes a zero time for the newest of all.
func newestFirst(a, b time.Time) int {
	if a.IsZero() || b.IsZero() {
		return a.Compare(b)
	}
	return b.Compare(a)
}
