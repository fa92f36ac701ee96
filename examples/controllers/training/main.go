// Training is a small operator of gangs. It imports nothing that is internal, so it can be copied into another module.
package main

import (
	"context"
	"crypto/tls"
	"errors"
	"flag"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/go-logr/logr"
	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"

	"github.com/jobverdict/jobverdict/examples/controllers/kit"
	"github.com/jobverdict/jobverdict/examples/controllers/training/api/v1alpha1"
	"github.com/jobverdict/jobverdict/policy"
)

// +kubebuilder:rbac:groups=jobverdict.example.com,resources=trainings,verbs=get;list;watch
// +kubebuilder:rbac:groups=jobverdict.example.com,resources=trainings/status;trainings/finalizers,verbs=update
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=pods/log,verbs=get
// +kubebuilder:rbac:groups="",resources=services,verbs=create
// +kubebuilder:rbac:groups="";events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups="",resources=events;nodes,verbs=list;watch

func main() {
	options := ctrl.Options{Cache: kit.CacheOptions(
		nil), LeaderElectionID: "training.jobverdict.example.com", LeaderElectionReleaseOnCancel: true}
	flag.StringVar(&options.Metrics.BindAddress, "metrics-bind-address",
		"127.0.0.1:8080", "where to serve /metrics; 0 for nowhere")
	flag.BoolVar(&options.Metrics.SecureServing, "metrics-secure", false,
		"serve /metrics over HTTPS, and only to those whom the API server authorizes")
	flag.StringVar(&options.HealthProbeBindAddress, "health-probe-bind-address",
		"0", "where to serve /healthz and /readyz; 0 for nowhere")
	flag.StringVar(&options.LeaderElectionNamespace, "leader-election-namespace", "", "hold a Lease in this namespace")
	flag.StringVar(&options.Metrics.CertDir, "metrics-cert-dir", "",
		"with -metrics-secure, serve the tls.crt and tls.key of this folder")
	flag.Func("namespace", "run only the Trainings of this namespace, for which a Role is enough",
		func(name string) error {
			options.Cache.DefaultNamespaces = map[string]cache.Config{name: {}}
			return nil
		})
	flag.Parse()
	options.LeaderElection = options.LeaderElectionNamespace != ""
	if options.Metrics.SecureServing {
		options.Metrics.FilterProvider = filters.WithAuthenticationAndAuthorization
	}
	ctrl.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	if err := run(ctrl.SetupSignalHandler(), options); err != nil {
		slog.Error("cannot run training", "error", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, options ctrl.Options) error {
	config, configErr := ctrl.GetConfig()
	rules, rulesErr := policy.New(policy.RecommendedRules())
	if err := errors.Join(configErr, rulesErr, v1alpha1.AddToScheme(scheme.Scheme)); err != nil {
		return err
	}
	if dir := options.Metrics.CertDir; dir != "" { // controller-runtime would make up a certificate in silence.
		if _, err := tls.LoadX509KeyPair(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key")); err != nil {
			return err
		}
	}
	manager, err := ctrl.NewManager(config, options)
	if err != nil {
		return err
	}
	watches := ctrl.NewControllerManagedBy(manager).For(&v1alpha1.Training{}).WithOptions(controller.Options{
		MaxConcurrentReconciles: 8,
	})
	k, err := kit.New(ctx, manager, watches, kit.Options{
		Name: "training", Owner: v1alpha1.GroupVersion.WithKind("Training").GroupKind(),
		Finalizer: "jobverdict.example.com/training",
	})
	if err != nil {
		return err
	}
	err = errors.Join(watches.Complete(&reconciler{k, manager.GetClient(), manager.GetEventRecorder("training"), rules}),
		manager.AddHealthzCheck("ping", healthz.Ping), manager.AddReadyzCheck("ping", healthz.Ping))
	if err != nil {
		return err
	}
	return manager.Start(ctx)
}
