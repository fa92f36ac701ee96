package index_test

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/index"
)

func TestTheLastEventOfANodeBetweenTwoTimes(t *testing.T) {
	events := fixture.Events("Rebooted node first=-90 at=-10 | a; Rebooted " +
		"node at=-50 | b; Rebooted node at=-70 | c; Rebooted node first=-99 at=-30 | d")
	for range 2 {
		x := index.New(index.Sources{Events: events})
		for to, want := range map[int]string{-5: "a", -20: "d", -40: "b", -60: "c", -80: "a", -95: "d"} {
			if got := x.NodeEvent("node", "Rebooted", fixture.In(to-15), fixture.In(to)); got == nil || got.Message != want {
				t.Errorf("up to %d: %v, want %s", to, got, want)
			}
		}
		slices.Reverse(events)
	}
}

// Anyone who may write an Event can give a Pod's UID another name or kind. That must not hide the Pod.
func TestAPodIsFoundByItsNameInAnyOrder(t *testing.T) {
	for _, forge := range []func(kind, name *string){func(kind, _ *string) {
		*kind = "Job"
	}, func(_, name *string) { *name = "other" }} {
		events := fixture.Events("Forged; Started")
		forge(&events[0].InvolvedObject.Kind, &events[0].InvolvedObject.Name)
		if got := index.New(index.Sources{Events: events}).EventsOfPodNamed(types.NamespacedName{
			Namespace: "ns", Name: "p",
		}); len(got) != 2 {
			t.Errorf("after %+v: %v", events[0].InvolvedObject, got)
		}
	}
}
