package gang_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/jobverdict/jobverdict/policy/gang"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// afterSteps returns the verdict on a gang of the running Pods a, b and c, once the steps have been taken.
func afterSteps(rules string, isBackwards bool, second int, steps string) gang.Verdict {
	w := &world{in: gang.Input{Evaluator: fixture.Evaluator(rules), Size: 3, MaxCounted: 1, MaxFree: 1}}
	for _, name := range []string{"a", "b", "c"} {
		w.do(-100, "+"+name+" running")
	}
	if isBackwards {
		slices.Reverse(w.in.Pods)
	}
	w.look(-100)
	for step := range strings.SplitSeq(steps, "; ") {
		w.do(second, step)
	}
	return w.look(second)
}

func TestWhichPodIsTheCulpritInAnyOrder(t *testing.T) {
	const lostPeer, brokenDevice = " exit=1:RuntimeError:_gloo:_Connection_closed_by_peer", " device=d:Unhealthy"
	const on42 = "failures: [{action: FailJob, exitCodes: {operator: In, values: [42]}}]"
	for name, c := range map[string]struct{ rules, steps, want string }{
		"of exits in one second, the first by name": {"", "a exit; b exit; c exit", "a ExitCode"},
		"of those that a rule matches, the first":   {on42, "a exit; b exit=42; c exit=42", "b ExitCode"},
		"the one Pod that its peers have lost":      {"", "a" + lostPeer + "; b" + lostPeer, "c Unresponsive"},
		"not if another Pod has finished":           {"", "a" + lostPeer + "; b succeeded", "a ExitCode"},
		"of two on failed devices, the first": {
			"failures: [{action: Ignore, causes: [NodeFault]}]", "b" + brokenDevice + "; c" + brokenDevice, "b NodeFault",
		},
	} {
		for _, isBackwards := range []bool{false, true} {
			d := afterSteps(c.rules, isBackwards, 0, c.steps).Diagnosis
			if got := strings.Join(append(fixture.Names(d.Pod), string(d.Cause.Kind)), " "); got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestWhatHappensAfterTheLeaderHasFinishedDoesNotUndoItsSuccess(t *testing.T) {
	const finished = "leaders a; a at=0 succeeded; "
	for name, c := range map[string]struct {
		steps    string
		succeeds bool
	}{
		"a delete soon afterwards":                 {"b at=10 deleted grace=30", true},
		"a final delete that may hide an earlier":  {"b at=35 exit=143 deleted grace=0", false},
		"a final delete that is too late for that": {"b at=36 exit=143 deleted grace=0", true},
		"a Pod that was preempted and is gone":     {"-b; event Preempted of=b at=30", true},
		"a Pod that has vanished without a trace":  {"-b", false},
		"a cache that is behind, but lacks no Pod": {"behind", true},
	} {
		if v := afterSteps("", false, 40, finished+c.steps); (v.Action == gang.Succeed) != c.succeeds {
			t.Errorf("%s: got %s", name, describe(v))
		}
	}
}

func TestAGangThatStartsSaysHowManyPodsExist(t *testing.T) {
	for story, want := range map[string]string{
		"0: > Start":            "The Pods are being created.",
		"0: +a running > Start": "The Pods are being created. So far, 1 of the 2 Pods exist.",
	} {
		if got := play(t, "", story).Diagnosis.Summary; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNothingIsForgivenOnceForgivingIsTurnedOff(t *testing.T) {
	w := &world{in: gang.Input{Size: 1, State: gang.State{Counted: 1}}}
	w.do(0, "forgive")
	w.do(0, "+a running")
	w.look(0)
	w.in.ForgiveAfter = 0
	if v := w.look(5000); v.State.Counted != 1 || !v.RecheckAt.IsZero() {
		t.Errorf("got %s with %d counted restarts, want the one from before", describe(v), v.State.Counted)
	}
}
