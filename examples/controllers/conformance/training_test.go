package conformance

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	training "github.com/jobverdict/jobverdict/examples/controllers/training/api/v1alpha1"
	"github.com/jobverdict/jobverdict/policy"
)

// gangRun is a Training of two Pods, on a pool of nodes that each hold one.
// The real scheduler places them, and the test plays the kubelets.
type gangRun struct {
	*plane
	t        *testing.T
	training *training.Training
	nodes    map[string]*corev1.Node
}

func (p *plane) startTraining(t *testing.T, nodes int, fields string) *gangRun {
	t.Helper()
	pool := p.namespace(t)
	g := &gangRun{plane: p, t: t, nodes: map[string]*corev1.Node{}}
	for i := range nodes {
		name := fmt.Sprint(pool, "-", i)
		g.nodes[name] = p.newNode(t, name, pool)
	}
	g.training = fromYAML[training.Training](t,
		`{metadata: {name: llama}, spec: {size: 2, `+fields+` template: {spec: {schedulerName: real,
		nodeSelector: {pool: `+pool+`}, containers: [{name: main, image: app, resources: {requests: {cpu: 8}}}]}}}}`)
	p.create(t, pool, g.training)
	return g
}

// expect waits for the action, the counts, and words in the condition's message.
func (g *gangRun) expect(want, words string) {
	g.t.Helper()
	await(g.t, 2*time.Minute, func() error {
		current := &training.Training{}
		must(g.t, g.Get(g.t.Context(), client.ObjectKeyFromObject(g.training), current))
		s, healthy := &current.Status,
			cmp.Or(meta.FindStatusCondition(current.Status.Conditions, "Healthy"), &metav1.Condition{})
		got := fmt.Sprint(s.Action, " attempt=", s.Gang.Attempt, " counted=", s.Gang.Counted, " free=", s.Gang.Free)
		return expectThat(got == want && strings.Contains(healthy.Message, words),
			"%s: %s\nwant %s: %s", got, healthy.Message, want, words)
	})
}

func (g *gangRun) awaitPods(what string, holds func([]*corev1.Pod) bool) (pods []*corev1.Pod) {
	g.t.Helper()
	await(g.t, 2*time.Minute, func() error {
		var list corev1.PodList
		must(g.t, g.List(g.t.Context(), &list, client.InNamespace(g.training.Namespace),
			client.HasLabels{"jobverdict.example.com/rank"}))
		pods = policy.PodPointers(list.Items)
		return expectThat(holds(pods), "want %s, have %d Pods", what, len(pods))
	})
	return pods
}

// run starts the Pods of that attempt, which must be the only ones.
func (g *gangRun) run(attempt int) []*corev1.Pod {
	g.t.Helper()
	pods := g.awaitPods("two bound Pods", func(pods []*corev1.Pod) bool {
		return len(pods) == 2 && !slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
			return pod.Spec.NodeName == "" || !strings.HasPrefix(pod.Name, fmt.Sprint("llama-", attempt, "-"))
		})
	})
	for i := range pods {
		pods[i] = g.mustReport(g.t, pods[i], running(corev1.ConditionTrue, time.Now()))
	}
	return pods
}

// stop does a kubelet's part once the Pod has been deleted.
func (g *gangRun) stop(pod *corev1.Pod, code int32) {
	g.t.Helper()
	g.awaitPod(g.t, pod, "it deleted", isTerminating)
	g.mustReport(g.t, pod, exited(code, time.Now(), time.Now()))
	must(g.t, client.IgnoreNotFound(g.Delete(g.t.Context(), pod, client.GracePeriodSeconds(0))))
}

func (g *gangRun) edit(patch string) {
	g.t.Helper()
	must(g.t, g.Patch(g.t.Context(), g.training, client.RawPatch(types.MergePatchType, []byte(`{"spec":`+patch+`}`))))
}

func hasNoFinalizer(pods []*corev1.Pod) bool { return len(only(pods, isTracked)) == 0 }

const firstRun = "Run attempt=0 counted=0 free=0"

