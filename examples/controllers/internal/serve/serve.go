// Package serve is the main function that the example controllers share.
package serve

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/controllers/kit"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// Controller is what differs between the controllers. Its functions are called once the flags are parsed.
type Controller struct {
	Name string
	// Instance tells apart installations that may run side by side, so that each has a Lease of its own.
	// It may be nil. It returns nothing for the default installation.
	Instance func() string
	// Reads says which Pods the controller reads. It is nil for all.
	Reads func(*corev1.Pod) bool
	Setup func(context.Context, ctrl.Manager, Settings) error
}

// Settings are the shared flags that a controller needs to know.
type Settings struct {
	// Catalog has the site's own signatures. It may be nil.
	Catalog *cause.Catalog
	// LeaseNamespace is where the controller may keep Leases. It may be empty.
	LeaseNamespace string
}

// Main parses the flags, sets the controller up, and runs it until a signal comes.
func Main(c Controller) {
	metrics := flag.String("metrics-bind-address", "127.0.0.1:8080", "where to serve /metrics; 0 for nowhere")
	isSecure := flag.Bool("metrics-secure", false,
		"serve /metrics over HTTPS, and only to those whom the API server authorizes")
	certDir := flag.String("metrics-cert-dir", "", "with -metrics-secure, serve the tls.crt and tls.key of this folder")
	probes := flag.String("health-probe-bind-address", "0", "where to serve /healthz and /readyz; 0 for nowhere")
	leases := flag.String("leader-election-namespace", "",
		"hold a Lease in this namespace; needed whenever two replicas may overlap")
	signatures := flag.String("signatures", "", "a YAML file of the site's own signatures of faults")
	flag.Parse()
	ctrl.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))

	metricsOptions := metricsserver.Options{BindAddress: *metrics, SecureServing: *isSecure, CertDir: *certDir}
	if *isSecure {
		metricsOptions.FilterProvider = filters.WithAuthenticationAndAuthorization
	}
	err := run(ctrl.SetupSignalHandler(), &c, *signatures, ctrl.Options{
		Metrics: metricsOptions, HealthProbeBindAddress: *probes, Cache: kit.CacheOptions(c.Reads),
		LeaderElection: *leases != "", LeaderElectionNamespace: *leases, LeaderElectionID: c.leaseName(),
		// The process ends as soon as the manager has stopped, so the next replica need not wait for the Lease to run out.
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		slog.Error("cannot run "+c.Name, "error", err)
		os.Exit(1)
	}
}

// leaseName hashes the instance, which may hold characters that a name may not.
func (c *Controller) leaseName() string {
	name := c.Name
	if c.Instance != nil && c.Instance() != "" {
		name += fmt.Sprintf("-%.8x", sha256.Sum256([]byte(c.Instance())))
	}
	return name + ".jobverdict.example.com"
}

func run(ctx context.Context, c *Controller, signaturesFile string, options ctrl.Options) error {
	catalog, err := input.Signatures(signaturesFile)
	if err := errors.Join(err, checkCertificate(&options.Metrics)); err != nil {
		return err
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	options.Scheme, err = Scheme()
	if err != nil {
		return err
	}
	manager, err := ctrl.NewManager(config, options)
	if err != nil {
		return err
	}
	if err := errors.Join(c.Setup(ctx, manager, Settings{catalog, options.LeaderElectionNamespace}),
		manager.AddHealthzCheck("ping", healthz.Ping),
		manager.AddReadyzCheck("ping", healthz.Ping)); err != nil {
		return err
	}
	return manager.Start(ctx)
}

// checkCertificate is needed because controller-runtime makes up a certificate in silence if it finds none.
func checkCertificate(metrics *metricsserver.Options) error {
	if metrics.CertDir == "" {
		return nil
	}
	if !metrics.SecureServing {
		return errors.New("-metrics-cert-dir needs -metrics-secure")
	}
	_, err := tls.LoadX509KeyPair(filepath.Join(metrics.CertDir, "tls.crt"), filepath.Join(metrics.CertDir, "tls.key"))
	return err
}

// Scheme has Kubernetes' kinds and the examples' own.
func Scheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	return scheme, errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme))
}
