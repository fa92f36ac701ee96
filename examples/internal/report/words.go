package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/retry"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/duration"
)

// wording has, for one kind of cause, what happened to the Pod and what to try. The words in braces are filled in.
type wording struct{ what, advice, adviceIfInfrastructure string }

var wordings = map[cause.Kind]wording{
	cause.SchedulingGated:   {what: "a scheduling gate holds it", advice: "Check the queue or the controller that set the gate."},
	cause.Unschedulable:     {what: "no node has been found for it", advice: "Compare the Pod's requests, selectors, tolerations and volume claims with what the cluster has."},
	cause.NodeSilent:        {what: "its node has reported nothing about it", advice: "Check that the node {node} is Ready and that its kubelet runs."},
	cause.SandboxNotReady:   {"its volumes, its network or its image are not ready", "Check that each Secret, ConfigMap, claim and RuntimeClass that the Pod names exists.", "Check the storage and network plugins on the node {node}."},
	cause.Starting:          {what: "it is still pulling an image or running an init container", advice: "Check the size of the image and the logs of the init containers."},
	cause.InvalidImageName:  {what: "the image name of {container} is malformed", advice: "Correct the image name."},
	cause.ImagePull:         {"the image of {container} cannot be pulled", "Check the image's name, tag and platform, and the imagePullSecrets.", "Check the registry, and the disk and network of the node {node}."},
	cause.ConfigError:       {"the container {container} cannot be configured", "Create the Secret, ConfigMap or key that the message names, or correct the Pod's spec.", "Check the kubelet on the node {node}."},
	cause.RuntimeError:      {"the runtime cannot create the container {container}", "Check the container's command, user and mounts.", "Check the container runtime on the node {node}."},
	cause.CrashLoop:         {what: "the container {container} keeps crashing", advice: "Run kubectl logs {pod} -c {container} --previous to see why."},
	cause.ExitCode:          {what: "the container {container} exited with code {code}", advice: "Run kubectl logs {pod} -c {container} to see why."},
	cause.OutOfMemory:       {what: "the container {container} ran out of memory", advice: "Give {container} more memory, or make it use less."},
	cause.StartError:        {"the container {container} could not be started", "Check the container's command, and that the image has it.", "Check the container runtime on the node {node}."},
	cause.StorageLimit:      {what: "it wrote more than its ephemeral storage limit", advice: "Raise the limit, or write to a volume."},
	cause.PodDeadline:       {what: "its own activeDeadlineSeconds ran out", advice: "Raise activeDeadlineSeconds in the Pod template, or find out what was slow."},
	cause.AdmissionRejected: {"the kubelet refused it", "Remove from the Pod's spec what the node does not allow.", "Run it again, on another node if you can."},
	cause.NodePressure:      {what: "its node ran short of a resource and evicted it", advice: "Request as much as the Pod really uses, so that it is not the first to be evicted."},
	cause.NodeShutdown:      {what: "its node shut down", advice: ignoreDisruptions},
	cause.NodeLost:          {what: "its node was lost", advice: "Check the node {node}, and run the work again elsewhere."},
	cause.Preempted:         {what: "it was preempted to make room for another Pod", advice: "Give it a higher priority, or ignore DisruptionTarget in the Job's podFailurePolicy."},
	cause.Drained:           {what: "it was evicted from its node", advice: ignoreDisruptions},
	cause.TaintEviction:     {what: "a taint removed it from its node", advice: "Check the taints of the node {node}."},
	cause.Disrupted:         {what: "the cluster stopped it", advice: ignoreDisruptions},
	cause.Deleted:           {what: "it was deleted", advice: "Look in the audit log for who deleted it."},
	cause.Unexplained:       {what: "of something that it does not show", advice: "Read the kubelet's log on the node {node}."},
	cause.ProbeFailed:       {what: "the container {container} failed its probe and was killed", advice: "Check the probe and how much time it allows."},
	cause.HookFailed:        {what: "the postStart hook of {container} failed", advice: "Correct the hook's command."},
	cause.CreateRefused:     {"the API server refuses them", "Change the Pod template, or the quota or policy that the message names.", "Check the admission webhook that the message names."},
}

const ignoreDisruptions = "If such failures should not count, ignore DisruptionTarget in the Job's podFailurePolicy."

// whatByReason is more exact than the kind, where an Event has told more.
var whatByReason = map[string]string{
	"FailedMount":            "a volume cannot be mounted",
	"FailedAttachVolume":     "a volume cannot be attached",
	"FailedCreatePodSandBox": "its sandbox cannot be created",
	"Pulling":                "it is still pulling an image",
}

var faultOf = map[cause.Blame]string{
	cause.Workload:       "which is the workload's fault",
	cause.Infrastructure: "which is the cluster's fault",
	cause.Unknown:        "and nothing proves whose fault that is",
}

// describe says in one sentence what is wrong with the Pod, and whose fault that is.
func (j judge) describe(r *podReport) string {
	state := "failed"
	switch {
	case r.Cause == "":
		return sentences("Pod", r.Name, "shows nothing wrong.")
	case r.isOnItsWay():
		return sentences("Pod", r.Name, "is starting, and shows nothing wrong so far.")
	case r.isWaiting() && r.StuckSeconds > 0:
		state = "has been stuck for " + duration.HumanDuration(r.stuckFor())
	case r.isWaiting():
		state = "is waiting"
	case r.pod.Status.Phase == corev1.PodSucceeded:
		state = "succeeded, but may be incomplete"
	case !hasEnded(r.pod) && r.pod.DeletionTimestamp != nil:
		state = "is ending"
	case !hasEnded(r.pod):
		state = "is in trouble"
	case !r.Since.IsZero():
		state += " at " + clock(r.Since, j.now)
	}
	what := cmp.Or(whatByReason[r.Reason], wordings[r.Cause].what)
	return sentences("Pod", r.Name, state, "because", fill(what, r.pod, r.cause)+",", faultOf[r.Blame]+".")
}

func adviceFor(pod *corev1.Pod, c cause.Cause) string {
	w := wordings[c.Kind]
	if c.Blame == cause.Infrastructure {
		w.advice = cmp.Or(w.adviceIfInfrastructure, w.advice)
	}
	if c.Kind == cause.OutOfMemory || c.Kind == cause.CrashLoop {
		next := retry.Advice{}.After(pod, c, retry.Limits{MaxMemory: resource.MustParse("1Pi")})
		if memory, advised := next.Memory[c.Container]; advised {
			w.advice = "Give {container} more memory, such as " + memory.String() + ", or make it use less."
		}
	}
	return fill(w.advice, pod, c)
}

func fill(text string, pod *corev1.Pod, c cause.Cause) string {
	name := pod.Name
	if pod.Namespace != "" {
		name += " -n " + pod.Namespace
	}
	text = strings.NewReplacer("{pod}", name, "{node}", pod.Spec.NodeName, "{container}", c.Container, "{code}", fmt.Sprint(c.ExitCode)).Replace(text)
	return strings.ReplaceAll(text, " .", ".")
}

// shortCause names the cause, with the end of its message if it has one.
func (r *podReport) shortCause() string {
	if r.Evidence == "" {
		return display.Printable(r.cause.String())
	}
	return sentences(r.cause.String(), `with "`+display.Short(r.Evidence, 80)+`"`)
}
