package judge_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

const noSandbox = creating + " false=PodReadyToStartContainers"

// watcher looks at one Pod again and again, as a controller does, and sets the conditions that it is told to.
type watcher struct {
	evaluator policy.Evaluator
	memory    policy.Memory
	pod       *corev1.Pod
}

func (w *watcher) look(at int, words, events string) policy.PodVerdict {
	e, job := w.evaluator.WithEvidence(fixture.Evidence(events, "")), fixture.Job("", "")
	w.memory = e.Observe(w.memory, job, []*corev1.Pod{fixture.Change(w.pod, words)}, fixture.In(at))
	v := e.With(w.memory).Pod(job, w.pod, fixture.In(at))
	for _, c := range v.Conditions {
		w.pod.Status.Conditions, _ = condition.SetForPod(w.pod.Status.Conditions, c, fixture.In(at))
	}
	return v
}

func TestBlameThatKeepsChanging(t *testing.T) {
	for rules, want := range map[string]string{
		"defaults": "900 pending[3] cannot-start Unknown",
		// The first rule's patience holds even if a later one has less.
		"pending: [{causes: [ImagePull], blame: [Workload], afterSeconds: 600}, " +
			"{causes: [ImagePull], blame: [Infrastructure], afterSeconds: " +
			"600}, {causes: [ImagePull], containers: [main], afterSeconds: 9}]": "600 pending[2] Unknown",
		"pending: [{causes: [ImagePull], blame: [Workload, Infrastructure], afterSeconds: 300}]": "300 pending[0] Workload",
	} {
		w, got := watcher{evaluator: fixture.Evaluator(rules), pod: fixture.Pod("p")}, "never"
		for at := 0; at < 2000 && got == "never"; at += 100 {
			if v := w.look(at, []string{throttled, notFound}[at/100%2], ""); v.Action == policy.MarkPendingFailed {
				got = fmt.Sprint(at, " ", v.Rule, " ", v.Cause.Blame)
			}
		}
		if got != want {
			t.Errorf("%s: %s, want %s", rules, got, want)
		}
	}
}

func TestOneRefusalAfterAnOutageWaitsItsOwnTime(t *testing.T) {
	w := watcher{evaluator: fixture.Evaluator("defaults"), pod: fixture.Pod("p")}
	w.look(-300, throttled, "")
	if got := showStall(w.look(0, notFound, "")); got != "Wait pending[1] missing-image until 300" {
		t.Error(got)
	}
	if v := w.look(300, backOff, ""); v.Rule.Name != "missing-image" ||
		v.Cause.Blame != cause.Workload || !v.Cause.Since.Equal(fixture.Now) ||
		len(v.Conditions) != 2 {
		t.Errorf("%+v", v)
	}
}

func TestAPodWhoseErrorHasPassedIsNeverGivenUpOn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		trouble := rapid.SampledFrom([]struct{ pod, event string }{
			{noSandbox, `FailedMount at=%d | secret "s" not found`},
			{noSandbox, "FailedCreatePodSandBox at=%d | no IP addresses available"},
			{notFound, "Failed in=main at=%d"},
		}).Draw(t, "trouble")
		w, now := watcher{evaluator: fixture.Evaluator("recommended"), pod: fixture.Pod("p")}, 0
		var errorEvent string
		for range rapid.IntRange(1, 5).Draw(t, "looks at the error") {
			now += rapid.IntRange(0, 400).Draw(t, "wait")
			errorEvent = fmt.Sprintf(trouble.event, now)
			w.look(now, trouble.pod, errorEvent)
		}
		pulling := fmt.Sprintf("Pulling in=main at=%d", now+1)
		views := []string{errorEvent + ";" + pulling}
		if trouble.pod == noSandbox { // The Pod shows no error itself, so the Events may also expire.
			views = append(views, pulling, "")
		}
		for range 5 {
			now += rapid.IntRange(1, 4000).Draw(t, "wait")
			if v := w.look(now, "", rapid.SampledFrom(views).Draw(t, "events")); v.Action == policy.MarkPendingFailed ||
				condition.PodHas(w.pod, condition.ConfigIssue) {
				t.Fatal(v.Message())
			}
		}
	})
}

func TestReasonsAndMessages(t *testing.T) {
	e := fixture.Evaluator(
		`pending: [{causes: [SandboxNotReady], reasons: [FailedMount], messageRegex: nfs, afterSeconds: 9000},
		{causes: [ImagePull], reasons: [ErrImagePull], afterSeconds: 9000}, {causes: [ImagePull], reasons: [ImagePullBackOff], containers: [second], afterSeconds: 9000}],
		failures: [{reasons: [OutOfcpu], action: Ignore}, {exitCodes: {operator: In, values: [255]}, action: FailJob}]`)
	for _, c := range []struct{ pod, events, want string }{
		{noSandbox, "FailedMount | mount.nfs: timed out", "Wait pending[0]"},
		{noSandbox, "FailedMount | other", "None"},
		{noSandbox, "FailedAttachVolume | nfs", "None"},
		{notFound, "", "Wait pending[1]"},
		{backOff, "", "Wait pending[1]"},
		{"waiting=ImageInspectError", "", "None"},
		{"lost reason=OutOfcpu", "", "Ignore failures[0]"},
		{"lost reason=OutOfmemory", "", counted},
		{"exit=255", "", "FailJob failures[1]"},
		{"ended=255:Unknown", "", counted},
	} {
		if got := show(e.WithEvidence(fixture.Evidence(c.events, "")).Pod(nil,
			fixture.Pod("p "+c.pod), fixture.Now)); got != c.want {
			t.Errorf("%s with %q: %s, want %s", c.pod, c.events, got, c.want)
		}
	}
}

