package gang

import (
	"cmp"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// This file reads what earlier releases stored: a line of a log, and a State that has no spec.

// scrub takes the line of a log out of a stored diagnosis, and masks the rest by today's shapes.
func (s *stored) scrub() {
	told := s.Diagnosis
	if told == nil {
		return
	}
	if told.Excerpt != "" {
		// The summary and the excerpt were cut short in different ways. If they differ, the rest of the summary goes too.
		before, quote, _ := strings.Cut(told.Summary, " Its output says: ")
		after, isWhole := strings.CutPrefix(quote, strings.TrimRight(told.Excerpt, ". ")+".")
		told.Summary, told.Excerpt = before, ""
		if isWhole {
			told.Summary += after
		}
	}
	told.Summary, told.Message = diagnose.Mask(told.Summary), diagnose.Mask(told.Message)
}

// earlierRoll has the fields that such a State has in place of roll.Unfinished.
type earlierRoll struct {
	// Members has a short key for each Pod, whose lowest bit is set if the Pod has finished.
	// A gang of over 128 Pods has none.
	Members []uint32 `json:"members,omitempty"`
	// Present counts the finished Pods that were there at the last look, and LastFinish is the latest of their ends.
	Present    int        `json:"present,omitempty"`
	LastFinish storedTime `json:"lastFinish,omitzero"`
}

// shortKey is as much of a key as Members has.
func shortKey(key memory.Key) memory.Key { return key & math.MaxUint32 &^ 1 }

// adoptEarlierState also begins the State of a new gang, which is empty.
func (l *look) adoptEarlierState() {
	k, r := &l.known, &l.known.Roll
	// Whether the gang has run is not known. If it has been restarted, it is safer to take it that it has.
	k.Spec = spec{Size: min(l.Size, cmp.Or(max(r.Seen, 0), l.Size)), HasRun: l.State.Attempt > 0}
	k.HasBegun = r.Seen > 0 || !k.EndedAt.IsZero()
	for _, member := range r.Members {
		if member&1 == 0 {
			r.Unfinished = append(r.Unfinished, memory.Key(member))
		}
	}
	if r.Seen > 0 && r.Members == nil {
		r.Unfinished = r.notYetCounted(podstate.Distinct(l.Pods))
	}
	r.Unfinished, r.earlierRoll = setOf(r.Unfinished), earlierRoll{}
}

// notYetCounted takes the Pods that succeeded first for those that the last look counted.
func (r *earlierRoll) notYetCounted(pods []*corev1.Pod) (keys keySet) {
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int {
		return finishtime.Pod(a).Time.Compare(finishtime.Pod(b).Time)
	})
	left := r.Present
	for _, pod := range pods {
		if left > 0 && pod.Status.Phase == corev1.PodSucceeded && !finishtime.Pod(pod).Time.After(r.LastFinish.Time) {
			left--
		} else {
			keys = append(keys, memory.PodKey(pod))
		}
	}
	return keys
}
