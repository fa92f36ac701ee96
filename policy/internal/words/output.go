package words

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/index"
	"github.com/jobverdict/jobverdict/policy/internal/output"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// QuoteExcerpt is the sentence in which a summary quotes a program.
func QuoteExcerpt(c *cause.Cause) string {
	return sentences("Its output says:", strings.TrimRight(c.Excerpt, ". ")+".")
}

// DescribeSymptom is the sentence that takes its place where no text of a log may stand.
func DescribeSymptom(symptom cause.Symptom) string {
	return "Its log shows " + cmp.Or(map[cause.Symptom]string{
		cause.ProgramError:  "an error of the program",
		cause.MissingFile:   "that a file, a module or a command is missing",
		cause.HostMemory:    "that it could not allocate memory",
		cause.DeviceMemory:  "that a device ran out of memory",
		cause.SharedMemory:  "that /dev/shm is too small",
		cause.DeviceFault:   "a broken device",
		cause.DeviceError:   "an error of a device or its driver",
		cause.DiskFull:      "that a disk is full",
		cause.StorageError:  "that a disk or a mount failed",
		cause.NetworkError:  "that the network or a server failed",
		cause.Killed:        "that a process was killed",
		cause.PeerLost:      "that it lost a peer",
		cause.AccessDenied:  "that it was refused access",
		cause.WrongPlatform: "that the node's processor cannot run it",
	}[symptom], "an error") + "."
}

// quoteOutput gives the line that shows the symptom in place of the raw message,
// and then what the evidence has added to that message.
func quoteOutput(m *member) string {
	c := m.Cause
	if c.Excerpt == "" || m.Pod == nil {
		if c.Symptom != "" && c.Message == "" { // Only the symptom was remembered.
			return DescribeSymptom(c.Symptom)
		}
		return quote(&c)
	}
	// The kubelet's back-off may stand before the program's own message.
	own := podstate.LastRun(m.Pod, c.Container).Message
	if _, added, hasOwn := strings.Cut(c.Message, own); own != "" {
		c.Message = added
		if !hasOwn {
			c.Message = ""
		}
	}
	var unconfirmed string
	if c.Symptom == cause.DeviceFault && c.Blame == cause.Unknown {
		unconfirmed = "That is usually the node's fault, but no agent on the node has confirmed it."
	}
	return sentences(QuoteExcerpt(&c), unconfirmed, quote(&c))
}

// adviceOnSymptom is for a failure that nothing but the program's output explains. The words in braces are filled in.
func (g *group) adviceOnSymptom(m *member) string {
	c := &m.Cause
	switch c.Symptom {
	case "", cause.ProgramError:
		return sentences(g.howToSeeMore(m), "If the error is the program's own, correct the program or its arguments.")
	case cause.AccessDenied:
		return adviceOnRefusal(output.RefusalIn(c.Excerpt))
	case cause.WrongPlatform:
		return g.adviceOnPlatform(m)
	case cause.MissingFile:
		return "Add what is missing to the image or to a volume, or correct its path."
	case cause.HostMemory:
		return "Give {container} more memory, or make it use less. " +
			"If its runtime has a limit of its own, such as a JVM's heap, raise that too."
	case cause.DeviceMemory:
		return "Lower the batch size, or use more or larger devices."
	case cause.SharedMemory:
		if c.Blame == cause.Unknown {
			return "The Pod already mounts a volume at /dev/shm. " +
				"Raise its sizeLimit and the memory limit, and check the volumes that the program maps."
		}
		return "Mount a larger /dev/shm: an emptyDir volume with the medium Memory."
	case cause.DeviceFault:
		return "Run the work on another node, and have the devices of {node} checked."
	case cause.DeviceError:
		return "Run it again on another node. If the error comes back there, " +
			"look for it in the program. If not, check the devices and the driver of {node}."
	case cause.DiskFull:
		return "Find out which disk is full. Write less to it, or make it larger."
	case cause.StorageError:
		return "Check the volume that the program was using, and its driver on {node}."
	case cause.NetworkError:
		if helper := helperThatHadJustStarted(m); helper != "" {
			return "The container " + helper + " had only just started, and may not have been ready. If the program connects " +
				"through it, make it a sidecar with a startupProbe: an init container with restartPolicy Always."
		}
		return "Check the server or the network that the output names, and have the program retry."
	case cause.Killed:
		return "Find out who sent the signal. The kernel sends SIGKILL to a process when memory runs out, " +
			"so check the memory limit of {container}."
	case cause.PeerLost:
		return "This Pod only lost a peer, so look at the peer: the Pod of the same run that failed, hung or never started."
	}
	return ""
}

// howToSeeMore is empty if the log has nothing but the line that is quoted.
func (g *group) howToSeeMore(m *member) string {
	if m.Pod == nil || output.OnlyLine(g.logOf(m).Tail) != "" {
		return ""
	}
	return "Run {logs} to see the whole error."
}

func (g *group) logOf(m *member) index.Output {
	if run := podstate.LastRun(m.Pod, m.Cause.Container); run != nil {
		return g.facts.Index.Log(m.Pod, m.Cause.Container, run)
	}
	return index.Output{}
}

func adviceOnRefusal(of output.Refusal) string {
	switch of {
	case output.OfACredential:
		return "Its password or token was refused. " +
			"Check the Secret or the identity that the Pod uses, and whether it has expired."
	case output.OfAFile:
		return "Its user was refused a file or a folder. Check the owner of that path, and the Pod's runAsUser and fsGroup."
	default:
		return "It was refused a permission. Grant the Pod's account or role what the output names."
	}
}

func (g *group) adviceOnPlatform(m *member) string {
	architecture := "its architecture"
	if node := g.facts.Index.Node(m.Node); node != nil && node.Labels[corev1.LabelArchStable] != "" {
		architecture = "its architecture, " + node.Labels[corev1.LabelArchStable] + ","
	}
	return "The CPU of {node} cannot run this program. Build the image for " + architecture +
		" and for the instructions that the CPU has, or select other nodes, for example by kubernetes.io/arch."
}

// helperThatHadJustStarted names a container that started with the one that failed,
// if that was refused a connection at once.
func helperThatHadJustStarted(m *member) string {
	run := podstate.LastRun(m.Pod, m.Cause.Container)
	if run == nil || !output.IsRefusedConnection(m.Cause.Excerpt) ||
		run.FinishedAt.Sub(run.StartedAt.Time) > window.Settling {
		return ""
	}
	for status, role := range podstate.Containers(m.Pod) {
		spec, _ := podstate.Spec(m.Spec, status.Name)
		wasAwaited := role != podstate.App && (!condition.IsSidecar(m.Pod, status.Name) || spec.StartupProbe != nil)
		if status.Name != m.Cause.Container && !wasAwaited && status.RestartCount == 0 {
			return status.Name
		}
	}
	return ""
}

// howToGetOutput is for an exit of which no output is known.
func (g *group) howToGetOutput(m *member) string {
	c := &m.Cause
	if m.Pod == nil || (c.Kind != cause.ExitCode && c.Kind != cause.CrashLoop) ||
		c.Blame == cause.Infrastructure || c.Reason == podstate.OOMKilled {
		return ""
	}
	container, _ := podstate.Spec(m.Spec, c.Container)
	run := podstate.LastRun(m.Pod, c.Container)
	if run == nil || run.Message != "" || g.logOf(m).IsFetched ||
		(container != nil && container.TerminationMessagePolicy == corev1.TerminationMessageFallbackToLogsOnError) {
		return ""
	}
	return "To keep its last lines in the Pod's status next time, set terminationMessagePolicy: FallbackToLogsOnError."
}
