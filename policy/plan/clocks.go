package plan

import (
	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	corev1 "k8s.io/api/core/v1"
)

// obeyClocks marks, unmarks, deletes and stops the active Pods that are due, except for those that are leaving anyway.
func (p *pass) obeyClocks(leaving map[*corev1.Pod]bool) {
	j := &p.census.Judge
	for _, due := range p.census.Due {
		switch {
		case leaving[due.Pod]:
		case due.Action == judge.Unmark:
			p.plan.Mark = append(p.plan.Mark, Mark{due.Pod, j.Unmarking(due.Pod)})
		case due.Action == judge.Stop && !p.cacheBehind && len(p.plan.Stop) < census.PassLimit:
			p.plan.Stop = append(p.plan.Stop, due.Pod)
		case due.Action == judge.MarkPendingFailed:
			p.giveUpOn(due.Pod)
		}
	}
}

// giveUpOn marks the Pod or, if it has all its conditions, deletes it.
func (p *pass) giveUpOn(pod *corev1.Pod) {
	mayMark, mayDelete := len(p.plan.Mark) < census.PassLimit, !p.cacheBehind && len(p.plan.Delete) < census.PassLimit
	if !mayMark && (!mayDelete || !condition.PodHas(pod, condition.PendingTimeout)) {
		return // The census keeps no ruling, and working one out again is only worth it for a Pod that there is room for.
	}
	j := &p.census.Judge
	subject := j.Subject(pod)
	ruling := j.RuleOnActive(&subject, nil)
	if lacking := j.Conditions(&subject, &ruling); len(lacking) > 0 && mayMark {
		p.plan.Mark = append(p.plan.Mark, Mark{pod, lacking})
	} else if len(lacking) == 0 && mayDelete {
		p.plan.Delete = append(p.plan.Delete, pod)
	}
}

// forceFail applies to a decided Job too, since a Pod on a dead node keeps that from finishing.
func (p *pass) forceFail() {
	if p.cacheBehind {
		return
	}
	pods := p.plan.Verdict.ForceFail
	for _, pod := range pods[:min(len(pods), census.PassLimit)] {
		p.plan.ForceFail = append(p.plan.ForceFail, Mark{pod, p.census.Judge.ForceFailing(pod)})
	}
}
