package judge_test

import (
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

func TestAPodThatItsJobHadReleasedIsNotCounted(t *testing.T) {
	since := ", status: 'True', lastTransitionTime: '" + fixture.In(-1000).Format(time.RFC3339) + "'}]"
	complete, suspended := "conditions: [{type: Complete"+since, "conditions: [{type: Suspended"+since
	const rejected, stopped = "bound phase=Failed reason=OutOfcpu", "running deleted exit=143"
	for _, c := range []struct {
		name, spec, status, pod, events string
		isHeldByAnother                 bool
		want                            policy.Action
	}{
		{name: "the Job finished with no failure", status: complete, pod: "exit", want: policy.None},
		{name: "it has no failure left to count", status: complete + ", uncountedTerminatedPods: {}", pod: "exit",
			want: policy.None},
		{name: "it has one left to count", status: complete + ", uncountedTerminatedPods: {failed: [p]}", pod: "exit",
			want: policy.Count},
		{name: "another finalizer means nothing to the stock controller", status: complete, pod: "exit",
			isHeldByAnother: true, want: policy.None},
		{name: "it may be that of the Job's own controller", spec: "managedBy: example.com/jobs", status: complete,
			pod: "exit", isHeldByAnother: true, want: policy.Count},
		{name: "that controller has let go too", spec: "managedBy: example.com/jobs", status: complete, pod: "exit",
			want: policy.None},
		{name: "a kubelet rejected it after the Job had finished", status: complete + ", failed: 1", pod: rejected,
			events: "OutOfcpu at=-999", want: policy.None},
		{name: "a kubelet rejected it as the Job finished", status: complete + ", failed: 1", pod: rejected,
			events: "OutOfcpu at=-1000", want: policy.Count},
		{name: "the present suspension stopped it", spec: "suspend: true", status: suspended + ", failed: 1",
			pod: stopped, want: policy.None},
		{name: "a queue's suspension stopped it", spec: "suspend: true", status: suspended + ", failed: 1",
			pod: stopped, events: "Stopped job | Preempted to accommodate x", want: policy.None},
		{name: "it had failed by itself", spec: "suspend: true", status: suspended + ", failed: 1",
			pod: "exit=3 at=-900 deleted grace=30", want: policy.Count},
	} {
		pod := fixture.Pod("p untracked " + c.pod)
		if c.isHeldByAnother {
			pod.Finalizers = []string{"example.com/tracking"}
		}
		e := fixture.Evaluator("").WithEvidence(fixture.Evidence(c.events, ""))
		if v := e.Pod(fixture.Job(c.spec, c.status), pod, fixture.Now); v.Action != c.want {
			t.Errorf("%s: got %q, want %s", c.name, v.Message(), c.want)
		}
	}
}
