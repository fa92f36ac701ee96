package cause

import (
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// compare blames the node for a pull, a sandbox or a start that the same containers got past on another node.
// It leaves out volumes, which that sibling may be holding, and exits, which depend on what each Pod was given to do.
func (e Evidence) compare(pod *corev1.Pod, c *Cause) {
	if (c.Blame != Unknown && c.Scope != SharedScope) || !isComparable(pod, c) {
		return
	}
	last := podstate.Later(c.Since,
		time.Unix(event.LastSeenOf(e.eventsOf(pod), event.WithReason("Failed", sandboxFailed)), 0))
	sibling := e.index().StartedSibling(pod, c.Since.Add(-window.ComparedBefore),
		last.Add(window.ComparedAfter), func(sibling *corev1.Pod) bool {
			return sibling.Spec.NodeName != pod.Spec.NodeName && e.gotPast(sibling, c) &&
				slices.EqualFunc(sibling.Spec.Containers, pod.Spec.Containers, isSameContainer) &&
				slices.EqualFunc(sibling.Spec.InitContainers, pod.Spec.InitContainers, isSameContainer)
		})
	if sibling != nil {
		c.blameNode(signal.BuiltIn+"comparison",
			"(Pod "+sibling.Name+" got past this step on Node "+sibling.Spec.NodeName+")")
	}
}

func isComparable(pod *corev1.Pod, c *Cause) bool {
	switch c.Kind {
	case ImagePull: // A back-off that hides its error may hide the workload's.
		hidesItsError := c.Reason == podstate.ImagePullBackOff && !strings.Contains(c.Message, `": `)
		return !hidesItsError && !podstate.IsProgress(c.Reason) && c.Reason != "ErrImageNeverPull" &&
			phrase.Read(c.Message, phrase.Pull) != phrase.Workload && !isOfImageVolume(pod, c.Message)
	case SandboxNotReady, Starting:
		return c.Reason == sandboxFailed
	case StartError, RuntimeError: // A mount can fail over what is in a volume.
		return !podstate.IsProgress(c.Reason) && c.Reason != "PostStartHookError" &&
			c.Reason != "FailedPostStartHook" && !strings.Contains(c.Message, "/volume")
	default:
		return false
	}
}

// gotPast is false if the sibling's node had the image already. It then proves nothing about the registry.
func (e Evidence) gotPast(sibling *corev1.Pod, c *Cause) bool {
	for status := range podstate.Containers(sibling) {
		if podstate.HasRun(status) && (c.Reason == sandboxFailed || status.Name == c.Container) {
			return c.Kind != ImagePull || !slices.ContainsFunc(e.eventsOf(sibling), func(ev *corev1.Event) bool {
				return ev.Reason == podstate.Pulled && event.IsAbout(ev, c.Container) &&
					strings.Contains(ev.Message, "already present")
			})
		}
	}
	return false
}

func isSameContainer(a, b corev1.Container) bool {
	return a.Name == b.Name && a.Image == b.Image && slices.Equal(a.Command, b.Command) && slices.Equal(a.Args, b.Args) &&
		maps.EqualFunc(a.Resources.Limits, b.Resources.Limits, resource.Quantity.Equal)
}
