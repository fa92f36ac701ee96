package report

import (
	"cmp"

	"github.com/jobverdict/jobverdict/examples/internal/dump"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// podsByJob gives each Pod to its Job. The Pods under nil have none in the input.
func podsByJob(o *dump.Objects) map[*batchv1.Job][]*corev1.Pod {
	stored := map[types.UID]*batchv1.Job{}
	standIns := map[types.NamespacedName]*batchv1.Job{} // These are manifests, which have no UID to go by.
	for _, job := range o.Jobs {
		if job.UID != "" {
			stored[job.UID] = job
		} else {
			standIns[types.NamespacedName{Namespace: job.Namespace, Name: job.Name}] = job
		}
	}
	groups := map[*batchv1.Job][]*corev1.Pod{}
	for _, pod := range o.Pods {
		owner, name := ownerOf(pod), jobNameOf(pod)
		job := cmp.Or(stored[owner.UID], standIns[types.NamespacedName{Namespace: pod.Namespace, Name: name}], standIns[types.NamespacedName{Name: name}])
		if job == nil && name == "" && owner.Name == "" && len(o.Jobs) == 1 && len(standIns) == 1 {
			job = o.Jobs[0] // The Pod was written by hand, and has nothing else to belong to.
		}
		groups[job] = append(groups[job], pod)
	}
	return groups
}

// ownerOf returns the object's controller, or the zero reference.
func ownerOf(object metav1.Object) *metav1.OwnerReference {
	return cmp.Or(metav1.GetControllerOfNoCopy(object), &metav1.OwnerReference{})
}

// jobNameOf is empty for a Pod that no Job made.
func jobNameOf(pod *corev1.Pod) string {
	if owner := ownerOf(pod); owner.Kind == "Job" && cmp.Or(owner.APIVersion, "batch/v1") == "batch/v1" {
		return owner.Name
	} else if owner.Name != "" { // Other operators set these labels too.
		return ""
	}
	return cmp.Or(pod.Labels[batchv1.JobNameLabel], pod.Labels["job-name"])
}

// asStored gives back a UID to a Job whose dump was stripped of them. As a
// stand-in it would count again the Pods that its status already counts.
func asStored(job *batchv1.Job, pods []*corev1.Pod) (*batchv1.Job, []*corev1.Pod) {
	job = job.DeepCopy()
	job.UID = "stripped"
	owned := make([]*corev1.Pod, len(pods))
	for i, pod := range pods {
		owned[i] = pod.DeepCopy()
		owned[i].OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))}
	}
	return job, owned
}
