package conformance

import (
	"path/filepath"
	"testing"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/retry"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The scheduler has a name of its own, so that it leaves the other tests' Pods alone.
func (p *plane) startScheduler(t *testing.T) {
	config := yamlFile(t, `
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles: [{schedulerName: real}]
leaderElection: {leaderElect: false}
clientConnection: {kubeconfig: "`+p.admin+`"}`)
	scheduler := &process{path: asset("kube-scheduler"), log: filepath.Join(t.TempDir(), "scheduler.log")}
	t.Cleanup(scheduler.run(t, "--config", config, "--secure-port=0").kill)
}

func TestTheSchedulerFollowsRetryAdvice(t *testing.T) {
	p := controlPlane(t)
	p.startScheduler(t)
	namespace := p.namespace(t)
	for name, pool := range map[string]string{"a": namespace, "b": namespace, "c": namespace, "outside": "other"} {
		p.newNode(t, name+"-"+namespace, pool)
	}
	template := fromYAML[corev1.PodSpec](t, `{schedulerName: real, restartPolicy: Never,
		containers: [{name: main, image: app, resources: {limits: {memory: 1Gi, cpu: 1}, requests: {memory: 1Gi, cpu: 1}}}],
		affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [`+namespace+`]}]}]}}}}`)
	var advice retry.Advice
	attempt := func() *corev1.Pod {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: "attempt-"}, Spec: *advice.Apply(template)}
		p.create(t, namespace, pod)
		return p.awaitPod(t, pod, "the scheduler's answer", func(pod *corev1.Pod) bool { return len(pod.Status.Conditions) > 0 })
	}
	failWith := func(pod *corev1.Pod, reason string, exitCode int32) {
		pod = p.mustReport(t, pod, exited(exitCode, longAgo(), longAgo()), func(pod *corev1.Pod) { pod.Status.ContainerStatuses[0].State.Terminated.Reason = reason })
		advice = advice.After(pod, cause.Of(pod), retry.Limits{MaxMemory: resource.MustParse("4Gi")})
		must(t, p.Delete(t.Context(), pod, client.GracePeriodSeconds(0)))
	}

	failWith(attempt(), "OOMKilled", 137)
	used := map[string]bool{"": true, "outside-" + namespace: true}
	for range 3 {
		pod := attempt()
		if used[pod.Spec.NodeName] || pod.Spec.Containers[0].Resources.Limits.Memory().String() != "1536Mi" || pod.Status.QOSClass != corev1.PodQOSGuaranteed {
			t.Fatalf("under %+v, the Pod is on %q with %+v", advice, pod.Spec.NodeName, pod.Spec.Containers[0].Resources)
		}
		used[pod.Spec.NodeName] = true
		failWith(pod, "Unknown", 255)
	}
	if pod := attempt(); cause.Of(pod).Kind != cause.Unschedulable {
		t.Errorf("with its whole pool avoided, the Pod is on %q", pod.Spec.NodeName)
	}
}
