// Ledger keeps the books of all batch work. It records each incident in a Ledger that outlives the Pods, and it ends a
// stock Job or JobSet once more incidents have been counted against it than its budget allows.
package main

import (
	"context"
	"errors"
	"flag"

	batchv1 "k8s.io/api/batch/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlmanager "sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/serve"
	"github.com/jobverdict/jobverdict/examples/controllers/kit"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/policy"
)

// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=get;list;watch
// +kubebuilder:rbac:groups=batch,resources=cronjobs,verbs=get
// +kubebuilder:rbac:groups=jobset.x-k8s.io,resources=jobsets,verbs=get
// +kubebuilder:rbac:groups=trainer.kubeflow.org,resources=trainjobs,verbs=get
// +kubebuilder:rbac:groups=kubeflow.org,resources=pytorchjobs;mpijobs;tfjobs;xgboostjobs;paddlejobs;jaxjobs,verbs=get
// +kubebuilder:rbac:groups=ray.io,resources=rayjobs;rayclusters,verbs=get
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups="",resources=pods/status,verbs=patch
// +kubebuilder:rbac:groups="",resources=pods/log,verbs=get
// +kubebuilder:rbac:groups=jobverdict.example.com,resources=ledgers,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups="";events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups="",resources=events;nodes,verbs=list;watch

var (
	rulesFile   = flag.String("rules", "", "a YAML file whose failure rules decide what is free, counted or final")
	taintsNodes = flag.Bool("taint-nodes", false, "give a node that is at fault a PreferNoSchedule taint")
)

func main() {
	serve.Main(serve.Controller{Name: "ledger", Reads: kit.IsBatchWork, Setup: setup})
}

func setup(ctx context.Context, manager ctrl.Manager, settings serve.Settings) error {
	evaluator, err := readRules(*rulesFile)
	if err != nil {
		return err
	}
	watches := ctrl.NewControllerManagedBy(manager).For(&v1alpha1.Ledger{})
	k, err := kit.New(ctx, manager, watches, kit.Options{
		Name: "ledger", Owner: batchv1.SchemeGroupVersion.WithKind("Job").GroupKind(), Catalog: settings.Catalog,
		// The reconciler only removes old Ledgers, so no Pod wakes it.
		Requests: func(context.Context, client.Object) []ctrl.Request { return nil },
	})
	if err != nil {
		return err
	}
	books := newKeeper(manager)
	err = errors.Join(watches.Complete(&expirer{manager.GetClient(), manager.GetAPIReader()}),
		manager.Add(ctrlmanager.RunnableFunc(func(ctx context.Context) error {
			return k.Follow(ctx, kit.FollowOptions{Evaluator: evaluator, LooksAtAll: true}, books.keep)
		})))
	if *taintsNodes {
		err = errors.Join(err, manager.Add(&tainter{manager.GetClient(), k}))
	}
	return err
}

func readRules(file string) (policy.Evaluator, error) {
	if file == "" {
		return policy.Evaluator{}, nil
	}
	rules, err := input.Rules(file)
	if err != nil {
		return policy.Evaluator{}, err
	}
	return policy.New(rules)
}
