package conformance

import (
	"errors"
	"fmt"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// BenchmarkIdleSync has each controller look at a Job of 10,000 Pods that needs
// nothing done, and reads the time from its own job_sync_duration_seconds.
func BenchmarkIdleSync(b *testing.B) {
	const pods, spec = 10_000, "completions: 10000, parallelism: 10000, completionMode: Indexed"
	p := controlPlane(b)
	managed := p.controller(b, "managedjob").run(b)
	stockNamespace := p.namespace(b)
	p.create(b, stockNamespace, jobWith(b, spec))
	sides := []struct {
		controller *process
		job        *batchv1.Job
		seconds    float64
		syncs      float64
	}{
		{controller: p.stock, job: &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: stockNamespace, Name: jobName}}},
		{controller: managed, job: &batchv1.Job{
			ObjectMeta: metav1.ObjectMeta{Namespace: p.createManaged(b, spec), Name: jobName},
		}},
	}
	for _, s := range sides {
		await(b, 15*time.Minute, func() error {
			if err := p.Get(b.Context(), client.ObjectKeyFromObject(s.job), s.job); err != nil || s.job.Status.Active == pods {
				return err
			}
			return fmt.Errorf("%d Pods are active", s.job.Status.Active)
		})
	}
	time.Sleep(15 * time.Second)

	read := func(c *process) (seconds, syncs float64) {
		seconds, sumErr := c.metric("job_controller_job_sync_duration_seconds_sum")
		syncs, countErr := c.metric("job_controller_job_sync_duration_seconds_count")
		must(b, errors.Join(sumErr, countErr))
		return seconds, syncs
	}
	for round := 0; b.Loop(); round++ {
		for i := range sides {
			s := &sides[i]
			secondsBefore, syncsBefore := read(s.controller)
			must(b, p.Patch(b.Context(), s.job, client.RawPatch(types.MergePatchType,
				fmt.Appendf(nil, `{"metadata":{"annotations":{"round":"%d"}}}`, round))))
			time.Sleep(2 * quiet)
			seconds, syncs := read(s.controller)
			s.seconds, s.syncs = s.seconds+seconds-secondsBefore, s.syncs+syncs-syncsBefore
		}
	}
	stock, ours := sides[0].seconds/sides[0].syncs, sides[1].seconds/sides[1].syncs
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*stock, "stock-ms/sync")
	b.ReportMetric(1000*ours, "managedjob-ms/sync")
	b.ReportMetric(stock/ours, "times-faster")
}
