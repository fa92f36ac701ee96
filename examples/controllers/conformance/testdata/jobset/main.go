// Jobset runs JobSet's own reconciler, without its webhook, for the tests of the ledger.
// It is a module of its own, so that the controllers do not depend on JobSet.
package main

import (
	"errors"
	"flag"
	"log"
	"log/slog"

	"github.com/go-logr/logr"
	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	jobset "sigs.k8s.io/jobset/api/jobset/v1alpha2"
	"sigs.k8s.io/jobset/pkg/controllers"
)

func main() {
	flag.Parse()
	ctrl.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx := ctrl.SetupSignalHandler()
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Metrics: metricsserver.Options{BindAddress: "0"}})
	if err := errors.Join(err, jobset.AddToScheme(scheme.Scheme)); err != nil {
		return err
	}
	reconciler := controllers.NewJobSetReconciler(manager.GetClient(), scheme.Scheme, manager.GetEventRecorder("jobset"))
	err = errors.Join(controllers.SetupJobSetIndexes(ctx, manager.GetFieldIndexer()), reconciler.SetupWithManager(manager))
	if err != nil {
		return err
	}
	return manager.Start(ctx)
}
