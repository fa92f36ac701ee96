package gang

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// patience returns how long after the end of the attempt more may be learned about its cause.
func (l *look) patience() time.Duration {
	culprit, pod := l.recall(l.known.Diagnosis.cause()), l.pods.byKey[l.known.Culprit.Pod]
	awaitsExitCode := pod != nil && l.judge.Classify(pod) == judge.Awaited
	ended := 0
	for _, f := range l.pods.troubled {
		if condition.HasEnded(f.Pod) {
			ended++
		}
	}
	switch {
	case awaitsExitCode, culprit.IsPlain && (ended < l.pods.unfinished || l.CacheBehind):
		grace := window.OfSeconds(podstate.GraceSeconds(cmp.Or(l.pods.sample, &corev1.Pod{})), window.LongestAwaitedStop)
		return max(window.LateProofOfLostNode, grace+window.LateProof)
	case !culprit.AwaitsProof:
		return 0
	}
	return window.LateProof
}

// isOnlyOutOfReach is true of a Pod that may well be running, although its Node does not answer or is not in the cache.
func isOnlyOutOfReach(f *podFinding) bool {
	return !condition.HasEnded(f.Pod) && f.Pod.DeletionTimestamp == nil && f.Cause.Kind == cause.NodeLost
}

// whenOutOfReachEnds returns when a culprit that is out of reach ends the attempt. It is zero if there is no such culprit.
func (l *look) whenOutOfReachEnds() time.Time {
	if l.known.Culprit == nil {
		return time.Time{}
	}
	x, pod, since := finding.Open(l.judge.Evidence).Index, l.pods.byKey[l.known.Culprit.Pod], l.known.Culprit.SeenAt
	switch {
	case pod == nil, x.IsInDownZone(pod.Spec.NodeName):
		return time.Time{}
	case x.HasLostItsNode(pod):
		return since.Add(window.LateProof)
	}
	i := slices.IndexFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool {
		return t.Key == corev1.TaintNodeUnreachable && t.TolerationSeconds != nil
	})
	if i < 0 {
		return since.Add(window.ToleratingSilence)
	}
	return since.Add(max(window.ToleratingSilence, window.OfSeconds(*pod.Spec.Tolerations[i].TolerationSeconds, window.LongestToleration)))
}
