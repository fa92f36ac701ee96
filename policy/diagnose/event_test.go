package diagnose_test

import (
	"strings"
	"testing"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// The Event of each delete must give the cause back once the Pod is gone.
func TestAnEventOutlastsItsPod(t *testing.T) {
	const rules = "pending: [{causes: [ImagePull], afterSeconds: 9}], timeouts: {doomedSeconds: 9, terminatingSeconds: 9}"
	e := fixture.Evaluator(rules).WithEvidence(fixture.Evidence("", "name=dead silent"))
	for _, c := range []struct {
		name, pod string
		taken     policy.Action
		reason    string
		readBack  cause.Kind
	}{
		{"a mark", badImage, policy.MarkPendingFailed, "PendingTimeout", ""},
		{"a stuck Pod", badImage +
			" true=PendingTimeout:ImagePull", policy.MarkPendingFailed, "DeletedStuckPod", cause.ImagePull},
		{"a doomed Pod", " exit in=helper running", policy.Stop, "StoppedPod", cause.ExitCode},
		{"a preempted Pod on a dead node", " running preempted on=dead", policy.ForceFail, "ForceFailedPod", cause.Preempted},
		{"a Pod in a zone that is down", " running preempted on=dead", policy.Wait, "HeldBack", ""},
		{"a Pod that is spared", badImage, policy.Wait, "HeldBack", ""},
		{"a Pod that has started", " running true=PendingTimeout:ImagePull", policy.Unmark, "StallPassed", ""},
		{"no action", " running", policy.None, "", ""},
	} {
		ev := diagnose.EventOf(e, fixture.Job("", ""), fixture.Pod("p"+c.pod), c.taken, fixture.Now)
		recorded := fixture.Events("Any job=p")
		recorded[0].Reason, recorded[0].Message = ev.Reason, ev.Note
		later := policy.Evaluator{}.WithEvidence(cause.Gather(cause.Sources{Events: recorded}))
		d, err := diagnose.Job(later, fixture.Job("", ended("Failed", "BackoffLimitExceeded")), nil, fixture.Now)
		if err != nil || ev.Reason != c.reason || d.Cause.Kind != c.readBack {
			t.Errorf("%s: %+v is read as %+v, %v", c.name, ev, d.Cause, err)
		}
	}
}

func TestAGonePodIsFoundThroughAnyControllersEvent(t *testing.T) {
	const want = "False Preempted Infrastructure"
	checkJobs(t, map[string]scene{
		"its creation": {
			status: "failed: 1", events: "SuccessfulCreate job=p | Created 3 Pod(s); Preempted", want: want,
		},
		"a note of no cause": {
			status: "failed: 1", events: "ForceFailedPod job=p | Pod p is past its timeout; Preempted", want: want,
		},
	})
}

func TestAnEventSaysWhyAPodIsHeldBack(t *testing.T) {
	for words, want := range map[string]string{
		"running deleted": "most Nodes of its zone are not ready", badImage: "would cost the Job too much",
	} {
		ev := diagnose.EventOf(policy.Evaluator{}, fixture.Job("", ""), fixture.Pod("p "+words), policy.Wait, fixture.Now)
		if !strings.Contains(ev.Note, want) {
			t.Errorf("the note %q lacks %q", ev.Note, want)
		}
	}
}

func TestANoteOfACauseBeatsAnEventThatOnlyShowsTheDelete(t *testing.T) {
	e := fixture.Evaluator("timeouts: {doomedSeconds: 9}")
	ev := diagnose.EventOf(e, fixture.Job("", ""), fixture.Pod("p exit=137 in=helper running"), policy.Stop, fixture.Now)
	recorded := fixture.Events("Any job=p; Killing in=main | Stopping container main")
	recorded[0].Reason, recorded[0].Message = ev.Reason, ev.Note
	later := policy.Evaluator{}.WithEvidence(cause.Gather(cause.Sources{Events: recorded}))
	d, err := diagnose.Job(later, fixture.Job("", ended("Failed", "BackoffLimitExceeded")), nil, fixture.Now)
	if err != nil || d.Cause.Kind != cause.ExitCode {
		t.Errorf("got %+v, %v", d.Cause, err)
	}
}
