package main

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

var (
	failedPods = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "pendingtimeout_failed_pods_total", Help: "The Pods of Jobs that have failed, or were removed before they had succeeded. No policy is needed.",
	}, []string{"namespace", "kind", "blame"})
	givenUp = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "pendingtimeout_given_up_pods_total", Help: "The Pods that this controller has deleted.",
	}, []string{"namespace", "action", "kind", "blame"})
	stalledPods = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "pendingtimeout_stalled_pods", Help: "The Pending Pods that a rule of a live or dry policy is timing.",
	}, []string{"namespace"})
	compilations = promauto.With(metrics.Registry).NewCounter(prometheus.CounterOpts{
		Name: "pendingtimeout_policy_compilations_total", Help: "How often a PendingPolicy was compiled. That happens once for each change to its spec.",
	})
)

func addStalled(namespace string, change int) {
	if change != 0 {
		stalledPods.WithLabelValues(namespace).Add(float64(change))
	}
}

// countFailures filters nothing. It sits on the watch, because only that sees each Pod
// fail exactly once, however soon the Pod is removed. It leaves out those that had failed before it started.
func (r *jobReconciler) countFailures() predicate.Predicate {
	phaseOf := func(pod client.Object) corev1.PodPhase { return pod.(*corev1.Pod).Status.Phase }
	countIf := func(hasFailed bool, pod client.Object) bool {
		if hasFailed && len(jobOf(context.Background(), pod)) > 0 {
			r.countFailure(pod.(*corev1.Pod))
		}
		return true
	}
	return predicate.Funcs{
		CreateFunc: func(e event.CreateEvent) bool {
			return countIf(!e.IsInInitialList && phaseOf(e.Object) == corev1.PodFailed, e.Object)
		},
		UpdateFunc: func(e event.UpdateEvent) bool {
			isAnother := e.ObjectOld.GetUID() != e.ObjectNew.GetUID()
			return countIf((isAnother || phaseOf(e.ObjectOld) != corev1.PodFailed) && phaseOf(e.ObjectNew) == corev1.PodFailed, e.ObjectNew)
		},
		DeleteFunc: func(e event.DeleteEvent) bool {
			return countIf(phaseOf(e.Object) != corev1.PodFailed && phaseOf(e.Object) != corev1.PodSucceeded, e.Object)
		},
	}
}

// countFailure waits until the blame is settled, because an agent or an Event may still explain the failure.
func (r *jobReconciler) countFailure(pod *corev1.Pod) {
	if pod.Status.Phase != corev1.PodFailed && pod.DeletionTimestamp == nil {
		pod = pod.DeepCopy()
		pod.DeletionTimestamp = new(metav1.Now())
	}
	time.AfterFunc(time.Until(r.evidence.About([]*corev1.Pod{pod}).SettlesAt(pod)), func() {
		c := r.evidence.About([]*corev1.Pod{pod}).Of(pod)
		failedPods.WithLabelValues(pod.Namespace, string(c.Kind), string(c.Blame)).Inc()
	})
}
