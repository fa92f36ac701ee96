package slim_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/jobverdict/jobverdict/examples/internal/slim"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/policytest"
)

var now = time.Date(2026, 1, 10, 12, 0, 0, 0, time.UTC)

func ExampleObject() {
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "n1", Volumes: make([]corev1.Volume, 3)}}
	slim.Object(pod)
	fmt.Println(pod.Spec.NodeName, len(pod.Spec.Volumes))
	// Output: n1 0
}

func slimmed[O interface {
	metav1.Object
	DeepCopy() O
}](whole []O) (list []O) {
	for _, object := range whole {
		list = append(list, object.DeepCopy())
		slim.Object(list[len(list)-1])
	}
	return list
}

// differences compares the answers on whole and on slimmed objects.
func differences(e policy.Evaluator, job *batchv1.Job, whole cause.Sources) string {
	answers := func(s cause.Sources) (verdicts []policy.PodVerdict, words []string) {
		informed := e.WithEvidence(cause.Gather(s))
		for _, pod := range s.Pods {
			d, _ := diagnose.Job(informed, job, []*corev1.Pod{pod}, now)
			verdicts, words = append(verdicts, informed.Pod(job, pod, now)), append(words, d.Summary, d.Advice)
		}
		return verdicts, words
	}
	less := whole
	less.Pods, less.Nodes, less.Events = slimmed(whole.Pods), slimmed(whole.Nodes), slimmed(whole.Events)
	wantVerdicts, wantWords := answers(whole)
	verdicts, words := answers(less)
	return cmp.Diff(wantVerdicts, verdicts) + cmp.Diff(wantWords, words)
}

func TestSlimmingChangesNoAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		job := policytest.Job().Draw(t, "job")
		e, _ := policy.New(policytest.Rules().Draw(t, "rules"))
		if diff := differences(e, job, policytest.Sources(job, policytest.Pods(job, now).Draw(t, "pods"), now).Draw(t, "sources")); diff != "" {
			t.Fatal(diff)
		}
	})
}

// Each of these has an answer that rests on one part of the spec which the generators leave empty.
func TestThePartsThatAreRead(t *testing.T) {
	const (
		at   = "'2026-01-10T11:00:00Z'"
		node = "nodes: [{metadata: {name: n1, labels: {pool: a}}, status: {conditions: [{type: XidCriticalError, status: " +
			"'True', reason: Xid 79, lastTransitionTime: " + at + "}]}}], allNodes: true"
		owned   = "metadata: {creationTimestamp: " + at + ", ownerReferences: [{uid: j, controller: true}]}"
		refused = "status: {conditions: [{type: PodScheduled, status: 'False', message: no}]}"
		pulling = "status: {containerStatuses: [{name: main, state: {waiting: {reason: ErrImagePull, message: '\"data\" i/o timeout'}}}]}"
		sibling = "{" + owned + ", spec: {nodeName: n2, containers: [{name: main}]}, status: {containerStatuses: " +
			"[{name: main, state: {running: {startedAt: " + at + "}}}]}}"
	)
	ended := func(reason string) string {
		return "status: {phase: Failed, containerStatuses: [{name: main, state: {terminated: {exitCode: 1, reason: " + reason + ", finishedAt: " + at + "}}}]}"
	}
	for _, c := range []struct{ spec, status string }{
		{"resourceClaims: [{name: gpu}]", ended("Error")},
		{"resources: {limits: {memory: 1Gi}}", ended("OOMKilled")},
		{"volumes: [{name: a}, {name: v, image: {reference: data}}]", pulling},
		{"containers: [{name: main, command: [other]}]", pulling},
		{"containers: [{name: main, args: [other]}]", pulling},
		{"nodeName: '', nodeSelector: {pool: b}", refused},
		{"nodeName: '', affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: " +
			"[{matchExpressions: [{key: zone, operator: Exists}]}]}}}", refused},
	} {
		var sources cause.Sources
		err := yaml.UnmarshalStrict([]byte("{"+node+", pods: [{"+owned+", spec: {nodeName: n1, restartPolicy: Never, containers: [{name: main}]}, "+
			c.status+"}, "+sibling+"]}"), &sources)
		if err == nil {
			err = yaml.UnmarshalStrict([]byte("{"+c.spec+"}"), &sources.Pods[0].Spec)
		}
		if diff := differences(policy.Evaluator{}, &batchv1.Job{}, sources); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", c.spec, err, diff)
		}
	}
}
