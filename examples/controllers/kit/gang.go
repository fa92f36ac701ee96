package kit

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/apicall"
	"github.com/jobverdict/jobverdict/policy/gang"
)

// CarryOutGang makes the writes of a verdict from gang.Next.
// The caller has put the verdict's State into the owner's status.
//
// It writes that status first, and stops if the owner has changed since it was read. Then it deletes Pods, and removes
// the finalizer from those that have been judged. On Start it calls newPod for each rank, and creates the Pods whose
// names are missing. It gives those the owner and the finalizer.
// So a Pod that is drained while the controller is down still shows why.
//
// If newPod returns nil, that Pod is not created yet. For example, a launcher can wait until its workers are ready.
// Each restart, and the gang's failure, is recorded as an Event on the owner.
func (k *Kit) CarryOutGang(
	ctx context.Context, owner client.Object, in gang.Input, v gang.Verdict, newPod func(rank int) *corev1.Pod,
) error {
	k.wakeAfter(client.ObjectKeyFromObject(owner), v.RequeueAfter(in.Now))
	judged := slices.DeleteFunc(judgedBy(&in, v.Action), func(pod *corev1.Pod) bool { return !k.tracks(pod) })
	var lacking []*corev1.Pod
	if v.Action == gang.Start && !in.CacheBehind {
		lacking = lackingPods(&in, newPod)
	}
	// Even a status that is unchanged is written before any other write, because that is what catches a stale owner.
	if len(v.Delete)+len(judged)+len(lacking) == 0 && k.isCached(ctx, owner) {
		return nil
	}
	if err := k.client.Status().Update(ctx, owner); err != nil {
		return apicall.UnlessStale(err)
	}
	if v.State.Memory != in.State.Memory {
		k.announceVerdict(owner, &v)
	}
	expected := k.expectationsOf(owner)
	if v.Action != gang.Start {
		expected.noteRefusal(nil)
	}
	deleteErr := inParallel(v.Delete, func(pod *corev1.Pod) error {
		return apicall.UnlessStale(expected.note(deleted, pod, k.delete(ctx, pod)))
	})
	releaseErr := inParallel(judged, func(pod *corev1.Pod) error { return k.release(ctx, pod) })
	for _, pod := range lacking {
		if k.options.Finalizer != "" {
			controllerutil.AddFinalizer(pod, k.options.Finalizer)
		}
		if err := controllerutil.SetControllerReference(owner, pod, k.client.Scheme()); err != nil {
			return err
		}
	}
	return errors.Join(deleteErr, releaseErr, k.create(ctx, owner, lacking))
}

// judgedBy returns the Pods that the next look can do without, once the State is stored.
func judgedBy(in *gang.Input, action gang.Action) []*corev1.Pod {
	judged := slices.Clone(in.Earlier)
	for _, pod := range in.Pods {
		// While the gang runs, a Pod that has succeeded has finished its work. It must not hold up a drain of its node.
		if action == gang.Fail || action == gang.Succeed || (action == gang.Run && pod.Status.Phase == corev1.PodSucceeded) {
			judged = append(judged, pod)
		}
	}
	return judged
}

func lackingPods(in *gang.Input, newPod func(rank int) *corev1.Pod) (lacking []*corev1.Pod) {
	exists := make(map[string]bool, len(in.Pods))
	for _, pod := range in.Pods {
		exists[pod.Name] = true
	}
	for rank := range in.Size {
		if pod := newPod(rank); pod != nil && !exists[pod.Name] {
			lacking = append(lacking, pod)
		}
	}
	return lacking
}

// isCached reports whether the owner is as the cache has it.
func (k *Kit) isCached(ctx context.Context, owner client.Object) bool {
	cached, _ := owner.DeepCopyObject().(client.Object)
	return k.client.Get(ctx, client.ObjectKeyFromObject(owner), cached) == nil &&
		equality.Semantic.DeepEqual(cached, owner)
}

// announceVerdict keeps the reason for each restart, which the status soon forgets.
func (k *Kit) announceVerdict(owner client.Object, v *gang.Verdict) {
	if v.Action == gang.Restart || v.Action == gang.Fail {
		note := apicall.FitNote(v.Diagnosis.Redacted().Summary)
		k.recorder.Eventf(owner, nil, corev1.EventTypeWarning, string(v.Action), string(v.Action), "%s", note)
	}
}
