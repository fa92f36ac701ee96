package conformance

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestKubectlVerdict(t *testing.T) {
	p := controlPlane(t)
	installPlugin(t)
	namespace := p.namespace(t)
	for _, command := range []string{"job train", "job other", "deployment web", "cronjob nightly --schedule=@daily"} {
		p.kubectl(t, append([]string{"create", "-n", namespace, "--image=app"}, strings.Fields(command)...)...)
	}
	p.kubectl(t, "create", "-n", namespace, "job", "nightly-1", "--from=cronjob/nightly")
	var pods corev1.PodList
	await(t, patienceWhenIdle*10, func() error {
		must(t, p.List(t.Context(), &pods, client.InNamespace(namespace)))
		return expectThat(len(pods.Items) == 4, "there are %d Pods", len(pods.Items))
	})
	var train *corev1.Pod
	for i := range pods.Items {
		if pods.Items[i].Labels[batchv1.JobNameLabel] == "train" {
			train = p.lacksAVolume(t, &pods.Items[i])
		}
	}
	p.grant(t, &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "only-jobs"}, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{"", "batch"}, Resources: []string{"jobs", "pods"}, Verbs: []string{"get", "list"}},
	}})

	const told = "a volume cannot be mounted, which is the workload's fault"
	for args, want := range map[string]expectation{
		"job/train": {
			0, []string{"/train: Stuck", told}, []string{"other", "web", "goes without", "\x1b"},
		},
		"jobs train other -o json": {0, []string{`"name": "other"`, `"reason": "FailedMount"`}, []string{"web", "nightly"}},
		"":                         {0, []string{told, "/other:", "Deployment", "CronJob"}, []string{"goes without"}},
		"-l app=web":               {0, []string{"Deployment"}, []string{"train"}},
		"cronjob/nightly": {
			0, []string{"CronJob", "/nightly-1:", "1 active"}, []string{"train", "None of its Pods"},
		},
		"deploy/web":        {0, []string{"rollout not done (RolloutInProgress)"}, []string{"train"}},
		"pod/" + train.Name: {0, []string{told}, []string{"other"}},
		"job/train --as only-jobs": {
			0, []string{"SandboxNotReady Unknown", "goes without events", "goes without nodes", "forbidden"}, []string{told},
		},
		"--as only-jobs":        {0, []string{"/train:", "goes without deployments"}, nil},
		"job/train --as nobody": {1, []string{"forbidden"}, nil},
		"job/absent":            {1, []string{`"absent" not found`}, nil},
	} {
		p.startPlugin(t, namespace, args).check(t, want)
	}
}

func installPlugin(t testing.TB) {
	bin := t.TempDir()
	build := exec.Command("go", "build", "-o", filepath.Join(bin, "kubectl-verdict"), "./examples/kubectl-verdict")
	build.Dir = "../../.."
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Setenv("PATH", strings.Join([]string{bin, asset(""), os.Getenv("PATH")}, string(os.PathListSeparator)))
}

// plugin is one run of kubectl verdict. Its output goes to a file, so that it can be read while it runs.
type plugin struct{ process }

func (p *plane) startPlugin(t *testing.T, namespace, args string) *plugin {
	t.Helper()
	run := &plugin{process{path: asset("kubectl"), log: filepath.Join(t.TempDir(), "output")}}
	run.run(t, append([]string{"verdict", "--kubeconfig", p.admin, "--cache-dir", filepath.Join(p.dir,
		"cache"), "-n", namespace}, strings.Fields(args)...)...)
	t.Cleanup(run.kill)
	return run
}

type expectation struct {
	exitCode      int
	want, wantNot []string
}

// check waits for the run to end.
func (run *plugin) check(t *testing.T, e expectation) {
	t.Helper()
	_ = run.cmd.Wait() // The exit code is checked below.
	raw, err := os.ReadFile(run.log)
	must(t, err)
	has := func(text string) bool { return strings.Contains(strings.Join(strings.Fields(string(raw)), " "), text) }
	lacks := func(text string) bool { return !has(text) }
	if exitCode := run.cmd.ProcessState.ExitCode(); exitCode != e.exitCode ||
		slices.ContainsFunc(e.want, lacks) || slices.ContainsFunc(e.wantNot, has) {
		t.Errorf("kubectl %v: want %+v, have exit code %d and:\n%s", run.args, e, exitCode, raw)
	}
}

// tellOfNode writes an Event about the Node, as an agent would.
func (p *plane) tellOfNode(t *testing.T, name, reason, message string) {
	t.Helper()
	p.create(t, metav1.NamespaceDefault, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "agent-"}, InvolvedObject: corev1.ObjectReference{
			Kind: "Node", Name: name,
		},
		Type: corev1.EventTypeWarning, Reason: reason, Message: message, LastTimestamp: metav1.Now(),
	})
}

const (
	holdsAGPU = "template: {spec: {restartPolicy: Never, containers: [{name: main, " +
		"image: app, resources: {limits: {nvidia.com/gpu: 1}}}]}}"
	fellOffBus = "NVRM: Xid (PCI:0000:9c:00): 79, GPU has fallen off the bus"
)

