package main

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/apicall"
	"github.com/jobverdict/jobverdict/examples/controllers/kit"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// tainter writes what workload.Taint decides. It runs only in the leader.
type tainter struct {
	client.Client
	kit *kit.Kit
}

func (t *tainter) Start(ctx context.Context) error {
	// A Job waits ten seconds before it replaces a Pod, so the taint often comes in time for that.
	const period = 5 * time.Second
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := t.taint(ctx); err != nil && ctx.Err() == nil {
			ctrl.Log.Error(err, "Cannot bring the taints up to date, and will try again")
		}
	}, period)
	return nil
}

func (t *tainter) taint(ctx context.Context) error {
	var pods corev1.PodList
	var ledgers v1alpha1.LedgerList
	err := errors.Join(t.List(ctx, &pods, client.UnsafeDisableDeepCopy),
		t.List(ctx, &ledgers, client.UnsafeDisableDeepCopy))
	if err != nil {
		return err
	}
	books := make([]workload.Books, len(ledgers.Items))
	for i := range ledgers.Items {
		books[i] = ledgers.Items[i].Status.Books
	}
	in := workload.Input{Pods: policy.PodPointers(pods.Items), Now: time.Now()}
	evidence, nodes := t.kit.Cluster(ctx, in.Pods)
	in.Evaluator = in.Evaluator.WithEvidence(evidence)
	for _, node := range workload.Taint(in, nodes, books) {
		// The lock keeps this from undoing a taint that somebody else has just set.
		before := node.DeepCopy()
		before.Spec.Taints = []corev1.Taint{{}}
		patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
		err = errors.Join(err, apicall.UnlessStale(t.Patch(ctx, node, patch)))
		ctrl.Log.Info("Changing a Node's taints", "node", node.Name, "taints", node.Spec.Taints)
	}
	return err
}
