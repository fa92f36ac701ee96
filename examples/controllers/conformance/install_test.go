package conformance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (p *plane) awaitLease(t *testing.T, name string, held bool) {
	t.Helper()
	await(t, time.Minute, func() error {
		var lease coordinationv1.Lease
		err := p.Get(t.Context(), client.ObjectKey{Namespace: "jobverdict", Name: name + ".jobverdict.example.com"}, &lease)
		return expectThat(err == nil && (ptr.Deref(lease.Spec.HolderIdentity, "") != "") == held,
			"the Lease is %+v, %v", lease.Spec, err)
	})
}

// There is no kubelet, so the test runs the program itself, with the arguments and the account of the Deployment's Pod.
func TestInstallation(t *testing.T) {
	p := controlPlane(t)
	for _, name := range []string{"ledger", "managedjob", "pendingtimeout", "rolloutgate", "training"} {
		t.Run(name, func(t *testing.T) {
			controller := p.controller(t, name)
			if output := p.kubectl(t, "apply", "-k", "../"+name, "--warnings-as-errors"); strings.Contains(output, "created") {
				t.Errorf("a second apply says:\n%s", output)
			}
			// The namespace enforces the restricted level, so the Pod exists only if it passes.
			var pods corev1.PodList
			await(t, time.Minute, func() error {
				must(t, p.List(t.Context(), &pods, client.InNamespace("jobverdict"),
					client.MatchingLabels{"app.kubernetes.io/name": name}))
				return expectThat(len(pods.Items) == 1, "%d Pods", len(pods.Items))
			})
			container := pods.Items[0].Spec.Containers[0]
			if pods.Items[0].Spec.ServiceAccountName != name || len(container.Resources.Requests) != 2 ||
				!slices.Contains(container.Args, "-health-probe-bind-address=:8081") {
				t.Errorf("the Pod is %+v", pods.Items[0].Spec)
			}

			port, err := freePort()
			must(t, err)
			scraped := pods.Items[0].Annotations["prometheus.io/port"]
			if !slices.Contains(container.Args, "-metrics-bind-address=:"+scraped) ||
				fmt.Sprint(container.Ports[1].ContainerPort) != scraped {
				t.Errorf("the metrics are not served on the port %q", scraped)
			}
			// The later flags win, and keep both servers on loopback.
			controller.run(t, slices.Concat(container.Args, controller.args[2:4],
				[]string{"-health-probe-bind-address=127.0.0.1:" + port})...)
			p.awaitLease(t, name, true)
			for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe} {
				await(t, time.Minute, func() error {
					response, err := http.Get("http://127.0.0.1:" + port + probe.HTTPGet.Path)
					if err != nil {
						return err
					}
					return expectThat(response.Body.Close() == nil && response.StatusCode == http.StatusOK, "%s", response.Status)
				})
			}
			p.checkWhoMayReadMetrics(t, name, strings.Replace(controller.metrics, "http:", "https:", 1))
			must(t, controller.cmd.Process.Signal(syscall.SIGTERM))
			must(t, controller.cmd.Wait())
			p.awaitLease(t, name, false)

			elsewhere := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User: serviceAccount(name), ResourceAttributes: &authorizationv1.ResourceAttributes{
					Namespace: "kube-system", Verb: "update", Group: "coordination.k8s.io", Resource: "leases",
				},
			}}
			must(t, p.Create(t.Context(), elsewhere))
			if elsewhere.Status.Allowed {
				t.Error("it may update the Leases of other namespaces")
			}
		})
	}
}

// metricsToken returns the token of a new service account,
// which may read that controller's metrics if the name is not empty.
func (p *plane) metricsToken(t *testing.T, controller string) string {
	t.Helper()
	namespace := p.namespace(t)
	p.kubectl(t, "create", "serviceaccount", "reader", "-n", namespace)
	if controller != "" {
		p.kubectl(t, "create", "clusterrolebinding", namespace, "--clusterrole",
			controller+"-metrics-reader", "--serviceaccount", namespace+":reader")
	}
	return strings.TrimSpace(p.kubectl(t, "create", "token", "reader", "-n", namespace))
}

func (p *plane) checkWhoMayReadMetrics(t *testing.T, controller, url string) {
	t.Helper()
	for token, want := range map[string]int{
		"": http.StatusUnauthorized, p.metricsToken(t, ""): http.StatusForbidden,
		p.metricsToken(t, controller): http.StatusOK,
	} {
		await(t, time.Minute, func() error {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
			must(t, err)
			request.Header.Set("Authorization", "Bearer "+token)
			response, err := scraper().Do(request)
			if err != nil {
				return err
			}
			return expectThat(response.Body.Close() == nil && response.StatusCode == want, "%s, want %d", response.Status, want)
		})
	}
}

func TestRemovingOneControllerLeavesTheNamespace(t *testing.T) {
	p := controlPlane(t)
	p.controller(t, "managedjob")
	p.kubectl(t, "delete", "-k", "../managedjob")
	var namespace corev1.Namespace
	must(t, p.Get(t.Context(), client.ObjectKey{Name: "jobverdict"}, &namespace))
	if namespace.DeletionTimestamp != nil {
		t.Error("the namespace is being deleted")
	}
}

func TestTwoManagedJobsWithDifferentNames(t *testing.T) {
	p := controlPlane(t)
	first, second := p.controller(t, "managedjob"), p.controller(t, "managedjob")
	first.run(t, "-leader-election-namespace=jobverdict")
	p.awaitLease(t, "managedjob", true)
	second.run(t, "-leader-election-namespace=jobverdict", "-name=example.com/Second_farm")
	namespace := p.namespace(t)
	p.create(t, namespace, jobWith(t, "managedBy: example.com/Second_farm"))
	p.awaitActive(t, namespace, 1)
	p.awaitActive(t, p.createManaged(t, "parallelism: 1"), 1)
}
