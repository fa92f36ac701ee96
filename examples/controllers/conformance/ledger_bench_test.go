package conformance

import (
	"errors"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
)

// Each Pod fails by itself, which makes the most entries. The Job controller leaves these Jobs alone, so that the
// machine's time goes to the API server and the ledger. Run it with -benchtime 1x.
func BenchmarkLedgerFlood(b *testing.B) {
	const pods = 10_000
	for _, jobs := range []int{1, 1000} {
		b.Run(fmt.Sprint(jobs, " Jobs"), func(b *testing.B) {
			p := ownPlane(b, "")
			p.stock.kill()
			controller, namespace := p.controller(b, "ledger").run(b), p.namespace(b)
			all := p.createPodsOfJobs(b, namespace, jobs, pods/jobs)
			metric := func(name string) float64 {
				value, err := controller.metric(name)
				must(b, err)
				return value
			}
			// The collector runs at least every two minutes, and sets its next goal by what it found in use.
			liveMiB := func() float64 { return metric("go_memstats_next_gc_bytes") / 2 / (1 << 20) }
			before, peak, began := liveMiB(), 0.0, time.Now()
			inParallel(b, pods, func(i int) error {
				exited(1, time.Now(), time.Now())(all[i])
				return p.Status().Update(b.Context(), all[i])
			})
			lastFailure := time.Now()
			var writes int64
			await(b, 10*time.Minute, func() error {
				time.Sleep(time.Second)
				var ledgers v1alpha1.LedgerList
				must(b, p.List(b.Context(), &ledgers))
				var counted int32
				writes, peak = 0, max(peak, liveMiB())
				for _, ledger := range ledgers.Items {
					counted, writes = counted+ledger.Status.Counted, writes+ledger.Generation
				}
				return expectThat(counted == pods, "%d are counted", counted)
			})
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(lastFailure.Sub(began).Seconds(), "s-failing")
			b.ReportMetric(time.Since(lastFailure).Seconds(), "s-until-settled")
			b.ReportMetric(float64(writes), "ledger-writes")
			inParallel(b, pods, func(i int) error { return p.Delete(b.Context(), all[i]) })
			time.Sleep(135 * time.Second)
			b.ReportMetric(before, "MiB-before")
			b.ReportMetric(peak, "MiB-peak")
			b.ReportMetric(liveMiB(), "MiB-after")
		})
	}
}

func (p *plane) createPodsOfJobs(b *testing.B, namespace string, jobs, podsOfEach int) []*corev1.Pod {
	uids, pods := make([]types.UID, jobs), make([]*corev1.Pod, jobs*podsOfEach)
	template := jobWith(b, fmt.Sprint("completions: 1000000, parallelism: ", podsOfEach))
	inParallel(b, jobs, func(i int) error {
		job := template.DeepCopy()
		job.Namespace, job.Name = namespace, fmt.Sprint("job-", i)
		err := p.Create(b.Context(), job)
		uids[i] = job.UID
		return err
	})
	inParallel(b, len(pods), func(i int) error {
		pods[i] = &corev1.Pod{Spec: *template.Spec.Template.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: fmt.Sprint("pod-", i), OwnerReferences: []metav1.OwnerReference{{
				APIVersion: "batch/v1", Kind: "Job", Name: fmt.Sprint("job-", i%jobs), UID: uids[i%jobs], Controller: new(true),
			}},
		}}
		pods[i].Spec.NodeName = node
		return p.Create(b.Context(), pods[i])
	})
	return pods
}

func inParallel(b *testing.B, count int, do func(int) error) {
	errs := make([]error, count)
	workqueue.ParallelizeUntil(b.Context(), 16, count, func(i int) { errs[i] = do(i) })
	must(b, errors.Join(errs...))
}
