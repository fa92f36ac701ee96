package judge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	notFound  = "waiting=ErrImagePull:manifest_unknown"
	backOff   = "waiting=ImagePullBackOff"
	throttled = "waiting=ErrImagePull:Too_Many_Requests"
	creating  = "waiting=ContainerCreating"
)

// showStall adds the seconds until the recheck, the conditions to set, and what follows.
func showStall(v policy.PodVerdict) string {
	words := []string{show(v)}
	if !v.RecheckAt.IsZero() {
		words = append(words, fmt.Sprint("until ", v.RecheckAt.Sub(fixture.Now).Seconds()))
	}
	for _, c := range v.Conditions {
		words = append(words, fmt.Sprintf("%s=%s:%s", c.Type, c.Status, c.Reason))
	}
	if v.AfterDeletion != "" {
		words = append(words, "then "+string(v.AfterDeletion))
	}
	return strings.Join(words, " ")
}

func TestDefaultRules(t *testing.T) {
	const marked = "true=PendingTimeout:ImagePull:Blame:_Workload."
	for words, want := range map[string]string{
		"at=-59 created waiting=InvalidImageName": "Wait pending[0] invalid-image until 1",
		"at=-60 created waiting=InvalidImageName": "MarkPendingFailed pending[0] invalid-image " +
			"PendingTimeout=True:InvalidImageName ConfigIssue=True:InvalidImageName then Count",
		"at=0 created " + notFound: "Wait pending[1] missing-image until 300",
		"at=0 created waiting=CreateContainerConfigError:secret_x_not_found": "Wait pending[2] bad-config until 300",
		"at=0 created " + backOff:   "Wait pending[3] cannot-start until 900",
		"at=0 created " + throttled: "Wait pending[3] cannot-start until 900",
		"waiting=CreateContainerError": "MarkPendingFailed " +
			"pending[3] cannot-start PendingTimeout=True:RuntimeError then Count",
		"":                          "None",
		creating:                    "None",
		notFound + " phase=Running": "None",
		notFound + " true=ConfigIssue:Theirs": "MarkPendingFailed " +
			"pending[1] missing-image PendingTimeout=True:ImagePull then Count",
		notFound + " " +
			marked: "MarkPendingFailed pending[1] missing-image ConfigIssue=True:ImagePull then Count",
		backOff + " true=ConfigIssue " + marked:    "MarkPendingFailed pending[1] missing-image then Count",
		backOff + " true=PendingTimeout:ImagePull": "MarkPendingFailed pending[3] cannot-start then Count",
		notFound +
			" true=PendingTimeout:ImagePull:Blame:_Unknown.": "MarkPendingFailed pending[3] cannot-start then Count",
		notFound +
			" true=PendingTimeout:ImagePull:Blame:_Infrastructure.": "Unmark PendingTimeout=False:StallPassed",
		throttled +
			" true=PendingTimeout:ImagePull:Blame:_Infrastructure.": "MarkPendingFailed pending[3] cannot-start then Count",
		notFound + " " + marked +
			"_ImagePull_lasted_15m,_the_limit_of_rule_pending[3]_cannot-start:_x": "MarkPendingFailed " +
			"pending[3] cannot-start then Count",
		notFound + " " + marked +
			" at=3600 true=Initialized": "MarkPendingFailed pending[1] missing-image ConfigIssue=True:ImagePull then Count",
		notFound + " " + marked +
			" true=Initialized": "MarkPendingFailed pending[1] missing-image ConfigIssue=True:ImagePull then Count",
		"running true=ConfigIssue:ImagePull " +
			marked: "Unmark ConfigIssue=False:StallPassed PendingTimeout=False:StallPassed",
		"running true=Retired:ImagePull:Blame:_Workload. " +
			marked: "Unmark Retired=False:StallPassed PendingTimeout=False:StallPassed",
		"running true=ConfigIssue:Theirs true=Other:ImagePull " +
			"true=PendingTimeout:ImagePull": "Unmark PendingTimeout=False:StallPassed",
		"waiting=InvalidImageName " +
			marked: "Unmark PendingTimeout=False:StallPassed",
		notFound + " " + marked +
			" at=-5 true=Initialized": "Unmark PendingTimeout=False:StallPassed",
		"true=PendingTimeout:Unschedulable": "Unmark PendingTimeout=False:StallPassed",
		"running false=PendingTimeout":      "None",
	} {
		if diff := cmp.Diff(want,
			showStall(fixture.Evaluator("defaults").Pod(nil, fixture.Pod("p "+words), fixture.Now))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", words, diff)
		}
	}
}

