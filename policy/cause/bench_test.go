package cause_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// manyEvents has ten Events for each Pod, in no order.
func manyEvents(n int) []*corev1.Event {
	events := make([]*corev1.Event, n)
	for i, position := range rand.New(rand.NewPCG(1, 1)).Perm(n) {
		events[position] = fixture.Events(fmt.Sprintf(`FailedMount of=%036d at=-%d | MountVolume.SetUp failed for volume "v" : secret "s" not found`, i/10, i%10))[0]
	}
	return events
}

// BenchmarkGather compares Gather with a bare pass that puts the same Events in a map by UID.
func BenchmarkGather(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint("events=", n), func(b *testing.B) {
			events := manyEvents(n)
			var floor, gather time.Duration
			for b.Loop() {
				start, byUID := time.Now(), map[types.UID][]*corev1.Event{}
				for _, event := range events {
					byUID[event.InvolvedObject.UID] = append(byUID[event.InvolvedObject.UID], event)
				}
				middle := time.Now()
				cause.Gather(cause.Sources{Events: events})
				floor, gather = floor+middle.Sub(start), gather+time.Since(middle)
			}
			b.ReportMetric(float64(gather)/float64(b.N), "ns/op")
			b.ReportMetric(float64(gather)/float64(floor), "gather/floor")
		})
	}
}

func BenchmarkEvidenceOf(b *testing.B) {
	for _, n := range []int{10, 1_000_000} {
		b.Run(fmt.Sprint("events=", n), func(b *testing.B) {
			evidence, pod := cause.Gather(cause.Sources{Events: manyEvents(n)}), fixture.Pod(fmt.Sprintf("p uid=%036d %s", 0, noSandbox))
			for b.Loop() {
				if evidence.Of(pod).Blame != cause.Workload {
					b.Fatal("the Events were not read")
				}
			}
		})
	}
}
