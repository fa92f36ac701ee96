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
		events[position] = fixture.Events(fmt.Sprintf(
			`FailedMount of=%036d at=-%d | MountVolume.SetUp failed for volume "v" : secret "s" not found`, i/10, i%10))[0]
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
			evidence, pod := cause.Gather(cause.Sources{Events: manyEvents(n)}),
				fixture.Pod(fmt.Sprintf("p uid=%036d %s", 0, noSandbox))
			for b.Loop() {
				if evidence.Of(pod).Blame != cause.Workload {
					b.Fatal("the Events were not read")
				}
			}
		})
	}
}

// BenchmarkSuspects has twenty Pods on each node and five in each Job. A tenth of them have failed.
func BenchmarkSuspects(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint("pods=", n), func(b *testing.B) {
			random, pods := rand.New(rand.NewPCG(1, 1)), make([]*corev1.Pod, n)
			for i, position := range random.Perm(n) {
				words := fixture.Healthy
				if random.IntN(10) == 0 {
					words += " exit"
				}
				pods[position] = fixture.Pod(fmt.Sprintf("job-%d owner=%036d index=%d at=-%d created holds=cpu:1 %s on=node-%d",
					i, i/5, i%5, random.IntN(10_000), words, random.IntN(n/20))).DeepCopy()
			}
			job := fixture.Job("completionMode: Indexed", "")
			times := fixture.Medians(b, func() { fixture.BarePass(job, pods) }, func() { cause.Evidence{}.Suspects(pods) })
			b.ReportMetric(times[1]/times[0], "suspects/floor")
		})
	}
}

func BenchmarkHealthyPod(b *testing.B) {
	pod := fixture.Pod("p " + fixture.Healthy + oneGPU)
	sources := fixture.Sources("Scheduled; Pulled in=main; Started in=main", "ready "+xid, pod)
	sources.Catalog = catalog(b)
	evidence := cause.Gather(sources)
	b.ReportAllocs()
	for b.Loop() {
		evidence.Of(pod)
	}
}

// BenchmarkReboots has one Node with as many reboots as Pods. Ten times as many should take about ten times as long.
func BenchmarkReboots(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		var sources cause.Sources
		for i := range n {
			sources.Events = append(sources.Events, fixture.Events(fmt.Sprint("Rebooted node at=-", i))...)
			sources.Pods = append(sources.Pods, fixture.Pod(fmt.Sprint("p", i, " at=-", i, " exit=255")))
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				cause.Gather(sources).First(sources.Pods)
			}
		})
	}
}
