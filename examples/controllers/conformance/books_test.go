package conformance

import (
	"fmt"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/policy"
)

// This file has the steps that the tests of the ledger share.

const (
	failOnMark = "podFailurePolicy: {rules: [{action: FailJob, onPodConditions: [{type: RetriesExhausted}]}]}"
	lostPeer   = "RuntimeError: gloo: Connection closed by peer"
)

// booked is one workload in a namespace of its own.
type booked struct {
	*plane
	t         *testing.T
	namespace string
}

func (p *plane) booked(t *testing.T) *booked { return &booked{p, t, p.namespace(t)} }

func (b *booked) startJob(budget, spec string) *booked {
	job := jobWith(b.t, failOnMark+", "+spec)
	job.Annotations = map[string]string{condition.MaxCounted: budget}
	b.create(b.t, b.namespace, job)
	return b
}

// run waits for that many active Pods, and starts them.
func (b *booked) run(count int) (pods []*corev1.Pod) {
	b.t.Helper()
	for _, pod := range b.awaitPods(count, isActive) {
		pods = append(pods, b.mustReport(b.t, pod, running(corev1.ConditionTrue, time.Now())))
	}
	return pods
}

func (b *booked) awaitPods(count int, picks func(*corev1.Pod) bool) (pods []*corev1.Pod) {
	b.t.Helper()
	await(b.t, 2*time.Minute, func() error {
		var list corev1.PodList
		must(b.t, b.List(b.t.Context(), &list, client.InNamespace(b.namespace)))
		pods = only(policy.PodPointers(list.Items), picks)
		return expectThat(len(pods) == count, "%d Pods, want %d", len(pods), count)
	})
	return pods
}

func (b *booked) exit(pod *corev1.Pod, code int32, message string, at time.Time) {
	b.t.Helper()
	b.mustReport(b.t, pod, exited(code, at, at), func(pod *corev1.Pod) {
		pod.Status.ContainerStatuses[0].State.Terminated.Message = message
	})
}

// crash is dated back, so that the test need not wait for late proof.
func (b *booked) crash(pod *corev1.Pod) {
	b.t.Helper()
	b.exit(pod, 1, "KeyError: 'rate'", time.Now().Add(-30*time.Second))
}

// stop waits until the Pod is being deleted, and then does the kubelet's part.
func (b *booked) stop(pod *corev1.Pod) {
	b.t.Helper()
	b.exit(b.awaitPod(b.t, pod, "it deleted", isTerminating), 143, "", time.Now())
	b.remove(pod)
}

func (b *booked) remove(pod *corev1.Pod) {
	must(b.t, client.IgnoreNotFound(b.Delete(b.t.Context(), pod, client.GracePeriodSeconds(0))))
}

func (b *booked) awaitBooks(counted, free int32) (ledger v1alpha1.Ledger) {
	b.t.Helper()
	await(b.t, 3*time.Minute, func() error {
		var list v1alpha1.LedgerList
		must(b.t, b.List(b.t.Context(), &list, client.InNamespace(b.namespace)))
		if len(list.Items) != 1 {
			return fmt.Errorf("there are %d Ledgers", len(list.Items))
		}
		ledger = list.Items[0]
		return expectThat(ledger.Status.Counted == counted && ledger.Status.Free == free, "the books are %+v", ledger.Status)
	})
	return ledger
}

// failureOf returns the reason for which the Job is failing, or nothing.
func (b *booked) failureOf(name string) string {
	var job batchv1.Job
	must(b.t, b.Get(b.t.Context(), client.ObjectKey{Namespace: b.namespace, Name: name}, &job))
	failure, _ := condition.OfJob(&job, batchv1.JobFailureTarget)
	return failure.Reason
}

func (b *booked) awaitEnd(name string) {
	b.t.Helper()
	await(b.t, time.Minute, func() error {
		reason := b.failureOf(name)
		return expectThat(reason == batchv1.JobReasonPodFailurePolicy, "the Job's failure is %q", reason)
	})
}

func (b *booked) goesOn(name string) {
	b.t.Helper()
	time.Sleep(2 * time.Second)
	if reason := b.failureOf(name); reason != "" {
		b.t.Fatalf("the Job has failed with %s", reason)
	}
}