func TestTraining(t *testing.T) {
	p := controlPlane(t)
	p.startScheduler(t)
	p.controller(t, "training").run(t)
	sideBySideTests(t, map[string]func(*testing.T){
		"the leader succeeds": func(t *testing.T) {
			g := p.startTraining(t, 2, "leader: 0,")
			pods := g.run(0)
			p.mustReport(t, pods[0], exited(0, time.Now(), time.Now()))
			g.stop(pods[1], 143)
			g.expect("Succeed attempt=0 counted=0 free=0", "Every leader")
			g.awaitPods("only the leader", func(pods []*corev1.Pod) bool { return len(pods) == 1 && hasNoFinalizer(pods) })
		},
		"the scheduler preempts a Pod": func(t *testing.T) {
			g := p.startTraining(t, 2, "")
			pods, namespace := g.run(0), g.training.Namespace
			g.expect(firstRun, "Nothing is wrong")
			must(t, p.Create(t.Context(), &schedulingv1.PriorityClass{
				ObjectMeta: metav1.ObjectMeta{Name: namespace}, Value: 1000,
			}))
			urgent := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "urgent"}, Spec: *g.training.Spec.Template.Spec.DeepCopy()}
			urgent.Spec.PriorityClassName = namespace
			await(t, time.Minute, func() error { // Admission must first have seen the class.
				urgent.Namespace = namespace
				return p.Create(t.Context(), urgent)
			})
			g.expect("Wait attempt=1 counted=0 free=1", "preempted")
			must(t, p.Delete(t.Context(), urgent, client.GracePeriodSeconds(0)))
			g.stop(pods[0], 143)
			g.stop(pods[1], 143)
			g.run(1)
			g.expect("Run attempt=1 counted=0 free=1", "")
		},
		"a node dies": func(t *testing.T) {
			g := p.startTraining(t, 3, "")
			pods := g.run(0)
			g.expect(firstRun, "Nothing is wrong")
			dead := g.nodes[pods[0].Spec.NodeName]
			p.mustReport(t, pods[1], exited(1, time.Now(), time.Now()))
			g.expect("Wait attempt=0 counted=0 free=0", "more may yet be reported")
			p.setReady(t, dead, corev1.ConditionUnknown)
			g.expect("Wait attempt=1 counted=0 free=1",
				"waits for Pod llama-0-0 of an earlier attempt to end, but no longer than")
			must(t, p.Delete(t.Context(), pods[0], client.GracePeriodSeconds(0)))
			if next := g.run(1); next[0].Spec.NodeName == dead.Name ||
				next[1].Spec.NodeName == dead.Name || next[0].Spec.Affinity == nil {
				t.Errorf("the node is not avoided: %+v", next[0].Spec)
			}
		},
		"it is suspended and resumed": func(t *testing.T) {
			g := p.startTraining(t, 2, "")
			pods := g.run(0)
			g.edit(`{"suspend":true}`)
			g.stop(pods[0], 143)
			g.stop(pods[1], 0)
			g.expect("Suspend attempt=1 counted=0 free=0", "suspended")
			g.awaitPods("none", func(pods []*corev1.Pod) bool { return len(pods) == 0 })
			g.edit(`{"suspend":false}`)
			g.run(1)
			g.expect("Run attempt=1 counted=0 free=0", "")
		},
		"it is edited": func(t *testing.T) {
			g := p.startTraining(t, 2, "")
			pods := g.run(0)
			g.edit(`{"template":{"metadata":{"labels":{"version":"two"}}}}`)
			g.stop(pods[0], 143)
			g.expect("Wait attempt=1 counted=0 free=0", "waits for Pod llama-0-1")
			g.stop(pods[1], 143)
			if next := g.run(1); next[0].Labels["version"] != "two" {
				t.Errorf("the labels are %v", next[0].Labels)
			}
		},
		"it is deleted": func(t *testing.T) {
			for _, how := range []metav1.DeletionPropagation{
				metav1.DeletePropagationBackground, metav1.DeletePropagationForeground,
			} {
				g := p.startTraining(t, 2, "")
				if hasNoFinalizer(g.run(0)) {
					t.Fatal("the Pods have no finalizer")
				}
				must(t, p.Delete(t.Context(), g.training, client.PropagationPolicy(how)))
				g.awaitPods("no finalizer", hasNoFinalizer)
			}
		},
		"it is deleted and applied again": func(t *testing.T) {
			g := p.startTraining(t, 4, "")
			g.run(0)
			g.edit(`{"suspend":true}`)
			g.expect("Suspend attempt=1 counted=0 free=0", "suspended")
			old := g.awaitPods("the old Pods", func(pods []*corev1.Pod) bool { return len(pods) == 2 })
			must(t, p.Delete(t.Context(), g.training))
			g.training.ObjectMeta = metav1.ObjectMeta{Namespace: g.training.Namespace, Name: g.training.Name}
			g.training.Spec.Suspend = false
			must(t, p.Create(t.Context(), g.training))
			g.expect("Wait attempt=0 counted=0 free=0", "of an earlier attempt to end")
			g.stop(old[0], 143)
			g.stop(old[1], 143)
			g.run(0)
		},
		"its ranks can find each other": func(t *testing.T) {
			g := p.startTraining(t, 2, "")
			pods, service := g.run(0), &corev1.Service{}
			must(t, p.Get(t.Context(), client.ObjectKey{Namespace: pods[1].Namespace, Name: pods[1].Spec.Subdomain}, service))
			address := corev1.EnvVar{Name: "MASTER_ADDR", Value: pods[0].Spec.Hostname + "." + service.Name}
			if !slices.Contains(pods[1].Spec.Containers[0].Env, address) || service.Spec.ClusterIP != corev1.ClusterIPNone ||
				!labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pods[0].Labels)) {
				t.Errorf("%+v\n%+v", service.Spec, pods[1].Spec)
			}
			g.expect(firstRun, "")
			if row := p.kubectl(t, "get", "trainings", "-n", service.Namespace, "--no-headers"); strings.Fields(row)[2] != "2" {
				t.Errorf("want 2 active Pods in %q", row)
			}
		},
		"its Pods are refused": func(t *testing.T) {
			g := p.startTraining(t, 2, "suspend: true,")
			g.edit(`{"suspend":false,"template":{"spec":{"priorityClassName":"mistyped"}}}`)
			g.expect("Start attempt=0 counted=0 free=0", "no PriorityClass with name mistyped")
			g.edit(`{"template":{"spec":{"priorityClassName":null}}}`)
			g.run(1)
		},
		"the logs name the culprit": func(t *testing.T) {
			g := p.startTraining(t, 2, "maxRestarts: 0,")
			pods := g.run(0)
			g.serveLogs(map[string]string{
				pods[0].Name: "RuntimeError: gloo: Connection closed by peer", pods[1].Name: "KeyError: 'labels'",
			})
			p.mustReport(t, pods[0], exited(1, time.Now().Add(-time.Second), time.Now()))
			p.mustReport(t, pods[1], exited(1, time.Now(), time.Now()))
			g.expect("Fail attempt=0 counted=0 free=0",
				"Pod llama-0-1 failed because the container main exited with code 1, which is the workload's fault. "+
					"Its log shows an error of the program.")
			p.awaitEvent(t, g.training.Namespace, "Fail")
			if stored := p.kubectl(t, "get", "trainings,events", "-n", g.training.Namespace,
				"-o", "yaml"); strings.Contains(stored, "KeyError") {
				t.Errorf("a line of a log is stored:\n%s", stored)
			}
			g.awaitPods("no finalizer", hasNoFinalizer)
		},
	})
}

