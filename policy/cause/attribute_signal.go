package cause

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/event"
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
// hardware or is not ready. It is NodePressure for one that is short of memory, disk or process IDs.
// An Event counts until it expires, unless the Node has rebooted since.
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
	pressures := []corev1.NodeConditionType{corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure}
	for _, state := range ptr.Deref(node, corev1.Node{}).Status.Conditions {
		switch {
		case state.Type == corev1.NodeReady && state.Status == corev1.ConditionFalse:
			c = Cause{Kind: NodeFault, Since: state.LastTransitionTime.Time, Reason: state.Reason}
			c.blameNode(signal.BuiltIn+"not-ready", strings.TrimSuffix("Node "+name+" is not ready: "+state.Message, ": "))
		case c.Kind == "" && state.Status == corev1.ConditionTrue && slices.Contains(pressures, state.Type):
			c = Cause{Kind: NodePressure, Since: state.LastTransitionTime.Time, Reason: state.Reason}
			c.blameNode(signal.BuiltIn+"pressure",
				strings.TrimSuffix("Node "+name+" reports "+string(state.Type)+": "+state.Message, ": "))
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
	return report, found && !s.HadHealed(report, endOfTime()) &&
		e.index().NodeEvent(nodeName, "Rebooted", report.At.Add(time.Second), endOfTime()) == nil
}

// blameSignal looks for a reported fault that explains the cause, or that harms a Pod which still runs.
func (e Evidence) blameSignal(pod *corev1.Pod, c *Cause) (found bool) {
	name := pod.Spec.NodeName
	ofNode, ofPod := e.index().NodeSignals(name), e.index().PodSignals(pod)
	if len(ofNode)+len(ofPod) == 0 || !mayComeOfAFault(pod, c) {
		return false
	}
	var doubt string
	for i := range len(ofNode) + len(ofPod) {
		s := signalAt(i, ofNode, ofPod)
		isOwn := i >= len(ofNode) || s.Device.IsAllHeldBy(pod, e.index().Node(name))
		if !isOwn && !s.Device.MayBeHeldBy(pod) {
			continue
		}
		report, explains := e.explains(s, pod, c, isOwn && !s.IsContained)
		if explains && (isOwn || s.Device.IsHeldBy(pod)) {
			if c.Kind == "" || c.Kind == Deleted {
				*c = Cause{Kind: NodeFault, Since: report.At, Ran: true}
			}
			c.blameNode(s.Name, "Node "+name+" reports "+report.Text)
			return true
		}
		if !explains && c.Blame == Workload {
			report, explains = e.mayExplain(s, pod, c)
		}
		if explains {
			doubt = cmp.Or(doubt, report.Text)
		}
	}
	if doubt != "" && c.Blame == Workload {
		c.Blame = Unknown
		c.add("(Node " + name + " reports " + doubt + ")")
		return true
	}
	return false
}

// IfProved returns what the cause would become if an agent reported a fault now: a built-in one,
// or one of the site's own.
func (r finder) IfProved(pod *corev1.Pod, c Cause) (causes []Cause) {
	if !mayComeOfAFault(pod, &c) || c.Kind == Deleted { // Only a report from before a delete explains it.
		return nil
	}
	c.Blame, c.Scope, c.Proof = Infrastructure, NodeScope, signal.BuiltIn
	causes = append(causes, c)
	for _, site := range r.Index.NodeSignatures() {
		c.Proof = site.Name
		causes = append(causes, c)
	}
	return causes
}

// signalAt reads two lists as one. Joining them would allocate for every healthy Pod on the Node.
func signalAt(i int, first, second []index.Signal) *index.Signal {
	if i < len(first) {
		return &first[i]
	}
	return &second[i-len(first)]
}

// mayComeOfAFault is false where the cause has a better explanation, such as an image that does not exist,
// or a preemption.
func mayComeOfAFault(pod *corev1.Pod, c *Cause) bool {
	switch c.Kind {
	case "":
		return pod.Status.Phase == corev1.PodRunning
	case Deleted: // Whoever deleted the Pod may have done so because it hung.
		return c.Reason == "" && podstate.HasAppRun(pod)
	case ExitCode, CrashLoop, ProbeFailed, HookFailed, PodDeadline, Unexplained:
		return c.Reason != podstate.OOMKilled
	case StartError, RuntimeError, SandboxNotReady, ImagePull, ConfigError:
		return c.Blame == Unknown && !podstate.IsProgress(c.Reason)
	default:
		return false
	}
}

// explains returns the report that ties the signal to the Pod.
// isOwn says that the failed device is certainly the Pod's.
func (e Evidence) explains(s *index.Signal, pod *corev1.Pod, c *Cause, isOwn bool) (index.Report, bool) {
	at := failedAt(pod, c)
	switch {
	case !isOwn && (c.Kind == "" || c.Kind == Deleted):
		return index.Report{}, false
	case c.Kind == "":
		return e.lasting(s, pod.Spec.NodeName, startTime(pod))
	case c.Kind.IsStall() && c.Kind != CrashLoop:
		return explainsStall(s, c)
	case !isKnown(at):
		return index.Report{}, false
	case c.Kind == Deleted:
		report, found := s.Between(startTime(pod), at)
		return report, found && stillHarms(s, report, pod, at)
	}
	// A fault just before a deadline did not use up the time, unless the Pod's own device had failed.
	if report, found := s.Between(at.Add(-s.Within), at.Add(window.ReportDelay)); found &&
		(isOwn || c.Kind != PodDeadline) {
		return report, true
	}
	from := startTime(pod).Add(-s.Within)
	if _, stands := s.Standing(); stands {
		from = time.Time{}
	}
	report, found := s.Between(from, at)
	return report, found && isOwn && stillHarms(s, report, pod, at)
}

// stillHarms is false of a report that had healed by that time, or that the Pod had long outlived.
func stillHarms(s *index.Signal, report index.Report, pod *corev1.Pod, at time.Time) bool {
	return !s.HadHealed(report, at) && !at.After(outlivedAt(pod, report.At))
}

// outlivedAt is when the Pod has run for so long since a report that the fault cannot be harming it.
func outlivedAt(pod *corev1.Pod, reported time.Time) time.Time {
	return podstate.Later(reported, startTime(pod)).Add(window.OutlivingReport)
}

// explainsStall takes any report from shortly before the stall on, because the stall is still going on.
func explainsStall(s *index.Signal, c *Cause) (index.Report, bool) {
	if s.Device != "" && c.Kind != RuntimeError { // A device matters only once the runtime hands it out.
		return index.Report{}, false
	}
	if report, stands := s.Standing(); stands && report.At.IsZero() { // A taint need not have a time.
		return report, true
	}
	report, found := s.Between(c.Since.Add(-s.Within), endOfTime())
	return report, found && !s.HadHealed(report, endOfTime())
}

// mayExplain returns a report that proves nothing, but leaves the workload's fault in doubt. Either its condition had
// long been bad, and many Pods run well on such a node. Or it came with the agent's first check after the failure.
func (e Evidence) mayExplain(s *index.Signal, pod *corev1.Pod, c *Cause) (index.Report, bool) {
	at := failedAt(pod, c)
	if report, stands := s.Standing(); stands && !report.At.After(at) {
		return report, e.nodeAt(pod, c.Since) != nil
	}
	report, found := s.Between(at, at.Add(s.Poll))
	return report, found && s.Poll > 0
}

// doubtAfterReboot clears the workload if its container was restarted after a reboot, and failed while a device's
// driver could be missing.
func (e Evidence) doubtAfterReboot(pod *corev1.Pod, c *Cause) {
	if c.Blame != Workload || c.Proof != "" || (c.Kind != ExitCode && c.Kind != CrashLoop) ||
		c.Reason == podstate.OOMKilled {
		return
	}
	run := podstate.LastRun(pod, c.Container)
	if run == nil || !signal.HoldsAnyDevice(pod) {
		return
	}
	// A Pod that came after the reboot was scheduled only once the device was there.
	from := podstate.Later(run.FinishedAt.Add(-window.InstallingDriver), startTime(pod).Add(time.Second))
	if reboot := e.index().NodeEvent(pod.Spec.NodeName, "Rebooted", from, run.FinishedAt.Time); reboot != nil {
		c.Blame = Unknown
		c.add("(" + event.Text(reboot) + ", and the driver of its devices may not have been back yet)")
	}
}

// failedAt is the cause's own time, except that a crash loop goes by its last crash.
func failedAt(pod *corev1.Pod, c *Cause) time.Time {
	if run := podstate.LastRun(pod, c.Container); c.Kind == CrashLoop && run != nil {
		return run.FinishedAt.Time
	}
	return c.Since
}
