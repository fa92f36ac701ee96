// Package serve is the main function that the example controllers share.
package serve

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/podops"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// Main parses the flags, lets setup add its controllers, and runs them until a signal comes.
func Main(name string, setup func(ctrl.Manager) error) {
	metrics := flag.String("metrics-bind-address", "127.0.0.1:8080", "where to serve /metrics; 0 for nowhere")
	leases := flag.String("leader-election-namespace", "", "hold a Lease in this namespace; needed whenever two replicas may overlap")
	flag.Parse()
	ctrl.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))

	err := run(ctrl.SetupSignalHandler(), setup, ctrl.Options{
		Metrics:        metricsserver.Options{BindAddress: *metrics},
		Cache:          cache.Options{DefaultTransform: podops.Slim},
		LeaderElection: *leases != "", LeaderElectionNamespace: *leases, LeaderElectionID: name + ".jobverdict.example.com",
	})
	if err != nil {
		slog.Error("cannot run "+name, "error", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, setup func(ctrl.Manager) error, options ctrl.Options) error {
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	if options.Scheme, err = Scheme(); err != nil {
		return err
	}
	manager, err := ctrl.NewManager(config, options)
	if err != nil {
		return err
	}
	if err := setup(manager); err != nil {
		return err
	}
	return manager.Start(ctx)
}

// Scheme has Kubernetes' kinds and the examples' own.
func Scheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	return scheme, errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme))
}
