package gang

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// patience returns how long after the end of the attempt more may be learned about its cause.
func (l *look) patience() time.Duration {
	culprit, pod := l.recallCulprit(), l.pods.byKey[l.known.Culprit.Pod]
	awaitsExitCode := pod != nil && l.judge.Classify(pod) == judge.Awaited
	ended := 0
	for _, f := range l.pods.troubled {
		if condition.HasEnded(f.Pod) {
			ended++
		}
	}
	switch {
	case l.known.Culprit.Charge == nothing:
		return 0
	case awaitsExitCode, culprit.IsPlain && (ended < len(l.pods.unfinished) || l.CacheBehind):
		grace := window.OfSeconds(podstate.GraceSeconds(cmp.Or(l.pods.sample, &corev1.Pod{})), window.LongestAwaitedStop)
		return max(window.LateProofOfLostNode, grace+window.LateProof)
	case !culprit.AwaitsProof:
		return 0
	}
	return window.LateProof
}
