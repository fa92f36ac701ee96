// Package incident works out what happened to a workload, as typed data. An incident is one failure with all that
// it brought down. This package alone knows:
//
//   - which Pods make one attempt, and whether they are a gang at all
//   - which Pod is the culprit, and which are followers
//   - whether an owner or a queue stopped a Pod
//   - what is in doubt, until when late proof can come, and what an incident cost
//
// Package words turns incidents into sentences, package gang into a verdict, and package workload into public types.
package incident

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
)

// Finding is the one record that is read of each Pod.
type Finding = finding.Of[cause.Cause]

// Member is one Pod of a workload. Its Pod is nil if only Events, or a record, still show it.
type Member struct {
	Finding
	// Owner owns the Pod directly. It is nil for Pods that were read without their owners.
	Owner *owner.Owner
	// IsPast means that the cause is what the Pod showed at an earlier time.
	IsPast bool
	Stop   Stop
	// Incident is the one in which the Pod failed or was brought down. It is nil if there is none.
	Incident *Incident
	// IsFollower means that the Pod is among the Followers of that incident.
	IsFollower bool

	// IsByQueue means that a queue stopped the Pod's whole workload.
	IsByQueue bool

	attempt int32
}

// Incident is one failure with all that it brought down.
type Incident struct {
	// Culprit need not have failed. It may be a Pod that never started, or one that hangs.
	Culprit *Member
	// Followers are the Pods that probably failed only because the culprit did.
	Followers []*Member
	// Ties are the Pods that may as well have been the first to fail.
	Ties []*Member
	// Others met the same trouble as the culprit, or were stopped by their owner because of it.
	Others []*Member
	// At is when the first Pod failed, and SettlesAt is when no more late proof is to be expected.
	At, SettlesAt time.Time
}

// Rest returns all the Pods but the culprit, by name.
func (i *Incident) Rest() []*Member {
	rest := slices.Concat(i.Followers, i.Ties, i.Others)
	slices.SortFunc(rest, ByName)
	return rest
}

// Lost returns the Pods whose work is lost.
func (i *Incident) Lost() []*Member {
	if !i.Culprit.HasFailed() {
		return i.Rest()
	}
	return slices.Insert(i.Rest(), 0, i.Culprit)
}

// ByName orders members as podstate.ByName orders Pods.
func ByName(a, b *Member) int { return a.Compare(&b.Identity) }

// Among returns the incidents of these members, in the order of time.
func Among(members []*Member) (incidents []*Incident) {
	isListed := map[*Incident]bool{nil: true}
	for _, m := range members {
		if !isListed[m.Incident] {
			isListed[m.Incident], incidents = true, append(incidents, m.Incident)
		}
	}
	slices.SortFunc(incidents, func(a, b *Incident) int {
		return cmp.Or(a.At.Compare(b.At), ByName(a.Culprit, b.Culprit))
	})
	return incidents
}
