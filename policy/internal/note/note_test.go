package note_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/note"
)

func TestRead(t *testing.T) {
	const expect = " (expect Count)"
	pull := cause.Cause{
		Kind: cause.ImagePull, Blame: cause.Infrastructure, Scope: cause.NodeScope,
		Container: "main", Proof: "mirror", Message: "a: b",
	}
	for name, c := range map[string]struct {
		text string
		want cause.Cause
	}{
		"what Write writes": {note.Write(pull, "Rule pending[0] has deleted the Pod."), pull},
		"14e3f4a": {
			"Blame: Workload. ExitCode in main (exit 1). Rule x has deleted the Pod. Pod p failed. The message is: oops.",
			cause.Cause{Kind: cause.ExitCode, Blame: cause.Workload, Container: "main", Message: "oops"},
		},
		"a stall, in beeafe8": {
			"Pod ns/p is stuck on ImagePull in main past the limit of rule pending[0]: a: b" + expect,
			cause.Cause{Kind: cause.ImagePull, Container: "main", Message: "a: b"},
		},
		"a doomed Pod, in d8014c2": {
			"Pod ns/p has failed with ExitCode in main (exit 1), but is still running past the limit of rule x" + expect,
			cause.Cause{Kind: cause.ExitCode, Container: "main"},
		},
		"a dead node, in d8014c2": {
			"Pod ns/p is terminating (Preempted) on a node that has stopped answering, past the limit of rule x",
			cause.Cause{Kind: cause.Preempted},
		},
		"managedjob, in 14e3f4a": {text: "Pod p is past its timeout"},
	} {
		ev := fixture.Events("DeletedStuckPod job=p | " + c.text)[0]
		if c.want.Kind != "" {
			c.want.Since, c.want.Reason = fixture.In(-1000), note.Deleted
		}
		if diff := cmp.Diff(c.want, note.Read(ev)); diff != "" || note.PodIn(ev) != "p" {
			t.Errorf("%s: Pod %q\n%s", name, note.PodIn(ev), diff)
		}
	}
}
