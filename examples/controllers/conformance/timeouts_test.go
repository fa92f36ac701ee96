package conformance

import (
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/internal/testtools/corpus"
	"github.com/jobverdict/jobverdict/policy"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const rulesWithEvidence = `
pending: [{causes: [SandboxNotReady], blame: [Workload], afterSeconds: 1, condition: ConfigIssue}]
timeouts: {doomedSeconds: 1, terminatingSeconds: 1}`

func TestPendingTimeoutWithEvidence(t *testing.T) {
	p := controlPlane(t)
	p.controller(t, "pendingtimeout").run(t)
	rules := fromYAML[policy.Rules](t, rulesWithEvidence)
	p.checkTimeouts(t, func(t *testing.T, fields string) *corev1.Pod {
		return p.optedIn(t, fields, func(policy *v1alpha1.PendingPolicy, _ *batchv1.Job) {
			policy.Spec.Pending, policy.Spec.Timeouts = rules.DeepCopy().Pending, rules.DeepCopy().Timeouts
		})
	})
}

func TestManagedJobWithEvidence(t *testing.T) {
	p := controlPlane(t)
	p.controller(t, "managedjob").run(t, "-rules", yamlFile(t, rulesWithEvidence))
	p.checkTimeouts(t, func(t *testing.T, fields string) *corev1.Pod {
		return p.awaitActive(t, p.createManaged(t, fields), 1)[0]
	})
	p.checkNoneRefused(t)
}

// checkTimeouts takes a function that starts a Job with those fields, and returns its Pod.
func (p *plane) checkTimeouts(t *testing.T, startJob func(t *testing.T, fields string) *corev1.Pod) {
	sideBySideTests(t, map[string]func(*testing.T){
		"a missing volume": func(t *testing.T) {
			pod := p.lacksAVolume(t, startJob(t, failOnConfigIssue))
			p.failWhenGivenUp(t, pod)
			p.checkFailsByPolicy(t, pod.Namespace)
		},
		"a doomed Pod": func(t *testing.T) {
			pod := p.mustReport(t, startJob(t, "podReplacementPolicy: Failed"),
				running(corev1.ConditionFalse, time.Now()), func(pod *corev1.Pod) {
					pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses,
						corev1.ContainerStatus{Name: "other", State: terminated(1, time.Now())})
				})
			p.awaitPod(t, pod, "it deleted and still tracked", func(pod *corev1.Pod) bool {
				return isTerminating(pod) && isTracked(pod)
			})
			p.awaitEvent(t, pod.Namespace, "StoppedPod")
		},
		"a dead node": func(t *testing.T) {
			pod := startJob(t, "podReplacementPolicy: Failed")
			dying := p.newNode(t, "dies-in-"+pod.Namespace, "")
			pod = p.mustReport(t, p.bindTo(t, pod, dying.Name), running(corev1.ConditionTrue, time.Now()))
			must(t, p.Delete(t.Context(), pod, client.GracePeriodSeconds(1)))
			time.Sleep(4 * time.Second)
			p.awaitPod(t, pod, "it terminating while its node answers", isTerminating)
			dying.Status.Conditions = []corev1.NodeCondition{
				{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, LastTransitionTime: metav1.Now()},
			}
			must(t, p.Status().Update(t.Context(), dying))
			p.awaitState(t, pod.Namespace, "one failure and only a replacement", func(s corpus.State) bool {
				return s.Job.Status.Failed == 1 && len(s.Pods) == 1 && s.Pods[0].UID != pod.UID
			})
			p.awaitEvent(t, pod.Namespace, "ForceFailedPod")
		},
	})
}

func TestPendingTimeoutWithItsFirstRole(t *testing.T) {
	p := controlPlane(t)
	p.withFirstRole(t, "pendingtimeout").run(t).awaitLog(t, "Running without this evidence")
	p.failWhenGivenUp(t, p.mustReport(t, p.optedIn(t, failOnConfigIssue), badImage()))
}
