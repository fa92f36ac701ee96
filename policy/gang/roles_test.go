package gang

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

func TestOnlyMemoryAndDevicesAreRememberedOfAPodsResources(t *testing.T) {
	all := fixture.Decode(&corev1.ResourceRequirements{},
		"limits: {cpu: 4, memory: 2Gi, nvidia.com/gpu: 8}, requests: {cpu: 2, memory: 1Gi}")
	want := fixture.Decode(&corev1.ResourceRequirements{},
		"limits: {memory: 2Gi, nvidia.com/gpu: 8}, requests: {memory: 1Gi}")
	if diff := cmp.Diff(*want, outlineOfResources(all)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTheLargestRoleComesFirstAndListsNoPods(t *testing.T) {
	for _, workers := range []string{"1Gi", "9Gi"} {
		pods := map[memory.Key]*corev1.Pod{}
		worker := " holds=memory:" + workers
		for _, pod := range fixture.Pods("a holds=memory:5Gi; b" + worker + "; c" + worker) {
			pods[memory.PodKey(pod)] = pod
		}
		roles := rolesOf(pods)
		if len(roles) != 2 || roles[0].Spec.Containers[0].Resources.Limits.Memory().String() != workers ||
			len(roles[0].Pods) != 0 || len(roles[1].Pods) != 1 {
			t.Errorf("with two workers of %s: %+v", workers, roles)
		}
	}
	if roles := rolesOf(nil); len(roles) != 0 {
		t.Errorf("no Pods have the roles %+v", roles)
	}
}

func TestAnEarlierRollHasCountedOnlyAsManyPodsAsItSays(t *testing.T) {
	pods := fixture.Pods("a at=-9 succeeded; b at=-5 succeeded")
	earlier := earlierRoll{Present: 1}
	earlier.LastFinish.Time = fixture.In(-5)
	if diff := cmp.Diff(keySet{memory.PodKey(pods[1])}, earlier.notYetCounted(pods)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRolesBeyondTheMostAreRememberedAsOne(t *testing.T) {
	pods := map[memory.Key]*corev1.Pod{}
	for kinds := 1; kinds <= mostRoles+2; kinds++ {
		pod := fixture.Pod(fmt.Sprintf("p%d holds=memory:%[1]dGi", kinds))
		pods[memory.PodKey(pod)] = pod
		if got, want := len(rolesOf(pods)), min(kinds, mostRoles+1); got != want {
			t.Errorf("%d kinds of Pod have %d roles, want %d", kinds, got, want)
		}
	}
}

func TestAPodHasPartlyEndedIfOneOfSeveralContainersHas(t *testing.T) {
	for words, want := range map[string]bool{
		"succeeded in=helper running": true, "running in=helper running": false, "succeeded": false,
	} {
		if got := hasPartlyEnded(fixture.Pod("p " + words)); got != want {
			t.Errorf("%s: got %t, want %t", words, got, want)
		}
	}
}
