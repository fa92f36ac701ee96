package retry_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/policytest"
	"github.com/jobverdict/jobverdict/policy/retry"
)

func spec(fields string) *corev1.PodSpec { return fixture.Decode(&corev1.PodSpec{}, fields) }

func withMemory(resources string) string {
	return "containers: [{name: main, resources: {" + resources + "}}]"
}

func TestWhichNodesAreAvoided(t *testing.T) {
	const mark = "deleted lost true=PendingTimeout:ImagePull:Blame:_Infrastructure._ImagePull"
	for words, avoided := range map[string]bool{
		"lost reason=OutOfcpu": true, "ended=255:Unknown": true, "ended=128:StartError:nvml_error": true,
		"waiting=ErrImagePull:no_space_left_on_device": true,
		"waiting=ErrImagePull:too_many_requests":       false, "exit=1:no_space_left_on_device": false,
		"oom": false, "lost reason=SysctlForbidden": false,
		"running deleted true=DisruptionTarget:EvictionByEvictionAPI:no_space_left_on_device": false,
		"phase=Failed reason=OutOfcpu":                                       false,
		"running deleted true=DisruptionTarget:DeletionByTaintManager":       true,
		"running deleted true=DisruptionTarget:DeletionByDeviceTaintManager": false,
		mark + "_(scope_Node)_lasted":                                        true,
		mark + "_(scope_Shared)_lasted:_too_many_open_files":                 false,
		mark + "_lasted:_too_many_open_files":                                true,
	} {
		pod := fixture.Pod("p " + words)
		if got := (retry.Advice{}).After(pod, cause.Of(pod), retry.Limits{}); (len(got.AvoidNodes) == 1) != avoided ||
			got.Memory != nil {
			t.Errorf("%s: %+v", words, got)
		}
	}
}

func TestTheOldestNodeIsForgotten(t *testing.T) {
	for limit, want := range map[int]string{0: "[2 3 4 5 6 7 8 9 10 11]", 2: "[10 11]"} {
		var advice retry.Advice
		for i := range 12 {
			pod := fixture.Pod("p lost reason=OutOfcpu")
			pod.Spec.NodeName = fmt.Sprint(i)
			advice = advice.After(pod, cause.Of(pod), retry.Limits{MaxAvoidedNodes: limit})
		}
		if got := fmt.Sprint(advice.After(nil, cause.Cause{}, retry.Limits{}).AvoidNodes); got != want {
			t.Errorf("limit %d: %s, want %s", limit, got, want)
		}
	}
}

func TestMemoryAdvice(t *testing.T) {
	const loop = "oom before waiting=CrashLoopBackOff phase=Running"
	for _, c := range []struct {
		words, resources, before string
		factor                   float64
		want                     string
	}{
		{"oom", "limits: {memory: 1Gi}, requests: {memory: 1Mi}", "", 2, "2Gi"},
		{"oom", "requests: {memory: 1Gi}", "", 1, "1536Mi"},
		{loop, "limits: {memory: 1M}", "", math.NaN(), "2Mi"},
		{"oom", "limits: {memory: 5Gi}", "", math.Inf(1), "8Gi"},
		{"oom", "limits: {memory: 1Gi}", "4Gi", 2, "4Gi"},
		{"oom", "limits: {memory: 8Gi}", "", 2, "0"},
		{"oom", "", "", math.Inf(1), "0"},
		{"exit=137", "limits: {memory: 1Gi}", "", 2, "0"},
		{"in=unknown oom", "limits: {memory: 1Gi}", "", 2, "0"},
	} {
		pod, advice := fixture.Pod("p "+c.words), retry.Advice{}
		fixture.Decode(&pod.Spec, withMemory(c.resources))
		if c.before != "" {
			fixture.Decode(&advice, "memory: {main: "+c.before+"}")
		}
		advice = advice.After(pod, cause.Of(pod), retry.Limits{MemoryFactor: c.factor, MaxMemory: resource.MustParse("8Gi")})
		if got := advice.Memory["main"]; got.String() != c.want {
			t.Errorf("%+v: %s", c, got.String())
		}
	}
}

