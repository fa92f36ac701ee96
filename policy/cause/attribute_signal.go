package cause

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/index"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// endOfTime is later than any report.
func endOfTime() time.Time { return time.Unix(1<<40, 0) }

// OfNode returns what the Node's own signals say, whatever runs on it. It is zero if the Node is well or not known.
//
// It is NodeLost for a Node that has stopped answering, and NodeFault for one that reports broken
// hardware or is not ready. An Event counts until it expires, unless the Node has rebooted since.
func (e Evidence) OfNode(name string) (c Cause) {
	node := e.index().Node(name)
	if since, silent := condition.SilentSince(node); silent {
		c = Cause{Kind: NodeLost, Since: since, Reason: "NodeStatusUnknown"}
		c.blameNode(signal.BuiltIn+"node-silent", "Node "+name+" has stopped answering")
		return c
	}
	for _, s := range e.index().NodeSignals(name) {
		if report, found := e.lasting(&s, name, time.Time{}); found && !s.IsContained {
			c = Cause{Kind: NodeFault, Since: report.At}
			c.blameNode(s.Name, "Node "+name+" reports "+report.Text)
			return c
		}
	}
	for _, ready := range ptr.Deref(node, corev1.Node{}).Status.Conditions {
		if ready.Type == corev1.NodeReady && ready.Status == corev1.ConditionFalse {
			c = Cause{Kind: NodeFault, Since: ready.LastTransitionTime.Time, Reason: ready.Reason}
			c.blameNode(signal.BuiltIn+"not-ready", strings.TrimSuffix("Node "+name+" is not ready: "+ready.Message, ": "))
		}
	}
	return c
}

// lasting returns a report, made since that time, of a fault that nothing has ended.
func (e Evidence) lasting(s *index.Signal, nodeName string, since time.Time) (index.Report, bool) {
	if report, stands := s.Standing(); stands {
		return report, !report.At.Before(since)
	}
	if node := e.index().Node(nodeName); node != nil {
		since = podstate.Later(since, node.CreationTimestamp.Time)
	}
	report, found := s.Between(since, endOfTime())
	return report, found && e.index().NodeEvent(nodeName, "Rebooted", report.At.Add(time.Second), endOfTime()) == nil
}

// blameSignal looks for a reported fault that explains the cause, or that harms a Pod which still runs.
func (e Evidence) blameSignal(pod *corev1.Pod, c *Cause) (found bool) {
	name := pod.Spec.NodeName
	ofNode, ofPod := e.index().NodeSignals(name), e.index().PodSignals(pod)
	if len(ofNode)+len(ofPod) == 0 || !mayComeOfAFault(pod, c) {
		return false
	}
	var suspicion string
	for i := range len(ofNode) + len(ofPod) {
		var s *index.Signal
		isOwn := i >= len(ofNode)
		if isOwn {
			s = &ofPod[i-len(ofNode)]
		} else {
			s = &ofNode[i]
		}
		if !isOwn && !s.Device.IsHeldBy(pod) {
			continue
		}
		if report, explains := e.explains(s, pod, c, isOwn || s.Device.IsAllHeldBy(pod, e.index().Node(name))); explains {
			if c.Kind == "" {
				*c = Cause{Kind: NodeFault, Since: report.At, Ran: true}
			}
			c.blameNode(s.Name, "Node "+name+" reports "+report.Text)
			return true
		}
		if report, stands := s.Standing(); stands && suspicion == "" && !report.At.After(failedAt(pod, c)) && e.nodeAt(pod, c.Since) != nil {
			suspicion = report.Text
		}
	}
	if suspicion != "" && c.Blame == Workload { // Many Pods run well on a node that has long had a fault.
		c.Blame = Unknown
		c.add("(Node " + name + " reports " + suspicion + ")")
		return true
	}
	return false
}

// mayComeOfAFault is false where the cause has a better explanation, such as an image that does not exist, or a preemption.
func mayComeOfAFault(pod *corev1.Pod, c *Cause) bool {
	switch c.Kind {
	case "":
		return pod.Status.Phase == corev1.PodRunning
	case ExitCode, CrashLoop, ProbeFailed, HookFailed, PodDeadline, Unexplained:
		return c.Reason != podstate.OOMKilled
	case StartError, RuntimeError, SandboxNotReady, ImagePull, ConfigError:
		return c.Blame == Unknown && !podstate.IsProgress(c.Reason)
	default:
		return false
	}
}

// explains returns the report that ties the signal to the Pod. isOwn says that the failed device is certainly the Pod's.
func (e Evidence) explains(s *index.Signal, pod *corev1.Pod, c *Cause, isOwn bool) (index.Report, bool) {
	isOwn = isOwn && !s.IsContained
	standing, stands := s.Standing()
	switch at := failedAt(pod, c); {
	case c.Kind == "":
		if !isOwn {
			return index.Report{}, false
		}
		return e.lasting(s, pod.Spec.NodeName, startTime(pod))
	case c.Kind.IsStall() && c.Kind != CrashLoop: // It is still going on. A device matters only once the runtime hands it out.
		if s.Device != "" && c.Kind != RuntimeError {
			return index.Report{}, false
		}
		if stands {
			return standing, true
		}
		return s.Between(c.Since.Add(-s.Within), endOfTime())
	case !isKnown(at):
		return index.Report{}, false
	case isOwn && stands:
		return s.Between(time.Time{}, at.Add(window.ReportDelay))
	case isOwn:
		return s.Between(startTime(pod).Add(-s.Within), at.Add(window.ReportDelay))
	case c.Kind == PodDeadline: // A fault just before the deadline did not use up the time.
		return index.Report{}, false
	default:
		return s.Between(at.Add(-s.Within), at.Add(window.ReportDelay))
	}
}

// failedAt is the cause's own time, except that a crash loop goes by its last crash.
func failedAt(pod *corev1.Pod, c *Cause) time.Time {
	if run := lastRun(pod, c.Container); c.Kind == CrashLoop && run != nil {
		return run.FinishedAt.Time
	}
	return c.Since
}
