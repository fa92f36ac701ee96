package podstate

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// ByName is the order that breaks every tie between Pods.
func ByName(a, b *corev1.Pod) int {
	if order := strings.Compare(a.Name, b.Name); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.UID, b.UID))
}

// CompareVersions orders two resource versions of one object. They are decimal numbers, so the longer is the later.
func CompareVersions(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Earliest returns the earlier of two times, and takes zero for never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// Distinct returns the newest copy of each Pod, in the order of names.
func Distinct(pods []*corev1.Pod) []*corev1.Pod {
	pods = slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return pod == nil })
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(ByName(a, b), CompareVersions(b.ResourceVersion, a.ResourceVersion))
	})
	return slices.CompactFunc(pods, func(a, b *corev1.Pod) bool { return ByName(a, b) == 0 })
}
