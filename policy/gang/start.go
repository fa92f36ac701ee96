package gang

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// holdStart returns the verdict for an attempt that may not begin yet.
func (l *look) holdStart() (_ Verdict, isHeld bool) {
	k := &l.known
	v := Verdict{Action: Wait, Diagnosis: k.Diagnosis.diagnosis(nil)}
	switch {
	case l.Suspended:
		v.Action = Suspend
		add(&v.Diagnosis, "The gang is suspended, so it gets no Pods until it is resumed.")
	case k.NotBefore.After(l.Now):
		v.RecheckAt = k.NotBefore.Time
		add(&v.Diagnosis, "The next attempt waits for its backoff, which ends at "+clockTime(v.RecheckAt)+".")
	case l.CacheBehind:
		v.RecheckAt = l.Now.Add(window.Recheck)
		add(&v.Diagnosis, "The next attempt waits until the controller sees all the Pods of earlier attempts.")
	default:
		v.RecheckAt = l.awaitEarlier(&v.Diagnosis)
		return v, !v.RecheckAt.IsZero()
	}
	return v, true
}

// awaitEarlier says which Pod of an earlier attempt holds up the start, and returns when to look again.
// That is zero if none does. Such a Pod may still be writing a checkpoint.
func (l *look) awaitEarlier(d *diagnose.Diagnosis) (recheckAt time.Time) {
	var last *corev1.Pod
	for _, pod := range podstate.Distinct(l.Earlier) {
		switch {
		case condition.HasEnded(pod):
		case pod.DeletionTimestamp == nil:
			add(d, "The next attempt waits for Pod "+pod.Name+" of an earlier attempt to end.")
			return l.Now.Add(window.Recheck)
		case pod.Spec.NodeName != "":
			if limit := pod.DeletionTimestamp.Add(l.timeToStop(pod)); limit.After(podstate.Later(recheckAt, l.Now)) {
				last, recheckAt = pod, limit
			}
		}
	}
	if last != nil {
		add(d, "The next attempt waits for Pod "+last.Name+
			" of an earlier attempt to end, but no longer than until "+clockTime(recheckAt)+".")
	}
	return recheckAt
}

// timeToStop is how long past its grace period a deleted Pod holds up the start.
// It is short if something shows that the Pod cannot be stopped.
func (l *look) timeToStop(pod *corev1.Pod) time.Duration {
	x, node := l.facts.Index, pod.Spec.NodeName
	cannotBeKilled := slices.ContainsFunc(x.Events(pod.Namespace, pod.UID), event.WithReason("FailedKillPod"))
	if cannotBeKilled || !x.IsReady(node) || l.judge.Evidence.OfNode(node).Kind == cause.NodeFault {
		return window.ToleratingSilence
	}
	return window.FailingToKill
}
