package gang_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/gang"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

const (
	running  = "-100: +a running; +b running > Run\n"
	drained  = "deleted true=DisruptionTarget:EvictionByEvictionAPI"
	badImage = "waiting=ErrImagePull:manifest_unknown"
	outage   = "waiting=ErrImagePull:503_Service_Unavailable"
	rebooted = running + `0: a ended=255:Unknown > Restart until=10 NodeLost counted=0 free=1 avoid=a
		10: +a false=PodScheduled:Unschedulable; +b running > Run until=310
	`
)

// play reads lines such as "30: a exit; b exit > Wait until=65".
// Each has a second, steps, and the verdict that follows.
// The gang has two Pods, each on a node of its own name, and may be restarted once of each sort.
func play(t *testing.T, rules, story string) (last gang.Verdict) {
	t.Helper()
	w := &world{in: gang.Input{Evaluator: fixture.Evaluator(rules), Size: 2, MaxCounted: 1, MaxFree: 1}}
	w.in.Limits.MaxMemory, w.sources.AllNodes = resource.MustParse("1Ti"), strings.Contains(story, "-node")
	for line := range strings.Lines(strings.TrimSpace(story)) {
		when, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		steps, want, _ := strings.Cut(rest, " > ")
		second, err := strconv.Atoi(when)
		must(err)
		for step := range strings.FieldsFuncSeq(steps, func(r rune) bool { return r == ';' }) {
			w.do(second, strings.TrimSpace(step))
		}
		last = w.look(second)
		if describe(last) != want {
			t.Fatalf("at %d: %s, want %s\n%+v", second, describe(last), want, last)
		}
		if last.Action == gang.Restart {
			w.in.Pods = nil
		}
	}
	return last
}

