package gang_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy/gang"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

var report = flag.Bool("report", false, "print how often each fault was charged to the right side")

// fault is what ends an attempt. Its steps happen to the victim V, so many seconds after the fault.
// Its peers exit 1 a few seconds after peersFailAt, unless that is negative.
type fault struct {
	name        string
	cost        cost
	peersFailAt int
	steps       []timed
}

type cost string

const counted, free, nothing cost = "counted", "free", "nothing"

func costOf(before, after gang.State) cost {
	switch {
	case after.Counted > before.Counted:
		return counted
	case after.Free > before.Free:
		return free
	}
	return nothing
}

type timed struct {
	after int
	step  string
}

const pressure = "The_node_was_low_on_resource:_memory."

var faults = []fault{
	{"none", nothing, -1, nil},
	{"a suspension", nothing, 9999, []timed{{0, "suspend"}}},
	{"an edit", nothing, 9999, []timed{{0, "edit V"}}},
	{"a bug", counted, 0, []timed{{0, "V exit=3"}}},
	{"a bug, then a drain", counted, 0, []timed{{0, "V exit=3"}, {20, "V " + drained}, {21, "-V"}}},
	{"an OOM kill", counted, 0, []timed{{0, "V oom"}}},
	{"a forced delete", counted, 0, []timed{{0, "-V"}}},
	{"a preemption", free, 0, []timed{{0, "V preempted"}, {0, "event Preempted of=V"}, {10, "V exit=143"}, {12, "-V"}}},
	{"a drain answered with 0", free, 10, []timed{{0, "V " + drained}, {10, "V succeeded"}, {12, "-V"}}},
	{"an eviction", free, 0, []timed{{0, "event Evicted of=V | The node was low on resource: memory."}, {25, "V exit=137 reason=Evicted:" + pressure}}},
	{"a shutdown", free, 0, []timed{{25, "V succeeded reason=Terminated"}}},
	{"a lost node", free, 0, []timed{{45, "node name=V silent"}, {345, "V deleted true=DisruptionTarget:DeletionByTaintManager"}}},
	{"a deleted Node", free, 0, []timed{{30, "-node V"}, {90, "-V"}}},
	{"a reboot", free, 0, []timed{{35, "V ended=255:Unknown"}}},
	{"a failed GPU", free, 2, []timed{{2, "V exit"}, {15, "event XIDError node=V | XID=79"}}},
	{"a hang on a GPU", free, 600, []timed{{0, "V device=d:Unhealthy"}}},
	{"a registry's outage", free, 300, []timed{{-1, "V " + outage + " phase=Pending"}}},
}

// floors has the kinds of fault that are charged to the right side less than 99% of the time, because their only proof can be lost.
var floors = map[string]float64{"a failed GPU": 0.85}

// simulation plays one gang to its end, under an operator that crashes at any step and may stay away for a while.
type simulation struct {
	world
	t   *rapid.T
	now int
	// due are the steps to come, in the order of their seconds.
	due   []timed
	fault *fault
	// attempt is the one whose Pods exist, and created whether all of them have been created.
	attempt int32
	created bool
	// hasLeader means that the first Pod leads, and that the others never finish.
	hasLeader bool
}

func (s *simulation) schedule(after int, step string) {
	s.due = append(s.due, timed{s.now + after, step})
	slices.SortStableFunc(s.due, func(a, b timed) int { return a.after - b.after })
}

// create makes some of the missing Pods. Once it has made the last, it draws what happens to this attempt.
func (s *simulation) create(most int) {
	name := func(i int) string { return fmt.Sprint("a", s.attempt, "p", i) }
	if s.hasLeader {
		s.do(s.now, "leaders "+name(0))
	}
	for range min(most, s.in.Size-len(s.in.Pods)) {
		s.do(s.now, "node ready name="+name(len(s.in.Pods)))
		s.do(s.now, "+"+name(len(s.in.Pods))+" holds=nvidia.com/gpu:1 running")
	}
	if s.created || len(s.in.Pods) < s.in.Size {
		return
	}
	s.created, s.fault = true, &faults[rapid.Uint16().Draw(s.t, "fault")%uint16(len(faults))]
	victim, begins := rapid.IntRange(0, s.in.Size-1).Draw(s.t, "victim"), rapid.IntRange(200, 900).Draw(s.t, "begins")
	for _, step := range s.fault.steps {
		if step.after < 0 {
			s.do(s.now, strings.ReplaceAll(step.step, "V", name(victim)))
		} else if !strings.HasPrefix(step.step, "event") || rapid.IntRange(0, 9).Draw(s.t, "the Event is kept") < 9 {
			s.schedule(begins+step.after, strings.ReplaceAll(step.step, "V", name(victim)))
		}
	}
	for i := range s.in.Size {
		after := begins + rapid.IntRange(1, 20).Draw(s.t, "lag")
		skew := rapid.IntRange(-4, 4).Draw(s.t, "skew")
		if s.fault.peersFailAt < 0 && (i == 0 || !s.hasLeader) {
			s.schedule(after, name(i)+" succeeded")
		} else if s.fault.peersFailAt >= 0 && i != victim {
			after += s.fault.peersFailAt
			s.schedule(after, fmt.Sprint(name(i), " at=", s.now+after+skew, " exit"))
		}
	}
}

