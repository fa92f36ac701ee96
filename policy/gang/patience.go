package gang

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// patience returns how long after the end of the attempt more may be learned about its cause.
func (l *look) patience() time.Duration {
	culprit, pod := l.recallCulprit(), l.pods.byKey[l.known.Culprit.Pod]
	awaitsExitCode := pod != nil && l.judge.Classify(pod) == judge.Awaited
	grace, anyRuns := l.longestGraceLeft()
	switch {
	case l.known.Culprit.Charge == incident.NoCharge:
		return 0
	case awaitsExitCode:
		return incident.PatienceWhileRunning(grace)
	case anyRuns:
		return incident.Patience(culprit, incident.PatienceWhileRunning(grace))
	}
	return incident.Patience(culprit, window.LateProof)
}

// longestGraceLeft goes by the Pods that have not ended.
// While the cache is behind, a Pod of any role may be one of those.
func (l *look) longestGraceLeft() (seconds int64, anyRuns bool) {
	for _, pod := range l.pods.byKey {
		if !condition.HasEnded(pod) {
			seconds, anyRuns = max(seconds, podstate.GraceSeconds(pod)), true
		}
	}
	if !l.CacheBehind {
		return seconds, anyRuns
	}
	for _, r := range l.known.Roll.Roles {
		seconds = max(seconds, podstate.GraceSeconds(&corev1.Pod{Spec: r.Spec}))
	}
	return seconds, true
}
