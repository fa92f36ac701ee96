// Pendingtimeout runs beside the stock Job controller and gives up on Pods that
// are stuck, in the Jobs that a PendingPolicy selects. It also counts the failed Pods of all Jobs, by whose fault they were.
package main

import (
	"context"
	"errors"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/evidence"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/podops"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/serve"
	"github.com/jobverdict/jobverdict/policy/cause"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/handler"
)

// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups="",resources=pods/status,verbs=patch
// +kubebuilder:rbac:groups=jobverdict.example.com,resources=pendingpolicies,verbs=get;list;watch
// +kubebuilder:rbac:groups=jobverdict.example.com,resources=pendingpolicies/status,verbs=update
// +kubebuilder:rbac:groups="";events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups="",resources=events;nodes,verbs=list;watch

func main() {
	serve.Main(serve.Controller{Name: "pendingtimeout", Transform: podops.SlimUnlessOfJob, Setup: setup})
}

func setup(ctx context.Context, manager ctrl.Manager, catalog *cause.Catalog) (err error) {
	policies := &policies{Client: manager.GetClient(), cache: manager.GetCache(), compiled: map[types.NamespacedName]*compiledPolicy{}}
	jobs := &jobReconciler{
		Client: manager.GetClient(), live: manager.GetAPIReader(), policies: policies, pods: podops.NewIndex(),
		events: manager.GetEventRecorder("pendingtimeout"), states: map[types.NamespacedName]jobState{},
	}
	watches := ctrl.NewControllerManagedBy(manager).For(&batchv1.Job{}).Owns(&corev1.Pod{}, builder.WithPredicates(jobs.pods.Feed(), jobs.countFailures())).
		Watches(newStoredPolicy(), handler.EnqueueRequestsFromMapFunc(jobs.inNamespaceOf)).WatchesRawSource(&jobs.alarm)
	jobs.evidence, err = evidence.Watch(ctx, manager, catalog, watches, jobOf, jobs.pods.On)
	if err != nil {
		return err
	}
	return errors.Join(watches.Complete(jobs), ctrl.NewControllerManagedBy(manager).For(newStoredPolicy()).
		Watches(newStoredPolicy(), handler.EnqueueRequestsFromMapFunc(policies.besideIt)).Complete(policies))
}
