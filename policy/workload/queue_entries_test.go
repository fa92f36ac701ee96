package workload_test

import (
	"slices"
	"testing"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/workload"
)

func TestAnOwnerGoesByTheQueueEntryThatHasNotFinished(t *testing.T) {
	for _, names := range [][2]string{{"a", "b"}, {"b", "a"}} {
		all := owners(object("batch Job j", "spec: {suspend: true}"),
			object("kueue.x-k8s.io Workload "+names[0]+" Job j", status("Finished@-60")),
			object("kueue.x-k8s.io Workload "+names[1]+" Job j", ""))
		for range 2 {
			if got := workload.Read(workload.Input{Owners: all, Now: fixture.Now})[0].Parts[0].Owner.Name; got != names[1] {
				t.Errorf("the Job goes by the entry %s, want %s", got, names[1])
			}
			slices.Reverse(all)
		}
	}
}

func TestAnUnknownKindGoesByItsPodsOnlyIfItsStatusIsSilent(t *testing.T) {
	for status, want := range map[string]policy.Outcome{
		"": policy.Failed, "state: {phase: Running}": policy.Undecided,
		"conditions: [{type: Running, status: 'True'}]": policy.Undecided,
	} {
		pod := fixture.Pod("a exit owner=x")
		pod.OwnerReferences[0].Kind, pod.OwnerReferences[0].Name = "Sweep", "x"
		in := workload.Input{Owners: owners(object("example.com Sweep x", "status: {"+status+"}")), Now: fixture.Now}
		in.Pods = append(in.Pods, pod)
		if got := workload.Read(in)[0].Outcome; got != want {
			t.Errorf("with the status {%s}: got %q, want %q", status, got, want)
		}
	}
}
