package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func fieldsOf(errs field.ErrorList) string {
	var fields []string
	for _, err := range errs {
		fields = append(fields, strings.TrimPrefix(err.Field, "spec.")+" "+strings.TrimPrefix(string(err.Type), "FieldValue"))
	}
	return strings.Join(fields, "; ")
}

// list writes n items, each from its position.
func list(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i+1)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func TestValidate(t *testing.T) {
	pending := func(fields string) string { return "pending: [{causes: [ImagePull], afterSeconds: 1, " + fields + "}]" }
	failure := func(fields string) string { return "failures: [{action: Count, " + fields + "}]" }
	const distinctRule = "{action: Count, containers: [c%d]}"
	for fields, want := range map[string]string{
		"": "",
		"maxIgnored: 0, backoff: {baseSeconds: 600}":  "",
		"backoff: {baseSeconds: 1, maxSeconds: 1}":    "",
		"backoff: {maxSeconds: 5}":                    "",
		"maxIgnored: -1":                              "maxIgnored Invalid",
		"backoff: {baseSeconds: 0, maxSeconds: 0}":    "backoff.baseSeconds Invalid; backoff.maxSeconds Invalid",
		"backoff: {baseSeconds: 601}":                 "backoff.baseSeconds Invalid",
		"backoff: {baseSeconds: 900, maxSeconds: -1}": "backoff.maxSeconds Invalid",

		"timeouts: {}": "",
		"timeouts: {startSeconds: 1, doomedSeconds: 1, terminatingSeconds: 1}": "",
		"timeouts: {startSeconds: 0, doomedSeconds: -1, terminatingSeconds: 0}": "timeouts.startSeconds Invalid; " +
			"timeouts.doomedSeconds Invalid; timeouts.terminatingSeconds Invalid",
		pending("reasons: [FailedMount, ''], messageRegex: '('"): "pending[0].reasons[1] " +
			"Required; pending[0].messageRegex Invalid",
		failure("reasons: [" + strings.Repeat("x", 1024) + "]"):               "",
		failure("reasons: [" + strings.Repeat("x", 1025) + "]"):               "failures[0].reasons[0] TooLong",
		failure("reasons: [a], causes: [ProbeFailed]"):                        "",
		failure("causes: [HookFailed, CreateRefused]"):                        "failures[0].causes[1] NotSupported",
		failure("messageRegex: '" + strings.Repeat("x{1000}", 4) + "x{998}'"): "",
		failure("messageRegex: '" + strings.Repeat("x{1000}", 4) + "x{999}'"): "failures[0].messageRegex Invalid",
		pending("messageRegex: '" + strings.Repeat(`\pL{0,1000}`, 80) + "'"):  "pending[0].messageRegex Invalid",

		"pending: [{}]": "pending[0].causes Required; pending[0].afterSeconds Invalid",
		"pending: [{causes: [Starting, SchedulingGated, ExitCode], " +
			"afterSeconds: 1}]": "pending[0].causes[1] NotSupported; pending[0].causes[2] NotSupported",
		pending("blame: [Nobody], containers: [Main]"): "pending[0].blame[0] " +
			"NotSupported; pending[0].containers[0] Invalid",
		pending("condition: notkubernetes.io/Stuck"): "",
		pending("condition: DisruptionTarget"):       "pending[0].condition Invalid",
		pending("condition: PendingTimeout"):         "pending[0].condition Invalid",
		pending("condition: kubernetes.io/Stuck"):    "pending[0].condition Invalid",
		pending("condition: node.k8s.io/Stuck"):      "pending[0].condition Invalid",
		pending("condition: no good"):                "pending[0].condition Invalid",
		pending("name: " + strings.Repeat("x", 63)):  "",
		pending("name: " + strings.Repeat("x", 64)):  "pending[0].name Invalid",
		pending("name: '0'"):                         "pending[0].name Invalid",

		"failures: [{}]": "failures[0].action NotSupported; failures[0] Required",
		"failures: [{action: Wait, blame: [Unknown]}]": "failures[0].action NotSupported",
		failure("causes: [OOMKilled, SchedulingGated]"): "failures[0].causes[0] " +
			"NotSupported; failures[0].causes[1] NotSupported",
		failure("messageRegex: '('"): "failures[0].messageRegex Invalid",
		failure("exitCodes: {}"): "failures[0].exitCodes.operator " +
			"NotSupported; failures[0].exitCodes.values Required",
		failure("exitCodes: {operator: In, values: [0]}"):    "failures[0].exitCodes.values[0] Invalid",
		failure("exitCodes: {operator: NotIn, values: [0]}"): "",
		failure("podConditions: [{type: A, status: Maybe}]"): "failures[0].podConditions[0].status NotSupported",

		failure("causes: [Deleted], blame: [Unknown]"):                        "",
		failure("causes: [Deleted], containers: [a]"):                         "",
		failure("causes: [Deleted], podConditions: [{type: A}]"):              "",
		failure("causes: [Deleted], messageRegex: a"):                         "",
		failure("messageRegex: " + strings.Repeat("x", 1024)):                 "",
		failure("messageRegex: " + strings.Repeat("x", 1025)):                 "failures[0].messageRegex TooLong",
		failure("containers: " + list(32, "c%d")):                             "",
		failure("containers: " + list(33, "c%d")):                             "failures[0].containers TooMany",
		"failures: " + list(32, distinctRule):                                 "",
		"failures: " + list(33, distinctRule):                                 "failures TooMany",
		failure("exitCodes: {operator: In, values: " + list(255, "%d") + "}"): "",
		failure("exitCodes: {operator: In, values: " + list(256,
			"%d") + "}"): "failures[0].exitCodes.values TooMany",
		failure("podConditions: [{type: A, reason: " + strings.Repeat("x", 1024) + "}]"): "",
		failure("podConditions: [{type: A, reason: " + strings.Repeat("x",
			1025) + "}]"): "failures[0].podConditions[0].reason TooLong",

		"failures: " + list(2, "{name: same, action: Count, containers: [c%d]}"): "failures[1].name Duplicate",
		"failures: [{action: Count}, {action: Count, blame: [Unknown]}]":         "failures[0] Required",
	} {
		rules := fixture.Decode(&policy.Rules{}, fields)
		errs := rules.Validate(field.NewPath("spec"))
		if diff := cmp.Diff(want, fieldsOf(errs)); diff != "" {
			t.Errorf("%.80s (-want +got):\n%s", fields, diff)
		}
		if _, err := policy.New(*rules); (err != nil) != (want != "") {
			t.Errorf("%.80s: New says %v", fields, err)
		}
	}
}

