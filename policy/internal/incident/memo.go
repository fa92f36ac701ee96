package incident

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
)

// Memo is what is written down of a culprit, so that its followers are still known as such once it is gone.
// It is stored as JSON in a workload's books. Its times are Unix seconds.
type Memo struct {
	Name    string        `json:"name"`
	UID     types.UID     `json:"uid,omitempty"`
	Owner   types.UID     `json:"owner,omitempty"`
	Attempt int32         `json:"attempt,omitempty"`
	Created int64         `json:"created"`
	At      int64         `json:"at"`
	Kind    cause.Kind    `json:"kind"`
	Blame   cause.Blame   `json:"blame"`
	Symptom cause.Symptom `json:"symptom,omitempty"`
}

// Memo returns the memo on the culprit.
func (i *Incident) Memo() Memo {
	m := i.Culprit
	// A culprit that only a comparison has found has no owner of its own, but it has the same one as its peers.
	peer := i.Lost()[0]
	return Memo{
		Name: m.Name, UID: m.UID, Owner: cmp.Or(m.Owner, peer.Owner, &owner.Owner{}).UID, Attempt: peer.attempt,
		Created: m.Created.Unix(), At: i.At.Unix(), Kind: m.Cause.Kind, Blame: m.Cause.Blame, Symptom: m.Cause.Symptom,
	}
}

// recall puts the culprit back if the tree lacks its Pod. The memo knows more than the Events do.
func (r Reading) recall(root *owner.Owner, memo *Memo) {
	o := ownerFor(root, memo.Owner)
	if o == nil {
		return
	}
	at := slices.IndexFunc(r[o], func(m *Member) bool {
		return m.Name == memo.Name && (m.UID == memo.UID || m.UID == "")
	})
	id := finding.Identity{Namespace: o.Namespace, Name: memo.Name, UID: memo.UID, Created: time.Unix(memo.Created, 0)}
	c := cause.Cause{Kind: memo.Kind, Blame: memo.Blame, Symptom: memo.Symptom, Since: time.Unix(memo.At, 0), Ran: true}
	recalled := &Member{Finding: Recall(id, c), Owner: o, IsPast: true, attempt: memo.Attempt}
	switch {
	case at < 0:
		r[o] = append(r[o], recalled)
	case r[o][at].Pod == nil:
		r[o][at] = recalled
	}
}

// ownerFor returns the owner with that UID, or else the gang above it, because a gang replaces its Jobs.
func ownerFor(o *owner.Owner, uid types.UID) *owner.Owner {
	if o.UID == uid {
		return o
	}
	for _, part := range o.Parts {
		if found := ownerFor(part, uid); found != nil {
			return found
		}
	}
	if o.Shape() == owner.Gang && (o.Parent == nil || o.Parent.Shape() != owner.Schedule) {
		return o
	}
	return nil
}
