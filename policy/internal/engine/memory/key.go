package memory

import (
	"hash/fnv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
)

// Key is a 64-bit FNV-1a hash that stands for a Pod or a stall. Keys are stored,
// so the way they are made is part of the format.
type Key uint64

// PodKey identifies a Pod by its UID or, if it has none, by namespace and name.
func PodKey(pod *corev1.Pod) Key {
	return key(pod.UID, pod.Namespace, pod.Name)
}

// StallKey identifies a stall: another kind or another container is another stall.
func StallKey(pod *corev1.Pod, kind cause.Kind, container string) Key {
	return key(pod.UID, pod.Namespace, pod.Name, string(kind), container)
}

// KeyOf is PodKey for a Pod that may be gone.
func KeyOf(id *finding.Identity) Key { return key(id.UID, id.Namespace, id.Name) }

func key(uid types.UID, namespace, name string, details ...string) Key {
	text := append(make([]byte, 0, 256), uid...)
	if uid == "" {
		text = append(append(append(text, namespace...), '/'), name...)
	}
	for _, detail := range details {
		text = append(append(text, '/'), detail...)
	}
	hash := fnv.New64a()
	_, _ = hash.Write(text) // never fails
	return Key(hash.Sum64())
}
