package dump

import (
	"cmp"
	"encoding/json"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

func (o *Objects) addOwner(value []byte, t metav1.TypeMeta) (metav1.Object, error) {
	owner := &unstructured.Unstructured{}
	err := json.Unmarshal(value, &owner.Object)
	owner.SetKind(t.Kind)
	owner.SetAPIVersion(t.APIVersion)
	owner.SetManagedFields(nil)
	o.Owners = append(o.Owners, owner)
	return owner, err
}

// AllOwners returns the objects of every kind that can own Pods.
func (o *Objects) AllOwners() []runtime.Object {
	return slices.Concat(asObjects(o.Jobs), asObjects(o.Deployments), asObjects(o.ReplicaSets), asObjects(o.StatefulSets),
		asObjects(o.DaemonSets), asObjects(o.Revisions), asObjects(o.Owners))
}

func asObjects[O runtime.Object](list []O) []runtime.Object {
	objects := make([]runtime.Object, len(list))
	for i, object := range list {
		objects[i] = object
	}
	return objects
}

// Has reports whether an object has that UID. It needs Settle.
func (o *Objects) Has(uid types.UID) bool { return o.byUID[uid] != nil }

// JobNameOf is empty for a Pod that no Job made.
func JobNameOf(pod *corev1.Pod) string {
	owner := metav1.GetControllerOfNoCopy(pod)
	switch {
	case owner == nil:
		return cmp.Or(pod.Labels[batchv1.JobNameLabel], pod.Labels["job-name"])
	case owner.Kind == "Job" && cmp.Or(owner.APIVersion, "batch/v1") == "batch/v1":
		return owner.Name
	}
	return "" // Other operators set those labels too.
}

// linkJobs writes into the objects what only the way in which they were saved shows.
func (o *Objects) linkJobs() {
	stripped := map[types.NamespacedName]*batchv1.Job{}
	for _, job := range o.Jobs {
		if o.Deleted[job.UID] && job.DeletionTimestamp == nil {
			job.DeletionTimestamp = &metav1.Time{}
		}
		// With no UID it would be a stand-in, and count again the Pods that its status already counts.
		if job.UID == "" && job.Status.Succeeded+job.Status.Failed > 0 {
			name := types.NamespacedName{Namespace: job.Namespace, Name: job.Name}
			job.UID, stripped[name] = types.UID("stripped "+name.String()), job
		}
	}
	for _, pod := range o.Pods {
		name := JobNameOf(pod)
		job := cmp.Or(stripped[types.NamespacedName{Namespace: pod.Namespace, Name: name}],
			stripped[types.NamespacedName{Name: name}])
		belongsToNothing := name == "" && len(pod.OwnerReferences) == 0
		if belongsToNothing && len(o.Jobs) == 1 && (o.Jobs[0].UID == "" || len(stripped) == 1) {
			job = o.Jobs[0] // The Pod was written by hand, beside the only Job.
		}
		if job != nil {
			pod.OwnerReferences = []metav1.OwnerReference{
				*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job")),
			}
		}
	}
}
