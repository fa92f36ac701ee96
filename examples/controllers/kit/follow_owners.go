package kit

import (
	"context"
	"maps"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// readOwners brings the run's owners up to date, from those of its Pods to the highest.
func (f *follower) readOwners(ctx context.Context, r *run, pods []*corev1.Pod) error {
	isRead := sets.New[types.UID]("")
	below := make([]metav1.Object, len(pods))
	for i, pod := range pods {
		below[i] = pod
	}
	for ; len(below) > 0; below = below[1:] {
		for _, ref := range ownersOf(below[0]) {
			if isRead.Has(ref.UID) {
				continue
			}
			isRead.Insert(ref.UID)
			if err := f.readOwner(ctx, r, below[0], ref); err != nil {
				return err
			}
			if owner := r.owners[ref.UID]; owner != nil {
				below = append(below, owner)
			}
		}
	}
	maps.DeleteFunc(r.owners, func(uid types.UID, _ client.Object) bool { return !isRead.Has(uid) })
	return nil
}

// ownersOf also returns the JobSet that the labels name, because the Job in between may be gone.
func ownersOf(object metav1.Object) [2]metav1.OwnerReference {
	labels := object.GetLabels()
	return [...]metav1.OwnerReference{
		*controllerOf(object),
		{APIVersion: "jobset.x-k8s.io/v1alpha2", Kind: "JobSet", Name: labels[jobSetName], UID: types.UID(labels[jobSetUID])},
	}
}

// readOwner leaves the last copy of an owner that is gone, and marks that as deleted.
func (f *follower) readOwner(ctx context.Context, r *run, of metav1.Object, ref metav1.OwnerReference) error {
	kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	last := r.owners[ref.UID]
	if _, isUnreadable := f.unreadable.Load(kind); isUnreadable ||
		ref.Kind == "Pod" || (last != nil && last.GetDeletionTimestamp() != nil) {
		return nil
	}
	name := client.ObjectKey{Namespace: of.GetNamespace(), Name: ref.Name}
	current, err := f.getOwner(ctx, name, kind, ref.UID)
	switch {
	case err == nil && current.GetUID() == ref.UID:
		r.owners[ref.UID] = current
		return nil
	case apierrors.IsForbidden(err):
		ctrl.Log.Info("Running without this kind of owner, because the role does not allow get on it",
			"kind", kind.GroupKind())
		f.unreadable.Store(kind, true)
		return nil
	case meta.IsNoMatchError(err):
		return nil
	case client.IgnoreNotFound(err) != nil:
		return err
	case last == nil:
		last = &metav1.PartialObjectMetadata{
			ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: ref.Name, UID: ref.UID},
		}
		last.GetObjectKind().SetGroupVersionKind(kind)
		if ref.Kind == "Job" { // They show its JobSet.
			last.SetLabels(of.GetLabels())
		}
	}
	last.SetDeletionTimestamp(new(metav1.Now()))
	r.owners[ref.UID] = last
	return nil
}

// getOwner tries the cache for a Job, because a JobSet can have hundreds.
// The API server has the last word on one that seems gone.
func (f *follower) getOwner(
	ctx context.Context, name client.ObjectKey, kind schema.GroupVersionKind, uid types.UID,
) (client.Object, error) {
	if kind == batchv1.SchemeGroupVersion.WithKind("Job") {
		if job := (&batchv1.Job{}); f.client.Get(ctx, name, job) == nil && job.UID == uid {
			return job, nil
		}
	}
	owner := &unstructured.Unstructured{}
	owner.SetGroupVersionKind(kind)
	err := f.live.Get(ctx, name, owner)
	owner.SetManagedFields(nil)
	return owner, err
}