func TestErrorsSayHowToFixThem(t *testing.T) {
	for fields, want := range map[string]string{
		"pending: [{causes: [ImagePul], afterSeconds: 1}]": `pending[0].causes[0]: Unsupported value: "ImagePul": supported values: "Unschedulable", `,
		"failures: " + list(2,
			"{name: same, action: Count, containers: [c%d]}"): "failures[0] has this name too; rename one of them",
		"pending: " + list(2, "{causes: [ImagePull], afterSeconds: %d}"): "pending[1]: Forbidden: " +
			"can never match, because pending[0] shadows it; move it before",
		"failures: [{action: Count, messageRegex: '('}]": "missing closing )",
		"backoff: {baseSeconds: 700}":                    "must not exceed maxSeconds, which is 600",
	} {
		if _, err := policy.New(*fixture.Decode(&policy.Rules{}, fields)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v lacks %q", err, want)
		}
	}
}

func TestShadowing(t *testing.T) {
	codes := func(operator, values string) string {
		return "exitCodes: {operator: " + operator + ", values: [" + values + "]}"
	}
	cases := []struct {
		earlier, later string
		shadowed       bool
	}{
		{"causes: [Deleted, Drained]", "causes: [Drained], containers: [a], messageRegex: x", true},
		{"causes: [Drained]", "causes: [Deleted, Drained]", false},
		{"causes: [Drained]", "blame: [Infrastructure]", false},
		{"blame: [Infrastructure]", "causes: [Drained]", false},
		{"blame: [Workload, Infrastructure, Unknown]", "causes: [Drained]", true},
		{"containers: [a, b]", "containers: [a], causes: [ExitCode]", true},
		{"containers: [a]", "containers: [b]", false},
		{"containers: [a]", "containers: [a], causes: [OutOfMemory]", false},
		{"containers: [a], causes: [OutOfMemory]", "containers: [a], causes: [OutOfMemory]", true},
		{"containers: [a]", "containers: [a], " + codes("In", "1"), false},
		{codes("In", "1"), "containers: [proxy], " + codes("In", "1"), false},
		{codes("In", "1, 2"), "causes: [OutOfMemory], " + codes("In", "2"), true},
		{codes("In", "1"), codes("In", "1, 2"), false},
		{codes("In", "1"), codes("NotIn", "1"), false},
		{codes("In", "1"), "causes: [ExitCode]", false},
		{codes("NotIn", "1"), codes("In", "2"), true},
		{codes("NotIn", "1"), codes("In", "1, 2"), false},
		{codes("NotIn", "1"), codes("NotIn", "1, 2"), true},
		{codes("NotIn", "1, 2"), codes("NotIn", "1"), false},
		{"reasons: [A, B]", "reasons: [A]", true},
		{"reasons: [A]", "reasons: [A, B]", false},
		{"reasons: [A]", "causes: [Deleted]", false},
		{"messageRegex: x", "messageRegex: x", true},
		{"messageRegex: x", "messageRegex: z", false},
		{"podConditions: [{type: A}]", "podConditions: [{type: A, status: 'True', reason: R}]", true},
		{"podConditions: [{type: A, reason: R}]", "podConditions: [{type: A, reason: R}]", true},
		{"podConditions: [{type: A, reason: R}]", "podConditions: [{type: A}]", false},
		{"podConditions: [{type: A}]", "podConditions: [{type: A}, {type: B}]", false},
		{"podConditions: [{type: A}]", "podConditions: [{type: A, status: 'False'}]", false},
		{"podConditions: [{type: A}]", "causes: [Deleted]", false},
	}
	for _, c := range cases {
		errs := fixture.Decode(&policy.Rules{},
			fmt.Sprintf("failures: [{action: Count, %s}, {action: Ignore, %s}]", c.earlier, c.later)).Validate(nil)
		if got := fieldsOf(errs); got != map[bool]string{true: "failures[1] Forbidden"}[c.shadowed] {
			t.Errorf("{%s} before {%s}: %q", c.earlier, c.later, got)
		}
	}
}

