package policytest

import (
	"fmt"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
)

// Pod generates one of the Job's Pods as it might look at that time: queued,
// stuck, running, succeeded, failed in any way that has a kind, or being deleted. Most
// still have Kubernetes' tracking finalizer.
func Pod(job *batchv1.Job, now time.Time) *rapid.Generator[*corev1.Pod] {
	return rapid.Custom(func(t *rapid.T) *corev1.Pod {
		pod, changed := newPod(t, job, now)
		live(t, pod, changed)
		return pod
	})
}

// newPod returns a Pod with no status, and a time between its creation and now.
func newPod(t *rapid.T, job *batchv1.Job, now time.Time) (_ *corev1.Pod, changed metav1.Time) {
	age := rapid.IntRange(0, 1800).Draw(t, "age")
	name := fmt.Sprintf("%s-%d", job.Name, rapid.Uint16().Draw(t, "name"))
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: job.Namespace, Name: name, UID: types.UID(name + "-uid"),
			CreationTimestamp: metav1.NewTime(now.Add(-time.Duration(age) * time.Second)),
			OwnerReferences: []metav1.OwnerReference{
				*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job")),
			},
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
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, batchv1.JobIndexFailureCountAnnotation,
			oneOf(t, "failures", "0", "1", "2"))
		if rarely(t, "ignored") {
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, batchv1.JobIndexIgnoredFailureCountAnnotation, "1")
		}
	}
	if len(pod.Spec.Containers) > 0 && pod.Spec.Containers[0].Resources.Limits == nil && rapid.Bool().Draw(t, "limits") {
		pod.Spec.Containers[0].Resources.Limits = corev1.ResourceList{
			corev1.ResourceMemory: resource.MustParse("1Gi"), gpu: resource.MustParse(oneOf(t, "GPUs", "8", "1", "0")),
		}
	}
	return pod, metav1.NewTime(now.Add(-time.Duration(rapid.IntRange(0, age).Draw(t, "changed")) * time.Second))
}

// Pods generates up to eight of the Job's Pods, with distinct names. They are
// drawn independently, so two can share an index.
func Pods(job *batchv1.Job, now time.Time) *rapid.Generator[[]*corev1.Pod] {
	return rapid.SliceOfNDistinct(Pod(job, now), 0, 8, func(pod *corev1.Pod) string { return pod.Name })
}
