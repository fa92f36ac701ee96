// Rolloutgate reports Progressing for a Deployment, a StatefulSet or a DaemonSet, on
// a RolloutGate of the same name, until no Pod of an older revision is left.
package main

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/apicall"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/serve"
	"github.com/jobverdict/jobverdict/examples/controllers/kit"
)

// +kubebuilder:rbac:groups=apps,resources=deployments;replicasets;statefulsets;daemonsets;controllerrevisions,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch
// +kubebuilder:rbac:groups=jobverdict.example.com,resources=rolloutgates,verbs=get;list;watch
// +kubebuilder:rbac:groups=jobverdict.example.com,resources=rolloutgates/status,verbs=update
// +kubebuilder:rbac:groups="";events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups="",resources=events,verbs=list;watch

func main() { serve.Main(serve.Controller{Name: "rolloutgate", Setup: setup}) }

func setup(ctx context.Context, manager ctrl.Manager, settings serve.Settings) (err error) {
	r := &reconciler{
		Client: manager.GetClient(), live: manager.GetAPIReader(), events: manager.GetEventRecorder("rolloutgate"),
		forbidden: map[v1alpha1.WorkloadKind]string{},
	}
	// An old Pod can outlive its ReplicaSet, so owners do not lead back to the workload.
	nearby, namesake := handler.EnqueueRequestsFromMapFunc(r.inNamespaceOf), &handler.EnqueueRequestForObject{}
	watches := ctrl.NewControllerManagedBy(manager).For(&v1alpha1.RolloutGate{}).
		Watches(&appsv1.Deployment{}, namesake).Watches(&appsv1.ReplicaSet{}, nearby)
	// An installation with an older role goes on without these.
	for _, w := range []struct {
		kind     v1alpha1.WorkloadKind
		resource string
		object   client.Object
		handler  handler.EventHandler
	}{
		{v1alpha1.StatefulSet, "statefulsets", &appsv1.StatefulSet{}, namesake},
		{v1alpha1.DaemonSet, "daemonsets", &appsv1.DaemonSet{}, namesake},
		{v1alpha1.DaemonSet, "controllerrevisions", &appsv1.ControllerRevision{}, nearby},
	} {
		switch allowed, err := apicall.May(ctx, r, "", appsv1.GroupName, w.resource, "list", "watch"); {
		case err != nil:
			return err
		case allowed:
			watches.Watches(w.object, w.handler)
		default:
			r.forbidden[w.kind] = "The controller's role does not allow list and watch on " +
				w.resource + ". Apply the current role and restart it"
			ctrl.Log.Info(r.forbidden[w.kind])
		}
	}
	r.kit, err = kit.New(ctx, manager, watches, kit.Options{
		Name: "rolloutgate", Requests: r.inNamespaceOf, Catalog: settings.Catalog,
	})
	if err != nil {
		return err
	}
	return watches.Complete(r)
}
