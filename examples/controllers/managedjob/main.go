// Managedjob is a complete Job controller for the Jobs whose spec.managedBy names it.
package main

import (
	"flag"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/podops"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/serve"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/policy"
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
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;create;update

func main() {
	name := flag.String("name", "jobverdict.example.com/managedjob", "the spec.managedBy to answer to, which is also the Pods' finalizer")
	rulesFile := flag.String("rules", "", "a YAML file of rules for all Jobs; without one they run as in Kubernetes")
	serve.Main("managedjob", func(manager ctrl.Manager) error {
		evaluator, err := newEvaluator(*name, *rulesFile)
		if err != nil {
			return err
		}
		return setup(manager, *name, evaluator)
	})
}

func newEvaluator(finalizer, rulesFile string) (_ policy.Evaluator, err error) {
	var rules policy.Rules
	if rulesFile != "" {
		if rules, err = input.Rules(rulesFile); err != nil {
			return policy.Evaluator{}, err
		}
	}
	return policy.New(rules, policy.WithFinalizer(finalizer))
}

func setup(manager ctrl.Manager, name string, evaluator policy.Evaluator) error {
	pods := podops.NewIndex()
	r := &reconciler{
		Client: manager.GetClient(), live: manager.GetAPIReader(), pods: pods, events: manager.GetEventRecorder("managedjob"),
		name: name, evaluator: evaluator,
	}
	return ctrl.NewControllerManagedBy(manager).WithOptions(controller.Options{MaxConcurrentReconciles: 8}).
		For(&batchv1.Job{}, builder.WithPredicates(predicate.NewPredicateFuncs(r.manages))).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(r.jobOf), builder.WithPredicates(pods.Feed(), countTerminated(name))).
		Complete(r)
}
