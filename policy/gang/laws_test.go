package gang_test

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

var draws = flag.Int("draws", 300, "how often each kind of fault is played to see what it is charged")

// TestLaws plays each law on its own, so that a failure names the law and shrinks to a story that breaks it.
func TestLaws(t *testing.T) {
	for _, law := range []string{
		keepsItsBudgets, chargesNoGuilty, finishesItsWork, blamesOnlyFaulty, provesItsBlame,
		sparesOtherRoles, runsOneAttempt, endsEveryWait, stopsWhenAsked, storesNoLog,
	} {
		t.Run(law, rapid.MakeCheck(func(t *rapid.T) {
			if how := playScenario(scenarios().Draw(t, "scenario")).broken[law]; how != "" {
				t.Fatal(how)
			}
		}))
	}
}

func TestLookingLaterNeverSucceedsOrBlamesAHealthyNode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := scenarios().Draw(t, "scenario")
		s.awayFor = rapid.SampledFrom([]int{9, 13, 30, 60, 310, 330, 400, 700}).Draw(t, "away for")
		broken := playScenario(s).broken
		if how := broken[finishesItsWork] + broken[blamesOnlyFaulty]; how != "" {
			t.Fatal(how)
		}
	})
}

func TestRenamingThePodsChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := scenarios().Draw(t, "scenario")
		renamed := s
		renamed.isRenamed = true
		if diff := cmp.Diff(playScenario(s).results, playScenario(renamed).results); diff != "" {
			t.Fatal(diff)
		}
	})
}

// TestEachFaultIsChargedToTheRightSide draws evenly, which rapid does not, so that each share means what it says.
func TestEachFaultIsChargedToTheRightSide(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes half a minute")
	}
	// The only proof of these faults is an Event, and one play in ten loses its Events.
	floors := map[string]float64{"a failed GPU": 0.85, "a failed GPU, and the Pod is gone": 0.85}
	for i := range faults {
		kind := &faults[i]
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			random, right := rand.New(rand.NewPCG(1, uint64(i))), 0
			for range *draws {
				o := playScenario(drawScenario(random.IntN, kind))
				if len(o.broken) > 0 {
					t.Fatalf("%+v breaks %v", o.scenario, o.broken)
				}
				if o.results[0].Cost == kind.cost {
					right++
				}
			}
			t.Logf("%d of %d", right, *draws)
			floor, isLower := floors[kind.name]
			if !isLower {
				floor = 0.99
			}
			if float64(right) < floor*float64(*draws) {
				t.Errorf("only %d of %d restarts were charged to the right side", right, *draws)
			}
		})
	}
}
