package podstate_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

func TestByName(t *testing.T) {
	pods := fixture.Pods("b uid=1; a uid=3; a uid=2; a uid=4")
	pods[3].Namespace = "earlier"
	var uids string
	for _, pod := range slices.SortedFunc(slices.Values(pods), podstate.ByName) {
		uids += string(pod.UID)
	}
	if uids != "4231" {
		t.Error(uids)
	}
}

func TestIsBareBackOff(t *testing.T) {
	for message, want := range map[string]bool{
		"": true, `Back-off pulling image "app"`: true, `odd "app"`: false,
		`Back-off pulling image "app": ErrImagePull: no "app"`: false,
	} {
		if podstate.IsBareBackOff("ImagePullBackOff", message) != want || podstate.IsBareBackOff("ErrImagePull", message) {
			t.Errorf("%q is not %v", message, want)
		}
	}
}

func TestAVirtualKubeletInventsANegativeExitCode(t *testing.T) {
	for code, want := range map[int32]bool{-137: true, 0: false, 1: false} {
		if got := podstate.IsLostWithNode(&corev1.ContainerStateTerminated{Reason: "NotFound", ExitCode: code}); got != want {
			t.Errorf("NotFound with the code %d: got %t, want %t", code, got, want)
		}
	}
}

func TestTheExitCodesOfAStopSignal(t *testing.T) {
	for _, c := range []struct {
		signal corev1.Signal
		code   int32
		want   bool
	}{
		{corev1.SIGINT, 130, true}, {corev1.SIGINT, 254, true}, {corev1.SIGINT, 1, false},
		{corev1.SIGABRT, 134, false}, {corev1.SIGABRT, 128, false},
	} {
		if got := podstate.IsStopSignal(ptr.To(c.signal), c.code); got != c.want {
			t.Errorf("%s with the code %d: got %t, want %t", c.signal, c.code, got, c.want)
		}
	}
}

func TestWhichTolerationsMatchATaint(t *testing.T) {
	taint := &corev1.Taint{Key: "pool", Value: "gpu", Effect: corev1.TaintEffectNoExecute}
	for fields, want := range map[string]bool{
		"operator: Exists": true, "key: pool, value: gpu": true, "key: pool, operator: Exists, effect: NoExecute": true,
		"key: zone, operator: Exists": false, "key: pool, value: cpu": false, "key: pool, operator: Equal, value: cpu": false,
		"key: pool, value: gpu, effect: NoSchedule": false,
	} {
		spec := fixture.Decode(&corev1.PodSpec{}, "tolerations: [{"+fields+"}]")
		if got := len(podstate.TolerationsOf(spec, taint)) == 1; got != want {
			t.Errorf("{%s} matches: %t, want %t", fields, got, want)
		}
	}
}

func TestWhatAContainerWasGrantedCountsOverItsSpec(t *testing.T) {
	pod := fixture.Pod("p holds=memory:2Gi running")
	fixture.Decode(&pod.Status.ContainerStatuses[0], "resources: {limits: {memory: 1Gi}, requests: {memory: 1Gi}}")
	if got := podstate.MemoryLimit(pod, &pod.Spec.Containers[0]); got.String() != "1Gi" {
		t.Errorf("the limit is %s, want the 1Gi from before the resize", &got)
	}
}
