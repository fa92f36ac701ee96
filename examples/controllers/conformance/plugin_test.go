package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestKubectlVerdict(t *testing.T) {
	p, bin := controlPlane(t), t.TempDir()
	build := exec.Command("go", "build", "-o", filepath.Join(bin, "kubectl-verdict"), "./examples/kubectl-verdict")
	build.Dir = "../../.."
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Setenv("PATH", strings.Join([]string{bin, asset(""), os.Getenv("PATH")}, string(os.PathListSeparator)))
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
	for args, c := range map[string]struct {
		exitCode      int
		want, wantNot []string
	}{
		"job/train":                {0, []string{"/train: Undecided", told}, []string{"other", "web", "goes without", "\x1b"}},
		"jobs train other -o json": {0, []string{`"name": "other"`, `"reason": "FailedMount"`}, []string{"web", "nightly"}},
		"":                         {0, []string{told, "/other:", "Deployment", "CronJob"}, []string{"goes without"}},
		"-l app=web":               {0, []string{"Deployment"}, []string{"train"}},
		"cronjob/nightly":          {0, []string{"CronJob", "/nightly-1:", "1 active"}, []string{"train", "None of its Pods"}},
		"deploy/web":               {0, []string{"rollout not done (RolloutInProgress)"}, []string{"train"}},
		"pod/" + train.Name:        {0, []string{told}, []string{"other"}},
		"job/train --as only-jobs": {0, []string{"SandboxNotReady Unknown", "goes without events", "goes without nodes", "forbidden"}, []string{told}},
		"--as only-jobs":           {0, []string{"/train:", "goes without deployments"}, nil},
		"job/train --as nobody":    {1, []string{"forbidden"}, nil},
		"job/absent":               {1, []string{`"absent" not found`}, nil},
	} {
		plugin := exec.Command("kubectl", append([]string{"verdict", "--kubeconfig", p.admin, "--cache-dir", filepath.Join(p.dir, "cache"), "-n", namespace}, strings.Fields(args)...)...)
		raw, _ := plugin.CombinedOutput() // The exit code is checked below.
		output := strings.Join(strings.Fields(string(raw)), " ")
		good := plugin.ProcessState.ExitCode() == c.exitCode
		for _, text := range c.want {
			good = good && strings.Contains(output, text)
		}
		for _, text := range c.wantNot {
			good = good && !strings.Contains(output, text)
		}
		if !good {
			t.Errorf("kubectl verdict %s: want %+v, have exit code %d and:\n%s", args, c, plugin.ProcessState.ExitCode(), raw)
		}
	}
}
