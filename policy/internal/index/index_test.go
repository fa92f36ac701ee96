package index_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/index"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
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

func TestAnEvictionWithoutAUIDIsFoundByThePodsName(t *testing.T) {
	for description, want := range map[string]int{
		"TaintManagerEviction nouid at=-10":          1,
		"TaintManagerEviction nouid at=-60":          1,
		"TaintManagerEviction nouid at=-61":          0,
		"TaintManagerEviction at=-10":                0,
		"TaintManagerEviction nouid kind=Job at=-10": 0,
		"Killing nouid at=-10":                       0,
	} {
		x := index.New(index.Sources{Events: fixture.Events(description)})
		if got := len(x.Naming("ns", "p", fixture.In(-60))); got != want {
			t.Errorf("%s: %d Events name the Pod that was created at -60, want %d", description, got, want)
		}
	}
}

func TestTheLongerLogOfARunCountsInAnyOrder(t *testing.T) {
	pod := fixture.Pod("p exit=1")
	logs := []index.Log{{Pod: pod, Container: "main", Tail: "one\ntwo\n"}, {Pod: pod, Container: "main", Tail: "two\n"}}
	for range 2 {
		got := index.New(index.Sources{Logs: logs}).Log(pod, "main", pod.Status.ContainerStatuses[0].State.Terminated)
		if got.Tail != "one\ntwo\n" {
			t.Errorf("got the log %q, want the longer one", got.Tail)
		}
		slices.Reverse(logs)
	}
}

func TestEachSiblingIsOfferedOnceForEachOfItsStarts(t *testing.T) {
	pods := fixture.Pods("a at=-30 running; a at=-30 running; b at=-30 running; b at=-20 running")
	x := index.New(index.Sources{Pods: pods})
	var offered []*corev1.Pod
	x.StartedSibling(fixture.Pod("p"), fixture.In(-60), fixture.Now, func(pod *corev1.Pod) bool {
		offered = append(offered, pod)
		return false
	})
	if diff := cmp.Diff([]string{"a", "b", "b"}, fixture.Names(offered...)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTheEventsOfOneFaultMakeOneSignal(t *testing.T) {
	for events, want := range map[string]int{"Xid | Xid 79; Xid at=-5 | Xid 79": 1, "Xid | Xid 79; Xid | Xid 48": 2} {
		if got := index.New(index.Sources{Events: fixture.Events(events)}).PodSignals(fixture.Pod("p")); len(got) != want {
			t.Errorf("%s: got %d signals, want %d", events, len(got), want)
		}
	}
}

func TestAnIndexHasOnlyTheSignaturesThatItWasGiven(t *testing.T) {
	x := index.New(index.Sources{Catalog: signal.Catalog{Nodes: []signal.Node{{EventReason: "FanFailed"}}}})
	if got, none := x.NodeSignatures(), (index.Index{}).NodeSignatures(); len(got) != 1 || none != nil {
		t.Errorf("got %v, and %v from the zero Index", got, none)
	}
}
