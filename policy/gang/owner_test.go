package gang_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobverdict/jobverdict/policy/gang"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

func TestWhatTheOwnerAsksFor(t *testing.T) {
	const stopped = "Restart until=1 - counted=0 free=0\n"
	for name, story := range map[string]string{
		"the leader finishes": running + "0: leaders a; a succeeded > Succeed",
		"a worker finishes":   running + "0: leaders a; b succeeded > Run",
		"one leader is removed before the other finishes": "-9: grow; leaders " +
			"a b; +a running; +b running; +c running > Run\n" + `0: a succeeded > Run
			1: -a; b succeeded > Succeed`,
		"the leader finishes just after its worker failed": running +
			"0: leaders a; b exit > Wait until=120\n3: a succeeded > Succeed",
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
		"a new revision": "-1: edit one; +a running; +b running > Run\n0: edit two > " +
			stopped + "0: > Start\n1: +a running; +b running > Run",
		"a new revision has not run": "-1: edit one; +a running; +b running > Run\n0: edit two > " +
			stopped + "0: +a " + badImage + ` > Start until=300
			300: > Fail ImagePull counted=0 free=0`,
		"a new revision ends the backoff": running +
			"0: edit one; a preempted > Restart until=10 Preempted counted=0 free=1\n1: edit two > Start",
		"a new size": running + "0: grow > " + stopped +
			"1: +a running; +b running > Start\n2: +c running > Run",
		"an old Pod is slow to end": `0: node name=old ready; old running > Wait until=15
1: old running deleted > Wait until=3601
3000: old exit deleted > Start`,
		"an old Pod never ends": "0: node name=old ready; old running deleted > Wait until=3600\n3600: > Start",
		"the kubelet cannot kill an old Pod": "0: node name=old ready; " +
			"old running deleted; event FailedKillPod of=old > Wait until=300",
		"an old Pod's node reports a fault": "0: node name=old " +
			"ready true=KernelDeadlock; old running deleted > Wait until=300",
		"an old Pod shows up late": "0: > Start\n1: +a running; " +
			"old running deleted > Wait until=301\n2: old exit deleted > Start",
		"an edit while the cache is behind": "0: edit one > Start\n1: " +
			"edit two; behind > Restart until=2 - counted=0 free=0\n" +
			"2: > Wait until=17\n3: behind > Start",
		"a resize does not forget that the spec has run": running +
			"0: grow > " + stopped + "0: +a " + badImage + ` > Start until=300
300: > Restart until=310 ImagePull counted=1 free=0`,
		"nor does a revision that comes back": "-1: edit one; +a running; +b running > Run\n0: edit two; suspend > " +
			stopped +
			"0: edit one; resume > Start\n0: +a " + badImage +
			" > Start until=300\n300: > Restart until=310 ImagePull counted=1 free=0",
		"a worker is drained before the leader exits 0": running + "0: leaders a; b " +
			drained + ` succeeded; a at=-5 succeeded > Restart until=10 Drained counted=0 free=1`,
		"a worker is drained after the leader has finished": running +
			"0: leaders a; b " + drained + "; a at=-6 succeeded > Succeed",
		"a worker had failed long before the leader exited 0": running +
			`0: leaders a; b at=-116 exit; a succeeded > Wait until=35`,
		"or not so long before": running +
			`0: leaders a; b at=-115 exit; a succeeded > Succeed`,
		"a worker was OOM-killed before the leader exited 0": running +
			`0: leaders a; b at=-31 oom; a succeeded > Wait until=35`,
		"a worker's node was silent for a moment": running +
			`0: leaders a; node name=b at=-299 silent; a succeeded > Succeed`,
		"or for long": running + `0: leaders a; node name=b at=-300 silent; a succeeded > Run until=300`,
		"the cache lacks a worker as the leader exits 0": running +
			"0: leaders a; behind; -b; a succeeded > Run\n1: behind; +b running > Succeed",
		"a delete that is hidden by the final one": running +
			"0: a at=-10 succeeded at=0 deleted grace=0; b succeeded > Wait until=35",
		"a delete that came well after the work": running +
			"0: a at=-11 succeeded at=0 deleted grace=0; b succeeded > Succeed",
		"a delete that the kubelet never saw": running +
			"0: a succeeded deleted grace=0 generation=2:1; b succeeded > Succeed",
		"an old Pod is on a silent node": "0: node name=old " +
			"silent; old running deleted grace=30 > Wait until=330\n330: > Start",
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
		running + "0: a exit; suspend > Wait until=120":               {"b"},
		running + "0: suspend > Restart until=1 - counted=0 free=0":   {"a", "b"},
	} {
		if diff := cmp.Diff(want, fixture.Names(play(t, "", story).Delete...)); diff != "" {
			t.Errorf("%s\n%s", story, diff)
		}
	}
}

func TestARefusalIsToldOf(t *testing.T) {
	v, err := gang.Next(gang.Input{Size: 2, Refusal: `pods "a" is forbidden: exceeded quota: gpus`, Now: fixture.Now})
	must(err)
	c := v.Diagnosis.Condition("Healthy")
	if v.Action != gang.Start || c.Status != "False" || c.Reason != "CreateRefused" ||
		!strings.Contains(c.Message, "quota: gpus.") {
		t.Errorf("%s: %+v", v.Action, c)
	}
}
