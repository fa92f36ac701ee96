// Pendingtimeout runs beside the stock Job controller and gives up on Pods that
// are stuck, in the Jobs that a PendingPolicy selects.
// It also counts the failed Pods of all batch work, by whose fault they were.
package main

import (
	"context"
	"errors"
	"flag"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/serve"
	"github.com/jobverdict/jobverdict/examples/controllers/kit"
)

// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=get;list;watch
// +kubebuilder:rbac:groups=jobset.x-k8s.io;trainer.kubeflow.org;kubeflow.org,resources=jobsets;trainjobs;pytorchjobs;mpijobs,verbs=get
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups="",resources=pods/status,verbs=patch
// +kubebuilder:rbac:groups=jobverdict.example.com,resources=pendingpolicies,verbs=get;list;watch
// +kubebuilder:rbac:groups=jobverdict.example.com,resources=pendingpolicies/status,verbs=update
// +kubebuilder:rbac:groups="";events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups="",resources=events;nodes,verbs=list;watch

var countAfter = flag.Duration("count-after", 2*time.Minute,
	"how long a failure waits for late proof before it is counted")

func main() {
	serve.Main(serve.Controller{Name: "pendingtimeout", Reads: kit.IsBatchWork, Setup: setup})
}

func setup(ctx context.Context, manager ctrl.Manager, settings serve.Settings) (err error) {
	policies := &policies{
		Client: manager.GetClient(), cache: manager.GetCache(), compiled: map[types.NamespacedName]*compiledPolicy{},
	}
	jobs := &jobReconciler{
		Client: manager.GetClient(), live: manager.GetAPIReader(), policies: policies,
		events: manager.GetEventRecorder("pendingtimeout"), states: map[types.NamespacedName]jobState{},
	}
	watches := ctrl.NewControllerManagedBy(manager).For(&batchv1.Job{}).
		Watches(newStoredPolicy(), handler.EnqueueRequestsFromMapFunc(jobs.inNamespaceOf))
	jobs.kit, err = kit.New(ctx, manager, watches, kit.Options{
		Name: "pendingtimeout", Owner: batchv1.SchemeGroupVersion.WithKind("Job").GroupKind(), Catalog: settings.Catalog,
	})
	if err != nil {
		return err
	}
	return errors.Join(watches.Complete(jobs), manager.Add(newCounter(manager, jobs.kit, settings.LeaseNamespace)),
		ctrl.NewControllerManagedBy(manager).For(newStoredPolicy()).
			Watches(newStoredPolicy(), handler.EnqueueRequestsFromMapFunc(policies.besideIt)).Complete(policies))
}
