package cause

import (
	"strings"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	corev1 "k8s.io/api/core/v1"
)

// explainScheduling goes by the Pod's own message if it has one, because that is always the current one.
func (e Evidence) explainScheduling(pod *corev1.Pod, c *Cause) {
	if !isWaitingToStart(pod) {
		return
	}
	events := e.index().Events(pod.UID)
	if refusal := event.Latest(events, event.WithReason("FailedScheduling")); refusal != nil && c.Message == "" {
		c.tell(refusal, blameIn(refusal.Message, phrase.Scheduling))
	}
	if scaling := event.Latest(events, event.WithReason("TriggeredScaleUp", "NotTriggerScaleUp", "Nominated")); scaling != nil && c.Blame == Unknown {
		c.Reason, c.Message = scaling.Reason, strings.TrimSpace(c.Message+" "+event.Text(scaling))
	}
}

// explainStart finds the step that holds up a Pod which shows no error itself.
func (e Evidence) explainStart(pod *corev1.Pod, c *Cause) {
	if !isWaitingToStart(pod) {
		return
	}
	events := e.index().Events(pod.UID)
	// Any Event about a container shows that the volumes and the sandbox were ready by then.
	progress := event.Latest(events, isContainerStep)
	// A pull goes on even if the kubelet meanwhile fails to refresh a volume.
	for status := range podstate.Containers(pod) {
		if pullsOf(events, status.Name).isUnderWay() {
			c.tell(event.Latest(events, event.WithReason(podstate.Pulling)), Unknown)
			return
		}
	}
	if c.Kind == Starting && (c.Ran || condition.PodHas(pod, corev1.PodReadyToStartContainers)) {
		return
	}
	isCurrent := func(ev *corev1.Event) bool { return progress == nil || event.LastSeen(ev) > event.LastSeen(progress) }

	sandboxError := event.WithReason("FailedCreatePodSandBox", "FailedPrepareDynamicResources")
	sandboxTried, attached := event.Latest(events, sandboxError), event.Latest(events, event.WithReason("SuccessfulAttachVolume"))
	volume, blame := mostTelling(events, phrase.Volumes, func(ev *corev1.Event) bool {
		isError := event.WithReason("FailedMount", "FailedMapVolume", "NetworkNotReady")(ev) ||
			ev.Reason == "FailedAttachVolume" && (attached == nil || event.LastSeen(ev) > event.LastSeen(attached))
		return isError && isCurrent(ev) && (sandboxTried == nil || event.LastSeen(ev) > event.LastSeen(sandboxTried))
	})
	if volume != nil {
		c.tell(volume, blame)
	} else if sandbox, blame := mostTelling(events, phrase.Sandbox, func(ev *corev1.Event) bool { return sandboxError(ev) && isCurrent(ev) }); sandbox != nil {
		c.tell(sandbox, blame)
	}
}

// pulls is when each thing last happened to one container's image, in Unix seconds.
type pulls struct{ begun, pulled, failed, ended int64 }

func pullsOf(events []*corev1.Event, container string) (p pulls) {
	for _, ev := range events {
		if !isContainerStep(ev) || !event.IsAbout(ev, container) {
			continue
		}
		at := event.LastSeen(ev)
		switch ev.Reason {
		case podstate.Pulling:
			p.begun = max(p.begun, at)
			continue
		case podstate.Pulled:
			p.pulled = max(p.pulled, at)
		case "Failed":
			p.failed = max(p.failed, at)
		}
		p.ended = max(p.ended, at)
	}
	return p
}

// isUnderWay is false if anything else happened in the same second, which most likely followed the pull.
func (p pulls) isUnderWay() bool { return p.begun > p.ended }

func isContainerStep(ev *corev1.Event) bool {
	switch ev.Reason {
	case podstate.Pulling, podstate.Pulled, "Created", "Started", "Failed", "BackOff":
		return true
	}
	return false
}

// explainPull adds the error that a back-off message lacks, and what has happened since
// the error. The Pod's status keeps showing a failed pull until its container starts.
func (e Evidence) explainPull(pod *corev1.Pod, c *Cause) {
	if pod.DeletionTimestamp != nil { // The Pod was given up on, and its mark has the cause.
		return
	}
	events, container := e.index().Events(pod.UID), c.Container
	p := pullsOf(events, container)
	if p.failed > 0 && p.pulled > p.failed {
		c.tell(event.Latest(events, func(ev *corev1.Event) bool { return ev.Reason == podstate.Pulled && event.IsAbout(ev, container) }), Unknown)
		return
	}
	if podstate.IsBareBackOff(c.Reason, c.Message) {
		// The kubelet follows each error with an Event that has only the reason.
		if ev := event.Latest(events, func(ev *corev1.Event) bool {
			return ev.Reason == "Failed" && event.IsAbout(ev, container) && strings.HasPrefix(event.Text(ev), "Failed to pull image")
		}); ev != nil {
			c.Blame, c.Message = blameIn(ev.Message, phrase.Pull), event.Text(ev)
		}
	}
	if sibling, found := e.index().PulledBy(pod, container); found && c.Blame != Infrastructure {
		c.Blame, c.Message = Unknown, strings.TrimSpace(c.Message+" (Pod "+sibling+" has pulled this image)")
	}
	if p.failed > 0 && p.isUnderWay() {
		c.Reason = podstate.Pulling
	}
}
