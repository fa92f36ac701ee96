package cause_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

func TestEachOwnerGetsALogBeforeAnyGetsMore(t *testing.T) {
	var got []string
	for _, log := range (cause.Evidence{}).WantedLogs(fixture.Pods("a at=1 exit; b at=2 exit; c at=3 exit owner=other")) {
		got = append(got, log.Pod.Name)
	}
	if diff := cmp.Diff([]string{"a", "c", "b"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestALogThatWasNotFetchedProvesNothing(t *testing.T) {
	const lostPeer = "RuntimeError: gloo: Connection closed by peer"
	for name, c := range map[string]struct {
		pods string
		logs []string
		want string
	}{
		"two are unread":               {"a exit; b exit; c exit", []string{lostPeer}, "b Unknown"},
		"the last one shows its error": {"a exit; b exit; c exit", []string{lostPeer, lostPeer, "KeyError: 1"}, "c Workload"},
		"the clocks prove the order":   {"a at=0 exit; b at=-6 exit", []string{lostPeer}, "b Workload"},
		"they do not":                  {"a at=0 exit; b at=-5 exit", []string{lostPeer}, "b Unknown"},
	} {
		pods, sources := fixture.Pods(c.pods), cause.Sources{}
		for i, tail := range c.logs {
			sources.Logs = append(sources.Logs, cause.Log{Pod: pods[i], Container: "main", Tail: tail})
		}
		if first, why := cause.Gather(sources).First(pods); fmt.Sprint(first.Name, " ", why.Blame) != c.want {
			t.Errorf("%s: %s %s, want %s", name, first.Name, why.Blame, c.want)
		}
	}
}
