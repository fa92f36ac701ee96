package memory_test

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/backoff"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/indexset"
)

func ExampleMemory_Text() {
	text, _ := memory.Seal("job-uid", memory.State{Totals: memory.Totals{memory.Ignored: 3}}).Text()
	fmt.Println(string(text))
	// Output: v1:{"job":"job-uid","ignored":3}
}

// Stored Memories hold these hashes, so they may never change. The first is FNV-1a's published value for "a".
func TestKeys(t *testing.T) {
	for got, want := range map[memory.Key]memory.Key{
		memory.PodKey(fixture.Pod("a")):                            0xaf63dc4c8601ec8c,
		memory.PodKey(fixture.Pod("a uid=")):                       memory.PodKey(fixture.Pod("b uid=ns/a")),
		memory.StallKey(fixture.Pod("a"), cause.ImagePull, "main"): memory.PodKey(fixture.Pod("b uid=a/ImagePull/main")),
	} {
		if got != want {
			t.Errorf("%#x, want %#x", got, want)
		}
	}
}

func TestParse(t *testing.T) {
	for text, wantErr := range map[string]bool{
		"": false, "v1:{}": false, `v1:{"addedLater":1}`: false, "v2:anything": false, "v99": false,
		"hello": true, "2:{}": true, "v:{}": true, "v1:": true, `v1:{"job":`: true,
		`v1:{"ended":"AAAA"}`: true, `v1:{"stalls":"AAAA"}`: true,
		`v1:{"ended":"AAAAAAAAAAM="}`: true, `v1:{"ignored":-1}`: true,
		`v1:{"streak":-1}`: true, `v1:{"failedIndexes":"2,1"}`: true,
		`v1:{"blameEnds":"AAAA"}`: true, `v1:{"givenUp":[{"result":3}]}`: true,
		`v1:{"givenUp":[{"index":-1}]}`: true, `v1:{"givenUp":[{"index":2147483647}]}`: true,
	} {
		if m, err := memory.Parse(text); (err != nil) != wantErr || !reflect.DeepEqual(m, memory.Memory{}) {
			t.Errorf("%q reads as %+v, %v", text, m, err)
		}
	}
}

func TestTextKeepsEverything(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		moment := time.Unix(rapid.Int64Range(-1e11, 1e12).Draw(t, "seconds"),
			rapid.Int64Range(0, 1e9-1).Draw(t, "nanoseconds"))
		count := rapid.Int64Min(0)
		s := memory.State{
			Streak:           backoff.Streak{Failures: rapid.Int32Min(0).Draw(t, "streak"), Last: moment},
			Totals:           memory.Totals{count.Draw(t, "succeeded"), count.Draw(t, "failed"), count.Draw(t, "ignored")},
			CompletedIndexes: indexset.Set{{First: 1, Last: 5}}, FailedIndexes: indexset.Set{{First: 7, Last: 7}},
			Outcome: memory.Outcome{Succeeded: rapid.Bool().Draw(t,
				"succeeded"), Reason: "Reason", Message: rapid.String().Draw(t, "message"), At: moment},
			GivenUp: []memory.GivenUp{{Pod: 1<<64 - 1, Result: memory.Ignored}, {
				Pod: 2, FailsIndex: true, Index: 3, FatalReason: "Reason", FatalMessage: "message",
			}},
		}
		blames := []cause.Blame{cause.Workload, cause.Infrastructure, cause.Unknown}
		keys := rapid.SliceOfDistinct(rapid.Uint64Range(0, 50), rapid.ID).Draw(t, "keys")
		for _, key := range keys {
			s.Ended = append(s.Ended, memory.NewEnded(memory.Key(key<<3|3), memory.Result(key%3)))
			history, _ := new(memory.State).History(memory.Key(key<<3), moment, blames[(key+1)%3])
			history.SetBlame(blames[(key+2)%3], "", moment.Add(time.Minute))
			history.SetBlame(blames[key%3], "", moment.Add(time.Hour))
			s.Keep(&history)
		}
		sealed := memory.Seal("job", s)
		text, err := sealed.Text()
		parsed, parseErr := memory.Parse(string(text))
		if err != nil || parseErr != nil || !reflect.DeepEqual(parsed, sealed) ||
			!reflect.DeepEqual(parsed.Of("other"), memory.State{}) {
			t.Fatalf("%s: %v, %v", text, err, parseErr)
		}
		state := parsed.Of(parsed.Job())
		for _, key := range keys {
			result, ended := state.Result(memory.Key(key<<3 | 3))
			history, stalled := state.History(memory.Key(key<<3), time.Time{}, cause.Unknown)
			since, blame := history.Since, history.Blame
			if !history.HeldSince([]cause.Blame{blame}).Equal(moment.Add(time.Hour)) || !history.HeldSince([]cause.Blame{
				blame, blames[(key+2)%3],
			}).Equal(moment.Add(time.Minute)) || !history.HeldSince(nil).Equal(moment) {
				t.Fatalf("key %d: %+v", key, history)
			}
			if !ended || !stalled || result != memory.Result(key%3) || !since.Equal(moment) || blame != blames[key%3] {
				t.Fatalf("key %d: %v, %v, %v", key, result, since, blame)
			}
			_, ended = state.Result(memory.Key(key<<3 | 4))
			_, stalled = state.History(memory.Key(key<<3|4), moment, cause.Unknown)
			if ended || stalled {
				t.Fatalf("the key after %d was seen", key)
			}
		}
	})
}

func TestTrimDropsThePodsThatWereHeldBackOrAreGone(t *testing.T) {
	kept := memory.State{Totals: memory.Totals{memory.Failed: 2}}
	full := kept
	full.HeldBack = []memory.Key{8, 16}
	full.Gone = []memory.Gone{{Pod: memory.NewEnded(24, memory.Failed), Since: fixture.Now.Unix()}}
	want, _ := memory.Seal("job", kept).Text()
	trimmed, fits := memory.Seal("job", full).Trim(len(want))
	if got, _ := trimmed.Text(); !fits || string(got) != string(want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnIgnoredPodThatIsGoneIsAResultThatCanBeStored(t *testing.T) {
	gone := []memory.Gone{{Pod: memory.NewEnded(24, memory.Ignored), Since: fixture.Now.Unix()}}
	text, _ := memory.Seal("job", memory.State{Gone: gone}).Text()
	parsed, err := memory.Parse(string(text))
	if own, other := parsed.Of("job"), parsed.Of("other"); err != nil || !own.HasResults() || other.HasResults() {
		t.Errorf("%s reads as %+v, %v", text, parsed, err)
	}
}
