package condition_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/condition"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
)

var (
	then = metav1.NewTime(time.Date(2026, 1, 10, 10, 0, 0, 0, time.UTC))
	now  = metav1.NewTime(then.Add(time.Hour))
)

func podWith(conditions ...corev1.PodCondition) *corev1.Pod {
	return &corev1.Pod{Status: corev1.PodStatus{Conditions: conditions}}
}

func TestSet(t *testing.T) {
	cases := []struct {
		name, kind, status, reason, message string
		changed                             bool
		transition                          metav1.Time
	}{
		{"the same again", "A", "True", "r", "m", false, then},
		{"a later writer's reason wins", "A", "True", "other", "m", true, then},
		{"another message", "A", "True", "r", "other", true, then},
		{"another status", "A", "False", "r", "m", true, now},
		{"another type", "B", "True", "r", "m", true, now},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			pods := []corev1.PodCondition{{Type: "A", Status: "True", Reason: "r", Message: "m", LastTransitionTime: then}}
			forPod := corev1.PodCondition{Type: corev1.PodConditionType(c.kind), Status: corev1.ConditionStatus(
				c.status), Reason: c.reason, Message: c.message}
			gotPods, changed := condition.SetForPod(pods, forPod, now.Time)
			forPod.LastTransitionTime = c.transition
			kept := len(gotPods) - 1
			if diff := cmp.Diff(append(pods[:kept:kept], forPod), gotPods); diff != "" ||
				changed != c.changed || (kept == 1) != (c.kind == "B") {
				t.Errorf("SetForPod changed=%v (-want +got):\n%s", changed, diff)
			}

			jobs := []batchv1.JobCondition{
				{Type: "A", Status: "True", Reason: "r", Message: "m", LastTransitionTime: then, LastProbeTime: then},
			}
			forJob := batchv1.JobCondition{
				Type: batchv1.JobConditionType(c.kind), Status: forPod.Status, Reason: c.reason, Message: c.message,
			}
			gotJobs, changed := condition.SetForJob(jobs, forJob, now.Time)
			forJob.LastTransitionTime, forJob.LastProbeTime = c.transition,
				map[bool]metav1.Time{true: now, false: then}[c.changed]
			if diff := cmp.Diff(append(jobs[:kept:kept], forJob), gotJobs); diff != "" || changed != c.changed {
				t.Errorf("SetForJob changed=%v (-want +got):\n%s", changed, diff)
			}
		})
	}
}

func TestFind(t *testing.T) {
	pod := podWith(corev1.PodCondition{Type: "On", Status: "True"}, corev1.PodCondition{Type: "Off", Status: "False"})
	job := &batchv1.Job{Status: batchv1.JobStatus{
		Conditions: []batchv1.JobCondition{{Type: "On", Status: "True"}, {Type: "Off", Status: "False"}},
	}}
	for kind, want := range map[string][2]bool{"On": {true, true}, "Off": {true, false}, "Absent": {}} {
		_, inPod := condition.OfPod(pod, corev1.PodConditionType(kind))
		_, inJob := condition.OfJob(job, batchv1.JobConditionType(kind))
		ofPod := [2]bool{inPod, condition.PodHas(pod, corev1.PodConditionType(kind))}
		if ofJob := [2]bool{inJob, condition.JobHas(job, batchv1.JobConditionType(kind))}; ofPod != want || ofJob != want {
			t.Errorf("%s: found and true are %v for the Pod and %v for the Job, want %v", kind, ofPod, ofJob, want)
		}
	}
	if condition.PodHas(nil, "On") || condition.JobHas(nil, "On") {
		t.Error("nil has a condition")
	}
}

func TestDisruption(t *testing.T) {
	for written, want := range map[string]string{
		"PreemptionByKubeScheduler": "PreemptionByScheduler", "DeletionByKubelet": "TerminationByKubelet",
		"TerminationByKubelet": "TerminationByKubelet", "EvictionByEvictionAPI": "EvictionByEvictionAPI", "Novel": "Novel",
	} {
		c, disrupted := condition.Disruption(podWith(corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: "True", Reason: written,
		}))
		if !disrupted || c.Reason != want {
			t.Errorf("%s reads as %q, %v", written, c.Reason, disrupted)
		}
	}
	if _, disrupted := condition.Disruption(podWith(corev1.PodCondition{
		Type: corev1.DisruptionTarget, Status: "False",
	})); disrupted {
		t.Error("a withdrawn condition counts")
	}
}

func TestSetIsPureAndSettles(t *testing.T) {
	conditions := rapid.Custom(func(t *rapid.T) corev1.PodCondition {
		word := rapid.SampledFrom([]string{"True", "False", ""})
		return corev1.PodCondition{
			Type:   corev1.PodConditionType(word.Draw(t, "type")),
			Status: corev1.ConditionStatus(word.Draw(t, "status")), Reason: word.Draw(t, "reason"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		before, c := rapid.SliceOf(conditions).Draw(t, "before"), conditions.Draw(t, "c")
		saved := slices.Clone(before)
		once, _ := condition.SetForPod(before, c, then.Time)
		twice, changed := condition.SetForPod(once, c, now.Time)
		if got, _ := condition.OfPod(podWith(twice...), c.Type); changed ||
			!cmp.Equal(once, twice) || got.Status != c.Status || got.Reason != c.Reason {
			t.Fatalf("once %v, twice %v", once, twice)
		}
		clear(once)
		if !cmp.Equal(before, saved) {
			t.Fatal("the result shares memory with the argument")
		}
	})
}
