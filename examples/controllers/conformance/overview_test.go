package conformance

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const rayJobs = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: rayjobs.ray.io},
  spec: {group: ray.io, scope: Namespaced, names: {kind: RayJob, plural: rayjobs}, versions: [{name: v1, served: true, storage: true,
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

func TestKubectlVerdictForSomeoneOnCall(t *testing.T) {
	p := ownPlane(t, ",garbagecollector,ttl-after-finished")
	installPlugin(t)
	together(t, p, map[string]func(*booked){
		"an owner with no Pods": ownerIsFoundWithoutItsPods,
		"the nodes":             troubledNodesGetARow,
		"a TTL of zero":         waitSeesABugThatIsRemoved,
		"a drain":               waitSeesADrain,
		"a narrow role":         ownErrorNeedsNoNodes,
		"completion":            kubectlCompletesTargets,
	})
}

func ownerIsFoundWithoutItsPods(b *booked) {
	b.installCRD(b.t, yamlFile(b.t, "# It is YAML.\n"+rayJobs))
	b.kubectl(b.t, "create", "-n", b.namespace, "-f", yamlFile(b.t,
		"{apiVersion: ray.io/v1, kind: RayJob, metadata: {name: tune}, "+
			"status: {jobDeploymentStatus: Failed, message: no trials}}"))
	for _, args := range []string{"rayjob/tune", "", "-A --blame Unknown"} {
		b.startPlugin(b.t, b.namespace, args).check(b.t, expectation{want: []string{"The RayJob has failed", "no trials"}})
	}
}

func troubledNodesGetARow(b *booked) {
	b.newNode(b.t, "well", "")
	broken := b.newNode(b.t, "broken", "")
	broken.Status.Capacity = corev1.ResourceList{"nvidia.com/gpu": resource.MustParse("8")}
	must(b.t, b.Status().Update(b.t.Context(), broken))
	b.kubectl(b.t, "cordon", "broken")
	b.startPlugin(b.t, b.namespace, "nodes").check(b.t, expectation{
		want: []string{"broken 0 of 8 nvidia.com/gpu yes none 0", "of 3 nodes. Name one"}, wantNot: []string{"well"}})
	b.startPlugin(b.t, b.namespace, "node/broken").check(b.t, expectation{
		want: []string{"offers only 0 of its 8"}, wantNot: []string{"reports no fault"}})
}

func (b *booked) startWaiting(spec string) (*plugin, *corev1.Pod) {
	b.create(b.t, b.namespace, jobWith(b.t, spec))
	pod := b.run(1)[0]
	run := b.startPlugin(b.t, b.namespace, "job/work --wait --exit-blame --logs=false --timeout 2m")
	run.awaitLog(b.t, "The Job is running")
	time.Sleep(3 * time.Second) // The watch starts beside the first look.
	return run, pod
}

func waitSeesABugThatIsRemoved(b *booked) {
	run, pod := b.startWaiting("backoffLimit: 0, ttlSecondsAfterFinished: 0")
	b.exit(pod, 1, "", time.Now())
	run.check(b.t, expectation{exitCode: 10, want: []string{"exited with code 1"}})
	b.awaitPods(0, func(*corev1.Pod) bool { return true })
	b.startPlugin(b.t, b.namespace, "job/work").check(b.t, expectation{want: []string{"/work: Failed", pod.Name}})
}

func waitSeesADrain(b *booked) {
	run, pod := b.startWaiting("backoffLimit: 0, podReplacementPolicy: Failed")
	must(b.t, b.SubResource("eviction").Create(b.t.Context(), pod, &policyv1.Eviction{}))
	b.stop(pod)
	run.check(b.t, expectation{exitCode: 11, want: []string{"evicted"}})
}

func ownErrorNeedsNoNodes(b *booked) {
	b.create(b.t, b.namespace, fromYAML[rbacv1.Role](b.t,
		"{metadata: {name: reader}, rules: [{apiGroups: ['', batch], resources: [pods, events, jobs], verbs: [get, list]}]}"))
	b.kubectl(b.t, "create", "rolebinding", "reader", "--role=reader", "--user=reader", "-n", b.namespace)
	kubeconfig, err := b.kubeconfig(envtest.User{Name: "reader"})
	must(b.t, err)
	b.create(b.t, b.namespace, jobWith(b.t, "backoffLimit: 0"))
	b.exit(b.run(1)[0], 1, "torch.OutOfMemoryError: CUDA out of memory.", time.Now())
	b.awaitFinished(b.t, b.namespace)
	b.startPlugin(b.t, b.namespace, "job/work --exit-blame --logs=false --kubeconfig "+kubeconfig).check(b.t, expectation{
		exitCode: 10, want: []string{"goes without nodes", "goes without the Events of Nodes"},
		wantNot: []string{"without events"}})
}

func kubectlCompletesTargets(b *booked) {
	b.create(b.t, b.namespace, jobWith(b.t, "suspend: true"))
	plugin, err := exec.LookPath("kubectl-verdict")
	must(b.t, err)
	must(b.t, os.Symlink(plugin, filepath.Join(filepath.Dir(plugin), "kubectl_complete-verdict")))
	output, err := exec.Command("kubectl", "__complete", "verdict", "--kubeconfig", b.admin, "--cache-dir", b.t.TempDir(),
		"--since", "1h", "-n", b.namespace, "job/w").Output()
	if err != nil || !strings.HasPrefix(string(output), "job/work\n") {
		b.t.Errorf("%s, %v", output, err)
	}
}

// The Job has one failed Pod. The other 2,000 Pods are of the same namespace, on 20 other nodes,
// and each has two Events.
func BenchmarkPluginBesideDescribe(b *testing.B) {
	p := ownPlane(b, "")
	installPlugin(b)
	namespace := p.namespace(b)
	p.create(b, namespace, jobWith(b, "backoffLimit: 0"))
	p.mustReport(b, p.awaitActive(b, namespace, 1)[0], exited(1, time.Now(), time.Now()))
	p.awaitFinished(b, namespace)
	p.stock.kill()
	inParallel(b, 2000, func(i int) error {
		pod := &corev1.Pod{Spec: jobWith(b, "").Spec.Template.Spec}
		pod.Namespace, pod.Name, pod.Spec.NodeName = namespace, fmt.Sprint("other-", i), fmt.Sprint("other-", i%20)
		err := p.Create(b.Context(), pod)
		for _, reason := range []string{"Scheduled", "Started"} {
			err = errors.Join(err, p.Create(b.Context(), &corev1.Event{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "other-"}, Reason: reason,
				InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: namespace, Name: pod.Name, UID: pod.UID},
			}))
		}
		return err
	})
	for _, target := range []string{"job/work", "node/" + node} {
		b.Run(target, func(b *testing.B) {
			var took [2]time.Duration
			for b.Loop() {
				for i, verb := range []string{"describe", "verdict"} {
					began := time.Now()
					must(b, exec.Command("kubectl", verb, target, "-n", namespace, "--kubeconfig", p.admin,
						"--cache-dir", filepath.Join(p.dir, "cache")).Run())
					took[i] += time.Since(began)
				}
			}
			b.ReportMetric(float64(took[1].Milliseconds())/float64(b.N), "verdict-ms")
			b.ReportMetric(float64(took[1])/float64(took[0]), "times-describe")
		})
	}
}
