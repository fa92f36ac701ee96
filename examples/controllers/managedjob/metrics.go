package main

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/plan"
)

// The names are kube-controller-manager's, so that its dashboards carry over.
var (
	failuresHandled = counter("pod_failures_handled_by_failure_policy_total",
		"Failed Pods that a rule matched, by its action.", "action")
	podsFinished = counter("job_pods_finished_total",
		"Finished Pods that a Job's status counts.", "completion_mode", "result")
	terminatedPods = counter("terminated_pods_tracking_finalizer_total",
		"Terminated Pods seen with the finalizer (add) and released (delete).", "event")
	syncDuration = promauto.With(metrics.Registry).NewHistogram(prometheus.HistogramOpts{
		Subsystem: "job_controller", Name: "job_sync_duration_seconds", Help: "The time that one pass over a Job takes.",
		Buckets: prometheus.ExponentialBuckets(0.001, 2, 16),
	})
)

func counter(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Subsystem: "job_controller", Name: name, Help: help,
	}, labels)
}

func addMetrics(job *batchv1.Job, m plan.Metrics) {
	for action, n := range m.FailuresHandled {
		failuresHandled.WithLabelValues(string(action)).Add(float64(n))
	}
	mode := string(ptr.Deref(job.Spec.CompletionMode, batchv1.NonIndexedCompletion))
	podsFinished.WithLabelValues(mode, "succeeded").Add(float64(m.PodsSucceeded))
	podsFinished.WithLabelValues(mode, "failed").Add(float64(m.PodsFailed))
	terminatedPods.WithLabelValues("delete").Add(float64(m.TerminatedPodsReleased))
}

// countTerminated filters nothing. It sits on the watch because only that sees each Pod end exactly once.
func countTerminated(finalizer string) predicate.Predicate {
	awaitsRelease := func(object client.Object) bool {
		pod, ok := object.(*corev1.Pod)
		return ok && slices.Contains(pod.Finalizers, finalizer) &&
			(pod.DeletionTimestamp != nil || condition.HasEnded(pod))
	}
	count := func(before, after client.Object) bool {
		if !awaitsRelease(before) && awaitsRelease(after) {
			terminatedPods.WithLabelValues("add").Inc()
		}
		return true
	}
	return predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool { return count(nil, e.Object) },
		UpdateFunc: func(e event.UpdateEvent) bool { return count(e.ObjectOld, e.ObjectNew) },
	}
}
