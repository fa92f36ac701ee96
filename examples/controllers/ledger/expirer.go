package main

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/apicall"
)

const (
	// lifeAfterWorkload is how long a Ledger outlives its workload.
	lifeAfterWorkload = 7 * 24 * time.Hour
	// betweenChecks is how often the API server is asked whether a workload is still there.
	betweenChecks = time.Hour
)

// expirer deletes old Ledgers. They have no owner reference, because that would remove them with their workload.
type expirer struct {
	client.Client
	live client.Reader
}

func (e *expirer) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var ledger v1alpha1.Ledger
	if err := e.Get(ctx, request.NamespacedName, &ledger); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	status := &ledger.Status
	if status.WorkloadGoneTime != nil {
		if left := lifeAfterWorkload - time.Since(status.WorkloadGoneTime.Time); left > 0 {
			return ctrl.Result{RequeueAfter: left}, nil
		}
		return ctrl.Result{}, apicall.UnlessStale(
			e.Delete(ctx, &ledger, client.Preconditions{ResourceVersion: &ledger.ResourceVersion}))
	}
	if last := status.LastUpdateTime; last != nil && time.Since(last.Time) < betweenChecks {
		return ctrl.Result{RequeueAfter: betweenChecks}, nil
	}
	if isGone, err := e.hasLostItsWorkload(ctx, &ledger); err != nil || !isGone {
		return ctrl.Result{RequeueAfter: betweenChecks}, err
	}
	status.WorkloadGoneTime = new(metav1.Now())
	return ctrl.Result{}, apicall.UnlessStale(e.Update(ctx, &ledger))
}

// hasLostItsWorkload is also true if the role may not read that kind.
// Such a workload has no budget to lose, and its next incident keeps the Ledger for another seven days.
func (e *expirer) hasLostItsWorkload(ctx context.Context, ledger *v1alpha1.Ledger) (bool, error) {
	owner, current := &ledger.Status.Workload, &metav1.PartialObjectMetadata{}
	current.SetGroupVersionKind(owner.GroupVersionKind())
	err := e.live.Get(ctx, client.ObjectKey{Namespace: ledger.Namespace, Name: owner.Name}, current)
	if owner.Name == "" || apierrors.IsNotFound(err) || apierrors.IsForbidden(err) || meta.IsNoMatchError(err) {
		return true, nil
	}
	return current.UID != owner.UID, err
}
