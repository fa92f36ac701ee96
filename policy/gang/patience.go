package gang

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/index"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
)

const (
	// forAgents covers the time that a node's agent takes to report a fault.
	forAgents = signal.ReportDelay + podstate.ClockSkew
	// forLostNodes covers the time that the control plane takes to notice a lost node, or the node to reboot.
	forLostNodes = 2 * time.Minute
	// The kubelet reports an eviction or a shutdown only after the grace period. Next waits for that, up to this long.
	longestGrace = 10 * time.Minute
	// tolerated is how long Kubernetes by default leaves a Pod on a Node that has stopped answering.
	tolerated = 5 * time.Minute
)

// patience returns how long after the end of the attempt more may be learned about its cause.
func (l *look) patience() time.Duration {
	c, pod := l.known.Told.cause(), l.pods.byKey[l.known.Culprit.Pod]
	awaitsExitCode := pod != nil && l.judge.Classify(pod) == judge.Awaited
	ended := 0
	for _, pod := range l.pods.troubled {
		if podstate.HasEnded(pod) {
			ended++
		}
	}
	switch {
	case awaitsExitCode, isPlain(c) && (ended < l.pods.unfinished || l.CacheBehind):
		grace := min(podstate.GraceSeconds(cmp.Or(l.pods.sample, &corev1.Pod{})), int64(longestGrace/time.Second))
		return max(forLostNodes, time.Duration(max(grace, 0))*time.Second+forAgents)
	case c.Blame == cause.Infrastructure, c.Kind.IsStall():
		return 0
	}
	return forAgents
}

// isOnlyOutOfReach is true of a Pod that may well be running, although its Node does not answer or is not in the cache.
func (l *look) isOnlyOutOfReach(pod *corev1.Pod) bool {
	return !podstate.HasEnded(pod) && pod.DeletionTimestamp == nil && l.judge.Evidence.Of(pod).Kind == cause.NodeLost
}

// whenOutOfReachEnds returns when a culprit that is out of reach ends the attempt. It is zero if there is no such culprit.
func (l *look) whenOutOfReachEnds() time.Time {
	if l.known.Culprit == nil {
		return time.Time{}
	}
	x, pod, since := index.Index(l.judge.Evidence), l.pods.byKey[l.known.Culprit.Pod], l.known.Culprit.SeenAt
	switch {
	case pod == nil, x.IsInDownZone(pod.Spec.NodeName):
		return time.Time{}
	case x.HasLostItsNode(pod):
		return since.Add(forAgents)
	}
	i := slices.IndexFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool {
		return t.Key == corev1.TaintNodeUnreachable && t.TolerationSeconds != nil
	})
	if i < 0 {
		return since.Add(tolerated)
	}
	const aYear = 365 * 24 * 60 * 60
	return since.Add(max(tolerated, time.Duration(min(max(*pod.Spec.Tolerations[i].TolerationSeconds, 0), aYear))*time.Second))
}
