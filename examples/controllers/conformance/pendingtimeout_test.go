package conformance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/internal/testtools/corpus"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// limit is the afterSeconds of these tests' rules.
const limit = 6 * time.Second

const failOnConfigIssue = "podFailurePolicy: {rules: [{action: FailJob, onPodConditions: [{type: ConfigIssue}]}]}"

func badImage() change { return waiting("InvalidImageName", "Failed to apply default image tag") }

func isMarked(pod *corev1.Pod) bool { return condition.PodHas(pod, condition.PendingTimeout) }

// optedIn creates the shipped example policy with a short limit, and a Job that it selects, and returns the Job's Pod.
func (p *plane) optedIn(
	t *testing.T, fields string, adjust ...func(*v1alpha1.PendingPolicy, *batchv1.Job),
) *corev1.Pod {
	t.Helper()
	namespace, job := p.namespace(t), jobWith(t, fields)
	policy := fromFile[v1alpha1.PendingPolicy](t, "../pendingtimeout/example.yaml")
	policy.Spec.DryRun, job.Labels = false, policy.Spec.JobSelector.DeepCopy().MatchLabels
	for i := range policy.Spec.Pending {
		policy.Spec.Pending[i].AfterSeconds = int32(limit.Seconds())
	}
	for _, apply := range adjust {
		apply(policy, job)
	}
	p.create(t, namespace, policy)
	p.create(t, namespace, job)
	return p.awaitActive(t, namespace, int(*job.Spec.Parallelism))[0]
}

// failWhenGivenUp does what the kubelet does once a Pod that never started is deleted.
func (p *plane) failWhenGivenUp(t *testing.T, pod *corev1.Pod) {
	t.Helper()
	pod = p.awaitPod(t, pod, "a marked and deleted Pod", func(pod *corev1.Pod) bool {
		return isMarked(pod) && pod.DeletionTimestamp != nil
	})
	p.mustReport(t, pod, exited(137, time.Time{}, time.Time{}))
}

func (p *plane) checkUntouchedAfter(t *testing.T, wait time.Duration, pod *corev1.Pod) {
	t.Helper()
	time.Sleep(wait)
	p.awaitPod(t, pod, "it untouched", func(pod *corev1.Pod) bool {
		_, everMarked := condition.OfPod(pod, condition.PendingTimeout)
		return isActive(pod) && !everMarked
	})
}

func (p *plane) checkFailsByPolicy(t *testing.T, namespace string) {
	t.Helper()
	if failed, _ := condition.OfJob(p.awaitFinished(t, namespace).Job,
		batchv1.JobFailed); failed.Reason != batchv1.JobReasonPodFailurePolicy {
		t.Errorf("the Job ended with %+v", failed)
	}
}

// sideBySideTests runs subtests that mostly wait all at once, whatever -parallel says.
func sideBySideTests(t *testing.T, tests map[string]func(*testing.T)) {
	done := make(chan bool)
	for name, test := range tests {
		go func() { done <- t.Run(name, test) }()
	}
	for range tests {
		<-done
	}
}

