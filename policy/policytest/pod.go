package policytest

import (
	"fmt"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
)

// Pod generates one of the Job's Pods as it might look at that time: queued,
// stuck, running, succeeded, failed in one of many ways, or being deleted. Most
// still have Kubernetes' tracking finalizer.
func Pod(job *batchv1.Job, now time.Time) *rapid.Generator[*corev1.Pod] {
	return rapid.Custom(func(t *rapid.T) *corev1.Pod {
		age := rapid.IntRange(0, 1800).Draw(t, "age")
		name := fmt.Sprintf("%s-%d", job.Name, rapid.Uint16().Draw(t, "name"))
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: job.Namespace, Name: name, UID: types.UID(name + "-uid"),
				CreationTimestamp: metav1.NewTime(now.Add(-time.Duration(age) * time.Second)),
				OwnerReferences:   []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))},
			},
			Spec: *job.Spec.Template.Spec.DeepCopy(),
		}
		if !rarely(t, "released") {
			pod.Finalizers = []string{batchv1.JobTrackingFinalizer}
		}
		if ptr.Deref(job.Spec.CompletionMode, "") == batchv1.IndexedCompletion {
			index := rapid.IntRange(0, max(int(ptr.Deref(job.Spec.Completions, 0))-1, 0)).Draw(t, "index")
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, batchv1.JobCompletionIndexAnnotation, strconv.Itoa(index))
		}
		if job.Spec.BackoffLimitPerIndex != nil {
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, batchv1.JobIndexFailureCountAnnotation, oneOf(t, "failures", "0", "1", "2"))
			if rarely(t, "ignored") {
				metav1.SetMetaDataAnnotation(&pod.ObjectMeta, batchv1.JobIndexIgnoredFailureCountAnnotation, "1")
			}
		}
		changed := metav1.NewTime(now.Add(-time.Duration(rapid.IntRange(0, age).Draw(t, "changed")) * time.Second))
		live(t, pod, changed)
		return pod
	})
}

// Pods generates up to eight of the Job's Pods, with distinct names. They are
// drawn independently, so two can share an index.
func Pods(job *batchv1.Job, now time.Time) *rapid.Generator[[]*corev1.Pod] {
	return rapid.SliceOfNDistinct(Pod(job, now), 0, 8, func(pod *corev1.Pod) string { return pod.Name })
}
