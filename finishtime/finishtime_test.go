package finishtime_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/policytest"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
)

// Times in these tables are Unix seconds.
func at(seconds int64) metav1.Time { return metav1.NewTime(time.Unix(seconds, 0).UTC()) }

func show(f finishtime.Finish) string {
	if f == (finishtime.Finish{}) {
		return "-"
	}
	return fmt.Sprint(f.Source, " ", f.Time.Unix())
}

// running stands for a container that has not ended.
const running = -1

func statuses(name string, ends []int64) (list []corev1.ContainerStatus) {
	for _, end := range ends {
		status := corev1.ContainerStatus{Name: name}
		if end != running {
			status.State.Terminated = &corev1.ContainerStateTerminated{FinishedAt: at(end)}
		}
		list = append(list, status)
	}
	return list
}

func failedPod(apps, sidecars, inits []int64) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: at(1)}}
	pod.Spec.InitContainers = []corev1.Container{
		{Name: "setup"}, {Name: "proxy", RestartPolicy: ptr.To(corev1.ContainerRestartPolicyAlways)},
	}
	pod.Status = corev1.PodStatus{
		Phase: corev1.PodFailed, ContainerStatuses: statuses("main", apps),
		InitContainerStatuses: append(statuses("setup", inits), statuses("proxy", sidecars)...),
	}
	return pod
}

func ready(status corev1.ConditionStatus, since metav1.Time) func(*corev1.Pod) {
	return func(pod *corev1.Pod) {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: status, LastTransitionTime: since}}
	}
}

func deleted(grace *int64) func(*corev1.Pod) {
	return func(pod *corev1.Pod) { pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = ptr.To(at(100)), grace }
}

