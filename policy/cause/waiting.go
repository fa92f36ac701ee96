package cause

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// containerError is the most lasting error that keeps any container from
// running. Among equals the first wins, so the answer holds while reasons flap.
func containerError(pod *corev1.Pod) (worst Cause) {
	leastLastingFirst := []Kind{"", CrashLoop, RuntimeError, ImagePull, ConfigError, InvalidImageName}
	for status, role := range containers(pod) {
		c := ofWaiting(status)
		if c.Kind == "" && awaitsRestart(pod, status, role) {
			c = ofExit(status.Name, status.State.Terminated)
			c.Kind = CrashLoop
		}
		if slices.Index(leastLastingFirst, c.Kind) > slices.Index(leastLastingFirst, worst.Kind) {
			worst = c
			worst.Since = turn(pod, status, role)
		}
	}
	return worst
}

// awaitsRestart is true between a crash and the kubelet's CrashLoopBackOff. A
// sidecar that ends in a Running Pod is more likely being stopped for good.
func awaitsRestart(pod *corev1.Pod, status *corev1.ContainerStatus, r role) bool {
	if ofExit(status.Name, status.State.Terminated).Kind == "" {
		return false
	}
	if r == sidecarRole {
		return pod.Status.Phase == corev1.PodPending && firstExit(pod).Kind == ""
	}
	return pod.Spec.RestartPolicy != corev1.RestartPolicyNever
}

func ofWaiting(status *corev1.ContainerStatus) Cause {
	waiting := status.State.Waiting
	if waiting == nil {
		return Cause{}
	}
	c := Cause{Container: status.Name, Message: waiting.Message}
	switch waiting.Reason {
	case "InvalidImageName":
		c.Kind = InvalidImageName
	case "ErrImagePull", "ImagePullBackOff", "ImageInspectError":
		c.Kind, c.Blame = ImagePull, pullBlame(c.Message, Unknown)
	case "ErrImageNeverPull", "SignatureValidationFailed":
		c.Kind, c.Blame = ImagePull, pullBlame(c.Message, Workload)
	case "RegistryUnavailable":
		c.Kind, c.Blame = ImagePull, Infrastructure
	case "CreateContainerConfigError":
		c.Kind = ConfigError
		if containsAny(c.Message, "failed to sync secret cache", "failed to sync configmap cache") {
			c.Blame = Infrastructure
		}
	case "CreateContainerError", "RunContainerError", "PreCreateHookError", "PreStartHookError", "PostStartHookError":
		c.Kind = RuntimeError
	case "CrashLoopBackOff":
		c.Kind, c.ExitCode = CrashLoop, ofExit(status.Name, status.LastTerminationState.Terminated).ExitCode
	}
	return c
}

// pullBlame tries passing troubles first: a throttling registry may also say
// "denied". The message quotes the image, so no phrase may be a plain word that
// a name, tag or digest could hold, such as "timeout" or "429".
func pullBlame(message string, otherwise Blame) Blame {
	switch {
	case containsAny(message,
		"Too Many Requests", "too many requests", "toomanyrequests:", "TOOMANYREQUESTS:", "rate limit", "Rate exceeded",
		"QPS exceeded", "Quota exceeded", "code 429", "code: 429", "RegistryUnavailable",
		"i/o timeout", "handshake timeout", "Timeout exceeded", "timed out", "deadline exceeded",
		"Internal Server Error", "Bad Gateway", "Service Unavailable", "Gateway Time", "code 50", "code: 50",
		"connection refused", "connection reset"):
		return Infrastructure
	case containsAny(message,
		"not found", "Not Found", "code = NotFound", "manifest unknown", "name unknown", "does not exist",
		"no match for platform", "no matching manifest",
		"access denied", " denied: ", "is denied", " unauthorized: ", "401 Unauthorized", "403 Forbidden",
		"authentication required", "authorization failed", "no basic auth credentials", "SignatureValidationFailed"):
		return Workload
	}
	return otherwise
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
