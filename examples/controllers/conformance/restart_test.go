package conformance

import (
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/testtools/corpus"
	"github.com/jobverdict/jobverdict/policy"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestManagedJobKeepsItsMemoryOverARestart(t *testing.T) {
	p := controlPlane(t)
	controller := p.controller(t, "managedjob").run(t, "-rules", yamlFile(t, `
{maxIgnored: 1, failures: [{causes: [ExitCode], action: Ignore}], pending: [{causes: [InvalidImageName], afterSeconds: 12}]}`))
	ignoring, delayed, stalled := p.createManaged(t, "parallelism: 1"),
		p.createManaged(t, "parallelism: 1"), p.createManaged(t, "podReplacementPolicy: Failed")
	p.mustReport(t, p.awaitActive(t, ignoring, 1)[0], exited(1, longAgo(), longAgo()))
	soon := time.Now().Add(10 * time.Minute)
	p.mustReport(t, p.awaitActive(t, delayed, 1)[0], exited(1, soon, soon))
	stuck := p.mustReport(t, p.awaitActive(t, stalled, 1)[0], badImage())
	second := p.awaitActive(t, ignoring, 1)[0]
	time.Sleep(quiet)

	atRest := p.awaitState(t, delayed, "no tracked Pod", func(s corpus.State) bool {
		return len(only(s.Pods, isTracked)) == 0
	}).Job
	controller.kill()
	time.Sleep(12 * time.Second)
	restarted := time.Now()
	controller.run(t)

	if mark, _ := condition.OfPod(p.awaitPod(t, stuck, "a mark", isMarked),
		condition.PendingTimeout); mark.LastTransitionTime.Sub(restarted) >= 11*time.Second {
		t.Error("the stall's clock started again")
	}
	p.mustReport(t, second, exited(1, longAgo(), longAgo()))
	if failed, _ := condition.OfJob(p.awaitFinished(t, ignoring).Job,
		batchv1.JobFailed); failed.Reason != policy.MaxIgnoredExceeded {
		t.Errorf("the Job ended with %+v", failed)
	}
	p.awaitState(t, delayed, "the delay to last, and no write", func(s corpus.State) bool {
		return len(only(s.Pods, isActive)) == 0 && s.Job.ResourceVersion == atRest.ResourceVersion
	})
}

// After an error, controller-runtime alone would look again at about 20 and 41 seconds.
func TestManagedJobMeetsItsDeadlineWhilePodsAreRefused(t *testing.T) {
	p := controlPlane(t)
	p.controller(t, "managedjob").run(t)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "strict-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	must(t, p.Create(t.Context(), namespace))
	p.create(t, namespace.Name, jobWith(t, "activeDeadlineSeconds: 23, managedBy: "+managedBy))
	p.awaitEvent(t, namespace.Name, "FailedCreate")
	job := p.awaitFinished(t, namespace.Name).Job
	failed, _ := condition.OfJob(job, batchv1.JobFailed)
	if took := failed.LastTransitionTime.Sub(job.Status.StartTime.Time); failed.Reason !=
		batchv1.JobReasonDeadlineExceeded || took > 32*time.Second {
		t.Errorf("%s after %v", failed.Reason, took)
	}
}
