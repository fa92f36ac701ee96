package gang

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

type podFinding = finding.Of[cause.Cause]

// attempt is the Pods that one look sees.
type attempt struct {
	byKey map[memory.Key]*corev1.Pod
	// finished are those that have done their work, and troubled those of the others that are not simply running.
	finished   []*corev1.Pod
	troubled   []*podFinding
	unfinished int
	// running has the first two of the rest. If there is only one, its peers may have failed because it hangs.
	running []*podFinding
	// sample is the first of the Pods by name, or nil.
	sample *corev1.Pod
	// isShort means that a Pod has vanished before it had finished.
	isShort bool
}

func (l *look) readPods() attempt {
	a := attempt{byKey: make(map[memory.Key]*corev1.Pod, len(l.Pods))}
	hasCopies := false
	for _, pod := range l.Pods {
		if pod == nil {
			continue
		}
		key := memory.PodKey(pod)
		other, isCopy := a.byKey[key]
		hasCopies = hasCopies || isCopy
		if !isCopy || podstate.CompareVersions(pod.ResourceVersion, other.ResourceVersion) > 0 {
			a.byKey[key] = pod
			l.sort(pod, &a)
		}
	}
	if hasCopies { // Some of what was sorted may be outdated.
		a = attempt{byKey: a.byKey}
		for _, pod := range a.byKey {
			l.sort(pod, &a)
		}
	}
	return a
}

func (l *look) sort(pod *corev1.Pod, a *attempt) {
	if a.sample == nil || podstate.ByName(pod, a.sample) < 0 {
		a.sample = pod
	}
	f := finding.Open(l.judge.Evidence).Find(pod)
	// A Pod that was seen to have finished stays so, even if it is drained afterwards.
	if f.State == finding.Finished || f.State == finding.Interrupted && l.known.Roll.has(memberOf(pod)|isFinished) {
		a.finished = append(a.finished, pod)
		return
	}
	a.unfinished++
	if pod.Status.Phase != corev1.PodRunning || f.Cause.Kind != "" || hasPartlyEnded(pod) {
		a.troubled = append(a.troubled, ptr.To(f))
	} else if len(a.running) < 2 {
		a.running = append(a.running, ptr.To(f))
	}
}

func hasPartlyEnded(pod *corev1.Pod) bool {
	statuses := pod.Status.ContainerStatuses
	return len(statuses) > 1 && slices.ContainsFunc(statuses, func(s corev1.ContainerStatus) bool { return s.State.Terminated != nil })
}

// roll is what is remembered of an attempt's Pods. It tells a Pod that has vanished from one that was removed after it had finished.
type roll struct {
	// Seen is how many Pods there were when all had been seen, and Since is when that was.
	Seen  int        `json:"seen,omitempty"`
	Since storedTime `json:"since,omitzero"`
	// Done counts the Pods that have finished, and Present those of them that were there at the last look.
	Done    int `json:"done,omitempty"`
	Present int `json:"present,omitempty"`
	// LastFinish is the latest end of a Pod that has finished.
	LastFinish storedTime `json:"lastFinish,omitzero"`
	Namespace  string     `json:"namespace,omitempty"`
	// Members has the Pods of the last look in ascending order, unless there were too many.
	Members []member `json:"members,omitempty"`
}

// member is 31 bits of a Pod's key, and the bit isFinished.
type member uint32

const isFinished member = 1

// mostMembers keeps the State small.
const mostMembers = 128

func memberOf(pod *corev1.Pod) member { return member(memory.PodKey(pod)) &^ isFinished }

func (r *roll) has(m member) bool {
	_, found := slices.BinarySearch(r.Members, m)
	return found
}

func (l *look) updateRoll() {
	r, a := &l.known.Roll, &l.pods
	next := roll{Seen: r.Seen, Since: r.Since, Done: r.Done + r.newlyFinished(a.finished), Present: len(a.finished), LastFinish: r.LastFinish}
	switch {
	case r.Seen < l.Size && len(a.byKey) < l.Size: // The caller creates whatever is missing.
		return
	case r.Seen < l.Size:
		next.Seen, next.Since, next.Done = len(a.byKey), storedTime{l.Now}, len(a.finished)
	case next.Done+a.unfinished < l.Size:
		a.isShort = !l.CacheBehind
		return
	case l.CacheBehind && len(a.byKey) < l.Size && next.Done < l.Size: // A finished Pod that is missing may come back.
		return
	}
	for _, pod := range a.finished {
		next.LastFinish.Time = podstate.Later(next.LastFinish.Time, finishtime.Pod(pod).Time)
	}
	if a.sample != nil && len(a.byKey) <= mostMembers {
		next.Namespace = a.sample.Namespace
		for _, pod := range a.byKey {
			m := memberOf(pod)
			if slices.Contains(a.finished, pod) {
				m |= isFinished
			}
			next.Members = append(next.Members, m)
		}
		slices.Sort(next.Members)
	}
	*r = next
}

// newlyFinished counts the Pods that have finished since the last look. Without Members it can only give a
// lower bound. So in a large gang, a Pod may pass for vanished if another finished one is removed in the same moment.
func (r *roll) newlyFinished(finished []*corev1.Pod) (n int) {
	for _, pod := range finished {
		if r.has(memberOf(pod)) || r.Members == nil && finishtime.Pod(pod).Time.After(r.LastFinish.Time) {
			n++
		}
	}
	return max(n, len(finished)-r.Present)
}
