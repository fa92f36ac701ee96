package cause

import (
	"cmp"
	"strings"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// promptly is how many seconds a busy kubelet may take from one step of a kill to the next.
const promptly = 10

// explainKill finds out whether the container's last run was ended by the kubelet, or by a reboot.
func (e Evidence) explainKill(pod *corev1.Pod, c *Cause) {
	run := lastRun(pod, c.Container)
	if run == nil || run.Reason == podstate.OOMKilled || c.Kind == RuntimeError && c.Reason != "PostStartHookError" {
		return
	}
	isAboutAKill := withReason("Unhealthy", "Killing", "FailedPostStartHook")
	var during []*corev1.Event
	for _, event := range e.events[pod.UID] {
		// An Event that repeats across runs covers this one if it began before the run ended, and was last seen after it began.
		if isAboutAKill(event) && isAbout(event, c.Container) && lastSeen(event) >= run.StartedAt.Unix() && firstSeen(event) <= run.FinishedAt.Unix()+1 {
			during = append(during, event)
		}
	}
	kind, blame, event := HookFailed, Workload, latest(during, withReason("FailedPostStartHook"))
	if event == nil && len(during) > 0 {
		kind, event = ProbeFailed, fatalProbe(pod, c.Container, run, during)
	}
	if event == nil && run.ExitCode == 255 {
		kind, blame, event = NodeLost, Infrastructure, e.rebootAround(pod.Spec.NodeName, run)
	}
	if event == nil {
		return
	}
	if c.tell(event, blame); c.Kind == ExitCode {
		c.Kind = kind
	}
	if kind == NodeLost {
		c.ExitCode = 0
	}
}

func lastRun(pod *corev1.Pod, name string) *corev1.ContainerStateTerminated {
	for status := range podstate.Containers(pod) {
		if status.Name == name {
			return cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
		}
	}
	return nil
}

// fatalProbe returns the Event of the probe for which the kubelet killed the container, or nil.
func fatalProbe(pod *corev1.Pod, name string, run *corev1.ContainerStateTerminated, events []*corev1.Event) *corev1.Event {
	container, _ := podstate.Spec(&pod.Spec, name)
	container = cmp.Or(container, &corev1.Container{})
	killing := latest(events, withReason("Killing"))
	for _, probe := range []struct {
		name string
		spec *corev1.Probe
	}{{"Liveness probe", container.LivenessProbe}, {"Startup probe", container.StartupProbe}} {
		// The workload writes the rest of the message, so only its start is believed.
		failed := func(event *corev1.Event) bool {
			return event.Reason == "Unhealthy" && strings.HasPrefix(textOf(event), probe.name+" failed")
		}
		last := latest(events, failed)
		if killing != nil && strings.Contains(killing.Message, "failed "+strings.ToLower(probe.name)) {
			return cmp.Or(last, killing)
		}
		// In a Pod that never restarts, the kubelet does not say why it kills. It is the probe if that had just reached its threshold.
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
		return lastSeen(killing)-lastSeen(failure) <= promptly
	}
	// The Killing Event may be lost. Then the exit has to show the signal.
	grace := ptr.Deref(pod.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	return podstate.IsSignal(run.ExitCode) && run.FinishedAt.Unix()-lastSeen(failure)-promptly <= grace
}

// occurrences adds up the counts of the picked Events. Of an Event that is listed twice, it takes the higher.
func occurrences(events []*corev1.Event, picks filter) (sum int64) {
	type identity struct{ name, message string }
	counts := map[identity]int64{}
	for _, event := range events {
		if id := (identity{event.Name, event.Message}); picks(event) {
			counts[id] = max(counts[id], timesSeen(event))
		}
	}
	for _, count := range counts {
		sum += count
	}
	return sum
}
