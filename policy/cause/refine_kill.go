package cause

import (
	"cmp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// explainKill finds out whether the container's last run was ended by the kubelet, or by a reboot.
func (e Evidence) explainKill(pod *corev1.Pod, c *Cause) {
	run := podstate.LastRun(pod, c.Container)
	if run == nil || run.Reason == podstate.OOMKilled || (c.Kind == RuntimeError && c.Reason != "PostStartHookError") {
		return
	}
	isAboutAKill := event.WithReason("Unhealthy", "Killing", "FailedPostStartHook")
	var during []*corev1.Event
	for _, ev := range e.eventsOf(pod) {
		// An Event that repeats across runs covers this one if it began before the run ended,
		// and was last seen after it began.
		if isAboutAKill(ev) && event.IsAbout(ev, c.Container) && event.LastSeen(ev) >= run.StartedAt.Unix() &&
			event.FirstSeen(ev) <= run.FinishedAt.Unix()+1 {
			during = append(during, ev)
		}
	}
	kind, fault, ev := HookFailed, phrase.Workload, event.Latest(during, event.WithReason("FailedPostStartHook"))
	if ev == nil {
		kind, ev = ProbeFailed, fatalProbe(pod, c.Container, run, during)
	}
	if ev == nil && run.ExitCode == 255 {
		kind, fault, ev = NodeLost, phrase.Node, e.rebootAround(pod.Spec.NodeName, run)
	}
	if ev == nil {
		kind, fault, ev = ExitCode, phrase.Unproven, event.Latest(during, isRestartForAChange)
	}
	if ev == nil {
		return
	}
	c.tell(ev, fault)
	if c.Kind == ExitCode {
		c.Kind = kind
	}
	if kind == NodeLost {
		c.ExitCode = 0
	}
}

// isRestartForAChange picks the Event with which the kubelet stops a container in order to resize it,
// or to give it a new image.
func isRestartForAChange(ev *corev1.Event) bool {
	return ev.Reason == "Killing" && containsAny(ev.Message, "resize requires restart", "definition changed")
}

// fatalProbe returns the Event of the probe for which the kubelet killed the container, or nil.
func fatalProbe(
	pod *corev1.Pod, name string, run *corev1.ContainerStateTerminated, events []*corev1.Event,
) *corev1.Event {
	container, _ := podstate.Spec(&pod.Spec, name)
	container = cmp.Or(container, &corev1.Container{})
	killing := event.Latest(events, event.WithReason("Killing"))
	for _, probe := range []struct {
		name string
		spec *corev1.Probe
	}{{"Liveness probe", container.LivenessProbe}, {"Startup probe", container.StartupProbe}} {
		// The workload writes the rest of the message, so only its start is believed.
		failed := func(ev *corev1.Event) bool {
			return ev.Reason == "Unhealthy" && strings.HasPrefix(event.Text(ev), probe.name+" failed")
		}
		last := event.Latest(events, failed)
		if killing != nil && strings.Contains(killing.Message, "failed "+strings.ToLower(probe.name)) {
			return cmp.Or(last, killing)
		}
		// In a Pod that never restarts, the kubelet does not say why it kills.
		// It is the probe if that had just reached its threshold.
		const defaultThreshold = 3
		threshold := cmp.Or(ptr.Deref(probe.spec, corev1.Probe{}).FailureThreshold, defaultThreshold)
		if last != nil && occurrences(events, failed) >= int64(threshold) && killFollowed(pod, last, killing, run) {
			return last
		}
	}
	return nil
}

func killFollowed(pod *corev1.Pod, failure, killing *corev1.Event, run *corev1.ContainerStateTerminated) bool {
	if killing != nil {
		return event.LastSeen(killing)-event.LastSeen(failure) <= window.Seconds(window.KubeletStep)
	}
	// The Killing Event may be lost. Then the exit has to show the signal.
	grace := podstate.GraceSeconds(pod)
	return podstate.IsSignal(run.ExitCode) &&
		run.FinishedAt.Unix()-event.LastSeen(failure)-window.Seconds(window.KubeletStep) <= grace
}

// occurrences adds up the counts of the picked Events. Of an Event that is listed twice, it takes the higher.
func occurrences(events []*corev1.Event, picks event.Filter) (sum int64) {
	type identity struct{ name, message string }
	counts := map[identity]int64{}
	for _, ev := range events {
		if id := (identity{ev.Name, ev.Message}); picks(ev) {
			counts[id] = max(counts[id], event.TimesSeen(ev))
		}
	}
	for _, count := range counts {
		sum += count
	}
	return sum
}

// rebootAround returns the Event of a reboot that explains the end of the run, or nil.
// The runtime dates a lost container at its own restart, and the kubelet reports the reboot soon after.
func (e Evidence) rebootAround(nodeName string, run *corev1.ContainerStateTerminated) *corev1.Event {
	end := run.FinishedAt.Time
	from := podstate.Later(end.Add(-window.ReportingReboot), run.StartedAt.Add(time.Second))
	return e.index().NodeEvent(nodeName, "Rebooted", from, end.Add(window.ReportingReboot))
}
