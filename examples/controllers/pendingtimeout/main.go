// Pendingtimeout runs beside the stock Job controller and gives up on Pods that
// are stuck in Pending, in the Jobs that a PendingPolicy selects.
package main

import (
	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/podops"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/serve"
	"github.com/jobverdict/jobverdict/policy"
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
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;create;update

func main() { serve.Main("pendingtimeout", setup) }

func setup(manager ctrl.Manager) error {
	pods := podops.NewIndex()
	jobs := &jobReconciler{
		Client: manager.GetClient(), pods: pods, events: manager.GetEventRecorder("pendingtimeout"),
		memories: map[types.NamespacedName]policy.Memory{},
	}
	err := ctrl.NewControllerManagedBy(manager).For(&batchv1.Job{}).Owns(&corev1.Pod{}, builder.WithPredicates(pods.Feed())).
		Watches(&v1alpha1.PendingPolicy{}, handler.EnqueueRequestsFromMapFunc(jobs.inNamespaceOf)).Complete(jobs)
	if err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(manager).For(&v1alpha1.PendingPolicy{}).Complete(&policyReconciler{manager.GetClient()})
}
