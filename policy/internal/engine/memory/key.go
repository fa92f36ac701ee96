package memory

import (
	"hash/fnv"

	"github.com/jobverdict/jobverdict/policy/cause"
	corev1 "k8s.io/api/core/v1"
)

// Key is a 64-bit FNV-1a hash that stands for a Pod or a stall. Keys are stored,
// so the way they are made is part of the format.
type Key uint64

// PodKey identifies a Pod by its UID or, if it has none, by namespace and name.
func PodKey(pod *corev1.Pod) Key {
	return key(pod)
}

// StallKey identifies a stall: another kind or another container is another stall.
func StallKey(pod *corev1.Pod, kind cause.Kind, container string) Key {
	return key(pod, string(kind), container)
}

func key(pod *corev1.Pod, details ...string) Key {
	text := append(make([]byte, 0, 256), pod.UID...)
	if pod.UID == "" {
		text = append(append(append(text, pod.Namespace...), '/'), pod.Name...)
	}
	for _, detail := range details {
		text = append(append(text, '/'), detail...)
	}
	hash := fnv.New64a()
	_, _ = hash.Write(text) // never fails
	return Key(hash.Sum64())
}