func TestStories(t *testing.T) {
	for name, story := range map[string]string{
		"it starts and succeeds": `0: > Start
			1: +a running > Start
			2: -a > Start
			3: +a running; +b > Run
			4: a succeeded; b running > Run
			5: b succeeded > Succeed
			6: -a; b exit > Succeed`,
		"a bug, twice": running + `0: a exit > Wait until=120
			10: b exit > Wait until=35
			35: > Restart until=36 ExitCode counted=1 free=0
			36: > Start
			40: +a exit > Wait until=75
			75: > Fail ExitCode counted=1 free=0
			80: -a > Fail ExitCode counted=1 free=0`,
		"free restarts run out, and the delay doubles": running +
			`0: a preempted > Restart until=10 Preempted counted=0 free=1
			9: > Wait until=10
			10: +a running; +b running > Run
			609: a preempted > Restart until=629 Preempted counted=1 free=1`,
		"ten good minutes end the streak": running + `0: a preempted > Restart until=10 Preempted counted=0 free=1
			10: +a running; +b running > Run
			610: a preempted > Restart until=620 Preempted counted=1 free=1`,
		"an OOM kill needs no lost node": running + `0: a oom > Wait until=35`,
		"a long grace period": "-9: +a running spec=terminationGracePeriodSeconds:_300; " +
			"+b running > Run\n0: b exit > Wait until=335",
		"too long a one": "-9: +a running spec=terminationGracePeriodSeconds:_9999; " +
			"+b running > Run\n0: b exit > Wait until=635",
		"late proof": running + `0: a exit > Wait until=120
			50: node name=b silent > Restart until=51 NodeLost counted=0 free=1 avoid=b`,
		"a culprit that is gone keeps its place": running + `0: a exit > Wait until=120
			5: -a > Wait until=120
			20: b ` + drained + ` > Wait until=120
			120: > Restart until=121 ExitCode counted=1 free=0`,
		"but yields to what was dated late": running + `0: a exit > Wait until=120
			5: -a > Wait until=120
			50: node name=b silent > Restart until=51 NodeLost counted=0 free=1 avoid=b`,
		"an OOM kill does not yield": running + `0: a oom > Wait until=35
			5: -a; node name=b silent > Wait until=35`,
		"a drain answered with 0": running + `0: a ` + drained +
			` succeeded; b succeeded > Restart until=10 Drained counted=0 free=1`,
		"even if the first look shows it": `0: +a ` + drained +
			` succeeded; +b running > Restart until=10 Drained counted=0 free=1`,
		"a drain just after the work": running + `0: a succeeded > Run
			2: a ` + drained + ` > Run
			3: -a; b succeeded > Succeed`,
		"a Pod vanishes": running + `0: -a > Wait until=120
			1: b succeeded > Wait until=35
			35: > Restart until=36 Deleted counted=1 free=0`,
		"while another finishes": running + `0: a succeeded > Run
			1: -b > Wait until=36`,
		"and its Events say why": running + `0: -a > Wait until=120
			1: event Preempted of=other > Wait until=120
			2: event Preempted of=a at=-3 > Restart until=10 Preempted counted=0 free=1`,
		"a cache that is behind": running + `0: a succeeded; behind; -b > Run
			1: -a > Run
			2: +a succeeded; +b running; behind > Run
			3: -a; behind; b succeeded > Succeed`,
		"a cache that only may be behind": running + `0: behind; a succeeded > Run
			1: behind; -a > Run
			2: b succeeded > Succeed`,
		"a finished Pod comes back": "-9: grow; +a running; +b running; +c running > Run\n" + `0: a succeeded > Run
			1: behind; -a; b succeeded > Run
			2: +a succeeded; behind; -c > Wait until=37`,
		"the newer of two copies counts": running + `0: a version=10; +a exit version=9 > Run
			1: +a preempted version=11 > Restart until=11 Preempted counted=0 free=1`,
		"of two that are alike, the first": running + `0: +a running > Run
			1: -b > Wait until=121`,
		"it may hide a running Pod": running + `0: behind; -b; a exit > Wait until=120`,
		"a node blinks": running + `0: node name=a silent; node name=b ready > Run until=300
			299: node name=a ready > Run
			400: node name=a silent > Run until=700
			699: > Run until=700
			700: > Restart until=710 NodeLost counted=0 free=1 avoid=a`,
		"a longer toleration": `0: +a running spec=tolerations:_[{key:_node.kubernetes.io/unreachable,_tolerationSeconds:_900}]; +b running; node name=a silent > Run until=900`,
		"a zone goes silent":  running + `0: node name=a silent; node name=b silent > Run` + "\n9999: > Run",
		"a silent Pod vanishes": running + `0: node name=a silent > Run until=300
			9: behind; -a > Run
			10: behind > Restart until=20 NodeLost counted=0 free=1 avoid=a`,
		"a Node is deleted": `-9: +a running; +b running; node name=a ready; node name=b ready > Run
			0: -node a > Run until=35
			35: > Restart until=45 NodeLost counted=0 free=1 avoid=a`,
		"a failed GPU alone ends nothing": running + `0: a device=d:Unhealthy > Run
			600: b exit > Restart until=610 NodeFault counted=0 free=1 avoid=a`,
		"a bad image fails it at once": `0: +a ` + outage + `; +b ` + badImage + ` > Run until=300
			299: > Run until=300
			300: > Fail ImagePull counted=0 free=0`,
		"an outage is free": `0: +a ` + outage + ` > Start until=900
			900: > Restart until=910 ImagePull counted=0 free=1`,
		"a blame outranks none": `0: +a waiting=ErrImagePull; +b ` + outage + ` > Run until=900
			900: > Restart until=910 ImagePull counted=0 free=1`,
		"a stall of no known blame counts": `0: +a waiting=ErrImagePull > Start until=900
			900: > Restart until=910 ImagePull counted=1 free=0`,
		"a stall passes": `0: +a ` + badImage + `; +b running > Run until=300
			10: a running > Run
			20: a ` + badImage + ` phase=Pending > Run until=320`,
		"a silent node is due first": `0: +a ` + outage + `; +b running; node name=b silent > Run until=300`,
		"or a stall is":              `0: +a waiting=InvalidImageName; +b running; node name=b silent > Run until=60`,
		"a zone comes back": "-9: grow; +a running; +b running; +c running > Run\n" +
			`0: node name=a silent; node name=b silent; node name=c silent > Run
			1200: node name=c ready > Run until=1500
			1201: node name=a ready; node name=b ready > Run`,
		"a second silence, with no look between": running + `0: node name=a silent; node name=b ready > Run until=300
			290: node name=a silent > Run until=590`,
		"a toleration without a limit": `0: +a running spec=tolerations:_[{operator:_Exists}]; +b running; node name=a silent; node name=b ready > Run
			9999: > Run`,
		"another Pod's shorter toleration": `0: +a running spec=tolerations:_[{operator:_Exists}]; +b running; node name=a silent; node name=c ready > Run
			10: node name=b silent > Run until=310`,
		"a bad image after the spec has run": running + `0: a preempted > Restart until=10 Preempted counted=0 free=1
			10: +a ` + badImage + ` > Start until=310
			310: > Restart until=330 ImagePull counted=1 free=1`,
		"exits that may only have followed a vanished Pod": running + `0: -a; b at=-50 exit > Wait until=35
			35: > Restart until=36 Deleted counted=1 free=0`,
		"an exit that shows its own error": running + `0: -a; b at=-50 exit=1:KeyError > Wait until=35
			35: > Restart until=36 ExitCode counted=1 free=0`,
		"the Event of a vanished Pod comes late": running + `0: -a > Wait until=120
			5: event Started of=a; b exit > Wait until=35
			9: event Preempted of=a at=0 > Restart until=10 Preempted counted=0 free=1`,
		"a pool that the gang fills": rebooted + `310: > Restart until=311 Unschedulable counted=0 free=1 avoid=a softly
			311: > Start`,
		"a pool with a node that is still broken": rebooted + `310: node name=a unready > Run until=325
			325: node name=a ready > Restart until=326 Unschedulable counted=0 free=1 avoid=a softly`,
		"peers give up on a Pod that has no room": `0: +a running; +b false=PodScheduled:Unschedulable > Run
			900: a exit > Restart until=910 Unschedulable counted=0 free=0
			910: +a running; +b false=PodScheduled:Unschedulable > Run
			1800: a exit > Restart until=1820 Unschedulable counted=0 free=0`,
		"peers give up on a Pod that is not created": `0: +a running > Start
			900: a exit > Restart until=910 CreateRefused counted=0 free=0`,
	} {
		t.Run(name, func(t *testing.T) { play(t, "recommended", story) })
	}
}

