package lives_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/testtools/lives"
	"github.com/jobverdict/jobverdict/examples/slim"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

func ExampleScenarios() {
	scenarios, err := lives.Scenarios()
	fmt.Println(scenarios["oom"].What, scenarios["oom"].Fault, err)
	// Output: The program outgrows its 48Mi limit. Workload <nil>
}

// TestRecordings holds the library's answers against what a real node did in every scenario.
func TestRecordings(t *testing.T) {
	scenarios, err := lives.Scenarios()
	must(t, err)
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Log(scenario.What)
			scenes := replay(t, name)
			if scenario.Gang != nil {
				checkGang(t, scenario.Gang, scenes)
				return
			}
			if len(scenario.Want)+len(scenario.WithEvidence) == 0 {
				t.Fatal("the scenario expects nothing")
			}
			if scenario.Pod == nil {
				checkRollouts(t, scenario.Want, scenes)
				return
			}
			for _, want := range scenario.Want {
				expect(t, want, answers(t, before(t, scenes, want["before"])))
			}
			for _, want := range scenario.WithEvidence {
				expect(t, want, answersWithEvidence(t, before(t, scenes, want["before"])))
			}
			checkCauses(t, scenario.Fault, !scenario.KeepsCauseOnlyWithEvidence, scenes, func(s scene) cause.Cause {
				return cause.Of(s.pods[0])
			})
			checkCauses(t, scenario.Fault, true, scenes, func(s scene) cause.Cause { return s.evidence().Of(s.pods[0]) })
			checkAfterDeletion(t, scenes)
		})
	}
}

func expect(t *testing.T, want lives.Answers, got map[string]string) {
	t.Helper()
	for key, expression := range want {
		if value, known := got[key]; key != "before" &&
			(!known || !regexp.MustCompile(`(?s)^(`+expression+`)$`).MatchString(value)) {
			t.Errorf("%s is %q, want %q", key, value, expression)
		}
	}
}

// answers are about the first Pod and the Job in the last scene.
func answers(t *testing.T, scenes []scene) map[string]string {
	s := scenes[len(scenes)-1]
	job, err := policy.EvaluateJob(s.jobs[0], s.pods, s.now)
	must(t, err)
	pod := policy.EvaluatePod(s.jobs[0], s.pods[0], s.now)
	return map[string]string{
		"cause": string(pod.Cause.Kind), "blame": string(pod.Cause.Blame),
		"container": pod.Cause.Container, "action": string(pod.Action),
		"job": string(job.Outcome), "reason": job.Reason, "pods": fmt.Sprint(len(s.pods)),
	}
}

// answersWithEvidence keeps a Memory through the scenes, as a controller would. The answer "limit" is the time
// that the recommended rules allow the Pod, and "timeouts" is its action an hour later if every timeout is a minute.
func answersWithEvidence(t *testing.T, scenes []scene) map[string]string {
	rules := policy.RecommendedRules()
	recommended, err := policy.New(rules)
	must(t, err)
	minute := ptr.To[int32](60)
	timeouts, err := policy.New(policy.Rules{
		Timeouts: &policy.Timeouts{StartSeconds: minute, DoomedSeconds: minute, TerminatingSeconds: minute},
	})
	must(t, err)
	var memory policy.Memory
	for _, s := range scenes {
		if len(s.jobs) > 0 {
			memory = recommended.WithEvidence(s.evidence()).Observe(memory, s.jobs[0], s.pods, s.now)
		}
	}
	s := scenes[len(scenes)-1]
	evidence, job := s.evidence(), s.jobs[0]
	refused := evidence.OfJob(job)
	got := map[string]string{
		"jobCause": string(refused.Kind), "jobBlame": string(refused.Blame), "jobMessage": refused.Message, "limit": "",
	}
	if pod, c := evidence.First(s.pods); pod != nil {
		got["first"], got["firstCause"] = pod.Name, string(c.Kind)
	}
	if len(s.pods) > 0 {
		v := recommended.WithEvidence(evidence).With(memory).Pod(job, s.pods[0], s.now)
		got["cause"], got["blame"], got["container"] = string(v.Cause.Kind), string(v.Cause.Blame), v.Cause.Container
		got["reason"], got["message"], got["symptom"], got["excerpt"] = v.Cause.Reason,
			v.Cause.Message, string(v.Cause.Symptom), v.Cause.Excerpt
		got["timeouts"] = string(timeouts.WithEvidence(evidence).Pod(job, s.pods[0], s.now.Add(time.Hour)).Action)
		if v.Rule.Source == policy.PendingRules {
			got["limit"] = fmt.Sprintf("%dm", rules.Pending[v.Rule.Index].AfterSeconds/60)
		}
	}
	return got
}

