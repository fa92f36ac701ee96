package plan_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/plan"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var update = flag.Bool("update", false, "rewrite the indented lines of the stories in testdata")

// TestStories plays the files in testdata. A line is a comment, a command, or,
// if indented, the plan that the command before it must give. The commands are:
//
//	job FIELDS      start over with a new Job
//	spec FIELDS     change its spec; likewise status and rules
//	pod NAME WORDS  add or change a Pod, in the words of fixture.Change
//	node WORDS      give the evidence a Node, in the words of fixture.Node
//	delete-job      give the Job a deletionTimestamp
//	wait DURATION   let time pass
//	next            plan, and carry the plan out
//	behind          the same with CacheBehind
//	crash           plan, but keep only the Memory
//	forget          lose the Memory
func TestStories(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no stories", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var s story
			for line := range strings.Lines(string(want)) {
				if !strings.HasPrefix(line, "  ") {
					s.output.WriteString(line)
					s.play(t, strings.TrimSpace(line))
				}
			}
			if *update {
				err = os.WriteFile(path, []byte(s.output.String()), 0o644)
			} else if diff := cmp.Diff(string(want), s.output.String()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

type story struct {
	cluster
	evaluator policy.Evaluator
	memory    policy.Memory
	elapsed   time.Duration
	output    strings.Builder
}

func (s *story) play(t *testing.T, line string) {
	now := fixture.Now.Add(s.elapsed)
	switch command, rest, _ := strings.Cut(line, " "); command {
	case "", "#":
	case "job":
		s.cluster, s.evaluator, s.memory, s.elapsed = cluster{job: fixture.Job(rest, "startTime: null")},
			policy.Evaluator{}, policy.Memory{}, 0
	case "spec":
		fixture.Decode(&s.job.Spec, rest)
	case "status":
		fixture.Decode(&s.job.Status, rest)
	case "rules":
		s.evaluator = fixture.Evaluator(rest)
	case "node":
		s.evaluator = s.evaluator.WithEvidence(cause.Gather(cause.Sources{Nodes: []*corev1.Node{fixture.Node(rest)}}))
	case "delete-job":
		s.job.DeletionTimestamp = &metav1.Time{Time: now}
	case "pod":
		name, words, _ := strings.Cut(rest, " ")
		if s.pod(name) == nil {
			s.pods = append(s.pods, fixture.Pod(name))
		}
		s.changePod(name, func(pod *corev1.Pod) { fixture.Change(pod, fmt.Sprint("at=", s.elapsed.Seconds(), " ", words)) })
	case "wait":
		wait, err := time.ParseDuration(rest)
		s.elapsed += wait
		if err != nil {
			t.Fatal(err)
		}
	case "forget":
		s.memory = policy.Memory{}
	case "next", "behind", "crash":
		p, err := plan.Next(plan.Input{
			Evaluator: s.evaluator, Job: s.job, Pods: s.pods, Now: now, Memory: s.memory, CacheBehind: command == "behind",
		})
		s.memory = p.Memory
		if err == nil && command != "crash" {
			err = s.carryOut(p, now)
		}
		if err != nil {
			t.Fatalf("%s\n%v", &s.output, err)
		}
		s.describe(p, now)
	default:
		t.Fatalf("unknown command %q", line)
	}
}

func (s *story) describe(p plan.Plan, now time.Time) {
	say := func(label string, words []string) {
		if len(words) > 0 {
			s.output.WriteString("  " + label + " " + strings.Join(words, " ") + "\n")
		}
	}
	if p.Status == nil {
		if len(p.Stop)+len(p.ForceFail) == 0 {
			say("nothing", []string{"to do"})
		}
	} else {
		say("status", describeStatus(p.Status))
	}
	for _, m := range p.Mark {
		words := []string{m.Pod.Name}
		for _, c := range m.Conditions {
			words = append(words, fmt.Sprint(c.Type, "=", c.Status))
		}
		say("mark", words)
	}
	say("release", slices.Sorted(slices.Values(fixture.Names(p.Release...))))
	say("delete", fixture.Names(p.Delete...))
	for i, pod := range p.Create {
		say("create", slices.Concat([]string{fmt.Sprint("p", s.created-len(p.Create)+i+1)},
			pair("index", pod.Annotations[batchv1.JobCompletionIndexAnnotation]),
			pair("counted", pod.Annotations[batchv1.JobIndexFailureCountAnnotation]),
			pair("ignored", pod.Annotations[batchv1.JobIndexIgnoredFailureCountAnnotation])))
	}
	say("stop", fixture.Names(p.Stop...))
	for _, m := range p.ForceFail {
		say("force-fail", []string{m.Pod.Name, m.Conditions[0].Reason})
	}
	say("recheck", pair("in", p.RequeueAfter(now)))
	m := p.Metrics
	say("metrics", slices.Concat(pair("handled", m.FailuresHandled), pair("succeeded", m.PodsSucceeded),
		pair("failed", m.PodsFailed), pair("released", m.TerminatedPodsReleased)))
}

func describeStatus(s *batchv1.JobStatus) []string {
	lists := s.UncountedTerminatedPods
	words := slices.Concat(
		pair("active", s.Active), pair("ready", *s.Ready), pair("terminating",
			*s.Terminating), pair("succeeded", s.Succeeded), pair("failed", s.Failed),
		pair("uncounted.succeeded", lists.Succeeded), pair("uncounted.failed", lists.Failed),
		pair("completedIndexes", s.CompletedIndexes))
	if s.FailedIndexes != nil {
		words = append(words, fmt.Sprintf("failedIndexes=%q", *s.FailedIndexes))
	}
	for i, at := range []*metav1.Time{s.StartTime, s.CompletionTime} {
		if at != nil {
			words = append(words, []string{"started@", "completed@"}[i]+at.Sub(fixture.Now).String())
		}
	}
	for _, c := range s.Conditions {
		words = append(words, fmt.Sprintf("%s=%s(%s)", c.Type, c.Status, c.Reason))
	}
	return words
}

// pair is nothing for a zero value.
func pair[T any](key string, value T) []string {
	if reflect.ValueOf(value).IsZero() {
		return nil
	}
	return []string{fmt.Sprint(key, "=", value)}
}