func TestNothingFires(t *testing.T) {
	e, stuck, timeless := fixture.Evaluator("defaults"), fixture.Pod("p "+notFound), fixture.Pod("p "+notFound)
	timeless.CreationTimestamp = metav1.Time{}
	narrow := fixture.Evaluator("pending: [{causes: [ImagePull], containers: [second], afterSeconds: 1}]")
	for name, c := range map[string]struct {
		got  policy.PodVerdict
		want string
	}{
		"no rules": {
			policy.EvaluatePod(nil, fixture.Pod("p true=PendingTimeout:ImagePull "+notFound), fixture.Now), "None",
		},
		"another container": {narrow.Pod(nil, stuck, fixture.Now), "None"},
		"suspended":         {e.Pod(fixture.Job("suspend: true", ""), stuck, fixture.Now), "None"},
		"failing": {
			e.Pod(fixture.Job("", "conditions: [{type: FailureTarget, status: 'True'}]"), stuck, fixture.Now), "None",
		},
		"only Complete": {
			e.Pod(fixture.Job("", "conditions: [{type: Complete, status: 'True'}]"), stuck, fixture.Now), "None",
		},
		"only Failed": {
			e.Pod(fixture.Job("", "conditions: [{type: Failed, status: 'True'}]"), stuck, fixture.Now), "None",
		},
		"no timestamp": {e.Pod(nil, timeless, fixture.Now), "Wait pending[1] missing-image until 300"},
		"unseen by Memory": {
			e.With(policy.Memory{}).Pod(nil, stuck, fixture.Now), "Wait pending[1] missing-image until 300",
		},
	} {
		if got := showStall(c.got); got != c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestClockWithMemory(t *testing.T) {
	const crashed = "in=setup waiting=CrashLoopBackOff"
	e := fixture.Evaluator(`pending: [{causes: [ImagePull], blame: [Workload], afterSeconds: 300},
		{causes: [ImagePull, ConfigError, CrashLoop], afterSeconds: 900}]`)
	cases := []struct {
		name string
		// sightings are ten seconds apart, the last one now.
		sightings []string
		want      string
	}{
		{"from the first sighting", []string{notFound, notFound}, "Wait pending[0] until 290"},
		{"flapping keeps clock and blame", []string{notFound, backOff, backOff}, "Wait pending[0] until 280"},
		{"a new blame replaces the old", []string{notFound, throttled, backOff}, "Wait pending[1] until 880"},
		{"a rule on blame times that blame", []string{throttled, throttled, notFound, backOff}, "Wait pending[0] until 290"},
		{"and starts again when it comes back", []string{notFound, throttled, notFound}, "Wait pending[0] until 300"},
		{"an error that proves nothing ends a blame", []string{
			notFound, "waiting=ErrImagePull:odd",
		}, "Wait pending[1] until 890"},
		{"a node's clock that is far ahead", []string{
			notFound, notFound + " at=3600 true=Initialized",
		}, "Wait pending[0] until 290"},
		{"a stall that passed", []string{notFound, creating, notFound}, "Wait pending[0] until 300"},
		{"another kind", []string{notFound, "waiting=CreateContainerConfigError"}, "Wait pending[1] until 900"},
		{"another container", []string{"in=setup " + notFound, notFound}, "Wait pending[0] until 300"},
		{"a later turn", []string{notFound, notFound + " at=-4 true=Initialized"}, "Wait pending[0] until 296"},
		{"a crash loop outlasts its attempts", []string{
			crashed, "in=setup running phase=Pending", crashed,
		}, "Wait pending[1] until 880"},
		{"but spares the attempt", []string{crashed, "in=setup running phase=Pending"}, "None"},
		{"seen while Running", []string{notFound + " phase=Running", notFound}, "Wait pending[0] until 300"},
	}
	for _, c := range cases {
		job := fixture.Job("", "")
		var memory policy.Memory
		var pod *corev1.Pod
		for i, words := range c.sightings {
			pod = fixture.Pod("p " + words)
			memory = e.Observe(memory, job, []*corev1.Pod{pod}, fixture.In(10*(i+1-len(c.sightings))))
		}
		if got := showStall(e.With(memory).Pod(job, pod, fixture.Now)); got != c.want ||
			showStall(e.With(memory).Pod(nil, pod, fixture.Now)) != got {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
	}
}

func TestAfterDeletion(t *testing.T) {
	const on137 = "action: FailJob, onExitCodes: {operator: In, values: [137]}"
	e := fixture.Evaluator("pending: [{causes: [ImagePull, Unschedulable], afterSeconds: 1, condition: " +
		"ConfigIssue}], failures: [{blame: [Infrastructure], action: Ignore}]")
	cases := []struct {
		spec, pod string
		want      policy.Action
	}{
		{rules("action: FailJob, onPodConditions: [{type: ConfigIssue}]"), notFound, policy.FailJob},
		{rules(on137), notFound, policy.FailJob},
		{rules(on137), "", policy.Count},
		{rules(on137), "in=setup succeeded phase=Pending true=Initialized in=main " + notFound, policy.FailJob},
		{rules("action: FailJob, onExitCodes: {containerName: main, operator: In, " +
			"values: [137]}"), "waiting=PodInitializing in=setup " + notFound, policy.Count},
		{rules(on137), "in=setup succeeded phase=Pending in=proxy " +
			notFound + " in=main waiting=PodInitializing", policy.Count},
		{rules(on137), "in=setup " + notFound + " in=proxy waiting=PodInitializing", policy.FailJob},
		{rules(on137), "in=setup succeeded phase=Pending in=proxy exit before phase=Pending " + notFound, policy.FailJob},
		{"", throttled, policy.Ignore},
		{perIndex, "index=0 counted=1", policy.FailIndex},
	}
	for _, c := range cases {
		if got := e.Pod(fixture.Job(c.spec, ""), fixture.Pod("p "+c.pod), fixture.Now).AfterDeletion; got != c.want {
			t.Errorf("%s on %q: %s, want %s", c.spec, c.pod, got, c.want)
		}
	}
}

func TestTheMarkOutlivesTheWaitingState(t *testing.T) {
	pod := fixture.Pod("p " + notFound)
	for _, c := range fixture.Evaluator("defaults").Pod(nil, pod, fixture.Now).Conditions {
		pod.Status.Conditions, _ = condition.SetForPod(pod.Status.Conditions, c, c.LastTransitionTime.Time)
	}
	want := cause.Cause{
		Kind: cause.ImagePull, Blame: cause.Workload, Container: "main", Since: fixture.Now, Reason: "PendingTimeout",
		Message: "Blame: Workload. ImagePull in main lasted 5m0s, " +
			"the limit of rule pending[1] missing-image: manifest unknown",
	}
	if diff := cmp.Diff(want, cause.Of(fixture.Change(pod, "deleted lost"))); diff != "" {
		t.Error(diff)
	}
}