func TestPendingTimeout(t *testing.T) {
	p := controlPlane(t)
	p.controller(t, "pendingtimeout").run(t)
	sideBySideTests(t, map[string]func(*testing.T){
		"a bad image fails the Job through its own rule": func(t *testing.T) {
			pod := p.mustReport(t, p.optedIn(t, failOnConfigIssue), badImage())
			p.failWhenGivenUp(t, pod)
			p.checkFailsByPolicy(t, pod.Namespace)
			p.awaitEvent(t, pod.Namespace, "PendingTimeout")
			p.awaitEvent(t, pod.Namespace, "DeletedStuckPod")
		},
		"with no such rule it counts as a retry": func(t *testing.T) {
			pod := p.mustReport(t, p.optedIn(t, ""), badImage())
			p.awaitState(t, pod.Namespace, "one failure and a replacement", func(s corpus.State) bool {
				active := only(s.Pods, isActive)
				return s.Job.Status.Failed == 1 && len(s.Job.Status.Conditions) == 0 && len(active) == 1 && active[0].UID != pod.UID
			})
		},
		"an unscheduled Pod is failed by Pod GC": func(t *testing.T) {
			pod := p.optedIn(t, "podFailurePolicy: {rules: [{action: FailJob, onPodConditions: [{type: PendingTimeout}]}]}")
			p.checkFailsByPolicy(t, pod.Namespace)
		},
		"a stall that passes": func(t *testing.T) {
			pod := p.mustReport(t, p.optedIn(t, ""), badImage())
			time.Sleep(limit / 2)
			p.checkUntouchedAfter(t, limit, p.mustReport(t, pod, waiting("ContainerCreating", "")))
		},
		"a Pod just out of a scheduling gate": func(t *testing.T) {
			pod := p.optedIn(t, "", func(_ *v1alpha1.PendingPolicy, job *batchv1.Job) {
				job.Spec.Template.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/queue"}}
			})
			p.checkUntouchedAfter(t, limit+2*time.Second, pod)
			must(t,
				p.Patch(t.Context(), pod, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"schedulingGates":null}}`))))
			p.checkUntouchedAfter(t, limit/2, pod)
			p.checkUntouchedAfter(t, limit, p.mustReport(t, pod, running(corev1.ConditionTrue, time.Now())))
		},
		"a dry run only reports": func(t *testing.T) {
			pod := p.optedIn(t, "", func(policy *v1alpha1.PendingPolicy, _ *batchv1.Job) { policy.Spec.DryRun = true })
			p.awaitEvent(t, pod.Namespace, "DryRun")
			p.checkUntouchedAfter(t, time.Second, pod)
		},
		"a Job that is not opted in": func(t *testing.T) {
			p.checkUntouchedAfter(t, 2*limit, p.optedIn(t, "", func(_ *v1alpha1.PendingPolicy, job *batchv1.Job) {
				job.Labels = nil
			}))
		},
		"an invalid policy acts on nothing and says why": func(t *testing.T) {
			pod := p.optedIn(t, "", func(policy *v1alpha1.PendingPolicy, _ *batchv1.Job) {
				policy.Spec.Pending[0].Condition = corev1.PodReady
			})
			p.checkUntouchedAfter(t, 2*limit, pod)
			var policy v1alpha1.PendingPolicy
			must(t, p.Get(t.Context(), client.ObjectKey{Namespace: pod.Namespace, Name: "batch"}, &policy))
			if c := meta.FindStatusCondition(policy.Status.Conditions, "Accepted"); c == nil ||
				!strings.Contains(c.Message, "pending[0].condition") {
				t.Errorf("Accepted is %+v", c)
			}
		},
	})
}

func TestPendingTimeoutRestartKillsNothingEarly(t *testing.T) {
	p := controlPlane(t)
	controller := p.controller(t, "pendingtimeout").run(t)
	pod := p.mustReport(t, p.optedIn(t, failOnConfigIssue), badImage())
	time.Sleep(limit / 2)
	controller.kill()
	// By the Pod's own timestamps the limit has now passed, but nobody saw the stall last.
	p.checkUntouchedAfter(t, limit, pod)
	restarted := time.Now().Truncate(time.Second)
	controller.run(t)
	mark, _ := condition.OfPod(p.awaitPod(t, pod, "a mark", isMarked), condition.PendingTimeout)
	if waited := mark.LastTransitionTime.Sub(restarted); waited < limit {
		t.Errorf("marked %v after the restart", waited)
	}
	p.failWhenGivenUp(t, pod)
}

// The controller talks through a proxy that starts the Pod while the delete is on its way.
func TestPodThatStartsBetweenMarkAndDeleteSurvives(t *testing.T) {
	p := controlPlane(t)
	controller := p.controller(t, "pendingtimeout")
	pod := p.mustReport(t, p.optedIn(t, failOnConfigIssue), badImage())

	controller.args[1] = throughProxy(t, controller.args[1],
		func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if r.Method == http.MethodDelete &&
				strings.HasSuffix(r.URL.Path, fmt.Sprintf("/%s/pods/%s", pod.Namespace, pod.Name)) {
				if _, err := p.report(r.Context(), pod, running(corev1.ConditionTrue, time.Now())); err != nil {
					t.Error(err)
				}
			}
			server.ServeHTTP(w, r)
		})
	defer controller.kill() // its watches would keep the proxy open
	controller.run(t)

	p.awaitEvent(t, pod.Namespace, "StallPassed")
	p.awaitPod(t, pod, "it running and unmarked", func(pod *corev1.Pod) bool {
		return isActive(pod) && pod.Status.Phase == corev1.PodRunning &&
			!isMarked(pod) && !condition.PodHas(pod, condition.ConfigIssue)
	})
}
