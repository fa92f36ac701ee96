package gang

import (
	"slices"

	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
)

// This file follows what the gang's owner asks for: a revision, a suspension, and leaders.

// spec is what is remembered of the revision that the attempt is made from.
type spec struct {
	Size int `json:"size"`
	// Revision is a hash, so that a long text takes no room. It is zero until the caller gives one.
	Revision memory.Key `json:"revision,string,omitempty"`
	// HasRun is set once all the Pods of one attempt have started.
	HasRun bool `json:"hasRun,omitempty"`
}

func keyOfText(text string) memory.Key { return memory.KeyOf(&finding.Identity{Name: text}) }

func (l *look) isRevised() bool {
	known := &l.known.Spec
	return l.Size != known.Size || l.Revision != "" && keyOfText(l.Revision) != known.Revision
}

// adoptRevision takes a new revision between two attempts. That ends the backoff, because the fault may have been mended.
func (l *look) adoptRevision() {
	k := &l.known
	if !k.HasBegun && l.isRevised() && (k.Spec.Revision != 0 || l.Size != k.Spec.Size) {
		k.Spec, k.Streak, k.NotBefore = spec{Size: l.Size}, 0, storedTime{}
	}
	if k.Spec.Revision == 0 && l.Revision != "" {
		k.Spec.Revision = keyOfText(l.Revision)
	}
}

// ownersWish says why the owner wants the attempt to end. It is empty if the owner does not.
func (l *look) ownersWish() string {
	switch {
	case l.Suspended:
		return "The gang has been suspended."
	case l.isRevised():
		return "The gang's spec has changed."
	}
	return ""
}

// success says why the gang has succeeded. It is empty if the gang has not.
func (l *look) success() string {
	k := &l.known
	switch {
	case k.EndedAt.IsZero() && k.Roll.Done >= k.Spec.Size && len(l.pods.unfinished) == 0:
		return "Every Pod has finished its work."
	case len(l.Leaders) > 0 && !slices.ContainsFunc(l.Leaders, func(name string) bool { return !k.Roll.FinishedLeaders.has(keyOfText(name)) }):
		return "Every leader has finished its work."
	}
	return ""
}

// noteFinishedLeaders remembers them, because one may be removed before the next has finished.
func (l *look) noteFinishedLeaders() {
	if len(l.Leaders) == 0 || len(l.pods.finished) == 0 {
		return
	}
	leaders, finished := slices.Sorted(slices.Values(l.Leaders)), l.known.Roll.FinishedLeaders
	for _, pod := range l.pods.finished {
		if _, leads := slices.BinarySearch(leaders, pod.Name); leads {
			finished = append(finished, keyOfText(pod.Name))
		}
	}
	l.known.Roll.FinishedLeaders = setOf(finished)
}
