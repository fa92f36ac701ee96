package gang

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/index"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// timeSilence ends the attempt once a Pod has been out of reach for longer than it tolerates.
func (l *look) timeSilence(d *diagnose.Diagnosis) (hasEnded bool, due time.Time) {
	culprit := l.known.Culprit
	if culprit == nil || l.pods.byKey[culprit.Pod] == nil {
		return false, time.Time{}
	}
	x, why := l.facts.Index, "the Pod tolerates that without a limit"
	if x.IsInDownZone(l.pods.byKey[culprit.Pod].Spec.NodeName) {
		// The Nodes come back one by one, so the last of them needs its full time from the end of the outage.
		culprit.SeenAt, why = storedTime{}, "most Nodes of its zone are not ready, so the Pods may well be running"
	}
	for _, f := range l.pods.troubled {
		if !incident.IsOnlyOutOfReach(f) || x.IsInDownZone(f.Node) {
			continue
		}
		silentSince, _ := l.judge.Evidence.Unreachable(f.Node)
		if limit, isLimited := silenceLimit(x, f.Pod); isLimited {
			due = podstate.Earliest(due, podstate.Later(culprit.SeenAt.Time, silentSince).Add(limit))
		}
	}
	switch {
	case due.IsZero():
		add(d, "The attempt goes on, because "+why+".")
	case due.After(l.Now):
		add(d, "The attempt goes on until "+clockTime(due)+", in case the node comes back.")
	default:
		return true, time.Time{}
	}
	return false, due
}

// silenceLimit follows the toleration that Kubernetes goes by, which is the first that fits.
func silenceLimit(x index.Index, pod *corev1.Pod) (_ time.Duration, isLimited bool) {
	tolerations := podstate.TolerationsOf(&pod.Spec, &corev1.Taint{
		Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute,
	})
	switch {
	case x.HasLostItsNode(pod):
		return window.LateProof, true
	case len(tolerations) == 0:
		return window.ToleratingSilence, true
	case tolerations[0].TolerationSeconds == nil:
		return 0, false
	}
	return max(window.ToleratingSilence,
		window.OfSeconds(*tolerations[0].TolerationSeconds, window.LongestToleration)), true
}