// checkCauses wants the wrong side never blamed, not even for a moment, and a failed Pod to keep its cause if it must.
func checkCauses(t *testing.T, fault string, mustKeep bool, scenes []scene, causeIn func(scene) cause.Cause) {
	var failedWith cause.Cause
	for _, s := range scenes {
		if len(s.pods) == 0 || s.pods[0].Status.StartTime == nil { // A Pod that has only just been bound is NodeSilent.
			continue
		}
		c := causeIn(s)
		if fault != "Either" && c.Kind != "" && c.Blame != cause.Unknown && string(c.Blame) != fault {
			t.Fatalf("at %s, %s blames %s, but the fault is %s's", s.now, c, c.Blame, fault)
		}
		if failedWith.Kind == "" && s.pods[0].Status.Phase == corev1.PodFailed {
			failedWith = c
		}
		if mustKeep && failedWith.Kind != "" && (c.Kind != failedWith.Kind || c.Blame != failedWith.Blame) {
			t.Fatalf("at %s, the cause changes from %s to %s", s.now, failedWith, c)
		}
	}
}

// checkAfterDeletion holds the prediction for a marked Pod against what the kubelet then made of it.
func checkAfterDeletion(t *testing.T, scenes []scene) {
	e, err := policy.New(policy.Rules{Pending: []policy.PendingRule{
		{Causes: []cause.Kind{
			cause.ImagePull, cause.InvalidImageName, cause.ConfigError, cause.SandboxNotReady,
		}, AfterSeconds: 1, Condition: condition.ConfigIssue},
	}})
	must(t, err)
	last := scenes[len(scenes)-1]
	for _, s := range scenes {
		if len(s.pods) > 0 && s.pods[0].DeletionTimestamp == nil && condition.PodHas(s.pods[0], condition.PendingTimeout) {
			predicted := e.WithEvidence(s.evidence()).Pod(s.jobs[0], s.pods[0], s.now).AfterDeletion
			if actual := policy.EvaluatePod(last.jobs[0], last.pods[0], last.now).Action; predicted != actual {
				t.Fatalf("AfterDeletion is %q, but it came to %s", predicted, actual)
			}
		}
	}
}

// The commands and the controllers keep only a part of each object.
func TestSlimmedEvidenceGivesTheSameCause(t *testing.T) {
	scenarios, err := lives.Scenarios()
	must(t, err)
	for name := range scenarios {
		whole := replay(t, name)
		for i, s := range replay(t, name) {
			for _, pod := range s.pods {
				slim.Object(pod)
			}
			for _, node := range s.nodes {
				slim.Object(node)
			}
			for _, event := range s.events {
				slim.Object(event)
			}
			for j, pod := range s.pods {
				if got, want := s.evidence().Of(pod), whole[i].evidence().Of(whole[i].pods[j]); got != want {
					t.Fatalf("%s at %s: %+v, want %+v", name, s.now, got, want)
				}
			}
		}
	}
}

func TestTheReadmeShowsWhatThePluginPrintedOnARealNode(t *testing.T) {
	readme, err := os.ReadFile("../../../../README.md")
	must(t, err)
	recording, err := lives.Load("testdata/output-in-the-logs.json.gz")
	must(t, err)
	shown := regexp.MustCompile("(?s)```text\r?\n(.*?)```").FindSubmatch(readme)[1]
	if words := strings.Join(strings.Fields(string(shown)),
		" "); !strings.Contains(strings.Join(strings.Fields(recording.Printed), " "), words) {
		t.Errorf("the README shows:\n%s\nThe plugin printed:\n%s", shown, recording.Printed)
	}
}