func TestRules(t *testing.T) {
	const on42 = "exitCodes: {operator: In, values: [42]}, action: "
	for rules, story := range map[string]string{
		"failures: [{causes: [Preempted], action: Count}]": "0: a preempted " +
			"> Restart until=10 Preempted counted=1 free=0",
		"failures: [{causes: [OutOfMemory], " +
			"action: FailJob}]": "0: a oom > Wait until=35\n35: > Fail OutOfMemory counted=0 free=0",
		"failures: [{exitCodes: {operator: In, values: [42]}, action: Ignore}]": `0: a deleted > Wait until=120
			9: a exit=42; b exit > Wait until=35
			35: > Restart until=36 Deleted counted=0 free=1`,
		"failures: [{exitCodes: {operator: In, values: [9]}, action: Count}]": "0: a preempted > Wait until=120\n5: " +
			"a exit=9 > Restart until=10 Preempted counted=1 free=0",
		"failures: [{causes: [NodeFault], action: Ignore}]": "0: a device=d:Unhealthy " +
			"> Restart until=10 NodeFault counted=0 free=1 avoid=a",
		"failures: [{name: same-second, " + on42 +
			"FailJob}]": "0: a exit; b exit=42 > Wait until=35\n9: -b > Wait until=35\n35: > Fail ExitCode counted=0 free=0",
		"failures: [{name: within-skew, " + on42 +
			"FailJob}]": "0: a at=-5 exit; b exit=42 > Wait until=35\n35: > Fail ExitCode counted=0 free=0",
		"failures: [{name: past-skew, " + on42 +
			"FailJob}]": "0: a at=-6 exit; b exit=42 > Wait until=35\n35: > Restart until=36 ExitCode counted=1 free=0",
		"failures: [{" + on42 + "Ignore}, {causes: [ExitCode], action: FailJob}]": `0: a exit; b exit=42 > Wait until=35
			35: > Restart until=36 ExitCode counted=0 free=1`,
		"pending: [{causes: [Unschedulable], afterSeconds: 60}]": "0: -a; +a > Run " +
			"until=60\n60: > Restart until=70 Unschedulable counted=0 free=0",
		"pending: [{causes: [CrashLoop], " +
			"afterSeconds: 90}]": `0: a at=-100 exit before waiting=CrashLoopBackOff phase=Running restarts=1 > Run until=90
			30: a running > Run
			40: a waiting=CrashLoopBackOff phase=Running > Run until=90
			90: > Restart until=100 CrashLoop counted=1 free=0`,
		"pending: [{causes: [CrashLoop], " +
			"afterSeconds: 99}]": `0: a at=-100 exit before waiting=CrashLoopBackOff phase=Running restarts=1 > Run until=99
			30: a running > Run
			630: > Run
			640: a waiting=CrashLoopBackOff phase=Running > Run until=739`,
		"timeouts: {startSeconds: 70}": `0: a preempted > Restart until=10 Preempted counted=0 free=1
			10: > Start
			500: +a running > Start until=570
			570: > Restart until=590 CreateRefused counted=0 free=1`,
		"backoff: {skipIgnored: true}": "0: a preempted > Restart until=1 Preempted counted=0 free=1\n0: > Start",
		"backoff: {baseSeconds: 99}":   "0: a preempted > Restart until=99 Preempted counted=0 free=1",
		"timeouts: {startSeconds: 50}": "0: -a; +a waiting=ContainerCreating > Run until=50\n50: " +
			"> Restart until=60 Starting counted=1 free=0",
		"pending: [{causes: [CrashLoop], " +
			"afterSeconds: 60}]": `0: -a; +a in=setup exit before waiting=CrashLoopBackOff phase=Pending > Run until=60
			30: a in=setup running phase=Pending > Run
			40: a in=setup waiting=CrashLoopBackOff > Run until=60`,
	} {
		t.Run(rules, func(t *testing.T) { play(t, rules, running+story) })
	}
}

