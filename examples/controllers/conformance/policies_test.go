package conformance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/internal/testtools/corpus"
	"github.com/jobverdict/jobverdict/policy/cause"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func rawPolicy(t *testing.T, namespace, name, spec string) *unstructured.Unstructured {
	return fromYAML[unstructured.Unstructured](t, fmt.Sprintf(
		"{apiVersion: jobverdict.example.com/v1alpha1, kind: PendingPolicy, "+
			"metadata: {namespace: %s, name: %s}, spec: {%s}}", namespace, name, spec))
}

func (p *plane) awaitRefusal(t *testing.T, policy *unstructured.Unstructured, why string) {
	t.Helper()
	await(t, time.Minute, func() error {
		must(t, p.Get(t.Context(), client.ObjectKeyFromObject(policy), policy))
		status := fmt.Sprint(policy.Object["status"])
		return expectThat(strings.Contains(status, "status:False") &&
			strings.Contains(status, why), "the status is %s", status)
	})
}

const tooLong = "jobSelector: {}, pending: [{causes: [Unschedulable], afterSeconds: 9999999999}]"

func TestEveryIntegerIsBounded(t *testing.T) {
	p := controlPlane(t)
	namespace := p.namespace(t)
	for _, spec := range []string{
		tooLong, "jobSelector: {}, timeouts: {startSeconds: 2147483648}",
		"jobSelector: {}, timeouts: {doomedSeconds: 2147483648}",
		"jobSelector: {}, timeouts: {terminatingSeconds: 2147483648}",
	} {
		if err := p.Create(t.Context(), rawPolicy(t, namespace, "large", spec)); !apierrors.IsInvalid(err) {
			t.Errorf("%s: %v", spec, err)
		}
	}
	gate := fromYAML[unstructured.Unstructured](t,
		"{apiVersion: jobverdict.example.com/v1alpha1, kind: RolloutGate, metadata: {name: large}}")
	p.create(t, namespace, gate)
	for _, status := range []string{
		"deploymentGeneration: 1e19", "workloadGeneration: 1e19",
		"conditions: [{type: A, status: 'True', reason: R, message: m, " +
			"lastTransitionTime: '2026-01-10T12:00:00Z', observedGeneration: 1e19}]",
	} {
		gate.Object["status"] = *fromYAML[map[string]any](t, "{"+status+"}")
		if err := p.Status().Update(t.Context(), gate.DeepCopy()); !apierrors.IsInvalid(err) {
			t.Errorf("%s: %v", status, err)
		}
	}
}

// storeUnderTheFirstSchema takes the bound out of the CRD for as long as it takes to store the policy.
func (p *plane) storeUnderTheFirstSchema(t *testing.T, policy *unstructured.Unstructured) {
	const bound = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/pending/items/properties/afterSeconds/maximum"
	patch := func(operation string) {
		p.kubectl(t, "patch", "crd", "pendingpolicies.jobverdict.example.com", "--type=json", "-p",
			fmt.Sprintf(`[{"op":%q,"path":%q,"value":2147483647}]`, operation, bound))
	}
	patch("remove")
	defer patch("add")
	await(t, time.Minute, func() error { return p.Create(t.Context(), policy) })
}

func TestPoliciesThatCannotBeUsed(t *testing.T) {
	p := controlPlane(t)
	controller := p.controller(t, "pendingtimeout")
	undecodable := rawPolicy(t, p.namespace(t), "a-first", tooLong)
	p.storeUnderTheFirstSchema(t, undecodable)
	controller.run(t)
	strict := func(namespace string) *corev1.Pod {
		p.create(t, namespace, rawPolicy(t, namespace, "strict",
			"jobSelector: {}, pending: [{causes: [Unschedulable], afterSeconds: 1}]"))
		p.create(t, namespace, jobWith(t, failOnConfigIssue))
		return p.awaitActive(t, namespace, 1)[0]
	}
	sideBySideTests(t, map[string]func(*testing.T){
		"one that cannot be decoded ends the search": func(t *testing.T) {
			p.awaitRefusal(t, undecodable, "9999999999")
			p.checkUntouchedAfter(t, limit, strict(undecodable.GetNamespace()))
		},
		"and freezes no other namespace": func(t *testing.T) {
			p.awaitEvent(t, strict(p.namespace(t)).Namespace, "DeletedStuckPod")
		},
		"where a removed policy stops acting": func(t *testing.T) {
			pod := p.optedIn(t, "")
			must(t, p.Delete(t.Context(), rawPolicy(t, pod.Namespace, "batch", "")))
			p.checkUntouchedAfter(t, 2*limit, pod)
		},
		"an invalid selector ends the search": func(t *testing.T) {
			lenient := rawPolicy(t, p.namespace(t), "a-first",
				"jobSelector: {matchExpressions: [{key: a, operator: in, values: [b]}]}")
			must(t, p.Create(t.Context(), lenient))
			p.awaitRefusal(t, lenient, "jobSelector")
			p.checkUntouchedAfter(t, limit, strict(lenient.GetNamespace()))
		},
	})
}

