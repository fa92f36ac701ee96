// Package podops reads a Job's Pods from the cache, and makes the writes that verdicts and plans ask for.
package podops

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/condition"
)

// SetConditions writes the conditions, unless the Pod has changed since it was judged.
func SetConditions(ctx context.Context, c client.Client, pod *corev1.Pod, conditions []corev1.PodCondition) error {
	return setStatus(ctx, c, pod, pod.Status.Phase, conditions)
}

// ForceFail fails the Pod and removes it, without waiting for a kubelet. Its finalizer holds it until it is counted.
func ForceFail(ctx context.Context, c client.Client, pod *corev1.Pod, conditions []corev1.PodCondition) error {
	if pod.Status.Phase != corev1.PodFailed {
		if err := setStatus(ctx, c, pod, corev1.PodFailed, conditions); err != nil {
			return err
		}
	}
	return c.Delete(ctx, pod.DeepCopy(), client.Preconditions{UID: &pod.UID}, client.GracePeriodSeconds(0))
}

// UnlessStale drops the error of an object that has changed or gone, since that change brings the next reconcile.
func UnlessStale(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func setStatus(ctx context.Context, c client.Client, pod *corev1.Pod, phase corev1.PodPhase, conditions []corev1.PodCondition) error {
	updated := pod.DeepCopy()
	updated.Status.Phase = phase
	for _, lacking := range conditions {
		updated.Status.Conditions, _ = condition.SetForPod(updated.Status.Conditions, lacking, lacking.LastTransitionTime.Time)
	}
	return c.Status().Patch(ctx, updated, client.StrategicMergeFrom(pod, client.MergeFromWithOptimisticLock{}))
}

// DeleteUnchanged deletes the Pod, unless it has changed since it was judged: it may have just started.
func DeleteUnchanged(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return c.Delete(ctx, pod.DeepCopy(), client.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion})
}

// Release removes one finalizer and leaves any other. A Pod that is gone counts as released.
func Release(ctx context.Context, c client.Client, pod *corev1.Pod, finalizer string) error {
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"$deleteFromPrimitiveList/finalizers":[%q]}}`, pod.UID, finalizer)
	return client.IgnoreNotFound(c.Patch(ctx, pod.DeepCopy(), client.RawPatch(types.StrategicMergePatchType, patch)))
}

// FitNote cuts the text to the length that the API server allows in an Event.
func FitNote(note string) string {
	const longestNote = 1024
	return strings.ToValidUTF8(note[:min(len(note), longestNote)], "")
}