func TestDiagnosisAndAdvice(t *testing.T) {
	for story, want := range map[string]string{
		"0: +a running > Start": "Unknown [] [] The Pods are being created.",
		running + "0: a succeeded in=helper running > " +
			"Run\n30: > Run": "True [] [] Nothing is wrong with the Pods. 1",
		running + "0: b succeeded in=helper running > " +
			"Run\n30: > Run": "True [] [] Nothing is wrong with the Pods. 1",
		running + "0: a succeeded; b ended=0:OOMKilled " +
			"phase=Succeeded > Succeed": "True [] [] Every Pod has finished its work. 1",
		running + "0: a succeeded; b succeeded > " +
			"Succeed\n1: > Succeed": "True [] [] Every Pod has finished its work.",
		running +
			"0: -a > Wait until=120": "False [] [] A Pod has vanished and left no trace",
		running + "0: -a; event Preempted of=a; b at=2 exit > Restart " +
			"until=10 Preempted counted=0 free=1": "False [] [b] Pod a, which is gone,",
		running + "0: -a; event Killing of=a in=main at=-9 | Stopping container main; " +
			"b exit > Wait until=35\n1: > Wait until=35": "False [] [] Pod a, which is gone, " +
			"failed because it was deleted, and nothing proves whose fault that is. " +
			"Pod b failed too, but is probably only a follower.",
		"0: old running > Wait until=15": "Unknown [] [] The next attempt waits for Pod old of an earlier attempt to end.",
		running +
			"0: a oom; b at=9 exit > Wait until=35": "False [a] [b] Pod a failed because the container main ran out of memory",
		running + "0: a preempted > Restart until=10 Preempted counted=0 free=1\n1: > " +
			"Wait until=10": "False [] [] Pod a is ending because it was preempted",
		"0: +a " + badImage + " > Start until=300\n300: > Fail ImagePull counted=0 " +
			"free=0\n301: > Fail ImagePull counted=0 free=0": "False [a] [] Pod a is stuck",
	} {
		d := play(t, "recommended", story).Diagnosis
		if got := fmt.Sprint(d.Healthy, " ", fixture.Names(d.Pod), " ", fixture.Names(d.Followers...),
			" ", d.Summary, " ", len(d.Warnings)); !strings.HasPrefix(got, want) {
			t.Errorf("%s\ngot %s", story, got)
		}
	}
	v := play(t, "", running+"0: a holds=memory:2Gi oom > Wait until=35\n1: "+
		"-a > Wait until=35\n35: > Restart until=36 OutOfMemory counted=1 free=0")
	if got := v.State.Advice.Memory["main"]; got.String() != "3Gi" || v.RequeueAfter(fixture.In(30)).Seconds() != 6 {
		t.Errorf("%+v", v)
	}
}

