package incident

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
)

// Reading has the Pods that each owner of a tree owns directly, by name. It includes the Pods that are gone.
type Reading map[*owner.Owner][]*Member

// Under returns the Pods of the owner and of all its parts.
func (r Reading) Under(o *owner.Owner) []*Member {
	members := slices.Clip(r[o])
	for _, part := range o.Parts {
		members = append(members, r.Under(part)...)
	}
	return members
}

// Read works out what happened to the Pods of one tree. The memos tell of culprits that may be gone.
func (f Facts) Read(root *owner.Owner, now time.Time, memos ...Memo) Reading {
	r := f.readPods(root)
	for i := range memos {
		r.recall(root, &memos[i])
	}
	f.findIncidents(r, root, now)
	return r
}

func (f Facts) readPods(root *owner.Owner) Reading {
	r := Reading{}
	var read func(*owner.Owner, stops)
	read = func(o *owner.Owner, above stops) {
		f.addOutcomeOfDeletedJob(o)
		s := f.stopsOf(o, above)
		r[o] = append(f.Members(o.Pods), f.goneWithCause(o)...)
		for _, m := range r[o] {
			m.Owner = o
			f.applyStops(&s, m)
		}
		s.findDeleteThatFailed(o, r[o])
		for _, part := range o.Parts {
			read(part, s)
		}
	}
	read(root, stops{})
	return r
}

// Members reads Pods that are distinct, and returns them by name.
func (f Facts) Members(pods []*corev1.Pod) []*Member {
	all, members := make([]Member, len(pods)), make([]*Member, len(pods))
	for i, pod := range pods {
		m := &all[i]
		m.Finding, m.attempt, members[i] = f.Find(pod), owner.AttemptOf(pod.Labels), m
		// A server has no work to finish, so it is meant to stop when it is told to.
		if m.State == finding.Interrupted && pod.Spec.RestartPolicy == corev1.RestartPolicyAlways {
			m.Cause, m.State = f.Of(pod), finding.Finished
		}
	}
	slices.SortFunc(members, ByName)
	return members
}

// findIncidents looks for the highest owners whose Pods can bring each other down.
func (f Facts) findIncidents(r Reading, o *owner.Owner, now time.Time) {
	shape := o.Shape()
	onlyWraps := len(r[o]) == 0 && len(o.Parts) == 1
	switch {
	case shape == owner.Server:
		return
	case shape == owner.Gang, shape == owner.MayBeGang && !onlyWraps:
		f.split(r.Under(o), shape, now)
		return
	}
	f.split(r[o], owner.Independent, now)
	for _, part := range o.Parts {
		f.findIncidents(r, part, now)
	}
}
