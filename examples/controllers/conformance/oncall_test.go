package conformance

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/internal/testtools/corpus"
	"github.com/jobverdict/jobverdict/policy"
)

func (c *process) awaitMetric(t *testing.T, prefix string, want float64) {
	t.Helper()
	await(t, time.Minute, func() error {
		got, err := c.metric("pendingtimeout_" + prefix)
		return expectThat(got == want && err == nil, "%s is %v, want %v; %v", prefix, got, want, err)
	})
}

func TestPendingTimeoutLeavesARecord(t *testing.T) {
	p := controlPlane(t)
	installPlugin(t)
	controller := p.controller(t, "pendingtimeout").run(t, "-count-after=6s",
		"-signatures", yamlFile(t, "nodes: [{name: bad-dimm, eventReason: DimmFailed}]"))
	controller.awaitLog(t, "Starting workers controller=job")
	sideBySideTests(t, map[string]func(*testing.T){
		"a Job that it failed can be explained": func(t *testing.T) {
			pod := p.mustReport(t, p.optedIn(t, failOnConfigIssue), badImage())
			in := `namespace="` + pod.Namespace + `"}`
			controller.awaitMetric(t, "stalled_pods{"+in, 1)
			p.failWhenGivenUp(t, pod)
			must(t, p.Delete(t.Context(), pod, client.GracePeriodSeconds(0)))
			p.awaitState(t, pod.Namespace, "a failed Job with no Pod", func(s corpus.State) bool {
				return condition.JobHas(s.Job, batchv1.JobFailed) && len(s.Pods) == 0
			})
			p.startPlugin(t, pod.Namespace, "job/work").check(t, expectation{0, []string{
				"which is gone, was stuck because the image name of the container main is malformed, " +
					"which is the workload's fault. " +
					"The message is: Failed to apply default image tag. The Job",
			}, nil})
			controller.awaitLog(t, "pod="+pod.Name+" uid="+string(pod.UID)+
				" node=node action=MarkPendingFailed policy=batch dryRun=false")
			controller.awaitLog(t, "INFO DeletedStuckPod")
			controller.awaitMetric(t, "stalled_pods{"+in, 0)
			controller.awaitMetric(t,
				`given_up_pods_total{action="MarkPendingFailed",blame="Workload",kind="InvalidImageName",`+in, 1)
			controller.awaitMetric(t, `failed_pods_total{blame="Workload",kind="InvalidImageName",`+in, 1)
		},
		"each failed Pod is counted once, with no policy": func(t *testing.T) {
			namespace := p.namespace(t)
			// It is no gang, because one Pod goes on to succeed.
			p.create(t, namespace, jobWith(t, "parallelism: 6, completions: 6, backoffLimit: 99, "+holdsAGPU))
			pods, now := p.awaitActive(t, namespace, 6), time.Now()
			p.mustReport(t, p.mustReport(t, pods[0], exited(1, now, now)),
				withCondition("Touched", corev1.ConditionTrue, "", now))
			p.mustReport(t, pods[1], running(corev1.ConditionTrue, now),
				withCondition(corev1.DisruptionTarget, corev1.ConditionTrue, condition.EvictionByEvictionAPI, now))
			p.mustReport(t, pods[2], exited(0, now, now))
			for _, pod := range pods[:3] {
				must(t, p.Delete(t.Context(), pod, client.GracePeriodSeconds(0)))
			}
			for i, reason := range []string{"XidFatal", "DimmFailed"} { // The agent reports only after the exit.
				name := p.newNode(t, fmt.Sprint("bad-", i, "-", namespace), "").Name
				p.mustReport(t, p.bindTo(t, pods[3+i], name), exited(1, time.Now(), time.Now()))
				time.Sleep(time.Second)
				p.tellOfNode(t, name, reason, []string{fellOffBus, "DIMM 3"}[i])
			}
			p.create(t, namespace, &corev1.Event{
				ObjectMeta: metav1.ObjectMeta{Name: "queue"}, LastTimestamp: metav1.Now(),
				Reason: "Stopped", Message: "Preempted to accommodate a workload",
				InvolvedObject: corev1.ObjectReference{
					Kind: "Job", Namespace: namespace, Name: jobName, UID: pods[5].OwnerReferences[0].UID,
				},
			})
			must(t, p.Delete(t.Context(), p.mustReport(t, pods[5], running(corev1.ConditionTrue, now)),
				client.GracePeriodSeconds(0)))
			for labels, want := range map[string]float64{
				`blame="Workload",kind="ExitCode"`: 1, `blame="Infrastructure",kind="ExitCode"`: 2,
				`blame="Infrastructure",kind="Drained"`: 1, `blame="Infrastructure",kind="Preempted"`: 1,
			} {
				controller.awaitMetric(t, "failed_pods_total{"+labels+`,namespace="`+namespace+`"}`, want)
			}
		},
		"dry runs go on beside the live policy": func(t *testing.T) {
			namespace := p.namespace(t)
			for _, name := range []string{"a-dry", "z-dry"} {
				p.create(t, namespace, rawPolicy(t, namespace, name,
					"dryRun: true, jobSelector: {}, pending: [{causes: [InvalidImageName], afterSeconds: 1}]"))
			}
			p.create(t, namespace, rawPolicy(t, namespace, "live",
				"jobSelector: {}, pending: [{causes: [ImagePull], afterSeconds: 1}]"))
			p.create(t, namespace, jobWith(t, "parallelism: 2, completions: 2"))
			pods := p.awaitActive(t, namespace, 2)
			pods[0] = p.mustReport(t, pods[0], badImage())
			p.mustReport(t, pods[1], waiting("ErrImagePull", "manifest unknown"))
			p.awaitEvent(t, namespace, "DeletedStuckPod")
			for _, name := range []string{"a-dry", "z-dry"} {
				controller.awaitLog(t, "uid="+string(pods[0].UID)+" node=node action=MarkPendingFailed policy="+name+" dryRun=true")
			}
			p.mustReport(t, pods[0], running(corev1.ConditionTrue, time.Now()))
			p.awaitEvent(t, namespace, "DryRunPodStarted")
		},
		"the status shows the rules and the shadows": func(t *testing.T) {
			namespace := p.namespace(t)
			expect := func(name string, rules int, shadowed metav1.ConditionStatus, by string) {
				t.Helper()
				await(t, time.Minute, func() error {
					var stored v1alpha1.PendingPolicy
					must(t, p.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &stored))
					c := meta.FindStatusCondition(stored.Status.Conditions, "Shadowed")
					return expectThat(len(stored.Status.Pending) == rules && c != nil &&
						c.Status == shadowed && strings.Contains(c.Message, by),
						"%s has %+v", name, stored.Status)
				})
			}
			const oneRule = ", pending: [{causes: [ImagePull], afterSeconds: 9}]"
			for name, spec := range map[string]string{
				"b-red": "jobSelector: {matchLabels: {team: red}}", "c-blue": "jobSelector: {matchLabels: {team: blue}}" + oneRule,
				"d-red-gpu": "jobSelector: {matchLabels: {team: red, gpu: a}}" + oneRule, "e-all": "jobSelector: {}" + oneRule,
				"f-dry": "dryRun: true, jobSelector: {}" + oneRule,
			} {
				p.create(t, namespace, rawPolicy(t, namespace, name, spec))
			}
			expect("b-red", len(policy.DefaultPendingRules()), "False", "")
			expect("c-blue", 1, "False", "")
			expect("d-red-gpu", 1, "True", "b-red")
			expect("e-all", 1, "Unknown", "b-red, c-blue, d-red-gpu")
			expect("f-dry", 1, "False", "")
			must(t, p.Delete(t.Context(), rawPolicy(t, namespace, "b-red", "")))
			expect("d-red-gpu", 1, "False", "")
		},
	})
}