func TestALargeGang(t *testing.T) {
	const size = 1000
	w := &world{in: gang.Input{Evaluator: fixture.Evaluator("recommended"), Size: size}}
	each := func(second, from, to int, format, want string) {
		t.Helper()
		for i := from; i < to; i++ {
			w.do(second, fmt.Sprintf(format, i))
		}
		if v := w.look(second); describe(v) != want || len(v.State.Memory) > 12*size {
			t.Fatalf("at %d: %s, with a memory of %d bytes", second, describe(v), len(v.State.Memory))
		}
	}
	each(0, 0, size, "+p%d "+outage, "Run until=900")
	// The stall that is due first gets a clock, whatever the others hold.
	each(10, size-1, size, "p%d "+badImage, "Run until=310")
	each(20, 0, 0, "", "Run until=310")
	each(30, 0, size, "p%d running", "Run")
	each(40, 0, 10, "p%d succeeded", "Run")
	each(40, 10, 20, "p%d succeeded", "Run")
	w.do(50, "-p0")
	each(50, 20, 21, "p%d succeeded", "Run")
	before := *w
	before.in.Pods = append(before.in.Pods[:0:0], w.in.Pods...)
	each(60, 21, 22, "-p%d", "Wait until=180")
	*w = before
	each(60, 21, size, "p%d succeeded", "Succeed")
}

// Two Pods finish in one second, and the first is removed as the second is seen.
// Then another Pod is preempted and gone between two looks.
func TestEverySizeBehavesAlike(t *testing.T) {
	for _, size := range []int{3, 129, 2000} {
		w := &world{in: gang.Input{Size: size, MaxFree: 1}}
		var got []string
		for i := range size {
			w.do(0, fmt.Sprint("+p", i, " running"))
		}
		for _, steps := range [][]string{{"p0 succeeded"}, {"-p0", "p1 succeeded"}, {"-p2", "event Preempted of=p2"}} {
			for _, step := range steps {
				w.do(0, step)
			}
			got = append(got, describe(w.look(0)))
		}
		if diff := cmp.Diff([]string{"Run", "Run", "Restart until=10 Preempted counted=0 free=1"}, got); diff != "" {
			t.Errorf("%d Pods: %s", size, diff)
		}
	}
}

func TestErrors(t *testing.T) {
	for memory, want := range map[string]string{
		"":                                  "the size of the gang is 0",
		"v2:{}":                             "a later release may have written it",
		"v1:{":                              "damaged",
		`v1:{"outcome":"Start"}`:            "damaged",
		`v1:{"endedAt":5}`:                  "damaged",
		`v1:{"culprit":{}}`:                 "damaged",
		`v1:{"roll":{"unfinished":"AAAA"}}`: "damaged",
	} {
		in := gang.Input{Size: min(len(memory), 1), State: gang.State{Attempt: 3, Memory: memory}}
		if v, err := gang.Next(in); !strings.Contains(fmt.Sprint(err), want) || !cmp.Equal(v, gang.Verdict{State: in.State}) {
			t.Errorf("%s: %v, %+v", memory, err, v)
		}
	}
}

func TestALookThatLacksALogKeepsWhatAnEarlierOneRead(t *testing.T) {
	rules := fixture.Evaluator("failures: [{symptoms: [DeviceFault], action: Ignore}]")
	w := &world{in: gang.Input{Evaluator: rules, Size: 2, MaxFree: 1}}
	w.do(-20, "+a exit")
	w.do(0, "+b at=-99 created at=0 exit")
	w.sources.Logs = []cause.Log{
		{Pod: w.in.Pods[0], Container: "main", Tail: "RuntimeError: gloo: Connection closed by peer"},
		{Pod: w.in.Pods[1], Container: "main", Tail: "RuntimeError: CUDA error: uncorrectable ECC error encountered"},
	}
	w.look(0)
	w.sources.Logs = nil
	if got := describe(w.look(35)); got != "Restart until=36 ExitCode counted=0 free=1 avoid=b" {
		t.Error(got)
	}
}
