package gang_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/gang"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// BenchmarkHealthyGang has eight Pods on each Node, and four Events for each Pod. The evidence is gathered beforehand.
func BenchmarkHealthyGang(b *testing.B) {
	const size = 10_000
	random, sources := rand.New(rand.NewPCG(1, 1)), cause.Sources{Pods: make([]*corev1.Pod, size), AllNodes: true}
	for i, position := range random.Perm(size) {
		uid := fmt.Sprintf("%020x%016x", random.Uint64(), random.Uint64())
		sources.Pods[position] = fixture.Pod(fmt.Sprintf("rank-%d uid=%s index=%[1]d holds=nvidia.com/gpu:1 %[3]s on=node-%d",
			i, uid, fixture.Healthy, i/8)).DeepCopy()
		sources.Events = append(sources.Events,
			fixture.Events(fmt.Sprintf("Scheduled of=%s; Pulled of=%[1]s; Created of=%[1]s; Started of=%[1]s", uid))...)
		if i%8 == 0 {
			sources.Nodes = append(sources.Nodes, fixture.Node(fmt.Sprint("ready name=node-", i/8)))
		}
	}
	in := gang.Input{Evaluator: fixture.Evaluator("recommended").WithEvidence(
		cause.Gather(sources)), Size: size, Pods: sources.Pods, Now: fixture.Now}
	job := fixture.Job("completionMode: Indexed", "")
	times := fixture.Medians(b, func() { fixture.BarePass(job, in.Pods) }, func() {
		v, err := gang.Next(in)
		in.State = v.State
		if err != nil || v.Action != gang.Run {
			b.Fatal(v.Action, err)
		}
	})
	b.ReportMetric(times[1]/times[0], "gang/floor")
}