// sleep goes on to the next change or to RecheckAt, or further if the operator is away.
func (s *simulation) sleep(v gang.Verdict, hasActed bool) {
	next := -1
	switch recheck := int(v.RecheckAt.Sub(fixture.Now) / time.Second); {
	case hasActed:
		next = s.now + 1
	case len(s.due) > 0 && (v.RecheckAt.IsZero() || s.due[0].after < recheck):
		next = s.due[0].after
	case !v.RecheckAt.IsZero():
		next = recheck
	}
	if next <= s.now {
		s.t.Fatalf("nothing will wake the operator after %+v", v)
	}
	s.now = next
	if rapid.IntRange(0, 39).Draw(s.t, "away") == 20 {
		s.now += rapid.IntRange(1, 180).Draw(s.t, "for")
	}
	for ; len(s.due) > 0 && s.due[0].after <= s.now; s.due = s.due[1:] {
		s.do(s.due[0].after, s.due[0].step)
	}
}

// run returns once the gang has ended. It reports each restart with its cost.
func (s *simulation) run(charged func(*fault, cost)) {
	var before gang.State
	for range 1000 {
		stored := s.stored
		if s.attempt != before.Attempt { // The caller passes only the Pods of the present attempt, and deletes the others.
			s.attempt, s.created, s.in.Pods, s.due, s.sources.Events = before.Attempt, false, nil, nil, nil
		}
		v := s.look(s.now)
		crash := rapid.IntRange(0, 11).Draw(s.t, "crash")
		if crash == 5 { // It crashes before it has stored the State.
			s.stored = stored
			s.sleep(v, true)
			continue
		}
		s.check(before, v)
		switch {
		case v.Action == gang.Fail, v.Action == gang.Succeed:
			if again := s.look(s.now + 9999); again.Action != v.Action || again.State.Memory != v.State.Memory {
				s.t.Fatalf("%+v became %+v", v, again)
			}
			return
		case v.Action == gang.Restart && before.Free < s.in.MaxFree:
			charged(s.fault, costOf(before, v.State))
		case v.Action == gang.Suspend && len(s.due) == 0:
			s.schedule(rapid.IntRange(1, 900).Draw(s.t, "suspended for"), "resume")
		case v.Action == gang.Start && crash == 6: // It crashes after one Pod.
			s.create(1)
		case v.Action == gang.Start && crash != 7:
			s.create(s.in.Size)
		}
		before = v.State
		s.sleep(v, v.Action == gang.Start || v.Action == gang.Restart)
	}
	s.t.Fatal("the gang does not end")
}

func (s *simulation) check(before gang.State, v gang.Verdict) {
	after, restarts := v.State, map[bool]int32{true: 1}[v.Action == gang.Restart]
	hasFault := s.created && len(s.fault.steps) > 0
	switch {
	case after.Attempt != before.Attempt+restarts, after.Counted+after.Free > before.Counted+before.Free+restarts,
		after.Counted < before.Counted, after.Free < before.Free:
		s.t.Fatalf("%+v became %+v", before, v)
	case after.Counted > s.in.MaxCounted, after.Free > s.in.MaxFree, v.Action == gang.Fail && after.Counted < s.in.MaxCounted:
		s.t.Fatalf("a budget is passed, or not used: %+v", v)
	case (v.Action == gang.Restart || v.Action == gang.Fail) && !hasFault:
		s.t.Fatalf("an attempt with no fault has ended: %+v", v)
	case v.Action == gang.Start && s.in.Suspended, v.Diagnosis.Summary == "", strings.Contains(v.Diagnosis.Summary, "Pod failed"):
		s.t.Fatalf("it starts while it is suspended, or its words have a gap: %+v", v)
	case v.Action == gang.Succeed && s.hasLeader && len(v.Delete) != s.in.Size-1:
		s.t.Fatalf("the workers are left running: %+v", v)
	case v.Action == gang.Succeed && (hasFault || !s.created || len(s.due) > 0):
		s.t.Fatalf("it succeeds with work undone, after %s", s.fault.name)
	}
}

// TestLaws holds that one attempt costs at most one restart, that both budgets hold, that a gang ends, and that it never succeeds with work undone.
func TestLaws(t *testing.T) {
	e, right, all := fixture.Evaluator("recommended"), map[string]int{}, map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		s := &simulation{t: t, hasLeader: rapid.Bool().Draw(t, "has a leader")}
		s.in = gang.Input{Evaluator: e, Size: rapid.IntRange(2, 6).Draw(t, "size"), MaxCounted: rapid.Int32Range(0, 8).Draw(t,
			"counted"), MaxFree: rapid.Int32Range(0, 30).Draw(t, "free")}
		s.sources.AllNodes, s.in.Revision = true, "first"
		s.run(func(f *fault, got cost) {
			// Proof can be lost, so the infrastructure's fault may be counted. No other mistake is allowed.
			if got != f.cost && (f.cost != free || got != counted) {
				t.Fatalf("the cost of %s was %s", f.name, got)
			}
			for _, name := range []string{f.name, "all"} {
				all[name]++
				if got == f.cost {
					right[name]++
				}
			}
		})
	})
	for name, restarts := range all {
		// A short run has few restarts of each kind, so it may fall three standard deviations short of the floor.
		floor := cmp.Or(floors[name], 0.99)
		expected := floor * float64(restarts)
		if float64(right[name]) < expected-3*math.Sqrt(expected*(1-floor))-1 {
			t.Errorf("%s: only %d of %d restarts were charged to the right side, want %.0f%%", name, right[name], restarts, 100*floor)
		}
	}
	if *report {
		for _, name := range slices.Sorted(maps.Keys(all)) {
			fmt.Printf("%s: %d of %d, %.1f%%\n", name, right[name], all[name], 100*float64(right[name])/float64(all[name]))
		}
	}
}
