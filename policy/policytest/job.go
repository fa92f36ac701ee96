// Package policytest has [rapid] generators of Jobs, Pods, Events, Nodes and rules,
// for testing a controller's logic against more states than anyone would write by hand.
//
// The objects are small, so that limits are reached and failures shrink well.
// Later releases may draw other values from the same seed.
package policytest

import (
	"fmt"

	"github.com/jobverdict/jobverdict/condition"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
)

// Job generates new Jobs that the API server accepts: plain, work-queue and
// Indexed, with and without each policy and limit. Each has a UID and an empty
// status. Clear the UID for a stand-in, or to create the Job in a cluster.
func Job() *rapid.Generator[*batchv1.Job] {
	return rapid.Custom(func(t *rapid.T) *batchv1.Job {
		job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "work", UID: "work-uid"}}
		spec := &job.Spec
		spec.Parallelism = ptr.To(oneOf[int32](t, "parallelism", 2, 1, 3, 4, 2, 3, 0))
		spec.Completions = ptr.To(oneOf[int32](t, "completions", 3, 4, 2, 1, 6, 5, 0))
		spec.BackoffLimit = sometimes(t, "backoffLimit", rapid.Int32Range(0, 4))
		spec.Template.Spec = podSpec(t)
		switch oneOf(t, "mode", "plain", "per-index", "indexed", "queue") {
		case "queue":
			spec.Completions = nil
		case "per-index":
			spec.BackoffLimitPerIndex = ptr.To(oneOf[int32](t, "backoffLimitPerIndex", 1, 0, 2))
			spec.MaxFailedIndexes = sometimes(t, "maxFailedIndexes", rapid.Int32Range(0, *spec.Completions))
			fallthrough
		case "indexed":
			spec.CompletionMode = ptr.To(batchv1.IndexedCompletion)
			spec.SuccessPolicy = successPolicy(t, *spec.Completions)
		}
		switch oneOf(t, "failures", "default", "policy", "policy", "wait", "restart") {
		case "policy":
			spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: rapid.SliceOfN(policyRule(spec), 0, 3).Draw(t, "rules")}
		case "wait":
			spec.PodReplacementPolicy = ptr.To(batchv1.Failed)
		case "restart":
			spec.Template.Spec.RestartPolicy = corev1.RestartPolicyOnFailure
		}
		spec.ActiveDeadlineSeconds = sometimes(t, "activeDeadlineSeconds", rapid.Int64Range(3600, 7200))
		spec.Suspend = ptr.To(rarely(t, "suspend"))
		return job
	})
}

func podSpec(t *rapid.T) corev1.PodSpec {
	spec := corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "main", Image: "app"}},
	}
	if rarely(t, "init") {
		spec.InitContainers = append(spec.InitContainers, corev1.Container{Name: "setup", Image: "app"})
	}
	if rapid.Bool().Draw(t, "sidecar") {
		spec.InitContainers = append(spec.InitContainers, corev1.Container{
			Name: "proxy", Image: "app", RestartPolicy: ptr.To(corev1.ContainerRestartPolicyAlways),
		})
	}
	return spec
}

func policyRule(spec *batchv1.JobSpec) *rapid.Generator[batchv1.PodFailurePolicyRule] {
	return rapid.Custom(func(t *rapid.T) (rule batchv1.PodFailurePolicyRule) {
		rule.Action = oneOf[batchv1.PodFailurePolicyAction](t, "action", "Ignore", "FailJob", "FailIndex", "Count")
		if rule.Action == "FailIndex" && spec.BackoffLimitPerIndex == nil {
			rule.Action = "Ignore"
		}
		if rapid.Bool().Draw(t, "onConditions") {
			conditionType := oneOf(t, "type", corev1.DisruptionTarget, corev1.DisruptionTarget, condition.ConfigIssue)
			rule.OnPodConditions = []batchv1.PodFailurePolicyOnPodConditionsPattern{
				{Type: conditionType, Status: corev1.ConditionTrue},
			}
			return rule
		}
		codes := exitCodes(t)
		rule.OnExitCodes = &batchv1.PodFailurePolicyOnExitCodesRequirement{
			ContainerName: sometimes(t, "container", rapid.Just("main")), Operator: codes.Operator, Values: codes.Values,
		}
		return rule
	})
}

func successPolicy(t *rapid.T, completions int32) *batchv1.SuccessPolicy {
	if completions < 2 || !rarely(t, "successPolicy") {
		return nil
	}
	last := rapid.Int32Range(1, completions-1).Draw(t, "last")
	rule := batchv1.SuccessPolicyRule{SucceededIndexes: ptr.To(fmt.Sprintf("0-%d",
		last)), SucceededCount: ptr.To(rapid.Int32Range(1, last).Draw(t, "count"))}
	switch oneOf(t, "rule", "count", "indexes", "both") {
	case "count":
		rule.SucceededIndexes = nil
	case "indexes":
		rule.SucceededCount = nil
	}
	return &batchv1.SuccessPolicy{Rules: []batchv1.SuccessPolicyRule{rule}}
}
