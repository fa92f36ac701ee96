package diagnose_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// rulesOf expands rules between semicolons, such as "FailJob In 1,2 main" and "Ignore on DisruptionTarget,Ready".
func rulesOf(descriptions string) (rules string) {
	for description := range strings.SplitSeq(descriptions, ";") {
		w := append(strings.Fields(description), "null")
		if w[1] == "on" {
			rules += "{action: " + w[0] + ", onPodConditions: [{type: " +
				strings.NewReplacer(",", "}, {type: ", "=", ", status: 'False'").Replace(w[2]) + "}]},"
		} else {
			rules += "{action: " + w[0] + ", onExitCodes: {operator: " +
				w[1] + ", values: [" + w[2] + "], containerName: " + w[3] + "}},"
		}
	}
	return rules
}

func TestLint(t *testing.T) {
	const never, ignore = " can never match[^\n]*", "; Ignore on DisruptionTarget"
	for rules, want := range map[string]string{
		"FailJob In 42 main" + ignore:                              "",
		"Ignore on DisruptionTarget; FailJob NotIn 40,41,42":       "",
		"FailJob on ConfigIssue; FailIndex In 42":                  "",
		"FailJob on example.com/Ready,GPUFailed,Reader,Scheduled=": "",
		"Ignore In 137" + ignore:                                   "",
		"FailJob In 137; Count on DisruptionTarget":                "",
		"FailJob In 1,2; Ignore In 2,3":                            "",
		"FailJob In 1 main; Ignore In 1":                           "",
		"FailJob In 1 main; Ignore In 1 other":                     "",
		"FailJob NotIn 1; Ignore NotIn 2":                          "",
		"FailJob In 1; Ignore NotIn 2":                             "",
		"Count on Ready=; FailJob on Ready":                        "",
		"Count on ConfigIssue; FailJob on ConfigIssue,Ready":       "",
		"FailJob In 1,2; Ignore In 2":                              "1]" + never,
		"FailJob In 1; Count In 2 main; Ignore In 1,2 main":        "2]" + never,
		"FailJob NotIn 42; Ignore In 137":                          "1]" + never,
		"FailJob NotIn 1; Count In 1; Ignore NotIn 5":              "2]" + never,
		"Count on DisruptionTarget" + ignore:                       "1]" + never,
		"FailJob NotIn 42" +
			ignore: `0] matches the exit code 143 .* before podFailurePolicy\[1\].*`,
		"Count In 137 main" + ignore:                   "0] matches the exit code 137.*",
		"Ignore In 137,143; FailJob NotIn 42" + ignore: "",
		"Ignore on DisruptionTaget": "0] waits for the " +
			"condition DisruptionTaget.* mean DisruptionTarget.",
		"Ignore on disruptiontarget":        "0].* mean DisruptionTarget.",
		"Ignore on DisruptoinTargets":       "0].* mean DisruptionTarget.",
		"Ignore on DisruptionTarg":          "0].* mean DisruptionTarget.",
		"Ignore on DisruptionTar,ConfigIss": "",
		"Ignore on PreemptionByScheduler":   "0].* mean DisruptionTarget.",
		"FailJob on ConfigIsuse":            "0].* mean ConfigIssue.",
		"FailJob on CinfigIssue":            "0].* mean ConfigIssue.",
		"FailJob on CnofigIsuse":            "",
		"FailJob on OOMKilled":              "0].*code 137.",
	} {
		job := fixture.Job("podFailurePolicy: {rules: ["+rulesOf(rules)+
			"]}, template: {spec: {containers: [{name: main}, {name: other}]}}", "")
		if got := strings.TrimPrefix(strings.Join(diagnose.Lint(job), "\n"),
			"podFailurePolicy["); !regexp.MustCompile("^" + want + "$").MatchString(got) {
			t.Errorf("%s: %s", rules, got)
		}
	}
	if got := diagnose.Lint(fixture.Job("podFailurePolicy: {rules: ["+rulesOf("FailJob In 1 main; Ignore In 1")+
		"]}, template: {spec: {initContainers: [{name: a}], containers: [{name: main}, {name: b}]}}", "")); got != nil {
		t.Errorf("with an init container: %q", got)
	}
	if got := diagnose.Lint(fixture.Job("podFailurePolicy: {rules: ["+rulesOf("FailJob In 1 main; Ignore In 1")+"]}",
		"")); len(got) != 1 ||
		diagnose.Lint(nil) != nil {
		t.Errorf("with only one container: %q", got)
	}
}
