package policytest

import (
	"math"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
)

// HostileJob generates a [Job] with damage that no API server would store: unset
// fields, extreme numbers, contradictory conditions, unreadable index sets. It is never nil.
func HostileJob() *rapid.Generator[*batchv1.Job] {
	return rapid.Custom(func(t *rapid.T) *batchv1.Job {
		job := Job().Draw(t, "job")
		spec, status := &job.Spec, &job.Status
		damage(t,
			func() { spec.Parallelism, spec.Completions = extreme32(t), extreme32(t) },
			func() {
				spec.BackoffLimit, spec.BackoffLimitPerIndex, spec.MaxFailedIndexes = extreme32(t), extreme32(t), extreme32(t)
			},
			func() { spec.ActiveDeadlineSeconds, status.StartTime = extreme64(t), ptr.To(oddTime(t)) },
			func() { status.Succeeded, status.Failed = ptr.Deref(extreme32(t), 0), ptr.Deref(extreme32(t), 0) },
			func() { status.CompletedIndexes, status.FailedIndexes = garbage(t), ptr.To(garbage(t)) },
			func() { spec.CompletionMode = ptr.To(oneOf[batchv1.CompletionMode](t, "mode", "Indexed", "", "Other")) },
			func() { spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: hostileRules()} },
			func() {
				rules := []batchv1.SuccessPolicyRule{{}, {SucceededIndexes: ptr.To(garbage(t)), SucceededCount: extreme32(t)}}
				spec.SuccessPolicy = &batchv1.SuccessPolicy{Rules: rules}
			},
			func() {
				status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{
					Succeeded: []types.UID{"", "work-0-uid", "work-1-uid"}, Failed: []types.UID{"work-0-uid", "gone", "gone"},
				}
			},
			func() {
				status.Conditions = append(status.Conditions, batchv1.JobCondition{
					Type: oneOf[batchv1.JobConditionType](t, "type", "Suspended",
						"FailureTarget", "SuccessCriteriaMet", "Failed", "Complete"),
					Status: oneOf[corev1.ConditionStatus](t, "status", "True", "False", ""), LastTransitionTime: oddTime(t),
				})
			},
			func() { job.DeletionTimestamp, spec.TTLSecondsAfterFinished = ptr.To(oddTime(t)), extreme32(t) },
			func() { job.UID = "" },
			func() { *spec = batchv1.JobSpec{} },
		)
		return job
	})
}

func hostileRules() []batchv1.PodFailurePolicyRule {
	return []batchv1.PodFailurePolicyRule{
		{},
		{Action: "Other", OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{Operator: "NotIn"}},
		{Action: "FailJob", OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{}},
		{Action: "FailIndex", OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{
			{}, {Type: corev1.DisruptionTarget},
		}},
	}
}

// HostilePod generates a [Pod] with damage: missing parts, zero, 1970 and far-off
// times, extreme numbers, garbage annotations and messages. It is never nil.
func HostilePod(job *batchv1.Job, now time.Time) *rapid.Generator[*corev1.Pod] {
	return rapid.Custom(func(t *rapid.T) *corev1.Pod {
		pod := Pod(job, now).Draw(t, "pod")
		status := &pod.Status
		damage(t,
			func() {
				status.Phase = oneOf[corev1.PodPhase](t, "phase", "Failed", "Pending", "", "Unknown", "Running", "Other")
			},
			func() { pod.CreationTimestamp, status.StartTime = oddTime(t), ptr.To(oddTime(t)) },
			func() { pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = ptr.To(oddTime(t)), extreme64(t) },
			func() {
				pod.Annotations = map[string]string{
					batchv1.JobCompletionIndexAnnotation:          garbage(t),
					batchv1.JobIndexFailureCountAnnotation:        garbage(t),
					batchv1.JobIndexIgnoredFailureCountAnnotation: garbage(t),
				}
			},
			func() { status.ContainerStatuses = append(status.ContainerStatuses, hostileContainer(t)) },
			func() { status.InitContainerStatuses = append(status.InitContainerStatuses, hostileContainer(t)) },
			func() {
				status.Conditions = append(status.Conditions, corev1.PodCondition{
					Type:   oneOf(t, "type", condition.PendingTimeout, corev1.DisruptionTarget, corev1.PodReady, ""),
					Status: oneOf[corev1.ConditionStatus](t, "status", "True", "False", ""),
					Reason: oneOf(t, "reason", "ImagePull", "Unschedulable", ""), Message: garbage(t), LastTransitionTime: oddTime(t),
				})
			},
			func() { status.Reason, status.Message = oneOf(t, "reason", "Evicted", "Other"), garbage(t) },
			func() { pod.OwnerReferences = []metav1.OwnerReference{{}} },
			func() { pod.UID = "" },
			func() { pod.Spec, pod.Annotations = corev1.PodSpec{}, nil },
			func() { *status = corev1.PodStatus{Phase: status.Phase} },
		)
		return pod
	})
}

func hostileContainer(t *rapid.T) corev1.ContainerStatus {
	status := corev1.ContainerStatus{Name: oneOf(t, "name", "", "main", "proxy"), RestartCount: ptr.Deref(extreme32(t), 0)}
	status.State.Terminated = sometimes(t, "end", rapid.Just(corev1.ContainerStateTerminated{
		ExitCode: ptr.Deref(extreme32(t), 137), FinishedAt: oddTime(t), Message: garbage(t),
		Reason: oneOf(t, "reason", "", "OOMKilled", "ContainerStatusUnknown", "StartError"),
	}))
	status.State.Waiting = sometimes(t, "wait", rapid.Just(corev1.ContainerStateWaiting{
		Reason: oneOf(t, "reason", "", "CrashLoopBackOff", "ErrImagePull"), Message: garbage(t),
	}))
	return status
}

func damage(t *rapid.T, harms ...func()) {
	for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(harms)-1), 1, 4).Draw(t, "damage") {
		harms[i]()
	}
}

func extreme32(t *rapid.T) *int32 {
	return sometimes(t, "number", rapid.SampledFrom([]int32{0, math.MaxInt32, -1, 1, math.MinInt32}))
}

func extreme64(t *rapid.T) *int64 {
	return sometimes(t, "number", rapid.SampledFrom([]int64{0, math.MaxInt64, -1, 9223372037, math.MinInt64}))
}

func oddTime(t *rapid.T) metav1.Time {
	return metav1.NewTime(oneOf(t, "time", time.Time{}, time.Unix(0, 0).UTC(),
		time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)))
}

func garbage(t *rapid.T) string {
	return oneOf(t, "text", "", "0", "0-2", "-1", "2147483646", "2147483647",
		"0-2147483646", "99999999999999999999", "2,1", "1-", "x", "\x1b[2J\x00\xff")
}