func TestManyPodsStallTogether(t *testing.T) {
	p := controlPlane(t)
	controller := p.controller(t, "pendingtimeout").run(t)
	// stall starts 40 Pods, of which 10 have a bad image. The others count as healthy, as no rule times them.
	stall := func(t *testing.T, adjust func(*v1alpha1.PendingPolicySpec)) (namespace string) {
		namespace = p.optedIn(t, "parallelism: 40, completions: 40", func(policy *v1alpha1.PendingPolicy, _ *batchv1.Job) {
			policy.Spec.Pending = policy.Spec.Pending[:1]
			adjust(&policy.Spec)
		}).Namespace
		for _, pod := range p.awaitActive(t, namespace, 40)[:10] {
			p.mustReport(t, pod, badImage())
		}
		return namespace
	}
	// outage has one Pod running, and seven whose registry is down.
	outage := func(t *testing.T, guard v1alpha1.JobFailurePolicy) (namespace string) {
		namespace = p.optedIn(t, "parallelism: 8, completions: 8", func(policy *v1alpha1.PendingPolicy, _ *batchv1.Job) {
			policy.Spec.Pending, policy.Spec.WhenJobWouldFail = policy.Spec.Pending[:1], guard
			policy.Spec.Pending[0].Causes[0] = cause.ImagePull
		}).Namespace
		pods := p.awaitActive(t, namespace, 8)
		p.mustReport(t, pods[0], running(corev1.ConditionTrue, time.Now()))
		for _, pod := range pods[1:] {
			p.mustReport(t, pod, waiting("ErrImagePull", "503 Service Unavailable"))
		}
		return namespace
	}
	awaitEvents := func(t *testing.T, namespace, reason string, want int) {
		t.Helper()
		await(t, time.Minute, func() error {
			got := p.eventsIn(t, namespace, reason)
			return expectThat(got == want, "%d %s Events, want %d", got, reason, want)
		})
	}
	sideBySideTests(t, map[string]func(*testing.T){
		"they fail the Job": func(t *testing.T) {
			p.awaitState(t, stall(t, func(*v1alpha1.PendingPolicySpec) {}),
				"a failed Job with no Pod left", func(s corpus.State) bool {
					return condition.JobHas(s.Job, batchv1.JobFailureTarget) && len(only(s.Pods, isActive)) == 0
				})
		},
		"a policy can hold back": func(t *testing.T) {
			namespace := stall(t, func(spec *v1alpha1.PendingPolicySpec) { spec.WhenJobWouldFail = v1alpha1.HoldBack })
			awaitEvents(t, namespace, "DeletedStuckPod", 6)
			time.Sleep(limit)
			p.awaitState(t, namespace, "a Job that goes on", func(s corpus.State) bool {
				return s.Job.Status.Failed == 6 && len(s.Job.Status.Conditions) == 0 && len(only(s.Pods, isActive)) >= 34 &&
					len(only(only(s.Pods, isActive), isMarked)) == 0
			})
			awaitEvents(t, namespace, "HeldBack", 4)
		},
		"an outage may use half of the retries": func(t *testing.T) {
			namespace := outage(t, "")
			awaitEvents(t, namespace, "HeldBack", 4)
			time.Sleep(limit)
			awaitEvents(t, namespace, "DeletedStuckPod", 3)
			p.awaitState(t, namespace, "a Job that goes on", func(s corpus.State) bool {
				return s.Job.Status.Failed == 3 && len(s.Job.Status.Conditions) == 0
			})
		},
		"or all under Proceed": func(t *testing.T) {
			p.awaitState(t, outage(t, v1alpha1.Proceed), "a failed Job", func(s corpus.State) bool {
				return condition.JobHas(s.Job, batchv1.JobFailureTarget)
			})
		},
	})
	t.Run("a dry run warns, reports each Pod once, and compiles nothing again", func(t *testing.T) {
		namespace := stall(t, func(spec *v1alpha1.PendingPolicySpec) { spec.DryRun = true })
		awaitEvents(t, namespace, "DryRun", 10)
		compiled, err := controller.metric("pendingtimeout_policy_compilations_total")
		must(t, err)
		for _, pod := range p.awaitActive(t, namespace, 40) { // Each change brings a reconcile.
			p.mustReport(t, pod, withCondition("Touched", corev1.ConditionTrue, "", time.Now()))
		}
		time.Sleep(2 * quiet)
		awaitEvents(t, namespace, "DryRun", 10)
		awaitEvents(t, namespace, "DryRunWouldFailJob", 1)
		if again, err := controller.metric("pendingtimeout_policy_compilations_total"); err != nil ||
			again != compiled || compiled == 0 {
			t.Errorf("%v compilations became %v, %v", compiled, again, err)
		}
	})
}
