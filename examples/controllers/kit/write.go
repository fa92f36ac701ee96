package kit

import (
	"context"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/apicall"
)

// setStatus writes the phase and the conditions, unless the Pod has changed since it was judged.
func (k *Kit) setStatus(
	ctx context.Context, pod *corev1.Pod, phase corev1.PodPhase, conditions []corev1.PodCondition,
) error {
	updated := pod.DeepCopy()
	updated.Status.Phase = phase
	for _, lacking := range conditions {
		updated.Status.Conditions, _ = condition.SetForPod(updated.Status.Conditions,
			lacking, lacking.LastTransitionTime.Time)
	}
	return k.client.Status().Patch(ctx, updated, client.StrategicMergeFrom(pod, client.MergeFromWithOptimisticLock{}))
}

// forceFail fails the Pod and removes it, without waiting for a kubelet. Its finalizer holds it until it is counted.
//
// It first asks the API server whether the Node is still silent,
// because the cache can be minutes behind after an outage.
func (k *Kit) forceFail(ctx context.Context, pod *corev1.Pod, conditions []corev1.PodCondition) (isDone bool, _ error) {
	if pod.Status.Phase != corev1.PodFailed {
		var live corev1.NodeList
		if err := k.live.List(ctx, &live, client.MatchingFields{metav1.ObjectNameField: pod.Spec.NodeName}); err != nil ||
			len(live.Items) == 0 {
			return false, err
		}
		cachedSince, _ := condition.SilentSince(k.sourcesFor(ctx, nil).node(pod.Spec.NodeName))
		if since, isSilent := condition.SilentSince(&live.Items[0]); !isSilent || !since.Equal(cachedSince) {
			return false, nil
		}
		if err := k.setStatus(ctx, pod, corev1.PodFailed, conditions); err != nil {
			return false, err
		}
	}
	err := k.client.Delete(ctx, pod.DeepCopy(), client.Preconditions{UID: &pod.UID}, client.GracePeriodSeconds(0))
	return err == nil, err
}

func (k *Kit) delete(ctx context.Context, pod *corev1.Pod) error {
	return k.client.Delete(ctx, pod.DeepCopy(), client.Preconditions{UID: &pod.UID})
}

// deleteUnchanged spares a Pod that has changed since it was judged, because it may have just started.
func (k *Kit) deleteUnchanged(ctx context.Context, pod *corev1.Pod) error {
	return k.client.Delete(ctx, pod.DeepCopy(), client.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion})
}

// release removes the Kit's finalizer and leaves any other. A Pod that is gone counts as released.
func (k *Kit) release(ctx context.Context, pod *corev1.Pod) error {
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"$deleteFromPrimitiveList/finalizers":[%q]}}`,
		pod.UID, k.options.Finalizer)
	return client.IgnoreNotFound(k.client.Patch(ctx, pod.DeepCopy(),
		client.RawPatch(types.StrategicMergePatchType, patch)))
}

// create doubles its batches, so that a quota or a webhook refuses one Pod and not 500.
func (k *Kit) create(ctx context.Context, owner client.Object, pods []*corev1.Pod) (err error) {
	expected := k.expectationsOf(owner)
	for rest, size := pods, 1; len(rest) > 0 && err == nil; size *= 2 {
		batch := rest[:min(size, len(rest))]
		rest = rest[len(batch):]
		err = inParallel(batch, func(pod *corev1.Pod) error { return expected.note(created, pod, k.client.Create(ctx, pod)) })
	}
	if len(pods) > 0 {
		expected.noteRefusal(err)
		// The cache may never show a Pod that is removed at once.
		k.wakeAfter(client.ObjectKeyFromObject(owner), expectationTimeout)
	}
	k.announce(owner, "Create", pods, err)
	return err
}

// announce names the first few Pods, as the stock Job controller does.
// A diagnosis finds the Pods that are gone by those names.
func (k *Kit) announce(owner client.Object, verb string, pods []*corev1.Pod, err error) {
	if err != nil {
		k.recorder.Eventf(owner, nil, corev1.EventTypeWarning, "Failed"+verb, verb, "%s", apicall.FitNote(err.Error()))
		return
	}
	const mostNamed = 10
	for _, pod := range pods[:min(len(pods), mostNamed)] {
		k.recorder.Eventf(owner, pod, corev1.EventTypeNormal, "Successful"+verb, verb, "%sd pod: %s", verb, pod.Name)
	}
}

// inParallel tries every item and returns the first error.
func inParallel[T any](items []T, do func(T) error) (first error) {
	var once sync.Once
	workqueue.ParallelizeUntil(context.Background(), 16, len(items), func(i int) {
		if err := do(items[i]); err != nil {
			once.Do(func() { first = err })
		}
	})
	return first
}
