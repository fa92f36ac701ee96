package gang

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// holdStart returns the verdict for an attempt that may not begin yet.
func (l *look) holdStart() (_ Verdict, isHeld bool) {
	k := &l.known
	v := Verdict{Action: Wait, Diagnosis: k.Diagnosis.diagnosis(nil)}
	last, until := l.lastToLeave()
	switch {
	case l.Suspended:
		v.Action = Suspend
		add(&v.Diagnosis, "The gang is suspended, so it gets no Pods until it is resumed.")
	case k.NotBefore.After(l.Now):
		v.RecheckAt = k.NotBefore.Time
		add(&v.Diagnosis, "The next attempt waits for its backoff, which ends at "+clockTime(v.RecheckAt)+".")
	case last == nil:
		return Verdict{}, false
	case until.IsZero():
		add(&v.Diagnosis, "The next attempt waits for Pod "+last.Name+" of an earlier attempt to end.")
	default:
		v.RecheckAt = until
		add(&v.Diagnosis, "The next attempt waits for Pod "+last.Name+" of an earlier attempt to end, but no longer than until "+clockTime(until)+".")
	}
	return v, true
}

// lastToLeave returns the earlier Pod that may hold up the start for longest, or nil. Such a Pod may still be writing a checkpoint.
// until is zero if only the Pod's end frees the start.
func (l *look) lastToLeave() (last *corev1.Pod, until time.Time) {
	x := finding.Open(l.judge.Evidence).Index
	for _, pod := range podstate.Distinct(l.Earlier) {
		isDeleted := pod.DeletionTimestamp != nil
		if condition.HasEnded(pod) || isDeleted && pod.Spec.NodeName == "" {
			continue
		}
		if !isDeleted || x.IsReady(pod.Spec.NodeName) {
			return pod, time.Time{}
		}
		// No kubelet is known that would end this Pod.
		if limit := pod.DeletionTimestamp.Add(window.ToleratingSilence); limit.After(podstate.Later(until, l.Now)) {
			last, until = pod, limit
		}
	}
	return last, until
}
