// Rolloutgate reports Progressing for a Deployment, on a RolloutGate of the same
// name, until no Pod of an older revision is left.
package main

import (
	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/serve"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/handler"
)

// +kubebuilder:rbac:groups=apps,resources=deployments;replicasets,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch
// +kubebuilder:rbac:groups=jobverdict.example.com,resources=rolloutgates,verbs=get;list;watch
// +kubebuilder:rbac:groups=jobverdict.example.com,resources=rolloutgates/status,verbs=update
// +kubebuilder:rbac:groups="";events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;create;update

func main() { serve.Main("rolloutgate", setup) }

func setup(manager ctrl.Manager) error {
	r := &reconciler{Client: manager.GetClient(), live: manager.GetAPIReader(), events: manager.GetEventRecorder("rolloutgate")}
	// An old Pod can outlive its ReplicaSet, so owners do not lead back to the Deployment.
	nearby := handler.EnqueueRequestsFromMapFunc(r.inNamespaceOf)
	return ctrl.NewControllerManagedBy(manager).For(&v1alpha1.RolloutGate{}).
		Watches(&appsv1.Deployment{}, &handler.EnqueueRequestForObject{}).
		Watches(&appsv1.ReplicaSet{}, nearby).Watches(&corev1.Pod{}, nearby).Complete(r)
}