func (p *plane) setReady(t *testing.T, node *corev1.Node, status corev1.ConditionStatus) {
	t.Helper()
	node.Status.Conditions = []corev1.NodeCondition{
		{Type: corev1.NodeReady, Status: status, LastTransitionTime: metav1.Now()},
	}
	must(t, p.Status().Update(t.Context(), node))
}

// frozen passes on nothing more of a response once the flag is set, as a watch that hangs does.
type frozen struct {
	http.ResponseWriter
	isFrozen *atomic.Bool
}

func (f frozen) Write(data []byte) (int, error) {
	if f.isFrozen.Load() {
		return len(data), nil
	}
	return f.ResponseWriter.Write(data)
}

func (f frozen) Unwrap() http.ResponseWriter { return f.ResponseWriter }

func TestNoPodIsFailedByForceInDoubt(t *testing.T) {
	p := controlPlane(t)
	controller := p.controller(t, "pendingtimeout")
	var isFrozen atomic.Bool
	controller.args[1] = throughProxy(t, controller.args[1],
		func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if strings.HasSuffix(r.URL.Path, "/nodes") && r.URL.Query().Has("watch") {
				w = frozen{w, &isFrozen}
			}
			server.ServeHTTP(w, r)
		})
	defer controller.kill()
	controller.run(t)
	terminatingOn := func(node *corev1.Node) *corev1.Pod {
		pod := p.optedIn(t, "podReplacementPolicy: Failed", func(stored *v1alpha1.PendingPolicy, _ *batchv1.Job) {
			stored.Spec.Timeouts = &policy.Timeouts{TerminatingSeconds: new(int32(3))}
		})
		pod = p.mustReport(t, p.bindTo(t, pod, node.Name), running(corev1.ConditionTrue, time.Now()))
		must(t, p.Delete(t.Context(), pod, client.GracePeriodSeconds(1)))
		return pod
	}

	zone := p.namespace(t)
	first, second := p.newNode(t, "a-"+zone, zone), p.newNode(t, "b-"+zone, zone)
	p.setReady(t, first, corev1.ConditionUnknown)
	p.setReady(t, second, corev1.ConditionUnknown)
	pod := terminatingOn(first)
	p.awaitEvent(t, pod.Namespace, "HeldBack")
	p.awaitPod(t, pod, "it left alone while its zone is down", isTerminating)
	p.setReady(t, second, corev1.ConditionTrue)
	p.awaitEvent(t, pod.Namespace, "ForceFailedPod")

	isFrozen.Store(true)
	p.setReady(t, first, corev1.ConditionTrue)
	pod = terminatingOn(first)
	time.Sleep(limit + 2*time.Second)
	p.awaitPod(t, pod, "it left alone, since only the cache has its Node as silent", isTerminating)
}
