package main

import (
	"cmp"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// podsByJob gives each Pod to its Job. The Pods under nil have none in the input;
// those that a Deployment's rollout already speaks for are left out.
func podsByJob(o *objects) map[*batchv1.Job][]*corev1.Pod {
	stored := map[types.UID]*batchv1.Job{}
	standIns := map[types.NamespacedName]*batchv1.Job{} // manifests, which have no UID to go by
	for _, job := range o.jobs {
		if job.UID != "" {
			stored[job.UID] = job
		} else {
			standIns[types.NamespacedName{Namespace: job.Namespace, Name: job.Name}] = job
		}
	}
	inRollout := setsOfDeployments(o)
	groups := map[*batchv1.Job][]*corev1.Pod{}
	for _, pod := range o.pods {
		owner := cmp.Or(metav1.GetControllerOfNoCopy(pod), &metav1.OwnerReference{})
		name := cmp.Or(pod.Labels[batchv1.JobNameLabel], pod.Labels["job-name"])
		if owner.Kind == "Job" {
			name = owner.Name
		}
		job := cmp.Or(stored[owner.UID], standIns[types.NamespacedName{Namespace: pod.Namespace, Name: name}], standIns[types.NamespacedName{Name: name}])
		if job == nil && name == "" && owner.Name == "" && len(o.jobs) == 1 && len(standIns) == 1 {
			job = o.jobs[0] // written by hand, with nothing else to belong to
		}
		if !inRollout[owner.UID] {
			groups[job] = append(groups[job], pod)
		}
	}
	return groups
}

func setsOfDeployments(o *objects) map[types.UID]bool {
	deployments, sets := map[types.UID]bool{}, map[types.UID]bool{}
	for _, d := range o.deployments {
		deployments[d.UID] = true
	}
	for _, set := range o.sets {
		if owner := metav1.GetControllerOfNoCopy(set); owner != nil && deployments[owner.UID] && set.UID != "" {
			sets[set.UID] = true
		}
	}
	return sets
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
