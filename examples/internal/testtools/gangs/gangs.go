// Package gangs draws one attempt of a gang that has failed, for the law that every program tells the same of it.
package gangs

import (
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// Now is when the attempts are looked at. All their Pods have ended long before.
func Now() time.Time { return time.Date(2026, 1, 10, 12, 0, 0, 0, time.UTC) }

// Attempt is a Job that runs all its Pods at once, each on eight GPUs.
type Attempt struct {
	Job  *batchv1.Job
	Pods []*corev1.Pod
	// Culprit and Blame are the truth, and so is LostGPUSeconds.
	Culprit        string
	Blame          cause.Blame
	LostGPUSeconds int64
}

type fault struct {
	blame cause.Blame
	end   corev1.ContainerStateTerminated
	// disruption is the reason of the condition DisruptionTarget, and reason that of the Pod.
	disruption, reason string
}

// Draw gives one Pod a fault, and lets the others exit within the next ten minutes.
func Draw(t *rapid.T) Attempt {
	size := rapid.Int32Range(2, 9).Draw(t, "size")
	a := Attempt{Job: &batchv1.Job{
		TypeMeta:   metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"},
		ObjectMeta: metav1.ObjectMeta{Namespace: "ml", Name: "train", UID: "train"},
		Spec:       batchv1.JobSpec{Parallelism: &size, Completions: &size, BackoffLimit: new(int32)},
	}}
	type end = corev1.ContainerStateTerminated
	first := rapid.SampledFrom([]fault{
		{blame: cause.Workload, end: end{ExitCode: 1, Message: "KeyError: 'lr'"}},
		{blame: cause.Workload, end: end{ExitCode: 137, Reason: "OOMKilled"}},
		{blame: cause.Unknown, end: end{
			ExitCode: 1, Message: "RuntimeError: CUDA error: uncorrectable ECC error encountered",
		}},
		{blame: cause.Infrastructure, end: end{ExitCode: 143}, disruption: condition.PreemptionByScheduler},
		{blame: cause.Infrastructure, end: end{ExitCode: 143}, disruption: condition.EvictionByEvictionAPI},
		{blame: cause.Infrastructure, end: end{ExitCode: 137}, reason: "Terminated"},
	}).Draw(t, "fault")
	victim := rapid.Int32Range(0, size-1).Draw(t, "victim")
	for rank := range size {
		f, ranFor := first, 3600
		if rank != victim {
			said := rapid.SampledFrom([]string{"", "RuntimeError: gloo: Connection closed by peer"}).Draw(t, "output")
			f, ranFor = fault{end: end{ExitCode: 1, Message: said}}, ranFor+rapid.IntRange(1, 600).Draw(t, "lag")
		}
		a.Pods = append(a.Pods, f.pod(a.Job, fmt.Sprint("train-", rank), time.Duration(ranFor)*time.Second))
		a.LostGPUSeconds += 8 * int64(ranFor)
	}
	a.Culprit, a.Blame = a.Pods[victim].Name, first.blame
	return a
}

func (f fault) pod(job *batchv1.Job, name string, ranFor time.Duration) *corev1.Pod {
	start := metav1.NewTime(Now().Add(-2 * time.Hour))
	f.end.StartedAt, f.end.FinishedAt = start, metav1.NewTime(start.Add(ranFor))
	limits := corev1.ResourceList{
		"nvidia.com/gpu": resource.MustParse("8"), corev1.ResourceMemory: resource.MustParse("1Gi"),
	}
	pod := &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: job.Namespace, Name: name, UID: types.UID(name), CreationTimestamp: start,
			Finalizers:      []string{batchv1.JobTrackingFinalizer},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(job, job.GroupVersionKind())},
		},
		Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever,
			Containers:    []corev1.Container{{Name: "main", Resources: corev1.ResourceRequirements{Limits: limits}}},
		},
		Status: corev1.PodStatus{
			Phase: corev1.PodFailed, Reason: f.reason, StartTime: &start,
			ContainerStatuses: []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Terminated: &f.end}}},
		},
	}
	if f.disruption != "" {
		pod.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue,
			Reason: f.disruption, LastTransitionTime: f.end.FinishedAt,
		}}
	}
	return pod
}
