package corpus_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/examples/internal/testtools/corpus"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/plan"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func Example() {
	var stored bytes.Buffer
	_ = corpus.Write(&stored, []corpus.Story{{Name: "seed 7", Version: "v1.34.3"}})
	stories, err := corpus.Read(&stored)
	fmt.Println(stories, err)
	// Output: [{seed 7 v1.34.3 []}] <nil>
}

// TestReplay gives plan.Next each state that the real controller saw, and wants the same state back.
func TestReplay(t *testing.T) {
	zipped, err := os.ReadFile("testdata/stories.json.gz")
	if err != nil {
		t.Fatal(err)
	}
	stories, err := corpus.Read(bytes.NewReader(zipped))
	if err != nil || len(stories) < 300 {
		t.Fatalf("%d stories, %v", len(stories), err)
	}
	steps := 0
	for _, story := range stories {
		var memory policy.Memory
		for _, step := range story.Steps {
			startedBefore := step.Before.Job.Status.StartTime
			after := settle(t, step.Before, step.At, &memory)
			if diff := cmp.Diff(step.After, corpus.Summarize(after, startedBefore)); diff != "" {
				t.Fatalf("%s on %s, after %q (-real +ours):\n%s", story.Name, story.Version, step.Event, diff)
			}
			steps++
		}
	}
	t.Logf("%d steps of %d stories agree", steps, len(stories))
}

// settle carries out plans, as an API server would take them, until there is nothing to do.
func settle(t *testing.T, s corpus.State, now time.Time, memory *policy.Memory) corpus.State {
	for round := range 20 {
		p, err := plan.Next(plan.Input{Job: s.Job, Pods: s.Pods, Now: now, Memory: *memory})
		if err != nil {
			t.Fatal(err)
		}
		*memory = p.Memory
		if p.Status == nil {
			return s
		}
		s.Job.Status = *p.Status
		for _, pod := range p.Release {
			pod.Finalizers = nil
		}
		for _, pod := range p.Delete {
			pod.DeletionTimestamp = &metav1.Time{Time: now}
		}
		s.Pods = slices.DeleteFunc(s.Pods, func(pod *corev1.Pod) bool {
			noGrace := pod.Spec.NodeName == "" || (pod.DeletionGracePeriodSeconds != nil && *pod.DeletionGracePeriodSeconds == 0)
			return pod.DeletionTimestamp != nil && noGrace && len(pod.Finalizers) == 0
		})
		for i, pod := range p.Create {
			pod.Name = fmt.Sprint(pod.GenerateName, round, "-", i)
			pod.UID, pod.Status.Phase = types.UID(pod.Name), corev1.PodPending
			s.Pods = append(s.Pods, pod)
		}
	}
	t.Fatal("the plans do not come to rest")
	return s
}
