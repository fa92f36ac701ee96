package jobspec

import (
	"math"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// NoIndex stands for an index that is missing, unreadable or out of range.
const NoIndex = -1

// Index returns the Pod's completion index, or NoIndex.
func (s *Spec) Index(pod *corev1.Pod) int32 {
	if index := IndexOf(pod); index < s.Completions {
		return index
	}
	return NoIndex
}

// IndexOf returns the index that the Pod's annotation has, whether or not its Job has that index, or NoIndex.
func IndexOf(pod *corev1.Pod) int32 {
	if index, ok := number(pod.Annotations[batchv1.JobCompletionIndexAnnotation]); ok {
		return index
	}
	return NoIndex
}

// CountedBefore returns how many failures were counted against the Pod's index before this Pod.
func CountedBefore(pod *corev1.Pod) int32 {
	n, _ := number(pod.Annotations[batchv1.JobIndexFailureCountAnnotation])
	return n
}

// IgnoredBefore returns how many failures of the Pod's index were ignored before this Pod.
func IgnoredBefore(pod *corev1.Pod) int32 {
	n, _ := number(pod.Annotations[batchv1.JobIndexIgnoredFailureCountAnnotation])
	return n
}

// Saturate narrows a sum to what a Job's counters can hold.
func Saturate(n int64) int32 {
	return int32(min(max(n, 0), math.MaxInt32))
}

// number reads a non-negative int32. strconv would allocate an error for every missing annotation.
func number(text string) (_ int32, ok bool) {
	digits := strings.TrimPrefix(text, "+")
	var n int64
	for _, digit := range []byte(digits) {
		n = n*10 + int64(digit-'0')
		if digit-'0' > 9 || n > math.MaxInt32 {
			return 0, false
		}
	}
	return int32(n), digits != ""
}
