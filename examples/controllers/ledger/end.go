package main

import (
	"context"
	"encoding/json"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/apicall"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// end deletes no Pod unless all the marks have been written.
func (k *keeper) end(ctx context.Context, owner *corev1.ObjectReference, posting *workload.Posting) error {
	const atOnce = 16
	errs := make([]error, len(posting.Mark))
	workqueue.ParallelizeUntil(ctx, atOnce, len(posting.Mark), func(i int) {
		errs[i] = client.IgnoreNotFound(k.mark(ctx, posting.Mark[i], &posting.Condition))
	})
	if err := errors.Join(append(errs, ctx.Err())...); err != nil {
		return err
	}
	if len(posting.Mark) > 0 {
		k.warn(owner, string(posting.Condition.Type), posting.Condition.Message)
	}
	for _, pod := range posting.Delete {
		if err := k.Delete(ctx, pod.DeepCopy(), client.Preconditions{UID: &pod.UID}); apicall.UnlessStale(err) != nil {
			return err
		}
	}
	return nil
}

// mark names the Pod's UID, so that the API server refuses the patch for another Pod of the same name.
func (k *keeper) mark(ctx context.Context, pod *corev1.Pod, mark *corev1.PodCondition) error {
	var patch struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Status   corev1.PodStatus  `json:"status"`
	}
	patch.Metadata.UID, patch.Status.Conditions = pod.UID, []corev1.PodCondition{*mark}
	text, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	return k.Status().Patch(ctx, pod.DeepCopy(), client.RawPatch(types.StrategicMergePatchType, text))
}
