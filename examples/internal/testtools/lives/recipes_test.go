package lives_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/examples/internal/testtools/lives"
	"github.com/jobverdict/jobverdict/examples/internal/testtools/recipes"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/retry"
)

// replayed is a cluster that shows one scene, and notes the writes that it is asked for.
type replayed struct {
	scene
	writes []string
}

func (r *replayed) note(write string) error {
	r.writes = append(r.writes, write)
	return nil
}

func (r *replayed) Evidence([]*corev1.Pod) cause.Evidence { return r.evidence() }
func (r *replayed) CacheBehind(*batchv1.Job) bool         { return false }
func (r *replayed) Create(pod *corev1.Pod) error          { return r.note("create " + pod.Name) }
func (r *replayed) Delete(*corev1.Pod) error              { return r.note("delete") }
func (r *replayed) DeleteIfUnchanged(*corev1.Pod) error   { return r.note("delete") }
func (r *replayed) Release(*corev1.Pod) error             { return r.note("release") }

func (r *replayed) UpdateStatus(*batchv1.Job, *batchv1.JobStatus) error { return r.note("update") }

func (r *replayed) SetConditions(pod *corev1.Pod, conditions []corev1.PodCondition) error {
	pod.Status.Conditions = append(pod.Status.Conditions, conditions...)
	return r.note("mark")
}

func (r *replayed) ForceFail(*corev1.Pod, []corev1.PodCondition) error { return r.note("force") }

func lastOf(t *testing.T, name string) scene {
	scenes := replay(t, name)
	return scenes[len(scenes)-1]
}

func recommended(t *testing.T) policy.Evaluator {
	e, err := policy.New(policy.RecommendedRules())
	must(t, err)
	return e
}

// No recipe may wait for ever, give up on the cluster's fault, or retry the workload's for free.
func TestTheRecipesForOnePod(t *testing.T) {
	scenarios, err := lives.Scenarios()
	must(t, err)
	want := map[string]string{
		"image-absent": "give up", "volume-secret-missing": "give up",
		"command-not-found": "give up", "unschedulable": "retry at the user's cost",
		"exit-code": "retry at the user's cost", "drained-exits-zero": "retry for free", "env-secret-comes-late": "well",
		"node-reboots": "retry for free avoid", "node-dies": "retry for free avoid",
		"hog-fills-the-disk": "retry at the user's cost",
	}
	for name, scenario := range scenarios {
		s := lastOf(t, name)
		if scenario.Pod == nil || scenario.Gang != nil || len(s.pods) == 0 {
			continue
		}
		got := recipes.Classify(s.evidence(), s.pods[0], time.Hour, s.now.Add(2*time.Hour))
		if recipes.NextAttempt(s.evidence(), &retry.Advice{}, &corev1.PodSpec{}, s.pods[0]).Affinity != nil {
			got += " avoid"
		}
		wrong := map[string]string{"Infrastructure": "give up", "Workload": "retry for free"}[scenario.Fault]
		if got == "waiting" || (wrong != "" && strings.HasPrefix(got, wrong)) || (want[name] != "" && got != want[name]) {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestTheRecipesForAJob(t *testing.T) {
	for name, want := range map[string][]string{"volume-secret-missing": {"mark", "delete"}, "image-slow": nil} {
		api, memory := &replayed{scene: lastOf(t, name)}, policy.Memory{}
		for _, after := range []time.Duration{0, 4 * time.Minute, time.Hour, time.Hour} {
			_, err := recipes.GiveUp(api, recommended(t), &memory, api.jobs[0], api.pods, api.now.Add(after))
			must(t, err)
		}
		if diff := cmp.Diff(want, api.writes); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}

	scenes := before(t, replay(t, "exit-code"), `"uncountedTerminatedPods":\{"failed"`)
	api := &replayed{scene: scenes[len(scenes)-1]}
	api.jobs[0].Spec.ManagedBy = new(string)
	*api.jobs[0].Spec.ManagedBy = "example.com/farm"
	if _, err := recipes.Own(api, &policy.Memory{}, api.jobs[0], api.pods, api.now); err != nil ||
		fmt.Sprint(api.writes) != "[update release]" {
		t.Error(api.writes, err)
	}

	s := lastOf(t, "gang-preempted")
	verdict, d, err := recipes.Judge(policy.Evaluator{}.WithEvidence(s.evidence()), &policy.Memory{}, s.pods[:3], s.now)
	if err != nil || verdict.Failed != 3 || !strings.Contains(fmt.Sprint(d.Warnings), "package gang") {
		t.Errorf("nothing warns of a stand-in on a gang: %v, %+v, %v", verdict, d, err)
	}
}
