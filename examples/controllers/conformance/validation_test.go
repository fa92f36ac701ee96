package conformance

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/gang"
	"github.com/jobverdict/jobverdict/policy/policytest"
	"github.com/jobverdict/jobverdict/policy/retry"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// throughCRD returns the rules as the API server would store them in a CRD that controller-gen made.
func (p *plane) throughCRD(t *testing.T, rules policy.Rules) (stored policy.Rules, err error) {
	spec, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&rules)
	must(t, err)
	object := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "test.example.com/v1", "kind": "Training", "metadata": map[string]any{
			"name": "rules", "namespace": "default",
		}, "spec": spec,
	}}
	if err := p.Create(t.Context(), object, client.DryRunAll); err != nil {
		return stored, err
	}
	spec, _, err = unstructured.NestedMap(object.Object, "spec")
	must(t, err)
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(spec, &stored)
	return stored, err
}

func TestRulesSurviveACRD(t *testing.T) {
	p := controlPlane(t)
	for seed := range 100 {
		rules := policytest.Rules().Example(seed)
		stored, err := p.throughCRD(t, rules)
		must(t, err)
		if diff := cmp.Diff(rules.DeepCopy(), &stored, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("seed %d (-sent +stored):\n%s", seed, diff)
		}
	}
}

func TestAGangsStateSurvivesACRD(t *testing.T) {
	p := controlPlane(t)
	now, restarts := time.Now(), 0
	for seed := range 200 {
		job := policytest.Job().Example(seed)
		in := gang.Input{Size: 2, Pods: policytest.Pods(job, now).Example(seed), MaxCounted: 1, MaxFree: 1}
		in.Limits = retry.Limits{MaxMemory: resource.MustParse("4Gi"), SoftAvoidance: true}
		for _, in.Now = range []time.Time{now, now.Add(time.Hour)} {
			v, err := gang.Next(in)
			must(t, err)
			status, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&v.State)
			must(t, err)
			object := fromYAML[unstructured.Unstructured](t,
				"{apiVersion: test.example.com/v1, kind: Training, metadata: {name: state, namespace: default}, spec: {}}")
			object.Object["status"], in.State = status, gang.State{}
			must(t, p.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict")))
			must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object["status"].(map[string]any), &in.State))
			if diff := cmp.Diff(v.State, in.State, cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("seed %d (-sent +stored):\n%s", seed, diff)
			}
			restarts += min(len(in.State.Advice.AvoidNodes)+len(in.State.Advice.Memory), 1)
		}
	}
	if restarts < 10 {
		t.Errorf("only %d states had advice", restarts)
	}
}

func TestSchemaAgreesWithValidate(t *testing.T) {
	p := controlPlane(t)
	var all []policy.Rules
	for _, kind := range append(cause.Kinds(), "Typo") {
		all = append(all,
			policy.Rules{Pending: []policy.PendingRule{{Causes: []cause.Kind{kind}, AfterSeconds: 1}}},
			policy.Rules{Failures: []policy.FailureRule{{Causes: []cause.Kind{kind}, Action: policy.Count}}})
	}
	for _, text := range []string{
		"{maxIgnored: -1}", "{backoff: {baseSeconds: 0}}", "{pending: [{causes: [], afterSeconds: 1}]}",
		"{pending: [{name: 1st, causes: [ImagePull], afterSeconds: 1}]}", "{failures: [{action: Wait, blame: [Unknown]}]}",
		"{failures: [{action: Count, podConditions: [{type: Ready, status: 'False'}]}]}",
	} {
		all = append(all, *fromYAML[policy.Rules](t, text))
	}
	for _, rules := range all {
		if _, err := p.throughCRD(t, rules); apierrors.IsInvalid(err) != (len(rules.Validate(nil)) > 0) {
			t.Errorf("%+v: the schema says %v, Validate says %v", rules, err, rules.Validate(nil))
		}
	}
}

func TestValidatePodFailurePolicyAgreesWithTheAPIServer(t *testing.T) {
	p := controlPlane(t)
	rule := rapid.Custom(func(t *rapid.T) (rule batchv1.PodFailurePolicyRule) {
		rule.Action = rapid.SampledFrom([]batchv1.PodFailurePolicyAction{
			"Ignore", "FailJob", "Count", "FailIndex", "", "Retry",
		}).Draw(t, "action")
		matchers := rapid.SampledFrom([]string{"codes", "conditions", "codes", "conditions", "both", "none"}).Draw(t,
			"matchers")
		if matchers == "codes" || matchers == "both" {
			rule.OnExitCodes = &batchv1.PodFailurePolicyOnExitCodesRequirement{
				ContainerName: rapid.Ptr(rapid.SampledFrom([]string{"main", "proxy", "other"}), true).Draw(t, "container"),
				Operator: rapid.SampledFrom([]batchv1.PodFailurePolicyOnExitCodesOperator{"In", "NotIn", "In", ""}).Draw(t,
					"operator"),
				Values: rapid.SliceOfN(rapid.Int32Range(-1, 9), 0, 2).Draw(t, "values"),
			}
		}
		if matchers == "conditions" || matchers == "both" {
			rule.OnPodConditions = []batchv1.PodFailurePolicyOnPodConditionsPattern{{
				Type:   rapid.SampledFrom([]corev1.PodConditionType{"Ready", "example.com/x", "", "no good"}).Draw(t, "type"),
				Status: rapid.SampledFrom([]corev1.ConditionStatus{"", "False", "Maybe"}).Draw(t, "status"),
			}}
		}
		return rule
	})
	verdicts := map[bool]int{}
	for seed := range 1500 {
		job := policytest.Job().Example(seed)
		job.UID, job.Spec.PodFailurePolicy = "", &batchv1.PodFailurePolicy{
			Rules: []batchv1.PodFailurePolicyRule{rule.Example(seed)},
		}
		options := policy.PodFailurePolicyOptions{PerIndex: job.Spec.BackoffLimitPerIndex != nil}
		errs := policy.ValidatePodFailurePolicy(job.Spec.PodFailurePolicy, &job.Spec.Template.Spec, options, nil)
		err := p.Create(t.Context(), job.DeepCopy(), client.DryRunAll)
		verdicts[err == nil]++
		if (err == nil) != (len(errs) == 0) {
			t.Errorf("seed %d: the API server says %v, we say %v", seed, err, errs)
		}
	}
	if min(verdicts[true], verdicts[false]) < 50 {
		t.Errorf("%d accepted and %d refused is too one-sided", verdicts[true], verdicts[false])
	}
}
