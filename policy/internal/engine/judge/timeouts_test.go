package judge_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

func TestTimeouts(t *testing.T) {
	const (
		start, doom, end = "timeouts.startSeconds", "timeouts.doomedSeconds", "timeouts.terminatingSeconds"
		bound, helper    = creating + " at=-100 true=PodScheduled", " in=helper running"
		markedAtStart    = " true=PendingTimeout:Starting:Blame:_Unknown._Starting_lasted_1m,_the_limit_of_rule_" + start
		unmark           = "Unmark PendingTimeout=False:StallPassed"
		restartsAll      = " spec=containers:_[{name:_main},{name:_helper,_restartPolicy:_Never,_restartPolicyRules:_[{action:_RestartAllContainers}]}]"
		waits            = "podReplacementPolicy: Failed"
	)
	e := fixture.Evaluator(`timeouts: {startSeconds: 100, doomedSeconds: 200, terminatingSeconds: 300},
		pending: [{causes: [InvalidImageName], afterSeconds: 50, condition: ConfigIssue}, {causes: [ConfigError], afterSeconds: 5000}]`)
	for _, c := range []struct{ name, spec, pod, node, want string }{
		{"from the binding", "", creating + " at=-99 true=PodScheduled", "", "Wait " + start + " until 1"},
		{"too long", "", bound, "", "MarkPendingFailed " + start + " PendingTimeout=True:Starting then Count"},
		{"not bound", "", "", "", "None"},
		{"bound from the start", "", "at=-40 created bound", "", "Wait " + start + " until 60"},
		{"restarting", "", bound + " restarts=1", "", "None"},
		{"restarting all", "", "lost before phase=Pending " + bound, "", "None"},
		{"Pending again after a reboot", "", bound + " ended=255:Unknown phase=Pending", "", "None"},
		{"or with its restart still to come", "", bound + " exit phase=Pending spec=restartPolicy:_OnFailure", "", "None"},
		{"the main container has succeeded", "", "succeeded phase=Pending in=helper " + bound, "", "None"},
		{"or is running", "", "running phase=Pending in=helper " + bound, "", "None"},
		{"only a helper has", "", "in=helper succeeded phase=Pending in=main " + bound, "",
			"MarkPendingFailed " + start + " PendingTimeout=True:Starting then Count"},
		{"running", "", "running", "", "None"},
		{"suspended", "suspend: true", bound, "", "None"},
		{"an earlier pending rule", "", "at=-40 created waiting=InvalidImageName", "", "Wait pending[0] until 10"},
		{"a later one", "", "at=-40 created waiting=CreateContainerConfigError", "", "Wait " + start + " until 60"},
		{"a cause that is no stall", "", "in=setup exit phase=Pending", "", "MarkPendingFailed " +
			start + " PendingTimeout=True:Starting then Count"},
		{"its mark outlasts a new cause", "", "waiting=InvalidImageName" +
			markedAtStart, "", "MarkPendingFailed " + start + " then Count"},
		{"but not the start", "", "running" + markedAtStart, "", unmark},
		{"nor a longer limit", "", "at=-9 created " + creating + markedAtStart, "", unmark},

		{"doomed", "", "at=-199 exit" + helper, "", "Wait " + doom + " until 1"},
		{"from the first failure", "", "at=-5 exit in=second at=-200 exit in=third at=-9 exit" +
			helper, "", "Stop " + doom + " then Count"},
		{"a helper has failed", "", "in=helper exit in=main running", "", "Stop " + doom + " then Count"},
		{"a helper keeps restarting", "",
			"exit in=helper exit phase=Running spec=containers:_[{name:_helper,_restartPolicy:_Always}]",
			"", "Stop " + doom + " then Count"},
		{"another has succeeded", "", "exit in=second succeeded" + helper, "", "Stop " + doom + " then Count"},
		{"the main container has", "", "succeeded in=second exit" + helper, "", "None"},
		{"the first is the main one", "", "in=first succeeded in=second exit" +
			helper + " spec=containers:_[{name:_first},{name:_second}]", "", "None"},
		{"unless one is called so", "",
			"in=first succeeded in=main exit" + helper + " spec=containers:_[{name:_first},{name:_main}]",
			"", "Stop " + doom + " then Count"},
		{"only a sidecar is left", "", "exit in=proxy running", "", "None"},
		{"nothing is left", "", "exit in=second succeeded in=third lost phase=Running", "", "None"},
		{"it will be restarted", "", "exit" + helper + " spec=restartPolicy:_OnFailure", "", "None"},
		{"a rule can restart them all", "", "exit" + helper + restartsAll, "", "None"},
		{"but no longer", "", "exit in=helper succeeded in=third running" + restartsAll, "", "Stop " + doom + " then Count"},
		{"a node's clock is behind", "", "at=-50 created at=-9000 exit" + helper, "", "Wait " + doom + " until 150"},

		{"terminating", waits, "running at=-299 deleted", "silent", "Wait podReplacementPolicy until 1"},
		{"and counted already", "", "running at=-299 deleted", "silent", "Count backoffLimit until 1"},
		{"from the silence", waits, "running deleted", "at=-200 silent", "Wait podReplacementPolicy until 100"},
		{"too long", rules("action: Ignore, onPodConditions: [{type: DisruptionTarget}]"), "running deleted", "silent",
			"ForceFail " + end + " DisruptionTarget=True:DeletionOnUnreachableNode then Ignore"},
		{"with no exit code to match", rules("action: FailJob, onExitCodes: {operator: In, values: [137]}"),
			"running deleted", "silent",
			"ForceFail " + end + " DisruptionTarget=True:DeletionOnUnreachableNode then Count"},
		{"on a node that answers", waits, "running deleted", "unready", "Wait podReplacementPolicy"},
		{"on one that is not known", waits, "running deleted", "", "Wait podReplacementPolicy"},
		{"not deleted", waits, "running", "silent", "None"},
	} {
		v := e.WithEvidence(fixture.Evidence("", c.node)).Pod(fixture.Job(c.spec, ""), fixture.Pod("p "+c.pod), fixture.Now)
		if diff := cmp.Diff(c.want, showStall(v)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestTimeoutsAreOffUnlessSet(t *testing.T) {
	e := fixture.Evaluator("defaults").WithEvidence(fixture.Evidence("", "silent"))
	pods := fixture.Pods("a " + creating +
		"; b exit in=helper running; c running deleted; d deleted " +
		"grace=30 phase=Failed true=DisruptionTarget:DeletionOnUnreachableNode")
	if v, err := e.Job(fixture.Job("", ""), pods, fixture.Now); err != nil ||
		len(v.Overdue)+len(v.Stop)+len(v.ForceFail) > 0 {
		t.Errorf("%#v, %v", v, err)
	}
}

func TestTimesThatAreMissingOrLate(t *testing.T) {
	e := fixture.Evaluator("timeouts: {startSeconds: 100, doomedSeconds: 100}")
	timeless, noEnd, started, named := fixture.Pod("p bound"), fixture.Pod("p exit in=helper running"), fixture.Pod("p "+
		creating), fixture.Pod("p exit in=work succeeded in=helper running")
	timeless.CreationTimestamp, noEnd.Status.ContainerStatuses[0].State.Terminated.FinishedAt = metav1.Time{},
		metav1.Unix(0, 0)
	started.Status.StartTime = &metav1.Time{Time: fixture.In(-30)}
	named.Annotations, named.Spec.Containers = map[string]string{
		"kubectl.kubernetes.io/default-container": "work",
	}, []corev1.Container{
		{Name: "main"}, {Name: "work"},
	}
	for pod, want := range map[*corev1.Pod]string{
		timeless: "None", noEnd: "None", started: "Wait timeouts.startSeconds until 70", named: "None",
	} {
		if got := showStall(e.Pod(nil, pod, fixture.Now)); got != want {
			t.Errorf("%+v: %s, want %s", pod.Status, got, want)
		}
	}
}

func TestASlowClockDoesNotShortenDoom(t *testing.T) {
	w := watcher{
		evaluator: fixture.Evaluator("timeouts: {doomedSeconds: 200}"), pod: fixture.Pod("p at=-600 exit in=helper running"),
	}
	got := []string{showStall(w.look(0, "", "")), showStall(w.look(199, "", "")), showStall(w.look(200, "", ""))}
	if diff := cmp.Diff([]string{
		"Wait timeouts.doomedSeconds until 200", "Wait timeouts.doomedSeconds until 200",
		"Stop timeouts.doomedSeconds then Count",
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoPodIsFailedByForceInAZoneThatIsDown(t *testing.T) {
	e, pods := fixture.Evaluator("timeouts: {terminatingSeconds: 1}"), fixture.Pods("a running deleted")
	nodes := func(silent, ready int) (list string) {
		for i := 1; i < silent+ready; i++ {
			list += fmt.Sprintf("; name=n%d zone=a %s", i, map[bool]string{true: "silent", false: "ready"}[i < silent])
		}
		return "zone=a silent; name=far zone=b ready" + list
	}
	for _, c := range []struct {
		silent, ready int
		held          bool
	}{{1, 0, false}, {2, 0, true}, {2, 1, false}, {3, 2, true}, {3, 3, false}, {11, 9, true}, {11, 10, false}} {
		v, err := e.WithEvidence(fixture.Evidence("", nodes(c.silent, c.ready))).Job(fixture.Job("", ""), pods, fixture.Now)
		if err != nil || (len(v.HeldBack) == 1) != c.held || v.RecheckAt.Equal(fixture.In(15)) != c.held ||
			len(v.HeldBack)+len(v.ForceFail) != 1 {
			t.Errorf("%+v: %#v, %v", c, v, err)
		}
	}
}

func TestADeletedPodNamesTheRuleThatItWaitsFor(t *testing.T) {
	e := fixture.Evaluator("failures: [{causes: [Drained], action: Ignore}, " +
		"{name: fatal, exitCodes: {operator: In, values: [9]}, action: FailJob}]")
	for spec, want := range map[string]string{
		"": "failures[1] fatal", "podReplacementPolicy: Failed": "podReplacementPolicy",
	} {
		if v := e.Pod(fixture.Job(spec, ""), fixture.Pod("p running deleted"), fixture.Now); v.Action != policy.Wait ||
			v.Rule.String() != want {
			t.Errorf("%s: %s under %s, want %s", spec, v.Action, v.Rule, want)
		}
	}
}
