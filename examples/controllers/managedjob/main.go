// Managedjob is a complete Job controller for the Jobs whose spec.managedBy names it.
package main

import (
	"context"
	"flag"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/serve"
	"github.com/jobverdict/jobverdict/examples/controllers/kit"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=get;list;watch
// +kubebuilder:rbac:groups=batch,resources=jobs/status;jobs/finalizers,verbs=update
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=pods/status,verbs=patch
// +kubebuilder:rbac:groups="";events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups="",resources=events;nodes,verbs=list;watch

const defaultName = "jobverdict.example.com/managedjob"

func main() {
	name := flag.String("name", defaultName, "the spec.managedBy to answer to, which is also the Pods' finalizer")
	rulesFile := flag.String("rules", "", "a YAML file of rules for all Jobs; without one they run as in Kubernetes")
	serve.Main(serve.Controller{
		Name: "managedjob", Reads: func(pod *corev1.Pod) bool {
			_, mayBeOfJob := jobNameOf(pod)
			return mayBeOfJob
		},
		Instance: func() string {
			if *name == defaultName {
				return ""
			}
			return *name
		},
		Setup: func(ctx context.Context, manager ctrl.Manager, settings serve.Settings) (err error) {
			var rules policy.Rules
			if *rulesFile != "" {
				rules, err = input.Rules(*rulesFile)
				if err != nil {
					return err
				}
			}
			return setup(ctx, manager, settings.Catalog, *name, rules)
		},
	})
}

func setup(ctx context.Context, manager ctrl.Manager, catalog *cause.Catalog, name string, rules policy.Rules) error {
	evaluator, err := policy.New(rules, policy.WithFinalizer(name))
	if err != nil {
		return err
	}
	r := &reconciler{
		cache: manager.GetClient(), events: manager.GetEventRecorder("managedjob"), name: name, evaluator: evaluator,
	}
	watches := ctrl.NewControllerManagedBy(manager).WithOptions(controller.Options{MaxConcurrentReconciles: 8}).
		For(&batchv1.Job{}, builder.WithPredicates(predicate.NewPredicateFuncs(r.manages))).
		Watches(&corev1.Pod{}, handler.Funcs{}, builder.WithPredicates(countTerminated(name)))
	r.kit, err = kit.New(ctx, manager, watches, kit.Options{
		Name: "managedjob", Owner: batchv1.SchemeGroupVersion.WithKind("Job").GroupKind(),
		Requests: r.jobOf, Finalizer: name, Catalog: catalog,
		// Only these rules read a Pod's cause.
		WithoutEvidence: len(rules.Pending)+len(rules.Failures) == 0 && rules.Timeouts == nil,
	})
	if err != nil {
		return err
	}
	return watches.Complete(r)
}
