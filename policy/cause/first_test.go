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
		{"a exit" + elsewhere +
			"; b running at=-600 deleted true=DisruptionTarget:DeletionByTaintManager", "at=-950 silent", "b TaintEviction"},
		{"a exit" + elsewhere +
			"; b running at=-600 deleted true=DisruptionTarget:DeletionByPodGC", "at=-950 silent", "b NodeLost"},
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
	for name, c := range map[string]struct{ pods, events, nodes, want string }{
		"a preemption just within the skew of clocks": {
			peer + "running at=-995 preempted", "", "", "p Preempted",
		},
		"a preemption just past the skew of clocks": {
			peer + "running at=-994 preempted", "", "", "a ExitCode",
		},
		"an OOM kill within the skew of clocks": {peer + "at=-995 oom", "", "", "p OutOfMemory"},
		"an eviction reported a grace period late": {
			peer + "at=-965 exit=137" + pressure, "", "", "p NodePressure",
		},
		"an eviction reported later than its grace period explains": {
			peer + "at=-964 exit=137" + pressure, "", "", "a ExitCode",
		},
		"an eviction whose Killing Event came after the exit": {
			peer + "at=-980 exit=137" + pressure, "Killing at=-990", "", "a ExitCode",
		},
		"an eviction whose Event came before the exit": {
			peer + "at=-940 exit=137" + pressure, "Evicted at=-1002", "", "p NodePressure",
		},
		"a shutdown is dated by its first exit": {
			peer + "at=-970 exit=143 in=logs at=-940 exit=137 reason=Terminated", "", "", "p NodeShutdown",
		},
		"a shutdown that took as long as a slow node may": {
			peer + "exit=143 in=logs at=-910 exit=137 reason=Terminated", "", "", "p NodeShutdown",
		},
		"an eviction that only an Event tells of": {peer + "running",
			"Evicted at=-1002 | The node was low on resource: memory.", "", "p NodePressure"},
		"a reboot as long as a reboot can take":         {peer + "at=-700 ended=255:Unknown", "", "", "p NodeLost"},
		"a reboot that is too late to explain the exit": {peer + "at=-699 ended=255:Unknown", "", "", "a ExitCode"},
		"a Pod collected soon after its Node was deleted": {
			peer + "running at=-820 deleted true=DisruptionTarget:DeletionByPodGC", "", "", "p NodeLost",
		},
		"a Pod collected too long after the exit": {
			peer + "running at=-819 deleted true=DisruptionTarget:DeletionByPodGC", "", "", "a ExitCode",
		},
		"a taint eviction is dated by the Pod's loss of readiness": {peer +
			"running at=-950 false=Ready at=-650 deleted true=DisruptionTarget:DeletionByTaintManager",
			"", "", "p TaintEviction"},
		"a taint eviction with no earlier sign": {peer +
			"running at=-650 deleted true=DisruptionTarget:DeletionByTaintManager",
			"", "", "a ExitCode"},
		"a Node that has been deleted": {peer + "running", "", "name=other", "p NodeLost"},
		"a deleted Node whose Pod was ready until after the exit": {
			peer + "running at=-900 false=Ready", "", "name=other", "a ExitCode",
		},
		"a Pod that hangs on a GPU which had failed before": {
			peer + "running" + allGPUs, "", "at=-1500 " + xid, "p NodeFault",
		},
		"a GPU that failed after the exit": {
			peer + "running" + allGPUs, "", "at=-500 " + xid, "a ExitCode",
		},
		"a device that the kubelet reports as unhealthy": {
			peer + "running device=d:Unhealthy", "", "", "p NodeFault",
		},
		"a later exit that a failed GPU explains": {
			peer + "at=-900 exit" + allGPUs, "", "at=-1001 " + xid, "p ExitCode",
		},
		"a hanging Pod alone has not failed": {"p running" + allGPUs, "", xid, ""},

		"an error that lasted long enough to harm the peers": {
			peer + "at=-1030 created waiting=ErrImagePull", "", "", "p ImagePull",
		},
		"an error that was too short to harm the peers": {
			peer + "at=-1029 created waiting=ErrImagePull", "", "", "a ExitCode",
		},
		"a Pod that found no node for five minutes":      {peer + "at=-1300 created", "", "", "p Unschedulable"},
		"a Pod that found no node for less than that":    {peer + "at=-1299 created", "", "", "a ExitCode"},
		"a bound Pod that was silent for less than that": {peer + "at=-1299 created bound", "", "", "a ExitCode"},
		"a stall that was given up on later": {
			peer + "waiting=ErrImagePull at=-500 deleted true=PendingTimeout:ImagePull", "", "", "p ImagePull",
		},
		"an OOM kill does not yield to a stall": {"a oom; p waiting=ErrImagePull", "", "", "a OutOfMemory"},

		"an exit 0 after a drain": {
			"p " + drained + "at=-990 succeeded", "", "", "p Drained",
		},
		"an exit 0 within the skew of clocks before a drain": {
			"p " + drained + "at=-1005 succeeded", "", "", "p Drained",
		},
		"an exit 0 well before a drain": {
			"p " + drained + "at=-1006 succeeded", "", "", "",
		},
		"an exit 0 before a drain that the kubelet never saw": {
			"p " + drained + "at=-1001 succeeded generation=2:1", "", "", "",
		},
		"an exit 0 at a shutdown": {
			"p succeeded reason=Terminated", "", "", "p NodeShutdown",
		},
		"an exit 0 that the Pod outlived before a shutdown": {
			"p succeeded in=helper at=-500 succeeded reason=Terminated", "", "", "",
		},
		"an exit 0 within the grace period of a delete": {
			"p deleted grace=30 at=-990 succeeded", "", "", "p Deleted",
		},
		"a finished Pod that was deleted afterwards": {
			"p succeeded at=-999 " + finalDelete, "", "", "",
		},
		"a final delete whose Killing Event came a grace period before the exit": {
			"p succeeded at=-999 " + finalDelete, "Killing in=main at=-1030", "", "p Deleted",
		},
		"an exit 0 under an eviction that has not deleted the Pod": {
			"p true=DisruptionTarget:EvictionByEvictionAPI succeeded", "", "", "p Drained",
		},
		"a Pod that was failed by force on a silent node": {peer +
			"running at=-960 deleted true=DisruptionTarget:DeletionOnUnreachableNode", "", "", "p NodeLost"},
		"a taint eviction is not dated back without a sign": {peer +
			"running at=-960 deleted true=DisruptionTarget:DeletionByTaintManager", "", "", "a ExitCode"},
		"a scale-down that the kubelet saw before the exit": {"p succeeded at=-999 " + finalDelete + "generation=2:2",
			"ScaleDown at=-1002", "", "p Drained"},
		"a final delete whose Killing Event came just before the exit": {
			"p succeeded at=-999 " + finalDelete, "Killing in=main at=-1002", "", "p Deleted",
		},
		"a Killing Event of a helper only": {
			"p succeeded at=-999 " + finalDelete, "Killing in=proxy", "", "",
		},
	} {
		sources := fixture.Sources(c.events, c.nodes)
		sources.AllNodes = c.nodes == "name=other"
		pod, why := cause.Gather(sources).First(fixture.Pods(c.pods))
		if got := strings.Join(append(fixture.Names(pod), string(why.Kind)), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFirstBlamesTheWaitOfAPodThatGotItsNodeTooLate(t *testing.T) {
	const follower, placed = "a exit=1:" + lostPeer + " on=other; p ", "true=PodScheduled "
	const waited, silent = "p Unschedulable Unknown", "p Unresponsive Unknown"
	for name, c := range map[string]struct{ pods, want string }{
		"it was placed as its peer gave up":    {follower + placed + "running", waited},
		"it was placed half a minute before":   {follower + "at=-1030 " + placed + "running", waited},
		"it was placed earlier than that":      {follower + "at=-1031 " + placed + "running", silent},
		"it had waited for a minute":           {follower + "at=-1060 created at=-1000 " + placed + "running", waited},
		"it had waited for less":               {follower + "at=-1059 created at=-1000 " + placed + "running", silent},
		"it failed by itself at the same time": {follower + placed + "at=-995 exit=1:" + keyError, "p ExitCode Workload"},
		"it failed only afterwards":            {follower + placed + "at=-994 exit=1:" + keyError, waited},
		"it has stalled since":                 {"a exit on=other; p " + placed + "waiting=ErrImagePull", waited},
		"it runs, and no peer missed it":       {"a exit on=other; p " + placed + "running", "a ExitCode Workload"},
		"its kubelet has had no time to report": {
			follower + "at=-1010 created " + placed + "bound", "p NodeSilent Unknown",
		},
	} {
		pod, why := cause.Evidence{}.First(fixture.Pods(c.pods))
		if got := pod.Name + " " + string(why.Kind) + " " + string(why.Blame); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFirstTakesTheNewerOfTwoCopiesOfAPod(t *testing.T) {
	pods := fixture.Pods("p version=9 exit; p version=10 exit")
	for range 2 {
		if pod, _ := (cause.Evidence{}).First(pods); pod.ResourceVersion != "10" {
			t.Errorf("got version %s, want 10", pod.ResourceVersion)
		}
		slices.Reverse(pods)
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
