package workload_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/policytest"
	"github.com/jobverdict/jobverdict/policy/workload"
)

func TestReadIsPureAndKnowsNoOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		job := policytest.Job().Draw(t, "job")
		pods := policytest.Pods(job, fixture.Now).Draw(t, "pods")
		e := policy.Evaluator{}.WithEvidence(cause.Gather(policytest.Sources(job, pods, fixture.Now).Draw(t, "sources")))
		before := fmt.Sprint(job, pods)
		want := workload.Read(workload.Input{Evaluator: e, Owners: owners(job), Pods: pods, Now: fixture.Now})

		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(job)
		untyped := &unstructured.Unstructured{Object: fields}
		untyped.SetGroupVersionKind(batchv1.SchemeGroupVersion.WithKind("Job"))
		twice := rapid.Permutation(slices.Concat(pods, pods, []*corev1.Pod{nil})).Draw(t, "order")
		got := workload.Read(workload.Input{Evaluator: e, Owners: owners(untyped, untyped), Pods: twice, Now: fixture.Now})
		if diff := cmp.Diff(want, got); diff != "" || err != nil || fmt.Sprint(job, pods) != before {
			t.Fatal(diff, err)
		}

		for _, w := range want {
			incidentsOf := map[*corev1.Pod]int{}
			for _, i := range w.Incidents {
				for _, pod := range i.Pods {
					incidentsOf[pod.Pod]++
				}
			}
			for _, pod := range w.Pods {
				hasFailed := pod.Status.Phase == corev1.PodFailed && !pod.IsStopped
				if n := incidentsOf[pod.Pod]; n > 1 {
					t.Fatalf("Pod %s is in %d incidents", pod.Name, n)
				} else if hasFailed && n == 0 && !slices.ContainsFunc(w.Incidents, func(i workload.Incident) bool {
					return i.Culprit == pod.Name
				}) {
					t.Fatalf("Pod %s has failed, and is in no incident", pod.Name)
				}
			}
		}
	})
}

// BenchmarkRead reports the time for each Pod, which should stay about the same at ten times the size.
func BenchmarkRead(b *testing.B) {
	for _, c := range []struct {
		name, spec string
		podsPerJob int
	}{
		{"Jobs of ten", "parallelism: 10, completions: 10", 10},
		{"one sweep", "parallelism: 1000, completions: 1000000", 1e6},
		{"one Job that may be a gang", "parallelism: 1000000, completions: 1000000", 1e6},
	} {
		for _, size := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(c.name, "/", size), func(b *testing.B) {
				in, sources := workload.Input{Now: fixture.In(size)}, cause.Sources{}
				for i := range size {
					job := fmt.Sprint("j", i/c.podsPerJob)
					if i%c.podsPerJob == 0 {
						in.Owners = append(in.Owners, fixture.Job(c.spec, ""))
						in.Owners[len(in.Owners)-1].(*batchv1.Job).ObjectMeta = metav1.ObjectMeta{
							Namespace: "ns", Name: job, UID: types.UID(job),
						}
					}
					end := []string{"running", "succeeded", "exit", "preempted exit"}[i%4]
					in.Pods = append(in.Pods,
						fixture.Pod(fmt.Sprint("p", i, " owner=", job, " at=", i-20, " created at=", i, " ", end, gpus)))
					sources.Events = append(sources.Events, fixture.Events(fmt.Sprint("Started of=p", i))...)
				}
				in.Evaluator = in.Evaluator.WithEvidence(cause.Gather(sources))
				for b.Loop() {
					workload.Read(in)
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size), "µs/pod")
			})
		}
	}
}
