package cause_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

func TestFirst(t *testing.T) {
	const elsewhere = " spec=nodeName:_other"
	for _, c := range []struct{ pods, nodes, want string }{
		{"a running; b succeeded; c waiting=ErrImagePull; d oom before running", "", ""},
		{"a at=-5 oom; b exit", "", "b ExitCode"},
		{"b exit; a exit", "", "a ExitCode"},
		{"a exit; b deleted; c oom", "", "c OutOfMemory"},
		{"a exit; b deleted", "", "b Deleted"},
		{"a at=-5 exit; b exit in=helper running", "", "b ExitCode"},
		{"a running phase=Unknown deleted reason=NodeLost; b at=-5 exit", "", "a NodeLost"},
		{"a exit" + elsewhere + "; b running", "at=-940 silent", "b NodeLost"},
		{"a exit" + elsewhere + "; b running", "at=-939 silent", "a ExitCode"},
		{"a oom" + elsewhere + "; b running", "at=-999 silent", "a OutOfMemory"},
		{"a exit" + elsewhere + "; b running at=-600 deleted true=DisruptionTarget:DeletionByTaintManager", "at=-950 silent", "b TaintEviction"},
		{"a exit" + elsewhere + "; b running at=-600 deleted true=DisruptionTarget:DeletionByPodGC", "at=-950 silent", "b NodeLost"},
		{"a exit; b at=-950 ended=255:Unknown; c at=-960 ended=255:Unknown", "", "c NodeLost"},
	} {
		pods := append(fixture.Pods(c.pods), nil)
		for range 2 {
			pod, why := fixture.Evidence("", c.nodes).First(pods)
			if got := strings.Join(append(fixture.Names(pod), string(why.Kind)), " "); got != c.want {
				t.Errorf("%s with %s: %q, want %q", c.pods, c.nodes, got, c.want)
			}
			slices.Reverse(pods)
		}
	}
}

func TestFirstFindsWhatWasDatedLate(t *testing.T) {
	const peer, drained = "a exit on=other; p ", "deleted true=DisruptionTarget:EvictionByEvictionAPI "
	const pressure, finalDelete = " reason=Evicted:The_node_was_low_on_resource:_memory.", "deleted grace=0 "
	for _, c := range [][4]string{
		{peer + "running at=-995 preempted", "", "", "p Preempted"},
		{peer + "running at=-994 preempted", "", "", "a ExitCode"},
		{peer + "at=-995 oom", "", "", "p OutOfMemory"},
		{peer + "at=-965 exit=137" + pressure, "", "", "p NodePressure"},
		{peer + "at=-964 exit=137" + pressure, "", "", "a ExitCode"},
		{peer + "at=-980 exit=137" + pressure, "Killing at=-990", "", "a ExitCode"},
		{peer + "at=-940 exit=137" + pressure, "Evicted at=-1002", "", "p NodePressure"},
		{peer + "at=-970 exit=143 in=logs at=-940 exit=137 reason=Terminated", "", "", "p NodeShutdown"},
		{peer + "running", "Evicted at=-1002 | The node was low on resource: memory.", "", "p NodePressure"},
		{peer + "at=-700 ended=255:Unknown", "", "", "p NodeLost"},
		{peer + "at=-699 ended=255:Unknown", "", "", "a ExitCode"},
		{peer + "running at=-820 deleted true=DisruptionTarget:DeletionByPodGC", "", "", "p NodeLost"},
		{peer + "running at=-819 deleted true=DisruptionTarget:DeletionByPodGC", "", "", "a ExitCode"},
		{peer + "running at=-950 false=Ready at=-650 deleted true=DisruptionTarget:DeletionByTaintManager", "", "", "p TaintEviction"},
		{peer + "running at=-650 deleted true=DisruptionTarget:DeletionByTaintManager", "", "", "a ExitCode"},
		{peer + "running", "", "name=other", "p NodeLost"},
		{peer + "running at=-900 false=Ready", "", "name=other", "a ExitCode"},
		{peer + "running" + allGPUs, "", "at=-1500 " + xid, "p NodeFault"},
		{peer + "running" + allGPUs, "", "at=-500 " + xid, "a ExitCode"},
		{peer + "running device=d:Unhealthy", "", "", "p NodeFault"},
		{peer + "at=-900 exit" + allGPUs, "", "at=-1001 " + xid, "p ExitCode"},
		{"p running" + allGPUs, "", xid, ""},

		{peer + "at=-1030 created waiting=ErrImagePull", "", "", "p ImagePull"},
		{peer + "at=-1029 created waiting=ErrImagePull", "", "", "a ExitCode"},
		{peer + "at=-1300 created", "", "", "p Unschedulable"},
		{peer + "at=-1299 created", "", "", "a ExitCode"},
		{peer + "at=-1299 created bound", "", "", "a ExitCode"},
		{peer + "waiting=ErrImagePull at=-500 deleted true=PendingTimeout:ImagePull", "", "", "p ImagePull"},
		{"a oom; p waiting=ErrImagePull", "", "", "a OutOfMemory"},

		{"p " + drained + "at=-990 succeeded", "", "", "p Drained"},
		{"p " + drained + "at=-1005 succeeded", "", "", "p Drained"},
		{"p " + drained + "at=-1006 succeeded", "", "", ""},
		{"p " + drained + "at=-1001 succeeded generation=2:1", "", "", ""},
		{"p succeeded reason=Terminated", "", "", "p NodeShutdown"},
		{"p succeeded in=helper at=-500 succeeded reason=Terminated", "", "", ""},
		{"p deleted grace=30 at=-990 succeeded", "", "", "p Deleted"},
		{"p succeeded at=-999 " + finalDelete, "", "", ""},
		{"p succeeded at=-999 " + finalDelete, "Killing in=main at=-1030", "", "p Deleted"},
		{"p true=DisruptionTarget:EvictionByEvictionAPI succeeded", "", "", "p Drained"},
		{peer + "running at=-960 deleted true=DisruptionTarget:DeletionOnUnreachableNode", "", "", "p NodeLost"},
		{peer + "running at=-960 deleted true=DisruptionTarget:DeletionByTaintManager", "", "", "a ExitCode"},
		{"p succeeded at=-999 " + finalDelete + "generation=2:2", "ScaleDown at=-1002", "", "p Drained"},
		{"p succeeded at=-999 " + finalDelete, "Killing in=main at=-1002", "", "p Deleted"},
		{"p succeeded at=-999 " + finalDelete, "Killing in=proxy", "", ""},
	} {
		sources := fixture.Sources(c[1], c[2])
		sources.AllNodes = c[2] == "name=other"
		pod, why := cause.Gather(sources).First(fixture.Pods(c[0]))
		if got := strings.Join(append(fixture.Names(pod), string(why.Kind)), " "); got != c[3] {
			t.Errorf("%q: %s", c, got)
		}
	}
}

func TestSettlesAt(t *testing.T) {
	for words, want := range map[string]time.Time{
		"at=0 exit":              fixture.In(35),
		"at=0 running deleted":   fixture.In(35),
		"at=0 preempted":         {},
		"running":                {},
		"waiting=ErrImagePull":   {},
		"at=0 running succeeded": {},
	} {
		if got := (cause.Evidence{}).SettlesAt(fixture.Pod("p " + words)); !got.Equal(want) {
			t.Errorf("%s: %v, want %v", words, got, want)
		}
	}
}
