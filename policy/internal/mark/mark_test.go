package mark_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/mark"
)

func TestAMarkReadsBackWhateverItsDetail(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := mark.Mark{
			Kind: "ImagePull", Blame: rapid.SampledFrom([]string{"Workload", "Infrastructure", "Unknown"}).Draw(t, "blame"),
			Scope:     rapid.SampledFrom([]string{"", "Node", "Shared"}).Draw(t, "scope"),
			Container: rapid.SampledFrom([]string{"", "main", "in"}).Draw(t, "container"),
			Rule:      rapid.SampledFrom([]string{"pending[0]", "pending[12] v1.in", "timeouts.startSeconds"}).Draw(t, "rule"),
		}
		detail := rapid.OneOf(rapid.String(),
			rapid.Just(". ImagePull in other (scope Node) lasted 1s, the limit of rule other")).Draw(t, "detail")
		pod := fixture.Pod("p true=PendingTimeout:ImagePull")
		pod.Status.Conditions[0].Message = want.Message(rapid.Int32Range(0, 1).Draw(t, "exit code"), time.Minute, detail)
		if got, _, marked := mark.On(pod); !marked || got != want {
			t.Fatalf("%q reads as %+v", pod.Status.Conditions[0].Message, got)
		}
	})
}

func TestWording(t *testing.T) {
	got := mark.Mark{Kind: "CrashLoop", Blame: "Workload", Container: "setup", Rule: "pending[0]"}.Message(2,
		time.Minute, "")
	if want := "Blame: Workload. CrashLoop in setup (exit 2) lasted 1m0s, the limit of rule pending[0]"; got != want {
		t.Errorf("%q, want %q", got, want)
	}
	if m, _, _ := mark.On(fixture.Pod("p true=PendingTimeout:ImagePull:Someone_else's_words.")); m != (mark.Mark{
		Kind: "ImagePull",
	}) {
		t.Errorf("%+v", m)
	}
}
