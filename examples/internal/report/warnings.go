package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/finishtime"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/duration"
)

// warning tells of a Pod that looks well but may not be.
func (j judge) warning(pod *corev1.Pod) string {
	switch {
	case pod.Status.Phase == corev1.PodSucceeded && wasStopped(pod) && !isServer(pod):
		return sentences("Pod", pod.Name, "counts as succeeded only because it exited with 0 when it was told to stop, so its work may be unfinished.",
			"Make the program exit with another code on SIGTERM.")
	case pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil && !isServer(pod):
		return display.Printable(j.helperWarning(pod))
	}
	return ""
}

func isServer(pod *corev1.Pod) bool { return pod.Spec.RestartPolicy == corev1.RestartPolicyAlways }

// wasStopped reports whether a drain, an eviction or a delete came before the end of the main container.
func wasStopped(pod *corev1.Pod) bool {
	c, disrupted := condition.Disruption(pod)
	ended, deletedAt := mainEnd(pod), finishtime.DeletionRequestedAt(pod)
	switch {
	case c.Reason == condition.TerminationByKubelet, pod.Status.Reason == "Evicted": // The kubelet writes these only after the end.
		return true
	case ended == nil:
		return false
	case disrupted:
		return !ended.FinishedAt.Before(&c.LastTransitionTime)
	}
	return !deletedAt.IsZero() && ended.FinishedAt.After(deletedAt)
}

func (j judge) helperWarning(pod *corev1.Pod) string {
	ended := mainEnd(pod)
	helper := slices.IndexFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Running != nil })
	if ended == nil || ended.ExitCode != 0 || helper < 0 || j.now.Sub(ended.FinishedAt.Time) < settling/2 {
		return ""
	}
	return fmt.Sprintf("Pod %s finished its work %s ago, but the container %s keeps it running. If that is a helper, make it a sidecar: an init container with restartPolicy Always.",
		pod.Name, duration.HumanDuration(j.now.Sub(ended.FinishedAt.Time)), pod.Status.ContainerStatuses[helper].Name)
}

// mainEnd returns how the main container ended, or nil. That is kubectl's default container, or the one named main, or the first.
func mainEnd(pod *corev1.Pod) *corev1.ContainerStateTerminated {
	names := []string{pod.Annotations["kubectl.kubernetes.io/default-container"], "main"}
	if len(pod.Spec.Containers) > 0 {
		names = append(names, pod.Spec.Containers[0].Name)
	}
	for _, name := range names {
		for _, status := range pod.Status.ContainerStatuses {
			if status.Name == name {
				return status.State.Terminated
			}
		}
	}
	return nil
}

// warningsOf gives the first few of the Pods' own warnings, and says which troubles cluster on a node.
func warningsOf(pods []*podReport) (warnings []string) {
	const shown = 3
	for _, r := range pods {
		if r.Warning != "" {
			warnings = append(warnings, r.Warning)
		}
	}
	if more := len(warnings) - shown; more > 0 {
		warnings = append(warnings[:shown], fmt.Sprintf("The JSON output has such warnings for %s.", count(more, "more Pod")))
	}
	placed, total := nodeCounts(pods)
	for _, class := range classesOf(pods) {
		hit, troubled := nodeCounts(class)
		node := busiest(hit)
		// A node that has most of the Pods would have most of their failures too.
		if r := class[0]; r.Cause != "" && !r.isOnItsWay() && hit[node] >= 3 && 2*hit[node] > troubled && 2*placed[node] <= total {
			warnings = append(warnings, fmt.Sprintf("The node %s has %d of the %d Pods that show %s, but only %d of all %d Pods. Check that node.",
				node, hit[node], troubled, r.shortCause(), placed[node], total))
		}
	}
	return warnings
}

func nodeCounts(pods []*podReport) (counts map[string]int, total int) {
	counts = map[string]int{}
	for _, r := range pods {
		if r.Node != "" {
			counts[r.Node]++
			total++
		}
	}
	return counts, total
}

func busiest(counts map[string]int) (best string) {
	for node, n := range counts {
		if cmp.Or(cmp.Compare(n, counts[best]), cmp.Compare(best, node)) > 0 {
			best = node
		}
	}
	return best
}
