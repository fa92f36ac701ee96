package condition

import corev1 "k8s.io/api/core/v1"

const (
	// MaxCounted is the annotation that gives a Job or a JobSet its budget. Its value is a whole number, such as "3".
	// That many incidents may be counted against the workload, and the next one ends it.
	MaxCounted = "jobverdict.example.com/max-counted"

	// RetriesExhausted is set on the Pods of a workload that has used up its budget.
	// A FailJob rule on this condition, in the Job's podFailurePolicy, then makes the Job controller fail the Job.
	RetriesExhausted corev1.PodConditionType = "RetriesExhausted"
)