func TestKubectlVerdictOnANode(t *testing.T) {
	p := controlPlane(t)
	installPlugin(t)
	namespace, elsewhere := p.namespace(t), p.namespace(t)
	bad, good := p.newNode(t, "bad-"+namespace, "").Name, p.newNode(t, "good-"+namespace, "").Name
	p.create(t, namespace, jobWith(t, "backoffLimit: 0, "+holdsAGPU))
	pod := p.bindTo(t, p.awaitActive(t, namespace, 1)[0], bad)
	p.tellOfNode(t, bad, "XidFatal", fellOffBus)
	p.mustReport(t, pod, exited(1, time.Now(), time.Now()))

	p.startPlugin(t, namespace, "job/work").check(t, expectation{
		0, []string{"Node " + bad + " reports XidFatal", "which is the cluster's fault"}, []string{good},
	})
	p.startPlugin(t, elsewhere, "node/"+bad).check(t, expectation{
		0, []string{"Event XidFatal at", "It has 1 Pod.", namespace + "/" + pod.Name, "Infrastructure"}, []string{
			good, "Job ",
		},
	})
	p.startPlugin(t, elsewhere, "node/"+good).check(t, expectation{
		0, []string{good + " reports no fault", "It has 0 Pods."}, []string{bad},
	})
	p.startPlugin(t, elsewhere, "--wait node/"+good).check(t, expectation{1, []string{"no workload to wait for"}, nil})
}

// A Training owns one Pod itself, and another through a ConfigMap, which stands for an object in between.
func TestKubectlVerdictOnAnotherOwner(t *testing.T) {
	p := controlPlane(t)
	installPlugin(t)
	namespace := p.namespace(t)
	own := func(owner, object client.Object, kind schema.GroupVersionKind) {
		object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, kind)})
		p.create(t, namespace, object)
	}
	pod := func(name string) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: jobWith(t, "").Spec.Template.Spec}
	}
	training := fromYAML[unstructured.Unstructured](t,
		"{apiVersion: test.example.com/v1, kind: Training, metadata: {name: llama}, spec: {}}")
	between, master, worker := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "workers"}},
		pod("llama-master"), pod("llama-worker")
	p.create(t, namespace, training)
	p.create(t, namespace, pod("stranger"))
	own(training, between, training.GroupVersionKind())
	own(training, master, training.GroupVersionKind())
	own(between, worker, corev1.SchemeGroupVersion.WithKind("ConfigMap"))
	at := time.Now().Add(2 * time.Second)
	p.mustReport(t, master, exited(1, at.Add(2*time.Second), at))
	p.mustReport(t, worker, exited(3, at, at))

	want := []string{"Training " + namespace +
		"/llama Pod llama-worker failed", "Pod llama-master failed too, but is probably only a follower"}
	p.startPlugin(t, namespace, "training.test.example.com/llama").check(t,
		expectation{0, want, []string{"stranger", "Job", "Skipped"}})
	p.startPlugin(t, namespace, "training.test.example.com/llama --wait").check(t, expectation{3, want, nil})
}

func TestKubectlVerdictWaits(t *testing.T) {
	p := controlPlane(t)
	installPlugin(t)
	// waitFor returns once the wait has had its first look.
	waitFor := func(t *testing.T, fields, flags string) (*plugin, *corev1.Pod) {
		namespace := p.namespace(t)
		p.create(t, namespace, jobWith(t, fields))
		pod, run := p.awaitActive(t, namespace, 1)[0], p.startPlugin(t, namespace, "job/work --wait --timeout 3m "+flags)
		run.awaitLog(t, "is starting")
		return run, pod
	}
	sideBySideTests(t, map[string]func(*testing.T){
		"a success, with an outage on the way": func(t *testing.T) {
			var isDown atomic.Bool
			run, pod := waitFor(t, "", "--kubeconfig "+throughProxy(t, p.admin,
				func(w http.ResponseWriter, r *http.Request, server http.Handler) {
					if isDown.Load() {
						http.Error(w, "away", http.StatusBadGateway)
					} else {
						server.ServeHTTP(w, r)
					}
				}))
			isDown.Store(true)
			run.awaitLog(t, "The cluster does not answer")
			p.mustReport(t, pod, exited(0, time.Now(), time.Now()))
			isDown.Store(false)
			run.check(t, expectation{0, []string{"/work: Succeeded"}, nil})
		},
		"a failure of the cluster's": func(t *testing.T) {
			run, pod := waitFor(t, "backoffLimit: 0", "")
			p.mustReport(t, pod, exited(137, time.Now(), time.Now()),
				withCondition(corev1.DisruptionTarget, corev1.ConditionTrue, "TerminationByKubelet", time.Now()))
			run.check(t, expectation{3, []string{"/work: Failed", "the cluster's fault"}, nil})
		},
		"a bad image, timed from when it was seen": func(t *testing.T) {
			run, pod := waitFor(t, "", "--rules "+yamlFile(t, "pending: [{causes: [InvalidImageName], afterSeconds: 6}]"))
			time.Sleep(limit)
			began := time.Now()
			p.mustReport(t, pod, badImage())
			run.check(t, expectation{3, []string{"give up", "Correct the image name."}, nil})
			if time.Since(began) < limit-time.Second {
				t.Error("the rule fired early")
			}
		},
		"the timeout": func(t *testing.T) {
			run, _ := waitFor(t, "", "--timeout 20s")
			run.check(t, expectation{4, []string{"/work: Waiting", "still not known after 20s"}, nil})
		},
		"a Job that is deleted": func(t *testing.T) {
			run, pod := waitFor(t, "", "")
			p.kubectl(t, "delete", "job", jobName, "-n", pod.Namespace)
			run.check(t, expectation{3, []string{"deleted before it had finished"}, nil})
		},
		"a rollout": func(t *testing.T) {
			namespace := p.namespace(t)
			p.kubectl(t, "create", "deployment", "web", "--image=app", "-n", namespace)
			run := p.startPlugin(t, namespace, "deployment/web --wait --timeout 3m")
			run.awaitLog(t, "is starting")
			var pods corev1.PodList
			must(t, p.List(t.Context(), &pods, client.InNamespace(namespace)))
			p.mustReport(t, &pods.Items[0], running(corev1.ConditionTrue, longAgo()))
			run.check(t, expectation{0, []string{"RolloutInProgress", "rollout done"}, nil})
		},
	})
}