func TestPod(t *testing.T) {
	type ends = []int64
	cases := []struct {
		name                  string
		apps, sidecars, inits ends
		change                func(*corev1.Pod)
		forBackoff, pod       string
	}{
		{"the last app container", ends{20, 30, 10}, nil, ends{5}, nil, "AppContainer 30", ""},
		{"a sidecar ends later", ends{20}, ends{50, 40}, nil, nil, "Sidecar 50", ""},
		{"a sidecar ends sooner", ends{20}, ends{10}, nil, nil, "AppContainer 20", ""},
		{"a sidecar still runs", ends{20}, ends{30, running}, nil, ready("False", at(8)), "ReadyCondition 8", "Sidecar 30"},
		{"only the sidecars are done", ends{40, running}, ends{30}, nil, nil, "Sidecar 30", "AppContainer 40"},
		{"a failed init container", ends{running}, nil, ends{
			60,
		}, ready("False", at(2)), "ReadyCondition 2", "InitContainer 60"},
		{"a status that the spec lacks", nil, ends{60}, nil, func(pod *corev1.Pod) {
			pod.Spec.InitContainers = nil
		}, "Creation 1", "InitContainer 60"},
		{"still ready", ends{running}, nil, nil, ready("True", at(8)), "Creation 1", ""},
		{"not ready since no time", nil, nil, nil, ready("False", metav1.Time{}), "Creation 1", ""},
		{"deleted", nil, nil, nil, deleted(ptr.To[int64](30)), "Deletion 70", ""},
		{"deleted with no grace period", nil, nil, nil, deleted(nil), "Deletion 100", ""},
		{"a grace period that would overflow", nil, nil, nil, deleted(
			ptr.To[int64](math.MaxInt64)), "Deletion -2147483547", "Creation 1"},
		{"a container that ended in 1970", ends{0}, nil, nil, ready("False", at(8)), "AppContainer 0", "ReadyCondition 8"},
		{"only 1970", ends{0}, nil, nil, func(pod *corev1.Pod) { pod.CreationTimestamp = at(0) }, "AppContainer 0", "-"},
		{"no time at all", nil, nil, nil, func(pod *corev1.Pod) { pod.CreationTimestamp = metav1.Time{} }, "-", ""},
		{"succeeded", ends{20}, nil, nil, func(pod *corev1.Pod) {
			pod.Status.Phase = corev1.PodSucceeded
		}, "AppContainer 20", ""},
		{"still Running", ends{20}, nil, nil, func(pod *corev1.Pod) {
			pod.Status.Phase = corev1.PodRunning
		}, "AppContainer 20", "-"},
	}
	for _, c := range cases {
		pod := failedPod(c.apps, c.sidecars, c.inits)
		if c.change != nil {
			c.change(pod)
		}
		if c.pod == "" {
			c.pod = c.forBackoff
		}
		if diff := cmp.Diff([]string{c.forBackoff, c.pod},
			[]string{show(finishtime.ForBackoff(pod)), show(finishtime.Pod(pod))}); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
	if show(finishtime.Pod(nil))+show(finishtime.ForBackoff(nil))+show(finishtime.Job(nil)) != "---" ||
		!finishtime.JobExpiry(nil).IsZero() {
		t.Error("nil has finished")
	}
}

func TestJob(t *testing.T) {
	cases := []struct {
		name       string
		condition  batchv1.JobCondition
		completion *metav1.Time
		ttl        *int32
		want       string
		expiry     metav1.Time
	}{
		{"complete", batchv1.JobCondition{
			Type: "Complete", Status: "True", LastTransitionTime: at(50),
		}, ptr.To(at(49)), ptr.To[int32](10), "JobCondition 50", at(60)},
		{"failed, with a TTL of zero", batchv1.JobCondition{
			Type: "Failed", Status: "True", LastTransitionTime: at(50),
		}, nil, ptr.To[int32](0), "JobCondition 50", at(50)},
		{"no time in the condition, no TTL", batchv1.JobCondition{
			Type: "Complete", Status: "True",
		}, ptr.To(at(49)), nil, "CompletionTime 49", metav1.Time{}},
		{"no time anywhere", batchv1.JobCondition{
			Type: "Failed", Status: "True",
		}, nil, ptr.To[int32](10), "Creation 1", metav1.Time{}},
		{"not True", batchv1.JobCondition{
			Type: "Failed", Status: "False", LastTransitionTime: at(50),
		}, nil, ptr.To[int32](10), "-", metav1.Time{}},
		{"only decided", batchv1.JobCondition{
			Type: "FailureTarget", Status: "True", LastTransitionTime: at(50),
		}, nil, nil, "-", metav1.Time{}},
	}
	for _, c := range cases {
		job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{
			CreationTimestamp: at(1),
		}, Spec: batchv1.JobSpec{TTLSecondsAfterFinished: c.ttl}}
		job.Status = batchv1.JobStatus{Conditions: []batchv1.JobCondition{c.condition}, CompletionTime: c.completion}
		if got, expiry := show(finishtime.Job(job)), finishtime.JobExpiry(job); got != c.want ||
			!expiry.Equal(c.expiry.Time) {
			t.Errorf("%s: %s, expires %v", c.name, got, expiry)
		}
	}
}

func TestALaterSidecarNeverMakesItEarlier(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ends := rapid.SliceOfN(rapid.Int64Range(running, 9), 0, 3)
		apps, inits, end := ends.Draw(t, "apps"), ends.Draw(t, "inits"), rapid.Int64Range(1, 9).Draw(t, "end")
		sooner, later := failedPod(apps, []int64{end}, inits),
			failedPod(apps, []int64{end + rapid.Int64Range(0, 9).Draw(t, "by")}, inits)
		for _, finish := range []func(*corev1.Pod) finishtime.Finish{finishtime.Pod, finishtime.ForBackoff} {
			if finish(later).Time.Before(finish(sooner).Time) {
				t.Fatalf("%v became %v", finish(sooner), finish(later))
			}
		}
	})
}

func TestPodIsRealAndNeverBeforeForBackoff(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pod := policytest.HostilePod(policytest.Job().Draw(t, "job"), at(1e9).Time).Draw(t, "pod")
		if got := finishtime.Pod(pod).Time; !got.IsZero() &&
			(got.Unix() <= 0 || got.Before(finishtime.ForBackoff(pod).Time)) {
			t.Fatalf("%v, for backoff %v", got, finishtime.ForBackoff(pod))
		}
	})
}
