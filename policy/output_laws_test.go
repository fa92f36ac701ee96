package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/policytest"
)

func TestNoOutputBlamesTheInfrastructure(t *testing.T) {
	phrases := rapid.SampledFrom([]string{
		"NVRM: Xid (PCI:0000:3b:00): 79", "no space left on device",
		"503 Service Unavailable", "The node was low on resource",
	})
	texts := rapid.Map(rapid.SliceOf(rapid.OneOf(policytest.Output(), phrases, rapid.String())),
		func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		s := validScene(t)
		s.sources.Catalog, s.sources.Logs = nil, nil
		before, loud := cause.Gather(s.sources), s.clone()
		for _, log := range before.WantedLogs(loud.pods) {
			podstate.LastRun(log.Pod, log.Container).Message, log.Tail = texts.Draw(t, "message"), texts.Draw(t, "log")
			loud.sources.Logs = append(loud.sources.Logs, log)
		}
		for i, pod := range loud.pods {
			if got, was := cause.Gather(loud.sources).Of(pod), before.Of(s.pods[i]); got.Kind != was.Kind ||
				(got.Blame == cause.Infrastructure) != (was.Blame == cause.Infrastructure) {
				t.Fatalf("%#v\nbecame\n%#v", was, got)
			}
		}
	})
}

func TestOnlyTheExcerptOfALogLeavesTheLibrary(t *testing.T) {
	const private, quoted = "PRIVATE", "QUOTED"
	quotes := 0
	rapid.Check(t, func(t *rapid.T) {
		s := validScene(t)
		s.sources.Logs = cause.Evidence{}.WantedLogs(s.pods)
		for i := range s.sources.Logs {
			s.sources.Logs[i].Tail = private + " 429\n" + strings.TrimSpace(policytest.Output().Draw(t, "log")) +
				" " + quoted + "\n" + private
		}
		e := s.evaluator(t)
		a := s.ask(e, fixture.Now)
		shown := fmt.Sprintf("%#v", a)
		stored, _ := e.Observe(policy.Memory{}, s.job, s.pods, fixture.Now).MarshalText()
		for _, v := range a.pods {
			stored = fmt.Append(stored, v.Cause.Message, v.Conditions)
		}
		if strings.Contains(shown+string(stored), private) || strings.Contains(string(stored), quoted) {
			t.Fatal(shown, string(stored))
		}
		quotes += strings.Count(shown, quoted)
	})
	if quotes == 0 {
		t.Error("no log was ever read")
	}
}
