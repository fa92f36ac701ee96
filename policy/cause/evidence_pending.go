package cause

import (
	"strings"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	corev1 "k8s.io/api/core/v1"
)

// explainScheduling goes by the Pod's own message if it has one, because that is always the current one.
func (e Evidence) explainScheduling(pod *corev1.Pod, c *Cause) {
	if !isWaitingToStart(pod) {
		return
	}
	events := e.events[pod.UID]
	if refusal := latest(events, withReason("FailedScheduling")); refusal != nil && c.Message == "" {
		c.tell(refusal, blameIn(refusal.Message, phrase.Scheduling))
	}
	if scaling := latest(events, withReason("TriggeredScaleUp", "NotTriggerScaleUp", "Nominated")); scaling != nil && c.Blame == Unknown {
		c.Reason, c.Message = scaling.Reason, strings.TrimSpace(c.Message+" "+textOf(scaling))
	}
}

// explainStart finds the step that holds up a Pod which shows no error itself.
func (e Evidence) explainStart(pod *corev1.Pod, c *Cause) {
	if !isWaitingToStart(pod) {
		return
	}
	events := e.events[pod.UID]
	// Any Event about a container shows that the volumes and the sandbox were ready by then.
	progress := latest(events, isContainerStep)
	// A pull goes on even if the kubelet meanwhile fails to refresh a volume.
	for status := range podstate.Containers(pod) {
		if pullsOf(events, status.Name).isUnderWay() {
			c.tell(latest(events, withReason(podstate.Pulling)), Unknown)
			return
		}
	}
	if c.Kind == Starting && (c.Ran || condition.PodHas(pod, corev1.PodReadyToStartContainers)) {
		return
	}
	isCurrent := func(event *corev1.Event) bool { return progress == nil || lastSeen(event) > lastSeen(progress) }

	sandboxError := withReason("FailedCreatePodSandBox", "FailedPrepareDynamicResources")
	sandboxTried, attached := latest(events, sandboxError), latest(events, withReason("SuccessfulAttachVolume"))
	volume, blame := mostTelling(events, phrase.Volumes, func(event *corev1.Event) bool {
		isError := withReason("FailedMount", "FailedMapVolume", "NetworkNotReady")(event) ||
			event.Reason == "FailedAttachVolume" && (attached == nil || lastSeen(event) > lastSeen(attached))
		return isError && isCurrent(event) && (sandboxTried == nil || lastSeen(event) > lastSeen(sandboxTried))
	})
	if volume != nil {
		c.tell(volume, blame)
	} else if sandbox, blame := mostTelling(events, phrase.Sandbox, func(event *corev1.Event) bool { return sandboxError(event) && isCurrent(event) }); sandbox != nil {
		c.tell(sandbox, blame)
	}
}

// pulls is when each thing last happened to one container's image, in Unix seconds.
type pulls struct{ begun, pulled, failed, ended int64 }

func pullsOf(events []*corev1.Event, container string) (p pulls) {
	for _, event := range events {
		if !isContainerStep(event) || !isAbout(event, container) {
			continue
		}
		at := lastSeen(event)
		switch event.Reason {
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

func isContainerStep(event *corev1.Event) bool {
	switch event.Reason {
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
	events, container := e.events[pod.UID], c.Container
	p := pullsOf(events, container)
	if p.failed > 0 && p.pulled > p.failed {
		c.tell(latest(events, func(event *corev1.Event) bool { return event.Reason == podstate.Pulled && isAbout(event, container) }), Unknown)
		return
	}
	if podstate.IsBareBackOff(c.Reason, c.Message) {
		// The kubelet follows each error with an Event that has only the reason.
		if event := latest(events, func(event *corev1.Event) bool {
			return event.Reason == "Failed" && isAbout(event, container) && strings.HasPrefix(textOf(event), "Failed to pull image")
		}); event != nil {
			c.Blame, c.Message = blameIn(event.Message, phrase.Pull), textOf(event)
		}
	}
	if sibling, found := e.pulledBy[imageOf(pod, container)]; found && c.Blame != Infrastructure {
		c.Blame, c.Message = Unknown, strings.TrimSpace(c.Message+" (Pod "+sibling+" has pulled this image)")
	}
	if p.failed > 0 && p.isUnderWay() {
		c.Reason = podstate.Pulling
	}
}