type look struct {
	at                  int
	words, events, want string
}

func TestLooks(t *testing.T) {
	const failed, marks = "Failed in=main at=0", "MarkPendingFailed"
	const nfs, nfsRule = "FailedMount at=-1 | mount.nfs",
		"pending: [{causes: [SandboxNotReady], messageRegex: nfs, afterSeconds: 100}]"
	const helperStuck = "running phase=Pending in=helper "
	for name, c := range map[string]struct {
		rules string
		looks []look
	}{
		"a rule on text times that text": {
			nfsRule, []look{{0, noSandbox, "", "None"}, {500, "", nfs, "Wait"}, {599, "", nfs, "Wait"}, {600, "", nfs, marks}},
		},
		"and starts again": {nfsRule, []look{
			{0, noSandbox, nfs, "Wait"}, {50, "", "FailedMount | other", "None"}, {100, "", nfs, "Wait"}, {200, "", nfs, marks},
		}},
		"but not between two pulls": {"pending: [{causes: [ImagePull], " +
			"reasons: [ErrImagePull], messageRegex: unknown, afterSeconds: 100}]", []look{
			{0, notFound, "", "Wait"}, {30, backOff, "", "None"}, {60, notFound, "Pulling in=main at=60", "None"},
			{100, "", "Failed in=main at=99", marks}}},
		"a pull that outlasts its Event": {"defaults", []look{
			{0, throttled, failed, "Wait"}, {20, "", failed + "; Pulling in=main at=20", "Wait"}, {
				3610, "", "Pulling in=main at=20", "Wait",
			}, {3700, "", "", "Wait"},
			{3800, "", failed, "Wait"}, {9000, "", "Failed in=main at=9000", marks}}},
		"but not one that failed in the second that it began": {"defaults", []look{
			{0, throttled, failed, "Wait"}, {20, "", failed + "; Pulling in=main at=20", "Wait"},
			{3700, "", "Failed in=main at=20", marks},
		}},
		"and whose end only the Pod shows": {"defaults", []look{
			{0, backOff, "Pulling in=main at=0", "Wait"}, {4000, "", "", "Wait"}, {4001, throttled, "", marks},
		}},
		"a helper's outage ends no work": {
			"defaults", []look{{0, helperStuck + throttled, "", "None"}, {9000, "", "", "None"}},
		},
		"nor work that is done": {
			"defaults", []look{{0, "succeeded phase=Pending in=helper " + throttled, "", "None"}},
		},
		"the workload's fault does": {
			"defaults", []look{{0, helperStuck + notFound, "", "Wait"}, {300, "", "", marks}},
		},
		"once that has held": {"pending: [{causes: [ImagePull], afterSeconds: 100}]", []look{
			{0, helperStuck + throttled, "", "None"}, {500, "in=helper " + notFound, "", "Wait"}, {600, "", "", marks}}},
		"and so does a rule for that helper": {"pending: [{causes: [ImagePull], " +
			"containers: [helper], afterSeconds: 100}]", []look{
			{0, helperStuck + throttled, "", "Wait"}, {100, "", "", marks},
		}},
		"a stuck main container": {
			"defaults", []look{{0, "in=helper running phase=Pending in=main " + throttled, "", "Wait"}, {900, "", "", marks}},
		},
	} {
		w := watcher{evaluator: fixture.Evaluator(c.rules), pod: fixture.Pod("p")}
		for _, l := range c.looks {
			if v := w.look(l.at, l.words, l.events); string(v.Action) != l.want {
				t.Errorf("%s, at %d: %s, want %s", name, l.at, v.Message(), l.want)
			}
		}
	}
}

func TestWithoutMemoryARuleOnTextGoesByTheEvent(t *testing.T) {
	e := fixture.Evaluator("pending: [{causes: [SandboxNotReady, ImagePull], messageRegex: nfs, " +
		"afterSeconds: 100}]").WithEvidence(fixture.Evidence("FailedMount first=-30 at=-1 | nfs", ""))
	for words, want := range map[string]string{
		noSandbox: "Wait pending[0] until 70", "at=-50 created waiting=ErrImagePull:nfs": "Wait pending[0] until 50",
	} {
		if got := showStall(e.Pod(nil, fixture.Pod("p "+words), fixture.Now)); got != want {
			t.Errorf("%s: %s", words, got)
		}
	}
}

func TestAPodWithANominatedNodeIsSpared(t *testing.T) {
	pod := fixture.Pod("p false=PodScheduled:Unschedulable")
	pod.Status.NominatedNodeName = "node"
	if got := showStall(fixture.Evaluator("pending: [{causes: [Unschedulable], afterSeconds: 1}]").Pod(nil,
		pod, fixture.Now)); got != "Wait pending[0]" {
		t.Error(got)
	}
}

func TestTheMarkKeepsTheScopeOfAnErrorThatIsOutOfSight(t *testing.T) {
	for message, want := range map[string]cause.Scope{
		"no_space_left_on_device": cause.NodeScope, "i/o_timeout": cause.SharedScope,
	} {
		w := watcher{evaluator: fixture.Evaluator("defaults"), pod: fixture.Pod("p")}
		w.look(0, "waiting=ErrImagePull:"+message, "")
		w.look(900, backOff, "")
		if c := cause.Of(fixture.Change(w.pod, "at=901 deleted lost")); c.Scope != want || c.Container != "main" {
			t.Errorf("%s: %+v", message, c)
		}
	}
}
