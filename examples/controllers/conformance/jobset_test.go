package conformance

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// startJobSets installs JobSet's CRD and runs its real reconciler.
func (p *plane) startJobSets(t *testing.T) {
	inModule := func(args ...string) string {
		command := exec.Command("go", args...)
		command.Dir = "testdata/jobset"
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	reconciler := &process{path: filepath.Join(p.dir, "jobset"), log: filepath.Join(p.dir, "jobset.log")}
	inModule("build", "-o", reconciler.path, ".")
	crd := filepath.Join(inModule("list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/jobset"),
		"config/components/crd/bases/jobset.x-k8s.io_jobsets.yaml")
	p.installCRD(t, crd)
	t.Cleanup(reconciler.run(t, "-kubeconfig", p.admin).kill)
}

func (p *plane) installCRD(t *testing.T, path string) {
	_, err := envtest.InstallCRDs(p.env.Config, envtest.CRDInstallOptions{Paths: []string{path}, MaxTime: time.Minute})
	must(t, err)
}

func onlyBugsEndAJobSet(b *booked) {
	b.newNode(b.t, b.namespace+"-a", b.namespace)
	b.newNode(b.t, b.namespace+"-b", b.namespace)
	// No webhook runs, so the defaults are written out.
	b.create(b.t, b.namespace, fromYAML[unstructured.Unstructured](b.t, `{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet,
		metadata: {name: set, annotations: {jobverdict.example.com/max-counted: "1"}},
		spec: {network: {enableDNSHostnames: false}, successPolicy: {operator: All},
			failurePolicy: {maxRestarts: 100, rules: [{name: books, action: FailJobSet, onJobFailureReasons: [PodFailurePolicy]}]},
			replicatedJobs: [{name: rank, replicas: 2, template: {spec: {backoffLimit: 0, completionMode: Indexed, completions: 1,
				`+failOnMark+`, template: {spec: {`+b.onOwnNode()+`}}}}}]}}`))
	attempt := func() []*corev1.Pod {
		b.awaitPods(2, isBound)
		return b.run(2)
	}
	failure := func() string {
		return b.kubectl(b.t, "get", "jobset", "set", "-n", b.namespace, "-o", "jsonpath={.status.terminalState}")
	}
	for preemptions := range int32(5) {
		pods := attempt()
		victim := b.preempt()
		b.stop(only(pods, func(pod *corev1.Pod) bool { return pod.UID != victim.UID })[0])
		b.awaitBooks(0, preemptions+1)
	}
	for bugs := range int32(2) {
		pods := attempt()
		if state := failure(); state != "" {
			b.t.Fatalf("after %d bugs the JobSet is %s", bugs, state)
		}
		b.exit(pods[0], 1, "KeyError: 'rate'", time.Now())
		b.stop(pods[1])
		b.awaitBooks(bugs+1, 5)
	}
	// The last attempt has not started, and a Pod that is deleted then fails without having run.
	b.stop(b.awaitPods(1, isTerminating)[0])
	await(b.t, time.Minute, func() error { return expectThat(failure() == "Failed", "the JobSet goes on") })
	b.awaitBooks(2, 5)
}
