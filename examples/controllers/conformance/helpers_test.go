package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/examples/internal/testtools/corpus"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

const (
	managedBy = "jobverdict.example.com/managedjob"
	// jobName is every Job's, as each has a namespace to itself.
	jobName = "work"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fromYAML[T any](t testing.TB, text string) *T {
	t.Helper()
	object := new(T)
	must(t, yaml.UnmarshalStrict([]byte(text), object))
	return object
}

func fromFile[T any](t testing.TB, path string) *T {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return fromYAML[T](t, string(text))
}

// jobWith returns a Job with one container and the spec fields given in YAML.
func jobWith(t testing.TB, fields string) *batchv1.Job {
	t.Helper()
	job := fromYAML[batchv1.Job](t,
		"{spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: app}]}}}}")
	must(t, yaml.UnmarshalStrict([]byte("{"+fields+"}"), &job.Spec))
	job.Name = jobName
	return job
}

func (p *plane) namespace(t testing.TB) string {
	t.Helper()
	name, err := p.newNamespace(t.Context())
	must(t, err)
	return name
}

func (p *plane) create(t testing.TB, namespace string, object client.Object) {
	t.Helper()
	object.SetNamespace(namespace)
	must(t, p.Create(t.Context(), object))
}

// stateIn reads a namespace's Job and Pods.
func stateIn(ctx context.Context, from client.Reader, namespace string) (corpus.State, error) {
	var job batchv1.Job
	var pods corev1.PodList
	err := errors.Join(from.Get(ctx, client.ObjectKey{Namespace: namespace, Name: jobName}, &job),
		from.List(ctx, &pods, client.InNamespace(namespace)))
	return corpus.State{Job: &job, Pods: policy.PodPointers(pods.Items)}, err
}

// await polls until the check passes, and fails the test with its last complaint.
func await(t testing.TB, limit time.Duration, check func() error) {
	t.Helper()
	for end := time.Now().Add(limit); ; time.Sleep(100 * time.Millisecond) {
		if err := check(); err == nil {
			return
		} else if time.Now().After(end) {
			t.Fatalf("after %v: %v", limit, err)
		}
	}
}

func (p *plane) awaitState(t testing.TB, namespace, what string, holds func(corpus.State) bool) (s corpus.State) {
	t.Helper()
	await(t, time.Minute, func() (err error) {
		s, err = stateIn(t.Context(), p, namespace)
		if err == nil && !holds(s) {
			err = fmt.Errorf("want %s, have %.2000s", what, fmt.Sprintf("%+v", corpus.Summarize(s, nil)))
		}
		return err
	})
	return s
}

func (p *plane) awaitActive(t testing.TB, namespace string, n int) []*corev1.Pod {
	t.Helper()
	return only(p.awaitState(t, namespace, fmt.Sprint(n, " active Pods"), func(s corpus.State) bool {
		return len(only(s.Pods, isActive)) == n
	}).Pods, isActive)
}

// eventsIn counts how often an Event with that reason has happened, repeats included.
func (p *plane) eventsIn(t testing.TB, namespace, reason string) (count int) {
	t.Helper()
	var events eventsv1.EventList
	must(t, p.List(t.Context(), &events, client.InNamespace(namespace)))
	for _, e := range events.Items {
		if e.Reason == reason && e.Note != "" {
			count += int(cmp.Or(e.Series, &eventsv1.EventSeries{Count: 1}).Count)
		}
	}
	return count
}

func (p *plane) awaitEvent(t testing.TB, namespace, reason string) {
	t.Helper()
	await(t, time.Minute, func() error { return expectThat(p.eventsIn(t, namespace, reason) > 0, "no %s Event", reason) })
}

// expectThat is a check for await.
func expectThat(holds bool, complaint string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(complaint, args...)
}

func only(pods []*corev1.Pod, keep func(*corev1.Pod) bool) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return !keep(pod) })
}

func isFinished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}
func isActive(pod *corev1.Pod) bool      { return !isFinished(pod) && pod.DeletionTimestamp == nil }
func isTerminating(pod *corev1.Pod) bool { return !isFinished(pod) && pod.DeletionTimestamp != nil }
func isTracked(pod *corev1.Pod) bool     { return len(pod.Finalizers) > 0 }

func (p *plane) awaitFinished(t testing.TB, namespace string) corpus.State {
	t.Helper()
	return p.awaitState(t, namespace, "a finished Job", func(s corpus.State) bool {
		return finishtime.Job(s.Job).Source != ""
	})
}

func (p *plane) mustReport(t testing.TB, pod *corev1.Pod, changes ...change) *corev1.Pod {
	t.Helper()
	stored, err := p.report(t.Context(), pod, changes...)
	must(t, err)
	return stored
}

func (p *plane) awaitPod(
	t testing.TB, pod *corev1.Pod, what string, holds func(*corev1.Pod) bool,
) (current *corev1.Pod) {
	t.Helper()
	await(t, time.Minute, func() error {
		current = &corev1.Pod{}
		if err := p.Get(t.Context(), client.ObjectKeyFromObject(pod), current); err != nil || holds(current) {
			return err
		}
		return fmt.Errorf("want %s, have %s", what, corpus.Describe(current))
	})
	return current
}

func longAgo() time.Time { return time.Now().Add(-time.Hour) }
