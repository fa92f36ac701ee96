package gang_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

func TestWhatTheOwnerAsksFor(t *testing.T) {
	const stopped = "Restart until=1 - counted=0 free=0\n"
	for name, story := range map[string]string{
		"the leader finishes": running + "0: leaders a; a succeeded > Succeed",
		"a worker finishes":   running + "0: leaders a; b succeeded > Run",
		"one leader is removed before the other finishes": "-9: grow; leaders a b; +a running; +b running; +c running > Run\n" + `0: a succeeded > Run
			1: -a; b succeeded > Succeed`,
		"the leader finishes just after its worker failed": running + "0: leaders a; b exit > Wait until=120\n3: a succeeded > Succeed",
		"the leader is deleted and exits 0": running + `0: leaders a; a deleted > Wait until=120
			20: a succeeded deleted grace=0 > Wait until=120`,
		"suspended before it began": "0: suspend > Suspend\n1: resume > Start",
		"suspended as it begins":    "-1: > Start\n0: suspend > " + stopped + "1: > Suspend",
		"suspended and resumed":     running + "0: suspend > " + stopped + "1: > Suspend\n2: resume > Start",
		"suspended and deleted":     running + "0: suspend; a deleted; -b > " + stopped,
		"a failure before the suspension is charged": running + `0: suspend; a exit; b exit > Wait until=35
			35: > Restart until=36 ExitCode counted=1 free=0
			36: > Suspend`,
		"a first revision is adopted": running + "0: edit one > Run\n1: edit > Run\n2: edit one > Run",
		"a new revision":              "-1: edit one; +a running; +b running > Run\n0: edit two > " + stopped + "0: > Start\n1: +a running; +b running > Run",
		"a new revision has not run": "-1: edit one; +a running; +b running > Run\n0: edit two > " + stopped + "0: +a " + badImage + ` > Start until=300
			300: > Fail ImagePull counted=0 free=0`,
		"a new revision ends the backoff": running + "0: edit one; a preempted > Restart until=10 Preempted counted=0 free=1\n1: edit two > Start",
		"a new size":                      running + "0: grow > " + stopped + "1: +a running; +b running > Start\n2: +c running > Run",
		"an old Pod is slow to end": `0: node name=old ready; old running > Wait
			1: old running deleted > Wait
			9999: > Wait
			9999: old exit deleted > Start`,
		"an old Pod is on a silent node": "0: node name=old silent; old running deleted grace=30 > Wait until=330\n330: > Start",
	} {
		t.Run(name, func(t *testing.T) { play(t, "recommended", story) })
	}
}

func TestWhichPodsAreDeleted(t *testing.T) {
	for story, want := range map[string][]string{
		running + "0: old exit > Run":                                 {"old"},
		running + "0: old running deleted > Run":                      nil,
		running + "0: leaders a; a succeeded > Succeed\n1: > Succeed": {"b"},
		running + "0: a exit > Wait until=120":                        nil,
		running + "0: suspend > Restart until=1 - counted=0 free=0":   {"a", "b"},
	} {
		if diff := cmp.Diff(want, fixture.Names(play(t, "", story).Delete...)); diff != "" {
			t.Errorf("%s\n%s", story, diff)
		}
	}
}
