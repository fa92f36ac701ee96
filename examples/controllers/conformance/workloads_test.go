package conformance

import (
	"strings"
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/policy"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// gated is a workload under its real controller, with a RolloutGate. The test plays the kubelet.
type gated struct {
	*plane
	t        *testing.T
	workload client.Object
}

const (
	webTemplate = `selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
		spec: {terminationGracePeriodSeconds: 3, nodeSelector: {pool: POOL}, containers: [{name: main, image: "app:1"}]}}`
	newImage = `{"spec":{"template":{"spec":{"containers":[{"name":"main","image":"app:2"}]}}}}`
)

// startGated creates the workload. It selects the nodes whose pool is its namespace.
func startGated[W any, P interface {
	*W
	client.Object
}](t *testing.T, p *plane, kind v1alpha1.WorkloadKind, fields string) gated {
	namespace := p.namespace(t)
	workload := P(fromYAML[W](t,
		"{metadata: {name: web}, spec: {"+strings.ReplaceAll(webTemplate, "POOL", namespace)+", "+fields+"}}"))
	p.create(t, namespace, workload)
	p.create(t, namespace, &v1alpha1.RolloutGate{
		ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: v1alpha1.RolloutGateSpec{Kind: kind},
	})
	return gated{p, t, workload}
}

func (g gated) patch(text string) {
	must(g.t, g.Patch(g.t.Context(), g.workload, client.RawPatch(types.StrategicMergePatchType, []byte(text))))
}

// await waits until exactly one Pod passes the filter, and returns it as a list.
func (g gated) await(keep func(*corev1.Pod) bool) (pods []*corev1.Pod) {
	g.t.Helper()
	await(g.t, time.Minute, func() error {
		var list corev1.PodList
		must(g.t, g.List(g.t.Context(), &list, client.InNamespace(g.workload.GetNamespace())))
		pods = only(policy.PodPointers(list.Items), keep)
		return expectThat(len(pods) == 1, "there are %d such Pods", len(pods))
	})
	return pods
}

func isNew(pod *corev1.Pod) bool { return isActive(pod) && pod.Status.Phase == corev1.PodPending }

// start waits for a new Pod and runs it. A DaemonSet's Pod goes to the node that its affinity names.
func (g gated) start(readySince time.Time) *corev1.Pod {
	g.t.Helper()
	pod := g.await(isNew)[0]
	if affinity := pod.Spec.Affinity; affinity != nil && pod.Spec.NodeName == "" {
		pod = g.bindTo(g.t, pod,
			affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchFields[0].Values[0])
	}
	return g.mustReport(g.t, pod, running(corev1.ConditionTrue, readySince))
}

func (g gated) removeTerminating() {
	g.t.Helper()
	must(g.t, g.Delete(g.t.Context(), g.await(isTerminating)[0], client.GracePeriodSeconds(0)))
}

// expect wants the gate to come to that reason and that part of a message, and to stay there.
func (g gated) expect(reason, message string) {
	g.t.Helper()
	check := func() error {
		var gate v1alpha1.RolloutGate
		must(g.t, g.Get(g.t.Context(), client.ObjectKeyFromObject(g.workload), &gate))
		s := gate.Status
		return expectThat(s.WorkloadGeneration == g.workload.GetGeneration() &&
			len(s.Conditions) > 0 && s.Conditions[0].Reason == reason &&
			strings.Contains(s.Conditions[0].Message, message),
			"want %s with %q, have %+v", reason, message, s)
	}
	await(g.t, time.Minute, check)
	time.Sleep(quiet)
	must(g.t, check())
}

func TestRolloutsOfOtherWorkloads(t *testing.T) {
	p := controlPlane(t)
	p.controller(t, "rolloutgate").run(t)
	sideBySideTests(t, map[string]func(*testing.T){
		"a partition counts from the first ordinal": func(t *testing.T) {
			g := startGated[appsv1.StatefulSet](t, p, v1alpha1.StatefulSet,
				"replicas: 2, ordinals: {start: 5}, updateStrategy: {rollingUpdate: {partition: 1}}")
			g.start(longAgo())
			g.start(longAgo())
			g.expect(condition.RolloutComplete, "")
			g.patch(newImage)
			g.expect(condition.RolloutInProgress, "Old Pod web-6")
			g.removeTerminating()
			p.lacksAVolume(t, g.await(isNew)[0])
			g.expect(condition.RolloutInProgress,
				`Pod web-6 is stuck because a volume cannot be mounted, which is the workload's fault. The message is: MountVolume.SetUp failed for volume "v" : secret "creds" not found`)
			replaced := g.start(longAgo())
			g.expect(condition.RolloutComplete, "below the partition")
			p.mustReport(t, replaced, running(corev1.ConditionFalse, time.Now()))
			g.expect(condition.RolloutComplete, "") // Later trouble does not reopen the gate.
		},
		"OnDelete and minReadySeconds": func(t *testing.T) {
			g := startGated[appsv1.StatefulSet](t, p, v1alpha1.StatefulSet,
				"minReadySeconds: 600, updateStrategy: {type: OnDelete}")
			old := g.start(longAgo())
			g.patch(newImage)
			g.expect(condition.WaitingForPodDeletion, "web-0")
			must(t, p.Delete(t.Context(), old, client.GracePeriodSeconds(0)))
			replaced := g.start(time.Now())
			g.expect(condition.RolloutInProgress, "0 are available")
			p.mustReport(t, replaced, running(corev1.ConditionTrue, longAgo()))
			g.expect(condition.RolloutComplete, "")
		},
		"a surge, and a node that is no longer selected": func(t *testing.T) {
			g := startGated[appsv1.DaemonSet](t, p, v1alpha1.DaemonSet,
				"minReadySeconds: 600, updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}")
			namespace := g.workload.GetNamespace()
			p.newNode(t, "first-"+namespace, namespace)
			p.newNode(t, "second-"+namespace, "next-"+namespace)
			g.start(longAgo())
			g.expect(condition.RolloutComplete, "")
			g.patch(newImage)
			surged := g.start(time.Now())
			g.expect(condition.RolloutInProgress, "")
			p.mustReport(t, surged, running(corev1.ConditionTrue, longAgo()))
			g.removeTerminating()
			g.expect(condition.RolloutComplete, "")

			g.patch(`{"spec":{"template":{"spec":{"nodeSelector":{"pool":"next-` + namespace + `"}}}}}`)
			g.start(longAgo())
			g.expect(condition.PreviousGenPodsPresent, "past its grace period")
			p.kubectl(t, "-n", namespace, "rollout", "status", "daemonset/web", "--timeout=30s") // which calls it done
			g.removeTerminating()
			g.expect(condition.RolloutComplete, "")
		},
		"a DaemonSet under OnDelete": func(t *testing.T) {
			g := startGated[appsv1.DaemonSet](t, p, v1alpha1.DaemonSet, "updateStrategy: {type: OnDelete}")
			p.newNode(t, "only-"+g.workload.GetNamespace(), g.workload.GetNamespace())
			old := g.start(longAgo())
			g.patch(newImage)
			g.expect(condition.WaitingForPodDeletion, old.Name)
		},
		"a Deployment scaled up from nothing": func(t *testing.T) {
			g := startGated[appsv1.Deployment](t, p, "", "replicas: 0")
			g.patch(newImage)
			g.expect(condition.RolloutComplete, "")
			g.patch(`{"spec":{"replicas":1}}`)
			withoutSets := func() bool {
				must(t, p.Get(t.Context(), client.ObjectKeyFromObject(g.workload), g.workload))
				return condition.DeploymentRollout(g.workload.(*appsv1.Deployment), g.await(isActive)).Done
			}
			g.expect(condition.RolloutInProgress, "1 new Pod(s) are not ready")
			doneEarly := withoutSets()
			g.start(longAgo())
			g.expect(condition.RolloutComplete, "")
			if doneEarly || !withoutSets() {
				t.Error("DeploymentRollout does not agree")
			}
		},
	})
}

func TestRolloutGateWithItsFirstRole(t *testing.T) {
	p := controlPlane(t)
	p.withFirstRole(t, "rolloutgate").run(t).awaitLog(t, "Running without this evidence")
	startGated[appsv1.Deployment](t, p, "", "replicas: 0").expect(condition.RolloutComplete, "")
	forbidden := startGated[appsv1.StatefulSet](t, p, v1alpha1.StatefulSet, "replicas: 0")
	forbidden.workload.SetGeneration(0) // It cannot see the workload.
	forbidden.expect(condition.InvalidWorkload, "role does not allow list and watch on statefulsets")
}