func TestValidatePodFailurePolicy(t *testing.T) {
	spec := fixture.Decode(&corev1.PodSpec{},
		"restartPolicy: Never, initContainers: [{name: setup}], containers: [{name: main}]")
	rule := func(fields string) string { return "[{action: Ignore, " + fields + "}]" }
	onCodes := func(fields string) string { return rule("onExitCodes: {operator: In, " + fields + "}") }
	const one = "{action: Count, onExitCodes: {operator: In, values: [%d]}}"
	for rules, want := range map[string]string{
		"[]": "",
		onCodes("containerName: setup, values: [-1, 2]"): "",
		onCodes("containerName: other, values: [1]"):     "rules[0].onExitCodes.containerName NotSupported",
		onCodes("values: [2, 1]"):                        "rules[0].onExitCodes.values Invalid",
		onCodes("values: [1, 2, 2]"):                     "rules[0].onExitCodes.values[2] Duplicate",
		rule(""):                                         "rules[0] Invalid",
		rule("onExitCodes: {operator: In, values: [1]}, onPodConditions: [{type: A}]"): "rules[0] Invalid",
		rule("onPodConditions: [{type: no good}]"):                                     "rules[0].onPodConditions[0].type Invalid",
		rule("onPodConditions: " + list(20, "{type: T%d}")):                            "",
		rule("onPodConditions: " + list(21, "{type: T%d}")):                            "rules[0].onPodConditions TooMany",
		"[{action: FailIndex, onPodConditions: [{type: A}]}]":                          "rules[0].action Invalid",
		list(20, one): "",
		list(21, one): "rules TooMany",
	} {
		errs := policy.ValidatePodFailurePolicy(fixture.Decode(&batchv1.PodFailurePolicy{}, "rules: "+rules),
			spec, policy.PodFailurePolicyOptions{}, field.NewPath("spec"))
		if diff := cmp.Diff(want, fieldsOf(errs)); diff != "" {
			t.Errorf("%.80s (-want +got):\n%s", rules, diff)
		}
	}

	perIndex := policy.PodFailurePolicyOptions{PerIndex: true}
	failIndex := fixture.Decode(&batchv1.PodFailurePolicy{},
		"rules: [{action: FailIndex, onExitCodes: {containerName: main, operator: In, values: [1]}}]")
	spec.RestartPolicy = corev1.RestartPolicyOnFailure
	got := []string{
		fieldsOf(policy.ValidatePodFailurePolicy(failIndex, spec, perIndex, field.NewPath("policy"))),
		fieldsOf(policy.ValidatePodFailurePolicy(failIndex, nil, perIndex, nil)),
		fieldsOf(policy.ValidatePodFailurePolicy(nil, spec, perIndex, nil)),
	}
	if diff := cmp.Diff([]string{"policy Forbidden", "", ""}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRulesOnSignatures(t *testing.T) {
	for text, valid := range map[string]bool{
		"failures: [{action: Ignore, signatures: [a]}]": true,
		"failures: [{action: Ignore, signatures: [a], " +
			"reasons: [b]}]": true,
		"failures: [{action: Ignore, " +
			"signatures: [builtin/xid-79]}]": false,
		"failures: [{action: Ignore, signatures: ['']}]": false,
		"pending: [{causes: [ImagePull], afterSeconds: 1, signatures: [a, " +
			"b]}, {causes: [ImagePull], afterSeconds: 1, signatures: [a]}]": false,
	} {
		if errs := fixture.Decode(&policy.Rules{}, text).Validate(nil); (len(errs) == 0) != valid {
			t.Errorf("%s: %v", text, errs)
		}
	}
}

func TestARuleOnASignatureIsTimedFromItsFirstMatch(t *testing.T) {
	catalog, err := fixture.Decode(&cause.Signatures{},
		"messages: [{name: mirror, messageRegex: mirror, blame: Unknown}]").Compile()
	if err != nil {
		t.Fatal(err)
	}
	e := fixture.Evaluator("pending: [{causes: [ImagePull], signatures: [mirror], afterSeconds: 60}]").WithEvidence(
		cause.Gather(cause.Sources{Catalog: catalog}))
	job, pods := fixture.Job("", ""), fixture.Pods("p waiting=ErrImagePull:mirror")
	memory := e.Observe(policy.Memory{}, job, fixture.Pods("p waiting=ErrImagePull:odd"), fixture.In(-100))
	e = e.With(e.Observe(memory, job, pods, fixture.Now))
	if v := e.Pod(job, pods[0], fixture.Now); !v.RecheckAt.Equal(fixture.In(60)) {
		t.Error(v.Message())
	}
	if v := e.Pod(job, pods[0], fixture.In(60)); len(v.Conditions) != 1 ||
		!strings.Contains(v.Conditions[0].Message, "(signature mirror)") {
		t.Error(v.Conditions)
	}
}

func TestAFailureRuleMayHaveBothCausesAndSymptoms(t *testing.T) {
	rules := fixture.Decode(&policy.Rules{}, "failures: [{action: Ignore, causes: [ExitCode], symptoms: [PeerLost]}]")
	if _, err := policy.New(*rules); err != nil {
		t.Error(err)
	}
}