// serveLogs stands in for the kubelets, on loopback.
func (g *gangRun) serveLogs(byPod map[string]string) {
	kubelet := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintln(w, longAgo().UTC().Format(time.RFC3339Nano), byPod[path.Base(path.Dir(r.URL.Path))])
	}))
	g.t.Cleanup(kubelet.Close)
	for _, n := range g.nodes {
		n.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}}
		n.Status.DaemonEndpoints.KubeletEndpoint.Port = int32(kubelet.Listener.Addr().(*net.TCPAddr).Port)
		must(g.t, g.Status().Update(g.t.Context(), n))
	}
}

// Only an Event shows why the Pod went, so the restart is free only if the operator reads its namespace's Events.
func TestTheOperatorNeedsOnlyARoleInOneNamespace(t *testing.T) {
	p := controlPlane(t)
	p.startScheduler(t)
	operator, g := p.controller(t, "training"), p.startTraining(t, 2, "")
	namespace := g.training.Namespace
	p.kubectl(t, "create", "rolebinding", "tenant", "-n", namespace, "--clusterrole", "training", "--user", "tenant")
	var err error
	operator.args[1], err = p.kubeconfig(envtest.User{Name: "tenant"})
	must(t, err)
	operator.run(t, "-namespace", namespace)
	pod := g.run(0)[0]
	g.expect(firstRun, "Nothing is wrong")
	must(t, p.Patch(t.Context(), pod, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))))
	must(t, p.Delete(t.Context(), pod, client.GracePeriodSeconds(0)))
	g.expect("Wait attempt=0 counted=0 free=0", "more may yet be reported")
	p.create(t, namespace, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: "preempted"}, Reason: "Preempted", LastTimestamp: metav1.Now(),
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: namespace, Name: pod.Name, UID: pod.UID},
	})
	g.expect("Wait attempt=1 counted=0 free=1", "preempted")
}

func TestADrainWhileTheOperatorIsDown(t *testing.T) {
	p := controlPlane(t)
	p.startScheduler(t)
	operator, g := p.controller(t, "training").run(t), p.startTraining(t, 2, "")
	pods := g.run(0)
	g.expect(firstRun, "Nothing is wrong")
	operator.kill()
	must(t, p.SubResource("eviction").Create(t.Context(), pods[0], &policyv1.Eviction{}))
	g.stop(pods[0], 0)
	p.mustReport(t, pods[1], exited(1, time.Now(), time.Now()))
	operator.run(t)
	g.expect("Wait attempt=1 counted=0 free=1", "evicted")
	g.run(1)
}
