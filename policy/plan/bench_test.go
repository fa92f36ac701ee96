package plan_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/plan"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

const (
	benchPolicy = `podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]},
		{action: FailJob, onExitCodes: {operator: In, values: [42]}}]}`
	healthy = fixture.Healthy
	crashed = healthy + " at=-1 false=Ready exit"
)

// crashedWithOutput has a termination message of 2 KiB, as FallbackToLogsOnError leaves it.
func crashedWithOutput() string {
	const frame = "  File \"/app/model.py\", line 120, in forward\n    return self.layer(hidden)\n"
	return crashed + "=1:" + strings.NewReplacer(" ", "_", "\n",
		`\n`).Replace(strings.Repeat(frame, 27)+"RuntimeError: CUDA error: out of memory")
}

// bigJob has n Pods with random UIDs, in no order, as an informer lists them.
func bigJob(n int, indexed bool, words func(i int) string) (*batchv1.Job, []*corev1.Pod) {
	mode := "backoffLimit: 1000000"
	if indexed {
		mode = "completionMode: Indexed, backoffLimitPerIndex: 2"
	}
	random, pods := rand.New(rand.NewPCG(1, 1)), make([]*corev1.Pod, n)
	for i := range pods {
		pods[i] = fixture.Pod(fmt.Sprintf("job-%d-abcde uid=%020x%016x index=%[1]d counted=0 %[4]s",
			i, random.Uint64(), random.Uint64(), words(i))).DeepCopy()
	}
	random.Shuffle(n, func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
	return fixture.Job(fmt.Sprintf("parallelism: %d, completions: %[1]d, %s, %s", n, mode, benchPolicy), ""), pods
}

func BenchmarkAgainstFloor(b *testing.B) {
	for _, mode := range []string{"indexed", "plain"} {
		for _, state := range []string{"steady", "tenth-failed", "tenth-failed-with-output"} {
			for _, n := range []int{10_000, 100_000} {
				b.Run(fmt.Sprintf("%s/%s/pods=%d", mode, state, n), func(b *testing.B) {
					job, pods := bigJob(n, mode == "indexed", func(i int) string {
						switch {
						case state == "steady", i%10 > 0:
							return healthy
						case state == "tenth-failed":
							return crashed
						}
						return crashedWithOutput()
					})
					verdict := func() { _, _ = policy.EvaluateJob(job, pods, fixture.Now) }
					times := fixture.Medians(b, func() { fixture.BarePass(job, pods) }, verdict, func() {
						next(b, plan.Input{Job: job, Pods: pods})
					})
					b.ReportMetric(times[1]/times[0], "verdict/floor")
					b.ReportMetric(times[2]/times[0], "plan/floor")
					b.ReportMetric(testing.AllocsPerRun(2, verdict), "allocs/verdict")
				})
			}
		}
	}
}

// BenchmarkWithRules is a bad day: the same trouble in every Pod, with rules and a Memory that has seen each once.
// The evidence has a Node, the Pods as siblings, and the Events that a kubelet writes for that trouble.
func BenchmarkWithRules(b *testing.B) {
	const (
		image     = `"registry.example.com/team/trainer:1.4"`
		pullError = "rpc error: code = NotFound desc = failed to pull and unpack image " +
			image + ": failed to resolve reference " + image +
			": registry.example.com/team/trainer:1.4: not found"
		ofStall = "Scheduled; Pulling in=main; Failed in=main | Failed to pull image " + image + ": " + pullError +
			"; Failed in=main | Error: ErrImagePull; BackOff in=main"
		ofCrash = "Scheduled; Pulled in=main; Created in=main; Started in=main"
	)
	stuck := "true=PodScheduled true=PodReadyToStartContainers true=Initialized " +
		"false=Ready false=ContainersReady waiting=ImagePullBackOff:" +
		strings.ReplaceAll("Back-off pulling image "+image+": ErrImagePull: "+pullError, " ", "_")
	e := fixture.Evaluator("recommended")
	for _, c := range []struct {
		name, words, events string
		seenAgo             int
	}{
		{"stalled", stuck, ofStall, 10}, {"overdue", stuck, ofStall, 900}, {"failed", crashed, ofCrash, 10},
		{"failed-with-output", crashedWithOutput(), ofCrash, 10},
	} {
		for _, n := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/pods=%d", c.name, n), func(b *testing.B) {
				job, pods := bigJob(n, true, func(int) string { return c.words })
				sources := cause.Sources{Pods: pods, Nodes: []*corev1.Node{fixture.Node("ready")}}
				for _, pod := range pods {
					for _, event := range fixture.Events(strings.Clone(c.events)) {
						event.InvolvedObject.UID = pod.UID
						sources.Events = append(sources.Events, event)
					}
				}
				in := plan.Input{
					Evaluator: e, Job: job, Pods: pods, Memory: e.Observe(policy.Memory{}, job, pods, fixture.In(-c.seenAgo)),
				}
				informed := in
				informed.Evaluator = e.WithEvidence(cause.Gather(sources))
				times := fixture.Medians(b, func() { fixture.BarePass(job, pods) }, func() {
					next(b, in)
				}, func() { next(b, informed) })
				b.ReportMetric(times[1]/times[0], "plan/floor")
				b.ReportMetric(times[2]/times[1], "with-evidence/plan")
				text, _ := in.Memory.MarshalText()
				b.ReportMetric(float64(len(text))/float64(n), "memory-text-B/pod")
			})
		}
	}
}

// BenchmarkVanishedIndexes has a stand-in lose every second index at once.
// Ten times the Pods should take about ten times as long.
func BenchmarkVanishedIndexes(b *testing.B) {
	e := fixture.Evaluator("recommended")
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint("pods=", n), func(b *testing.B) {
			job, pods := bigJob(n, true, func(i int) string {
				return []string{"counted=2 waiting=InvalidImageName", "succeeded"}[i%2]
			})
			job.UID = ""
			memory := e.Observe(e.Observe(policy.Memory{}, job, pods, fixture.In(-900)), job, pods, fixture.Now)
			for b.Loop() {
				if v, err := e.With(memory).Job(job, nil, fixture.Now); err != nil || strings.Count(v.FailedIndexes, ",") != n/2-1 {
					b.Fatalf("%v: the failed indexes are %.40q", err, v.FailedIndexes)
				}
			}
		})
	}
}

func BenchmarkEvaluatePod(b *testing.B) {
	job := fixture.Job(benchPolicy, "")
	for _, pod := range fixture.Pods("running " + healthy + "; failed " + crashed) {
		b.Run(pod.Name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				policy.EvaluatePod(job, pod, fixture.Now)
			}
		})
	}
}
