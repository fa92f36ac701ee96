package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/lru"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/controllers/kit"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// betweenWrites is the least time between two writes of one Ledger.
const betweenWrites = 10 * time.Second

// keeper writes what workload.Enter decides.
type keeper struct {
	client.Client
	events events.EventRecorder
	// warned has the warnings that were last given, so that each look does not repeat them.
	warned *lru.Cache
}

func newKeeper(manager ctrl.Manager) *keeper {
	const mostRemembered = 4096
	return &keeper{manager.GetClient(), manager.GetEventRecorder("ledger"), lru.New(mostRemembered)}
}

func (k *keeper) keep(ctx context.Context, l *kit.Look) (recheckAt time.Time, _ error) {
	owner := l.Workload.Owner
	ledger := &v1alpha1.Ledger{ObjectMeta: metav1.ObjectMeta{Namespace: owner.Namespace, Name: nameFor(&owner)}}
	if err := k.Get(ctx, client.ObjectKeyFromObject(ledger), ledger); client.IgnoreNotFound(err) != nil {
		return time.Time{}, err
	}
	posting, err := workload.Enter(l.Input, owner, ledger.Status.Books)
	if err != nil {
		k.warn(&owner, "UnreadableLedger", fmt.Sprintf("Nothing is entered in the Ledger %s, because %v. "+
			"Delete that Ledger to start from zero.", ledger.Name, err))
		return time.Time{}, nil
	}
	for _, warning := range posting.Warnings {
		k.warn(&owner, "IneffectiveBudget", warning)
	}
	if posting.HasChanged {
		if last := ledger.Status.LastUpdateTime; last != nil && time.Since(last.Time).Abs() < betweenWrites {
			return last.Add(betweenWrites), nil
		}
		switch err := k.store(ctx, ledger, &posting.Books); {
		case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err): // The cache is behind.
			return time.Now(), nil
		case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause), isOfMissingNamespace(err):
			return time.Time{}, nil
		case err != nil:
			return time.Time{}, err
		}
		k.announce(&owner, posting.Entered)
	}
	return posting.RecheckAt, k.end(ctx, &owner, &posting)
}

func (k *keeper) store(ctx context.Context, ledger *v1alpha1.Ledger, books *workload.Books) error {
	ledger.Status = v1alpha1.LedgerStatus{
		Books: *books, LostGPUHours: gpuHours(books.LostDeviceSeconds), LastUpdateTime: new(metav1.NowMicro()),
	}
	if ledger.ResourceVersion == "" {
		return k.Create(ctx, ledger)
	}
	return k.Update(ctx, ledger)
}

func isOfMissingNamespace(err error) bool {
	status, isStatus := errors.AsType[*apierrors.StatusError](err)
	return isStatus && apierrors.IsNotFound(err) && status.ErrStatus.Details != nil &&
		status.ErrStatus.Details.Kind == "namespaces"
}

// nameFor returns a name such as job-train. Where that would not be valid, a hash takes the place of the rest.
func nameFor(owner *corev1.ObjectReference) string {
	kind := strings.ToLower(owner.Kind)
	if name := kind + "-" + owner.Name; len(validation.IsDNS1123Subdomain(name)) == 0 {
		return name
	}
	return fmt.Sprintf("%s-%.16x", kind, sha256.Sum256([]byte(owner.Name)))
}

func gpuHours(lost map[corev1.ResourceName]int64) string {
	var seconds int64
	for name, more := range lost {
		if strings.Contains(string(name), "gpu") {
			seconds += more
		}
	}
	return fmt.Sprintf("%.1f", float64(seconds)/time.Hour.Seconds())
}
