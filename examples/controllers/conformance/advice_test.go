package conformance

import (
	"path/filepath"
	"testing"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/retry"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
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
		return p.awaitPod(t, pod, "the scheduler's answer", func(pod *corev1.Pod) bool {
			return len(pod.Status.Conditions) > 0
		})
	}
	failWith := func(pod *corev1.Pod, reason string, exitCode int32) {
		pod = p.mustReport(t, pod, exited(exitCode, longAgo(), longAgo()), func(pod *corev1.Pod) {
			pod.Status.ContainerStatuses[0].State.Terminated.Reason = reason
		})
		advice = advice.After(pod, cause.Of(pod), retry.Limits{MaxMemory: resource.MustParse("4Gi")})
		must(t, p.Delete(t.Context(), pod, client.GracePeriodSeconds(0)))
	}

	failWith(attempt(), "OOMKilled", 137)
	used := map[string]bool{"": true, "outside-" + namespace: true}
	for range 3 {
		pod := attempt()
		if used[pod.Spec.NodeName] || pod.Spec.Containers[0].Resources.Limits.Memory().String() != "1536Mi" ||
			pod.Status.QOSClass != corev1.PodQOSGuaranteed {
			t.Fatalf("under %+v, the Pod is on %q with %+v", advice, pod.Spec.NodeName, pod.Spec.Containers[0].Resources)
		}
		used[pod.Spec.NodeName] = true
		failWith(pod, "Unknown", 255)
	}
	if pod := attempt(); cause.Of(pod).Kind != cause.Unschedulable {
		t.Errorf("with its whole pool avoided, the Pod is on %q", pod.Spec.NodeName)
	}
}

// memorySpecs draws specs with every mix of requests and limits on two containers, a sidecar and the whole Pod.
// Not all of them are valid.
func memorySpecs(podLevel bool) *rapid.Generator[*corev1.PodSpec] {
	resources := func(t *rapid.T, sizes ...string) (r corev1.ResourceRequirements) {
		list := func(size string) corev1.ResourceList {
			return corev1.ResourceList{
				corev1.ResourceMemory: resource.MustParse(size), corev1.ResourceCPU: resource.MustParse("1"),
			}
		}
		if size := rapid.SampledFrom(append(sizes, "")).Draw(t, "request"); size != "" {
			r.Requests = list(size)
		}
		if size := rapid.SampledFrom(append(sizes, "")).Draw(t, "limit"); size != "" {
			r.Limits = list(size)
		}
		return r
	}
	return rapid.Custom(func(t *rapid.T) *corev1.PodSpec {
		spec := &corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever}
		for _, name := range []string{"main", "helper"}[:rapid.IntRange(1, 2).Draw(t, "containers")] {
			spec.Containers = append(spec.Containers, corev1.Container{
				Name: name, Image: "app", Resources: resources(t, "1Gi", "700Mi"),
			})
		}
		if rapid.Bool().Draw(t, "sidecar") {
			spec.InitContainers = []corev1.Container{{Name: "proxy", Image: "app",
				RestartPolicy: new(corev1.ContainerRestartPolicyAlways), Resources: resources(t, "100Mi")}}
		}
		if podLevel {
			spec.Resources = new(resources(t, "2200Mi", "1Gi"))
			for _, list := range []corev1.ResourceList{spec.Resources.Requests, spec.Resources.Limits} {
				if list != nil {
					list[corev1.ResourceCPU] = resource.MustParse("3")
				}
			}
		}
		return spec
	})
}

func TestTheAPIServerAcceptsRetryAdvice(t *testing.T) {
	p := controlPlane(t)
	plain, ranged := p.namespace(t), p.namespace(t)
	p.create(t, ranged, fromYAML[corev1.LimitRange](t, "{metadata: {name: range}, spec: {limits: [{type: Container, "+
		"default: {memory: 1Gi, cpu: 1}, defaultRequest: {memory: 512Mi, cpu: 1}}]}}"))
	admit := func(namespace string, spec *corev1.PodSpec) (*corev1.Pod, error) {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "attempt"}, Spec: *spec.DeepCopy()}
		return pod, p.Create(t.Context(), pod, client.DryRunAll)
	}
	raised := 0
	for seed := range 600 {
		namespace, template := []string{plain, ranged}[seed%2], memorySpecs(seed%4 < 2).Example(seed)
		pod, err := admit(namespace, template)
		if apierrors.IsInvalid(err) {
			continue
		}
		must(t, err)
		advice, class := retry.Advice{AvoidNodes: []string{"a", "b"}}, pod.Status.QOSClass
		for attempt := range 3 {
			victim := pod.Spec.Containers[attempt%len(pod.Spec.Containers)].Name
			advice = advice.After(pod, cause.Cause{Kind: cause.OutOfMemory, Container: victim}, retry.Limits{
				MaxMemory: resource.MustParse("16Gi"), SoftAvoidance: seed%3 == 0,
			})
			pod, err = admit(namespace, advice.Apply(template))
			if err != nil || pod.Status.QOSClass != class {
				t.Fatalf("seed %d: the class %s became %s under %+v: %v", seed, class, pod.Status.QOSClass, advice, err)
			}
		}
		if advice.Memory != nil || advice.PodMemory != nil {
			raised++
		}
	}
	if raised < 150 {
		t.Errorf("memory was raised in only %d specs", raised)
	}
}
