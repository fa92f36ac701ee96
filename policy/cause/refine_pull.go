package cause

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// explainPull adds the error that a back-off message lacks, and whether another Pod has the image.
func (e Evidence) explainPull(pod *corev1.Pod, c *Cause) {
	if container := c.Container; podstate.IsBareBackOff(c.Reason, c.Message) {
		image := phrase.Between(c.Message, `"`, `"`)
		// The kubelet follows each error with an Event that has only the reason.
		// The error of an image volume names no container.
		if failure := event.Latest(e.eventsOf(pod), func(ev *corev1.Event) bool {
			return ev.Reason == "Failed" && strings.HasPrefix(event.Text(ev), "Failed to pull image") &&
				(event.IsAbout(ev, container) ||
					(ev.InvolvedObject.FieldPath == "" && phrase.Between(ev.Message, `"`, `"`) == image))
		}); failure != nil {
			c.blameOn(phrase.Read(failure.Message, phrase.Pull))
			c.add(event.Text(failure))
		}
	}
	if c.Blame == Infrastructure || isOfImageVolume(pod, c.Message) {
		return
	}
	if sibling, found := e.index().PulledBy(pod, c.Container); found {
		c.Blame = Unknown
		c.add("(Pod " + sibling + " has pulled this image)")
	}
}

// isOfImageVolume reports whether the error names the image of a volume.
// Another Pod's container says nothing about that.
func isOfImageVolume(pod *corev1.Pod, message string) bool {
	for i := range pod.Spec.Volumes {
		if image := pod.Spec.Volumes[i].Image; image != nil && strings.Contains(message, image.Reference+`"`) {
			return true
		}
	}
	return false
}

// explainProgress tells of what has happened since a container's error. The
// Pod keeps showing that error until the kubelet has been through all its containers.
func (e Evidence) explainProgress(pod *corev1.Pod, c *Cause) {
	switch step := event.Progress(e.eventsOf(pod), c.Container, c.Kind == ImagePull); {
	case step == nil:
	case step.Reason == podstate.Pulling: // The error may still come back, so its blame stands.
		c.Reason = step.Reason
	default:
		c.tell(step, phrase.Unproven)
	}
}