func TestApply(t *testing.T) {
	const notA, notB = "{key: metadata.name, operator: NotIn, values: [a]}",
		"{key: metadata.name, operator: NotIn, values: [b]}"
	const inZone, onlyA = "matchExpressions: [{key: zone, operator: Exists}]",
		"{key: metadata.name, operator: In, values: [a]}"
	const more = "memory: {main: 4Gi, absent: 1Gi}"
	setup := func(memory string) string {
		return "initContainers: [{name: setup, resources: {limits: {memory: " + memory + "}}}], "
	}
	terms := func(list string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" +
			list + "]}}}"
	}
	for _, c := range []struct{ advice, before, after string }{
		{"", "", ""},
		{"avoidNodes: [a, b]", "", terms("{matchFields: [" + notA + ", " + notB + "]}")},
		{"avoidNodes: [a]", terms("{" + inZone + "}, {}, {matchFields: [" + onlyA + "]}"),
			terms("{" + inZone + ", matchFields: [" + notA + "]}, {}, {matchFields: [" + onlyA + ", " + notA + "]}")},
		{"avoidNodes: [a]", terms("{" + inZone + ", matchFields: [" + notB +
			"]}"), terms("{" + inZone + ", matchFields: [" + notB + ", " + notA + "]}")},
		{"avoidNodes: [a]", "nodeName: a", "nodeName: a"},
		{more, withMemory("limits: {memory: 2Gi}, requests: {memory: 1Gi}"), withMemory(
			"limits: {memory: 4Gi}, requests: {memory: 2Gi}")},
		{"memory: {main: 3G}", withMemory("limits: {memory: 1G}, requests: {memory: 1G}"), withMemory(
			"limits: {memory: 3G}, requests: {memory: 3G}")},
		{more, withMemory("limits: {memory: 8Gi}"), withMemory("limits: {memory: 8Gi}")},
		{more, withMemory(""), withMemory("")},
		{more, withMemory("limits: {memory: 2Gi}, requests: {memory: 1Gi}") +
			", resources: {limits: {memory: 3Gi}, requests: {memory: 3Gi}}",
			withMemory("limits: {memory: 4Gi}, requests: {memory: 2Gi}") +
				", resources: {limits: {memory: 5Gi}, requests: {memory: 5Gi}}"},
		{more, withMemory("limits: {memory: 2Gi}") + ", resources: {limits: {memory: 4Gi}, requests: {memory: 3Gi}}",
			withMemory("limits: {memory: 4Gi}") + ", resources: {limits: {memory: 6Gi}, requests: {memory: 5Gi}}"},
		{"podMemory: 6Gi", "resources: {limits: {memory: 4Gi}, " +
			"requests: {memory: 2Gi}}", "resources: {limits: {memory: 6Gi}, requests: {memory: 3Gi}}"},
		{"podMemory: 6Gi", "resources: {limits: {memory: 4Gi}}", "resources: {limits: {memory: 6Gi}, " +
			"requests: {memory: 6Gi}}"},
		{"podMemory: 6Gi", "resources: {limits: {memory: 8Gi}}", "resources: {limits: {memory: 8Gi}}"},
		{more + ", memoryRequests: {main: 2Gi}", withMemory("requests: {memory: 1Gi}"), withMemory(
			"limits: {memory: 4Gi}, requests: {memory: 2Gi}")},
		{"memory: {main: 2Mi}", withMemory("limits: {memory: 1Mi}, requests: {memory: 1023Ki}"), withMemory(
			"limits: {memory: 2Mi}, requests: {memory: 2047Ki}")},
		{"memory: {setup: 3Gi}",
			setup("1Gi") + withMemory("limits: {memory: 2Gi}") + ", resources: {requests: {memory: 2Gi}}",
			setup("3Gi") + withMemory("limits: {memory: 2Gi}") + ", resources: {requests: {memory: 3Gi}}"},
		{"avoidNodes: [a, b], softAvoidance: true", "",
			"affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, " +
				"preference: {matchFields: [" + notA + ", " + notB + "]}}]}}"},
		{more, withMemory("requests: {memory: 2Gi}") + ", resources: {limits: {memory: 3Gi}}",
			withMemory("requests: {memory: 4Gi}") + ", resources: {limits: {memory: 5Gi}}"},
	} {
		advice, before := *fixture.Decode(&retry.Advice{}, c.advice), spec(c.before)
		if diff := cmp.Diff(spec(c.after), advice.Apply(advice.Apply(before))); diff != "" ||
			!cmp.Equal(before, spec(c.before)) {
			t.Errorf("%s on %s (-want +got):\n%s", c.advice, c.before, diff)
		}
	}
	if (retry.Advice{}).Apply(nil) != nil {
		t.Error("nil became a spec")
	}
}

