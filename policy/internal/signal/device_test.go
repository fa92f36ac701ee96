package signal_test

import (
	"testing"

	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
)

func TestWhichPodsHoldAGPU(t *testing.T) {
	for words, want := range map[string]bool{
		"holds=nvidia.com/gpu:1": true, "annotation=gpu-fraction:0.5": true,
		"holds=nvidia.com/gpu:0": false, "holds=memory:1Gi": false,
	} {
		pod := fixture.Pod("p " + words)
		if gpu, device := signal.GPU.IsHeldBy(pod), signal.HoldsAnyDevice(pod); gpu != want || device != want {
			t.Errorf("%s holds a GPU: %t, and any device: %t, want %t", words, gpu, device, want)
		}
	}
}

func TestWhenAPodHoldsEveryDeviceOfItsNode(t *testing.T) {
	for _, c := range []struct {
		rule, pod, node string
		want            bool
	}{
		{"a resource of which the Node has none does not count",
			"holds=nvidia.com/gpu:8", "has=nvidia.com/gpu:8 has=nvidia.com/mig-1g.5gb:0", true},
		{"half of the chips are not all, under any of their names",
			"holds=aws.amazon.com/neuron:8", "has=aws.amazon.com/neuron:16", false},
	} {
		if got := signal.GPU.IsAllHeldBy(fixture.Pod("p "+c.pod), fixture.Node(c.node)); got != c.want {
			t.Errorf("%s: got %t", c.rule, got)
		}
	}
}
