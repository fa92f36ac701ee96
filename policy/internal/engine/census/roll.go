package census

import (
	"cmp"
	"iter"
	"slices"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	corev1 "k8s.io/api/core/v1"
)

// readPods reads each Pod once and sorts them by key. That puts the Pods of an
// index, and the copies of a Pod, side by side, in an order that is not the caller's.
func (c *Census) readPods(pods []*corev1.Pod) {
	roll := make([]Pod, 0, len(pods))
	for _, pod := range pods {
		if pod != nil {
			roll = append(roll, c.read(pod))
		}
	}
	slices.SortFunc(roll, func(a, b Pod) int { return cmp.Compare(a.key, b.key) })
	c.Pods = roll[:0]
	for run := range Runs(roll) {
		if len(run) > 1 {
			run = distinct(run)
		}
		for _, p := range run {
			if p.Is(foreign) {
				c.Foreign++
			} else {
				c.Pods = append(c.Pods, p)
			}
		}
	}
}

// Runs yields the stretches of Pods that share a key: in an Indexed Job, the Pods of each index.
func Runs(pods []Pod) iter.Seq[[]Pod] {
	return func(yield func([]Pod) bool) {
		for start, end := 0, 1; start < len(pods); end++ {
			if end < len(pods) && pods[end].key == pods[start].key {
				continue
			}
			if !yield(pods[start:end]) {
				return
			}
			start = end
		}
	}
}

// distinct keeps one copy of each Pod: the newest, if they differ.
func distinct(run []Pod) []Pod {
	slices.SortFunc(run, func(a, b Pod) int {
		if order := byIdentity(a, b); order != 0 {
			return order
		}
		return cmp.Or(podstate.CompareVersions(b.ResourceVersion, a.ResourceVersion),
			cmp.Compare(b.traits, a.traits), podstate.ByName(a.Pod, b.Pod))
	})
	return slices.CompactFunc(run, func(a, b Pod) bool { return byIdentity(a, b) == 0 })
}

func byIdentity(a, b Pod) int {
	if a.UID == "" && b.UID == "" {
		return podstate.ByName(a.Pod, b.Pod)
	}
	return cmp.Compare(a.UID, b.UID)
}
