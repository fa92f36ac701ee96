package gang

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// success says why the gang has succeeded. It is empty if the gang has not.
func (l *look) success() string {
	k := &l.known
	switch {
	case k.EndedAt.IsZero() && k.Roll.Done >= k.Spec.Size && len(l.pods.unfinished) == 0:
		return "Every Pod has finished its work."
	case l.haveLeadersFinished() && !l.wereLeadersCutShort():
		return "Every leader has finished its work."
	}
	return ""
}

func (l *look) haveLeadersFinished() bool {
	isUnfinished := func(name string) bool { return !l.known.Roll.FinishedLeaders.has(keyOfText(name)) }
	return len(l.Leaders) > 0 && !slices.ContainsFunc(l.Leaders, isUnfinished)
}

// noteFinishedLeaders remembers them, because one may be removed before the next has finished.
func (l *look) noteFinishedLeaders() {
	if len(l.Leaders) == 0 || len(l.pods.finished) == 0 {
		return
	}
	r, leaders := &l.known.Roll, slices.Sorted(slices.Values(l.Leaders))
	for _, pod := range l.pods.finished {
		if _, leads := slices.BinarySearch(leaders, pod.Name); leads {
			r.FinishedLeaders = append(r.FinishedLeaders, keyOfText(pod.Name))
			r.LeadersEnd.Time = podstate.Later(r.LeadersEnd.Time, finishtime.Pod(pod).Time)
		}
	}
	r.FinishedLeaders = setOf(r.FinishedLeaders)
}

// wereLeadersCutShort reports whether the leaders may have exited with 0 only because the attempt was over.
// When one rank is drained, a careful program has every rank write a checkpoint and exit with 0.
func (l *look) wereLeadersCutShort() bool {
	if l.CacheBehind && len(l.missing()) > 0 {
		return true
	}
	gone, _ := l.gonePods()
	return slices.ContainsFunc(slices.Concat(l.pods.troubled, gone), l.endsAttemptBeforeLeaders)
}

// endsAttemptBeforeLeaders goes by the times in the Pods, so that it makes no difference when the caller looks.
func (l *look) endsAttemptBeforeLeaders(f *incident.Finding) bool {
	end := cmp.Or(l.known.Roll.LeadersEnd.Time, l.Now)
	grace := podstate.GraceSeconds(&corev1.Pod{Spec: ptr.Deref(f.Spec, corev1.PodSpec{})})
	switch {
	case !f.HasFailed():
		return false
	case f.ShowedAt.IsZero(), f.Pod == nil && f.Name == "": // Nothing shows when it went.
		return true
	case incident.IsOnlyOutOfReach(f):
		return end.Sub(f.ShowedAt) >= window.ToleratingSilence
	case f.Cause.Kind == cause.Deleted && f.Pod != nil && ptr.Deref(f.Pod.DeletionGracePeriodSeconds, 1) == 0:
		// The kubelet's final delete may hide one that is a grace period older.
		return f.ShowedAt.Sub(end) <= window.OfSeconds(grace, window.LongestStop)+window.ClockSkew
	case f.Cause.Blame == cause.Infrastructure, f.Cause.Kind == cause.Deleted, f.Cause.Kind == cause.Disrupted:
		return !podstate.Earliest(f.Earliest, f.ShowedAt.Add(-window.ClockSkew)).After(end)
	}
	// Workers often fail when they lose a leader that is finishing.
	// The leader has as long as the wait for late proof lasts.
	allowed := window.LateProof
	if f.IsPlain {
		allowed = incident.PatienceWhileRunning(grace)
	}
	return end.Sub(f.ShowedAt) > allowed-window.ClockSkew
}
