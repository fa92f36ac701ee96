package corpus

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Summary is what two controllers must agree on. It leaves out generated names, UIDs and their own clocks.
type Summary struct {
	Conditions                                    []string `json:",omitempty"`
	Active, Ready, Terminating, Succeeded, Failed int32    `json:",omitempty"`
	Uncounted                                     int      `json:",omitempty"`
	CompletedIndexes                              string   `json:",omitempty"`
	FailedIndexes                                 *string  `json:",omitempty"`
	StartTime                                     string   `json:",omitempty"`
	HasCompletionTime                             bool     `json:",omitempty"`
	Pods                                          []string `json:",omitempty"`
}

var podName = regexp.MustCompile(`\S+/\S+`)

// Summarize describes a state. startedBefore is the Job's start time a step earlier.
func Summarize(s State, startedBefore *metav1.Time) Summary {
	status := &s.Job.Status
	uncounted := ptr.Deref(status.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	sum := Summary{
		Active: status.Active, Ready: ptr.Deref(status.Ready, -1), Terminating: ptr.Deref(status.Terminating, -1),
		Succeeded: status.Succeeded, Failed: status.Failed, Uncounted: len(uncounted.Succeeded) + len(uncounted.Failed),
		CompletedIndexes: status.CompletedIndexes, FailedIndexes: status.FailedIndexes,
		HasCompletionTime: status.CompletionTime != nil,
	}
	switch {
	case ptr.Deref(s.Job.Spec.Suspend, false), condition.JobHas(s.Job, batchv1.JobSuspended):
		// Suspending clears it from 1.36 on, and so does the library; older releases keep it.
	case status.StartTime == nil:
		sum.StartTime = "unset"
	case status.StartTime.Equal(startedBefore):
		sum.StartTime = "kept"
	default:
		sum.StartTime = "new"
	}
	for _, c := range status.Conditions {
		sum.Conditions = append(sum.Conditions, fmt.Sprintf("%s=%s %s: %s",
			c.Type, c.Status, c.Reason, podName.ReplaceAllString(c.Message, "POD")))
	}
	for _, pod := range s.Pods {
		sum.Pods = append(sum.Pods, Describe(pod))
	}
	slices.Sort(sum.Pods)
	return sum
}

// Describe is a line that two Pods share only if either could stand in for the other.
func Describe(pod *corev1.Pod) string {
	words := []string{pod.GenerateName, string(pod.Status.Phase), "host=" + pod.Spec.Hostname, "node=" + pod.Spec.NodeName}
	if pod.DeletionTimestamp != nil {
		words = append(words, "deleted")
	}
	if len(pod.Finalizers) > 0 {
		words = append(words, "tracked")
	}
	for _, pairs := range []map[string]string{pod.Annotations, pod.Labels} {
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			if !strings.HasSuffix(key, "controller-uid") {
				words = append(words, strings.TrimPrefix(key, "batch.kubernetes.io/")+"="+pairs[key])
			}
		}
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, env := range container.Env {
			from := ptr.Deref(ptr.Deref(env.ValueFrom, corev1.EnvVarSource{}).FieldRef, corev1.ObjectFieldSelector{})
			words = append(words, container.Name+":"+env.Name+"="+env.Value+from.FieldPath)
		}
	}
	for _, c := range pod.Status.Conditions {
		if c.Type != corev1.PodScheduled { // the API server's own clock
			words = append(words, fmt.Sprintf("%s=%s@%s", c.Type, c.Status, c.LastTransitionTime.UTC().Format(time.TimeOnly)))
		}
	}
	for _, status := range pod.Status.ContainerStatuses {
		words = append(words, fmt.Sprint("restarts=", status.RestartCount))
	}
	return strings.Join(words, " ")
}
