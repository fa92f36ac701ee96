package gang

import (
	"slices"

	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
)

// This file follows what the gang's owner asks for: a revision, a size and a suspension.

// mostRevisions is how many revisions are remembered to have run.
// A queue moves a gang between two: as written, and as admitted.
const mostRevisions = 8

// spec is what is remembered of the revision that the attempt is made from.
type spec struct {
	Size int `json:"size"`
	// Revision is a hash, so that a long text takes no room. It is zero until the caller gives one.
	Revision memory.Key `json:"revision,string,omitempty"`
	// HasRun is set once all the Pods of one attempt of this revision have started, at any size.
	HasRun bool `json:"hasRun,omitempty"`
	// OthersThatRan has the earlier revisions that have run, with the latest last.
	OthersThatRan []memory.Key `json:"othersThatRan,omitempty"`
}

func keyOfText(text string) memory.Key { return memory.KeyOf(&finding.Identity{Name: text}) }

func (l *look) isRevised() bool {
	known := &l.known.Spec
	return l.Size != known.Size || (l.Revision != "" && keyOfText(l.Revision) != known.Revision)
}

// adoptRevision takes a new revision between two attempts.
// That ends the backoff, because the fault may have been mended.
func (l *look) adoptRevision() {
	k := &l.known
	if !k.HasBegun && l.isRevised() && (k.Spec.Revision != 0 || l.Size != k.Spec.Size) {
		k.Spec.Size, k.Streak, k.NotBefore = l.Size, 0, storedTime{}
		if l.Revision != "" && k.Spec.Revision != 0 {
			k.Spec.switchTo(keyOfText(l.Revision))
		}
	}
	if k.Spec.Revision == 0 && l.Revision != "" {
		k.Spec.Revision = keyOfText(l.Revision)
	}
}

func (s *spec) switchTo(revision memory.Key) {
	ran := s.OthersThatRan
	if s.HasRun {
		ran = append(ran, s.Revision)
	}
	s.Revision, s.HasRun = revision, slices.Contains(ran, revision)
	ran = slices.DeleteFunc(ran, func(other memory.Key) bool { return other == revision })
	s.OthersThatRan = ran[max(len(ran)-mostRevisions, 0):]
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