func TestAdviceIsBoundedAndAddsEachFailureOnce(t *testing.T) {
	limits := retry.Limits{MaxMemory: resource.MustParse("3Gi"), MaxAvoidedNodes: 2}
	rapid.Check(t, func(t *rapid.T) {
		job := policytest.Job().Draw(t, "job")
		template := spec(withMemory("limits: {memory: 1Gi}"))
		var advice retry.Advice
		for _, pod := range rapid.SliceOfN(policytest.HostilePod(job, fixture.Now), 1, 8).Draw(t, "pods") {
			pod.Spec = *advice.Apply(template)
			pod.Spec.NodeName = rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "node")
			before, untouched := advice, advice.DeepCopy()
			advice = before.After(pod, cause.Of(pod), limits)
			if !cmp.Equal(&before, untouched) || !cmp.Equal(advice, advice.After(pod, cause.Of(pod), limits)) {
				t.Fatalf("%+v became %+v", untouched, advice)
			}
			if memory := advice.Memory["main"]; len(advice.AvoidNodes) > 2 ||
				memory.Cmp(limits.MaxMemory) > 0 || memory.Cmp(before.Memory["main"]) < 0 {
				t.Fatalf("%+v became %+v", before, advice)
			}
		}
	})
}

func TestAdviceGoesByTheLimitThatWasHit(t *testing.T) {
	for _, c := range []struct{ spec, granted, want string }{
		{withMemory(
			"limits: {memory: 2Gi}, requests: {memory: 1Gi}"), "", "memory: {main: 3Gi}, memoryRequests: {main: 1536Mi}"},
		{withMemory("requests: {memory: 1Gi}") + ", resources: {limits: {memory: 4Gi}}", "", "podMemory: 6Gi"},
		{withMemory("limits: {memory: 8Gi}"), "limits: {memory: 2Gi}", "memory: {main: 3Gi}, memoryRequests: {main: 3Gi}"},
	} {
		pod := fixture.Pod("p oom")
		fixture.Decode(&pod.Spec, c.spec)
		pod.Status.ContainerStatuses[0].Resources = fixture.Decode(&corev1.ResourceRequirements{}, c.granted)
		got := retry.Advice{}.After(pod, cause.Of(pod), retry.Limits{
			MaxMemory: resource.MustParse("16Gi"), SoftAvoidance: true,
		})
		if diff := cmp.Diff(*fixture.Decode(&retry.Advice{}, c.want), got); diff != "" {
			t.Errorf("%+v (-want +got):\n%s", c, diff)
		}
	}
}

func TestACauseWithNoScopeGoesByItsKind(t *testing.T) {
	got := retry.Advice{}.After(fixture.Pod("p bound"), cause.Cause{Kind: cause.NodeLost, Blame: cause.Infrastructure},
		retry.Limits{SoftAvoidance: true})
	if diff := cmp.Diff(retry.Advice{AvoidNodes: []string{"node"}, SoftAvoidance: true}, got); diff != "" {
		t.Error(diff)
	}
}

func TestThePodsOwnLimitOnlyRises(t *testing.T) {
	var advice retry.Advice
	for _, step := range [][2]string{{"2Gi", "3Gi"}, {"1Gi", "3Gi"}, {"4Gi", "6Gi"}} {
		pod := fixture.Pod("p oom holds=cpu:1 spec=resources:_{limits:_{memory:_" + step[0] + "}}")
		advice = advice.After(pod, cause.Of(pod), retry.Limits{MaxMemory: resource.MustParse("1Ti")})
		if advice.PodMemory.String() != step[1] {
			t.Errorf("after a kill at %s: %v", step[0], advice.PodMemory)
		}
	}
}

func TestANodeIsLeftAfterADeviceFault(t *testing.T) {
	for words, want := range map[string][]string{"uncorrectable_ECC_error": {"node"}, "CUDA_error:_unknown_error": nil} {
		pod := fixture.Pod("p exit=1:" + words)
		if diff := cmp.Diff(want, retry.Advice{}.After(pod, cause.Of(pod), retry.Limits{}).AvoidNodes); diff != "" {
			t.Errorf("%s (-want +got):\n%s", words, diff)
		}
	}
}

func TestAvoidanceBecomesSoftOnceAPodHasFoundNoRoom(t *testing.T) {
	var advice retry.Advice
	for _, step := range []struct {
		name, pod string
		isSoft    bool
	}{
		{"no node is avoided yet", "false=PodScheduled:Unschedulable", false},
		{"a node is lost", "ended=255:Unknown", false},
		{"the scheduler has not seen the next Pod", "", false},
		{"the scheduler finds no node", "false=PodScheduled:Unschedulable", true},
		{"a failure that says nothing about nodes", "exit", true},
		{"another node is lost", "ended=255:Unknown on=other", false},
	} {
		pod := fixture.Pod("p " + step.pod)
		advice = advice.After(pod, cause.Of(pod), retry.Limits{})
		if advice.SoftAvoidance != step.isSoft {
			t.Fatalf("%s: %+v", step.name, advice)
		}
	}
}
