package conformance

import (
	"fmt"
	"slices"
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

func TestRolloutGate(t *testing.T) {
	p := controlPlane(t)
	p.controller(t, "rolloutgate").run(t)
	namespace, gate := p.namespace(t), fromFile[v1alpha1.RolloutGate](t, "../rolloutgate/example.yaml")
	d := fromYAML[appsv1.Deployment](t, `{metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}},
		template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: "app:1"}]}}}}`)
	p.create(t, namespace, gate)
	p.create(t, namespace, d)

	pods := func(keep func(*corev1.Pod) bool) []*corev1.Pod {
		var list corev1.PodList
		must(t, p.List(t.Context(), &list, client.InNamespace(namespace)))
		return only(policy.PodPointers(list.Items), keep)
	}
	// expect starts each new Pod until the real controller calls the rollout complete, and then checks the gate.
	expect := func(terminating int, status metav1.ConditionStatus, reason string) {
		t.Helper()
		await(t, time.Minute, func() error {
			for _, pod := range pods(func(pod *corev1.Pod) bool { return isActive(pod) && pod.Spec.NodeName == "" }) {
				p.mustReport(t, pod, running(corev1.ConditionTrue, longAgo()))
			}
			must(t, p.Get(t.Context(), client.ObjectKeyFromObject(d), d))
			complete := slices.ContainsFunc(d.Status.Conditions, func(c appsv1.DeploymentCondition) bool {
				return c.Reason == "NewReplicaSetAvailable"
			})
			if !complete || d.Status.ObservedGeneration != d.Generation ||
				d.Status.Replicas != *d.Spec.Replicas || len(pods(isTerminating)) != terminating {
				return fmt.Errorf("the Deployment has %+v", d.Status)
			}
			return nil
		})
		check := func() error {
			must(t, p.Get(t.Context(), client.ObjectKeyFromObject(gate), gate))
			if s := gate.Status; s.DeploymentGeneration != d.Generation ||
				s.Conditions[0].Status != status || s.Conditions[0].Reason != reason {
				return fmt.Errorf("want Progressing=%s (%s), have %+v", status, reason, s)
			}
			return nil
		}
		await(t, time.Minute, check)
		time.Sleep(quiet)
		must(t, check())
	}
	patch := func(text string) {
		must(t, p.Patch(t.Context(), d, client.RawPatch(types.StrategicMergePatchType, []byte(text))))
	}

	expect(0, metav1.ConditionFalse, condition.RolloutComplete)

	patch(`{"spec":{"template":{"spec":{"containers":[{"name":"main","image":"app:2"}]}}}}`)
	expect(2, metav1.ConditionTrue, condition.PreviousGenPodsPresent)
	p.awaitEvent(t, namespace, condition.PreviousGenPodsPresent)
	old := pods(isTerminating)
	must(t, p.Delete(t.Context(), old[0], client.GracePeriodSeconds(0)))
	expect(1, metav1.ConditionTrue, condition.PreviousGenPodsPresent)
	p.mustReport(t, old[1], exited(0, time.Now(), time.Now()))
	expect(0, metav1.ConditionFalse, condition.RolloutComplete)

	patch(`{"spec":{"replicas":1}}`) // leaves a surplus Pod of the current revision terminating
	expect(1, metav1.ConditionFalse, condition.RolloutComplete)
}
