package conformance

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/serve"
	training "github.com/jobverdict/jobverdict/examples/controllers/training/api/v1alpha1"
)

const (
	node      = "node"
	stockUser = "stock"
)

// plane is etcd, kube-apiserver and kube-controller-manager on loopback. All tests share one.
type plane struct {
	client.Client
	cache   cache.Cache
	env     *envtest.Environment
	dir     string
	version string
	audit   *auditLog
	// stock is kube-controller-manager.
	stock *process
	// admin is the path of a kubeconfig that may do anything.
	admin      string
	stopCache  context.CancelFunc
	namespaces atomic.Int32
	// moreControllers follows the list of those that kube-controller-manager runs.
	moreControllers string
}

var (
	shared     plane
	startPlane = sync.OnceValue(shared.start)
)

func TestMain(m *testing.M) {
	ctrl.SetLogger(logr.Discard())
	code := m.Run()
	if err := shared.stop(); err != nil {
		fmt.Println("stopping the control plane:", err)
	}
	os.Exit(code)
}

func controlPlane(t testing.TB) *plane {
	t.Helper()
	needBinaries(t)
	must(t, startPlane())
	return &shared
}

// ownPlane is for a test whose controller reads every namespace, or that needs the garbage collector.
func ownPlane(t testing.TB, moreControllers string) *plane {
	t.Helper()
	needBinaries(t)
	p := &plane{moreControllers: moreControllers}
	t.Cleanup(func() { must(t, p.stop()) })
	must(t, p.start())
	return p
}

func needBinaries(t testing.TB) {
	t.Helper()
	for _, binary := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"} {
		if _, err := os.Stat(asset(binary)); err != nil {
			t.Skipf("no %s in KUBEBUILDER_ASSETS. To get it:\n"+
				"  micromamba create -y -p DIR -c conda-forge kubernetes-server=1.34.3 "+
				"kubernetes-client=1.34.3 etcd\n  export KUBEBUILDER_ASSETS=DIR/bin", binary)
		}
	}
}

func asset(binary string) string { return filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), binary) }

func (p *plane) start() (err error) {
	p.dir, err = os.MkdirTemp("", "conformance")
	if err != nil {
		return err
	}
	p.env = &envtest.Environment{
		CRDDirectoryPaths:     []string{"../crds", "../training/jobverdict.example.com_trainings.yaml", "testdata/rulescrd"},
		ErrorIfCRDPathMissing: true,
		UseExistingCluster:    new(false), ControlPlaneStartTimeout: time.Minute,
	}
	p.audit, err = newAuditLog(p.dir, p.env.ControlPlane.GetAPIServer())
	if err != nil {
		return err
	}
	config, err := p.env.Start()
	if err != nil {
		return err
	}
	config.QPS = -1
	version, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerVersion()
	if err != nil {
		return err
	}
	p.version = version.GitVersion
	scheme, err := serve.Scheme()
	if err := errors.Join(err, training.AddToScheme(scheme)); err != nil {
		return err
	}
	p.Client, err = client.New(config, client.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	p.cache, err = cache.New(config, cache.Options{Scheme: scheme, DefaultTransform: cache.TransformStripManagedFields()})
	if err != nil {
		return err
	}
	var ctx context.Context
	ctx, p.stopCache = context.WithCancel(context.Background())
	go func() { _ = p.cache.Start(ctx) }() // fails only if started twice
	// Pod GC deletes the Pods of a Node that does not exist.
	return errors.Join(p.Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node}}), p.startStock())
}

func (p *plane) startStock() error {
	kubeconfig, err := p.kubeconfig(envtest.User{Name: stockUser, Groups: []string{"system:masters"}})
	if err != nil {
		return err
	}
	p.admin = kubeconfig
	p.stock = &process{path: asset("kube-controller-manager"), log: filepath.Join(p.dir, "stock.log"), args: []string{
		"--kubeconfig", kubeconfig, "--controllers=job,podgc,deployment,replicaset,statefulset,daemonset" + p.moreControllers,
		"--leader-elect=false",
		"--kube-api-qps=5000", "--kube-api-burst=5000", "--secure-port=0",
	}}
	if flag.Lookup("test.bench").Value.String() != "" { // the benchmark reads its metrics
		port, err := freePort()
		if err != nil {
			return err
		}
		p.stock.metrics = "https://127.0.0.1:" + port + "/metrics"
		p.stock.args = append(p.stock.args, "--bind-address=127.0.0.1",
			"--secure-port="+port, "--authorization-always-allow-paths=/metrics")
	}
	return p.stock.start()
}

func (p *plane) kubeconfig(user envtest.User) (path string, err error) {
	added, err := p.env.AddUser(user, nil)
	if err != nil {
		return "", err
	}
	text, err := added.KubeConfig()
	path = filepath.Join(p.dir, strings.ReplaceAll(user.Name, ":", "-")+".kubeconfig")
	return path, errors.Join(err, os.WriteFile(path, text, 0o600))
}

func (p *plane) stop() error {
	if p.env == nil {
		return nil
	}
	if p.stock != nil {
		p.stock.kill()
		p.stopCache()
	}
	return errors.Join(p.env.Stop(), os.RemoveAll(p.dir))
}

func (p *plane) newNamespace(ctx context.Context) (string, error) {
	name := fmt.Sprint("n", p.namespaces.Add(1))
	return name, p.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
}
