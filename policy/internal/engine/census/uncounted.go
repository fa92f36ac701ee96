package census

import (
	"k8s.io/apimachinery/pkg/types"
)

// Uncounted is status.uncountedTerminatedPods, with each UID once.
type Uncounted struct {
	Succeeded, Failed List
}

// List is one of the two lists of UIDs.
type List struct {
	// Tracked are the UIDs whose Pod still has its finalizer.
	Tracked []types.UID
	// Released is how many others there are. They are ready to be counted.
	Released int64
}

func (l *List) len() int64 { return int64(len(l.Tracked)) + l.Released }

// matchUncounted finds the listed Pods. A Pod stays what it was listed as, even
// if its phase has changed since: else it would be counted twice.
func (c *Census) matchUncounted() {
	lists := c.Job.Status.UncountedTerminatedPods
	if lists == nil || len(lists.Succeeded)+len(lists.Failed) == 0 {
		return
	}
	tracked := make(map[types.UID]bool, len(lists.Succeeded)+len(lists.Failed))
	for _, uids := range [][]types.UID{lists.Succeeded, lists.Failed} {
		for _, uid := range uids {
			tracked[uid] = false
		}
	}
	delete(tracked, "")
	for i := range c.Pods {
		p := &c.Pods[i]
		if _, listed := tracked[p.UID]; listed {
			p.traits |= Listed
			tracked[p.UID] = p.Is(Tracked)
		}
	}
	split := func(uids []types.UID) (list List) {
		for _, uid := range uids {
			if stillTracked, first := tracked[uid]; stillTracked {
				list.Tracked = append(list.Tracked, uid)
			} else if first {
				list.Released++
			}
			delete(tracked, uid)
		}
		return list
	}
	c.Uncounted.Failed = split(lists.Failed)
	c.Uncounted.Succeeded = split(lists.Succeeded)
}
