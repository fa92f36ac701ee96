package policy_test

import (
	"strings"
	"testing"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"pgregory.net/rapid"
)

// A rule that Validate calls shadowed must really never match. Each pair of rules is alike but for
// one or two matchers, and meets Pods that tell every two values of a matcher apart.
func TestShadowingIsSound(t *testing.T) {
	shared := [][]string{
		{"", "blame: [Workload]", "blame: [Unknown]", "blame: [Workload, Unknown]", "blame: [Workload, Unknown, Infrastructure]"},
		{"", "containers: [main]", "containers: [proxy]", "containers: [main, proxy]"},
		{"", "messageRegex: x", "messageRegex: z"},
	}
	t.Run("failures", func(t *testing.T) {
		pods := combinations(
			[]string{"exit=1:x", "exit=2:z", "exit=137:x", "ended=137:OOMKilled:x", "lost", "ended=1:Other:z"},
			[]string{"", "in=proxy exit=1:x", "in=proxy ended=137:OOMKilled:z", "in=proxy at=-2000 ended=137:OOMKilled:x"},
			[]string{"", "true=A:R", "true=A:S", "false=A:R", "true=B:R", "at=-2500 preempted"})
		checkShadowing(t, "failures", "action: Count", policy.FailureRules, pods, append([][]string{
			{"", "causes: [ExitCode]", "causes: [OutOfMemory]", "causes: [ExitCode, OutOfMemory]"},
			{"", "reasons: [Error]", "reasons: [OOMKilled]", "reasons: [Error, OOMKilled]"},
			{"", "exitCodes: {operator: In, values: [1]}", "exitCodes: {operator: In, values: [1, 137]}",
				"exitCodes: {operator: NotIn, values: [1]}", "exitCodes: {operator: NotIn, values: [1, 2]}"},
			{"", "podConditions: [{type: A}]", "podConditions: [{type: A, reason: R}]",
				"podConditions: [{type: A, status: 'False'}]", "podConditions: [{type: A}, {type: B}]"},
		}, shared...))
	})
	t.Run("pending", func(t *testing.T) {
		pods := combinations([]string{"", "in=proxy"}, []string{
			"waiting=ErrImagePull:x", "waiting=ErrImagePull:z_manifest_unknown",
			"waiting=ImageInspectError:x_manifest_unknown", "waiting=RegistryUnavailable:z",
			"waiting=CreateContainerConfigError:x", "waiting=CreateContainerConfigError:z_secret_a_not_found",
		})
		checkShadowing(t, "pending", "afterSeconds: 1", policy.PendingRules, pods, append([][]string{
			{"causes: [ImagePull]", "causes: [ConfigError]", "causes: [ImagePull, ConfigError]"},
			{"", "reasons: [ErrImagePull]", "reasons: [ImageInspectError]", "reasons: [ErrImagePull, ImageInspectError]"},
		}, shared...))
	})
}

// combinations joins one choice from each list, in every way.
func combinations(lists ...[]string) []string {
	all := []string{""}
	for _, list := range lists {
		var longer []string
		for _, start := range all {
			for _, choice := range list {
				longer = append(longer, start+" "+choice)
			}
		}
		all = longer
	}
	return all
}

func checkShadowing(
	t *testing.T, list, required string, source policy.RuleSource, words []string, matchers [][]string,
) {
	pods := fixture.Pods("p" + strings.Join(words, "; p"))
	rapid.Check(t, func(t *rapid.T) {
		varied := rapid.IntRange(0, len(matchers)-1).Draw(t, "varied")
		base := required
		for i, choices := range matchers {
			if choice := rapid.SampledFrom(choices).Draw(t, "matcher"); i != varied &&
				choice != "" && (choices[0] != "" || rapid.IntRange(0, 3).Draw(t, "use") == 3) {
				base += ", " + choice
			}
		}
		for _, first := range matchers[varied] {
			for _, second := range matchers[varied] {
				earlier, later := "{"+base+", "+first+"}", "{"+base+", "+second+"}"
				errs := fixture.Decode(&policy.Rules{}, list+": ["+earlier+", "+later+"]").Validate(nil)
				if len(errs) != 1 || errs[0].Type != field.ErrorTypeForbidden {
					continue
				}
				byEarlier, byLater := fixture.Evaluator(list+": ["+earlier+"]"), fixture.Evaluator(list+": ["+later+"]")
				for i, pod := range pods {
					if byLater.Pod(nil, pod, fixture.Now).Rule.Source == source &&
						byEarlier.Pod(nil, pod, fixture.Now).Rule.Source != source {
						t.Fatalf("%s does not shadow %s, which alone matches %q", earlier, later, words[i])
					}
				}
			}
		}
	})
}

func TestPendingShadowing(t *testing.T) {
	for pair, shadowed := range map[[2]string]bool{
		{"reasons: [A, B]", "reasons: [A]"}:    true,
		{"reasons: [A]", "reasons: [B]"}:       false,
		{"messageRegex: x", "messageRegex: x"}: true,
		{"messageRegex: x", ""}:                false,
		{"", "messageRegex: x, reasons: [A]"}:  true,
	} {
		const rule = "{causes: [ImagePull], afterSeconds: 1, "
		if errs := fixture.Decode(&policy.Rules{},
			"pending: ["+rule+pair[0]+"}, "+rule+pair[1]+"}]").Validate(nil); (len(errs) > 0) != shadowed {
			t.Errorf("%q: %v", pair, errs)
		}
	}
}
