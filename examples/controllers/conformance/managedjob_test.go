package conformance

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/testtools/corpus"
	"github.com/jobverdict/jobverdict/finishtime"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (p *plane) createManaged(t testing.TB, fields string) (namespace string) {
	t.Helper()
	namespace = p.namespace(t)
	p.create(t, namespace, jobWith(t, "managedBy: "+managedBy+", "+fields))
	return namespace
}

// work ends the Job's Pods as they come, every tenth with a failure, until the
// Job has finished. It calls midway while each batch is under way.
func (p *plane) work(t *testing.T, namespace string, midway func()) (final corpus.State, succeeded, failed int32) {
	var ended, failures atomic.Int32
	await(t, 5*time.Minute, func() (err error) {
		final, err = stateIn(t.Context(), p, namespace)
		if err != nil || finishtime.Job(final.Job).Source != "" {
			return err
		}
		active := only(final.Pods, isActive)
		if len(active) > int(*final.Job.Spec.Parallelism) {
			t.Errorf("%d Pods are active", len(active))
		}
		workqueue.ParallelizeUntil(t.Context(), 8, len(active), func(i int) {
			if i == len(active)/2 {
				midway()
			}
			var code int32
			if ended.Add(1)%10 == 0 {
				code = 1
				failures.Add(1)
			}
			if _, err := p.report(t.Context(), active[i], exited(code, longAgo(), longAgo())); err != nil {
				t.Error(err)
			}
		})
		return errors.New("the Job has not finished")
	})
	return final, ended.Load() - failures.Load(), failures.Load()
}

func (p *plane) checkCounts(t *testing.T, s corpus.State, succeeded, failed int32) {
	t.Helper()
	status := s.Job.Status
	t.Logf("%d Pods: %d succeeded, %d failed", len(s.Pods), status.Succeeded, status.Failed)
	if !condition.JobHas(s.Job, batchv1.JobComplete) || status.Succeeded != succeeded ||
		succeeded != *s.Job.Spec.Completions || status.Failed != failed {
		t.Errorf("after %d successes and %d failures the status is %+v", succeeded, failed, status)
	}
	if tracked := only(s.Pods, isTracked); len(tracked) > 0 || len(s.Pods) != int(succeeded+failed) {
		t.Errorf("%d Pods, %d of them with a finalizer", len(s.Pods), len(tracked))
	}
	p.checkNoneRefused(t)
}

func TestManagedJobSurvivesKills(t *testing.T) {
	p := controlPlane(t)
	controller := p.controller(t, "managedjob").run(t)
	for _, mode := range []string{
		"completionMode: NonIndexed, backoffLimit: 100", "completionMode: Indexed, backoffLimitPerIndex: 100",
	} {
		kills := 0
		s, succeeded, failed := p.work(t, p.createManaged(t, "completions: 150, parallelism: 30, "+mode), func() {
			kills++
			if kills <= 6 {
				controller.kill()
				if err := controller.start(); err != nil {
					t.Error(err)
				}
			}
		})
		p.checkCounts(t, s, succeeded, failed)
		if kills < 3 {
			t.Errorf("killed only %d times", kills)
		}
	}
}

func TestManagedJobOf2000Pods(t *testing.T) {
	p := controlPlane(t)
	controller := p.controller(t, "managedjob").run(t)
	namespace := p.createManaged(t, "completions: 2000, parallelism: 2000, backoffLimit: 2000, "+
		"podFailurePolicy: {rules: [{action: Count, onExitCodes: {operator: In, values: [1]}}]}")
	await(t, 3*time.Minute, func() error {
		var job batchv1.Job
		if err := p.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: jobName}, &job); err != nil ||
			job.Status.Active == 2000 {
			return err
		}
		return fmt.Errorf("%d Pods are active", job.Status.Active)
	})
	const added, removed = `terminated_pods_tracking_finalizer_total{event="add"}`,
		`terminated_pods_tracking_finalizer_total{event="delete"}`
	leftOver, err := controller.metric("job_controller_" + added) // other tests' Pods
	must(t, err)
	s, succeeded, failed := p.work(t, namespace, func() {})
	p.checkCounts(t, s, succeeded, failed)
	p.awaitEvent(t, namespace, batchv1.JobReasonCompletionsReached)

	for name, want := range map[string]int32{
		`pod_failures_handled_by_failure_policy_total{action="Count"}`:             failed,
		`job_pods_finished_total{completion_mode="NonIndexed",result="succeeded"}`: succeeded,
		`job_pods_finished_total{completion_mode="NonIndexed",result="failed"}`:    failed,
		added:   succeeded + failed + int32(leftOver),
		removed: succeeded + failed,
	} {
		if got, err := controller.metric("job_controller_" + name); err != nil || got != float64(want) {
			t.Errorf("%s = %v, %v; want %d", name, got, err, want)
		}
	}
}

func TestManagedJobReleasesOrphans(t *testing.T) {
	p := controlPlane(t)
	controller := p.controller(t, "managedjob").run(t)
	gone, replaced := p.createManaged(t, "parallelism: 2"), p.createManaged(t, "parallelism: 2")
	orphans := append(p.awaitActive(t, gone, 2), p.awaitActive(t, replaced, 2)...)
	controller.kill()
	for _, namespace := range []string{gone, replaced} {
		job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: jobName}}
		must(t, p.Delete(t.Context(), job, client.PropagationPolicy(metav1.DeletePropagationBackground)))
	}
	p.create(t, replaced, jobWith(t, "parallelism: 1, managedBy: "+managedBy))
	controller.run(t)
	for _, pod := range orphans {
		p.awaitPod(t, pod, "no finalizer", func(pod *corev1.Pod) bool { return !isTracked(pod) })
	}
	p.awaitState(t, replaced, "the new Job's own Pod", func(s corpus.State) bool {
		return len(only(s.Pods, isTracked)) == 1
	})
}

func yamlFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file.yaml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestManagedJobWithRulesAndItsFirstRole(t *testing.T) {
	p := controlPlane(t)
	controller := p.withFirstRole(t, "managedjob").run(t,
		"-leader-election-namespace", p.namespace(t), "-rules", yamlFile(t, `
pending: [{causes: [InvalidImageName], afterSeconds: 1}]
failures: [{name: typo, causes: [InvalidImageName], action: FailJob}]
`))
	controller.awaitLog(t, "Running without this evidence")
	namespace := p.createManaged(t, "parallelism: 1")
	p.failWhenGivenUp(t, p.mustReport(t, p.awaitActive(t, namespace, 1)[0], badImage()))
	if failed, _ := condition.OfJob(p.awaitFinished(t, namespace).Job,
		batchv1.JobFailed); failed.Reason != "PodFailurePolicy_typo" {
		t.Errorf("the Job ended with %+v", failed)
	}
	p.checkNoneRefused(t)
}
