package words

import (
	"cmp"
	"strings"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// wording has, for one kind of cause, what happened to the Pod and what to try. The words in braces are filled in.
type wording struct {
	what string
	// advice is for any blame that has none of its own. It must not take the spec to be wrong.
	advice, ifWorkload, ifInfrastructure string
}

func (w wording) adviceFor(blame cause.Blame) string {
	switch blame {
	case cause.Workload:
		return cmp.Or(w.ifWorkload, w.advice)
	case cause.Infrastructure:
		return cmp.Or(w.ifInfrastructure, w.advice)
	default:
		return w.advice
	}
}

const checkTheRuntime = "Check the container runtime on {node}."

func wordingOf(kind cause.Kind) wording {
	switch kind {
	case cause.SchedulingGated:
		return wording{what: "a scheduling gate holds it", advice: "Check the queue or the controller that set the gate."}
	case cause.Unschedulable:
		return wording{what: "no node has been found for it",
			advice:     "Compare the Pod's requests, selectors, tolerations and volume claims with what the cluster has.",
			ifWorkload: "Create what the message names, or correct the Pod's spec."}
	case cause.NodeSilent:
		return wording{
			what: "{node} has reported nothing about it", advice: "Check that {node} is Ready and that its kubelet runs.",
		}
	case cause.SandboxNotReady:
		return wording{"its volumes, its network or its image are not ready",
			"Run kubectl describe pod {pod} and read its Events.",
			"Create what the message names, or correct the Pod's spec.",
			"Check the storage, network and device plugins on {node}."}
	case cause.Starting:
		return wording{
			what:   "it is still pulling an image or running an init container",
			advice: "If that takes too long, check the size of the image and the logs of the init containers.",
		}
	case cause.InvalidImageName:
		return wording{what: "the image name of {container} is malformed", advice: "Correct the image name."}
	case cause.ImagePull:
		return wording{"the image of {container} cannot be pulled",
			"Try to pull the image yourself, to see whether the image or the registry is at fault.",
			"Check the image's name, tag and platform, and the imagePullSecrets.",
			"Check the registry, and the disk and network of {node}."}
	case cause.ConfigError:
		return wording{"{container} cannot be configured", "If this does not pass, read the kubelet's log on {node}.",
			"Create the Secret, ConfigMap or key that the message names, or correct the Pod's spec.",
			"Check the kubelet on {node}."}
	case cause.RuntimeError:
		return wording{
			"the runtime cannot create {container}", "If this does not pass, read the runtime's log on {node}.",
			"Check the container's command, user and mounts.", checkTheRuntime,
		}
	case cause.CrashLoop:
		return wording{
			what: "{container} keeps crashing", advice: "Run {logs} --previous to see why.", ifInfrastructure: leaveTheNode,
		}
	case cause.ExitCode:
		return wording{
			what: "{container} exited with code {code}", advice: "Run {logs} to see why.", ifInfrastructure: leaveTheNode,
		}
	case cause.OutOfMemory:
		return wording{what: "{container} ran out of memory",
			ifWorkload: "Give {container} more memory, or make it use less.",
			advice: "Only a kill at the container's own memory limit proves whose fault it is. " +
				"Request as much memory as {container} really uses, and check what else took memory on {node}."}
	case cause.StartError:
		return wording{
			"{container} could not be started", "Read the runtime's log on {node}.",
			"Check the container's command, and that the image has it.", checkTheRuntime,
		}
	case cause.StorageLimit:
		return wording{
			what: "it wrote more than its ephemeral storage limit", advice: "Raise the limit, or write to a volume.",
		}
	case cause.PodDeadline:
		return wording{
			what:   "its own activeDeadlineSeconds ran out",
			advice: "Raise the Pod's activeDeadlineSeconds, or find out what was slow.", ifInfrastructure: leaveTheNode,
		}
	case cause.AdmissionRejected:
		return wording{
			what: "the kubelet refused it", advice: "Run it again, on another node if you can.",
			ifWorkload: "Remove from the Pod's spec what the node does not have or allow.",
		}
	case cause.NodePressure:
		return wording{what: "{node} ran short of a resource and evicted it",
			advice:     "Request as much as the Pod really uses, so that it is not the first to be evicted.",
			ifWorkload: "Make the Pod use less, or request as much as it really uses.",
			ifInfrastructure: "Find out what used up that resource on {node}. " +
				"A Pod that requests as much as it really uses is not the first to be evicted."}
	case cause.NodeShutdown:
		return wording{what: "{node} shut down", advice: runAgain}
	case cause.NodeLost:
		return wording{what: "{node} was lost", advice: leaveTheNode}
	case cause.NodeFault:
		return wording{what: "a device that it holds has failed", advice: leaveTheNode}
	case cause.Unresponsive:
		return wording{
			what:   "it was still running when all its peers failed for lack of an answer",
			advice: "Find out why it hung. Run {logs}, take a stack dump of its program while it runs, and check {node}.",
		}
	case cause.Preempted:
		return wording{what: "it was preempted to make room for other work", advice: "If that happens too often, " +
			"give it a higher priority."}
	case cause.Drained:
		return wording{what: "it was evicted from {node}", advice: runAgain}
	case cause.TaintEviction:
		return wording{what: "a taint removed it from {node}", advice: "Check the taints of {node} and of its devices."}
	case cause.Disrupted:
		return wording{
			what: "the cluster or a queue stopped it", advice: "Find out from the message who stopped it.",
			ifInfrastructure: runAgain,
		}
	case cause.Deleted:
		return wording{what: "it was deleted", advice: "Look in the audit log for who deleted it."}
	case cause.ProbeFailed:
		return wording{
			what:   "{container} failed its probe and was killed",
			advice: "Check the probe and how much time it allows.", ifInfrastructure: leaveTheNode,
		}
	case cause.HookFailed:
		return wording{
			what:   "the postStart hook of {container} failed",
			advice: "Correct the hook's command.", ifInfrastructure: leaveTheNode,
		}
	case cause.CreateRefused:
		return wording{"the API server refuses them", "Check the quota or the policy that the message names.",
			"Correct the Pod template, or create what the message names.",
			"Check the admission webhook or the server that the message names."}
	default:
		return wording{what: "of something that it does not show", advice: "Read the kubelet's log on {node}."}
	}
}

const (
	leaveTheNode = "Check {node}, and run the work elsewhere."
	runAgain     = "Nothing is wrong with the workload, so it can simply be run again."
)

// whatHappened goes by the reason where that is more exact than the kind.
func whatHappened(c *cause.Cause) string {
	switch {
	case c.Kind == cause.CrashLoop && c.Reason == podstate.OOMKilled:
		return "{container} keeps running out of memory"
	case c.Kind == cause.CrashLoop && c.ExitCode != 0:
		return "{container} keeps exiting with code {code}"
	case c.Kind == cause.ExitCode && c.ExitCode == 0:
		return "{container} failed"
	case waitsForUnknownReason(c):
		return "{container} waits with the reason " + c.Reason
	case c.Kind != cause.SandboxNotReady && c.Kind != cause.Starting:
		return wordingOf(c.Kind).what
	}
	return cmp.Or(map[string]string{
		"FailedMount":                   "a volume cannot be mounted",
		"FailedAttachVolume":            "a volume cannot be attached",
		"FailedCreatePodSandBox":        "its sandbox cannot be created",
		"FailedPrepareDynamicResources": "its claimed devices cannot be prepared",
		"NodeStatusUnknown":             "{node} has stopped answering",
		podstate.Pulling:                "it is still pulling an image",
	}[c.Reason], wordingOf(c.Kind).what)
}

// waitsForUnknownReason is true of a reason that no kubelet gives, in a container's state or in an Event.
// A virtual kubelet has its own.
func waitsForUnknownReason(c *cause.Cause) bool {
	isKubelets := podstate.IsOrdinaryWait(c.Reason) ||
		podstate.IsProgress(c.Reason) || strings.HasPrefix(c.Reason, "Failed")
	return c.Kind == cause.Starting && c.Blame == cause.Unknown && !isKubelets
}
