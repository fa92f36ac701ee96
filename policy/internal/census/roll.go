package census

import (
	"cmp"
	"iter"
	"slices"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// callRoll reads each Pod once and sorts them by key. That puts the Pods of an
// index, and the copies of a Pod, side by side, in an order that is not the caller's.
func (c *Census) callRoll(pods []*corev1.Pod) {
	roll := make([]Pod, 0, len(pods))
	for _, pod := range pods {
		if pod != nil {
			roll = append(roll, c.read(pod))
		}
	}
	roll = sortedByKey(roll)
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

func (c *Census) read(pod *corev1.Pod) Pod {
	if !c.standIn && !metav1.IsControlledBy(pod, c.Job) {
		return Pod{pod, hashOf(pod), foreign}
	}
	p := Pod{Pod: pod, traits: c.class(pod)}
	if c.standIn || slices.Contains(pod.Finalizers, c.Rules.Finalizer) {
		p.traits |= Tracked
	}
	if !c.Spec.Indexed {
		p.key = hashOf(pod)
	} else if index := c.Spec.Index(pod); index != jobspec.NoIndex {
		p.key = uint32(index) + 1
	} else {
		return p
	}
	p.traits |= Countable
	return p
}

func (c *Census) class(pod *corev1.Pod) Traits {
	switch {
	case pod.Status.Phase == corev1.PodSucceeded:
		return Succeeded
	case pod.Status.Phase == corev1.PodFailed:
		return Failed
	case pod.DeletionTimestamp != nil && c.Spec.AwaitsResult:
		return Terminating
	case pod.DeletionTimestamp != nil:
		return Terminating | Failed
	case condition.PodHas(pod, corev1.PodReady):
		return Active | Ready
	}
	return Active
}

// hashOf has 24 bits from the end of the UID or name, where both vary most.
// A collision costs one comparison.
func hashOf(pod *corev1.Pod) (hash uint32) {
	id := cmp.Or(string(pod.UID), pod.Name)
	for _, b := range []byte(id[max(len(id)-8, 0):]) {
		hash = hash*31 + uint32(b)
	}
	return hash & (1<<24 - 1)
}

// sortedByKey is a radix sort: comparing would cost several times what reading the Pods does.
func sortedByKey(pods []Pod) []Pod {
	var used uint32
	for _, p := range pods {
		used |= p.key
	}
	spare := make([]Pod, len(pods))
	for shift := 0; used>>shift != 0; shift += 8 {
		var next [256]int
		for _, p := range pods {
			next[byte(p.key>>shift)]++
		}
		start := 0
		for digit, count := range next {
			next[digit], start = start, start+count
		}
		for _, p := range pods {
			digit := byte(p.key >> shift)
			spare[next[digit]] = p
			next[digit]++
		}
		pods, spare = spare, pods
	}
	return pods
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
		// Resource versions are decimal numbers, so the longer is the later.
		return cmp.Or(cmp.Compare(len(b.ResourceVersion), len(a.ResourceVersion)), cmp.Compare(b.ResourceVersion, a.ResourceVersion),
			cmp.Compare(b.traits, a.traits), ByName(a.Pod, b.Pod))
	})
	return slices.CompactFunc(run, func(a, b Pod) bool { return byIdentity(a, b) == 0 })
}

func byIdentity(a, b Pod) int {
	if a.UID == "" && b.UID == "" {
		return ByName(a.Pod, b.Pod)
	}
	return cmp.Compare(a.UID, b.UID)
}
