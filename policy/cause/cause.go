// Package cause says why a Pod failed or has not started, whose fault that is,
// and since when. It reports facts and decides nothing. Package policy decides.
//
// [Of] reads the Pod alone. Many problems look alike there, such as a missing
// volume and a slow start. To tell them apart, [Gather] the Events, Nodes and
// other Pods that you have, and call [Evidence.Of].
//
// A side is blamed only on proof. Where there is none, the blame is [Unknown].
// The proof is partly in the wording of kubelets, runtimes and registries, so
// later releases may correct a kind or a blame.
package cause

import (
	"cmp"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Cause is why a Pod failed or is not running. The zero value means that nothing is wrong.
// Causes can be compared with ==, which compares Since as it does any time.Time.
type Cause struct {
	Kind  Kind
	Blame Blame
	// Container is the container at fault. It is empty if the cause is the whole Pod's.
	Container string
	// Since is when an ended Pod met its cause. For a Pod that has not started, it is
	// the earliest time at which the problem can have begun, because a waiting state
	// has no timestamp. It is zero if the Pod does not tell.
	Since time.Time
	// ExitCode is the real exit code of Container, or zero.
	ExitCode int32
	// Message is the text that came with the cause. A workload can write it,
	// so it may be long and hold control characters.
	Message string
	// Ran is whether the status shows that any container was ever started.
	Ran bool
	// Reason is Kubernetes' own word for the cause, such as ImagePullBackOff, Evicted,
	// OOMKilled or FailedMount. It is empty if there is none, as for a plain delete.
	Reason string
	// Scope is how far a fault of the infrastructure reaches. It is empty for any other blame,
	// if nothing is broken, as in a preemption or a drain, and if that is not known.
	Scope Scope
	// Proof names the signature, signal or comparison that gave the blame, if one did.
	// The names that begin with "builtin/" are not the site's own, and may change.
	Proof string
	// Symptom is what the container's last output says went wrong. It is empty if the output says nothing that is known.
	// The output is the termination message, or the log if the evidence has that.
	Symptom Symptom
	// Excerpt is the part of the output that shows the symptom, and is at most one line.
	// Its credentials are masked. It may come from a log, so show it only to those who may read logs, and do not store it.
	Excerpt string
}

// String returns the kind, with the container and the exit code if there are any.
func (c Cause) String() string {
	text := string(c.Kind)
	if c.Container != "" {
		text += " in " + c.Container
	}
	if c.ExitCode != 0 {
		text += " (exit " + strconv.Itoa(int(c.ExitCode)) + ")"
	}
	return text
}

// Of returns the Pod's cause. It is zero for a healthy running Pod and for a
// succeeded one, unless the Pod shows an OOM kill. It allocates only to mask a credential.
//
// What happened first is the cause. If a container failed by itself, a later
// delete or eviction does not replace that. If the Pod was stopped from outside,
// the exits that followed are not the cause. Containers that failed in the same
// second go by their order in the spec.
//
// The kubelet's final delete hides when a Pod was first deleted. If the Pod then
// no longer proves that a failure came before that, its cause becomes [Deleted].
// [Evidence.Of] can often still prove it.
func Of(pod *corev1.Pod) Cause { return Evidence{}.withOutput(pod, read(pod)) }

// read is the first stage of every cause: what the Pod alone shows. The files pod_*.go hold its parts.
func read(pod *corev1.Pod) (c Cause) {
	switch {
	case pod == nil:
		return c
	case pod.Status.Phase == corev1.PodSucceeded:
		c = anyOOMKill(pod)
	case pod.Status.Phase == corev1.PodFailed, pod.DeletionTimestamp != nil:
		c = ofEnded(pod)
	case pod.Status.Phase == corev1.PodUnknown:
		c = Cause{Kind: NodeLost, Blame: Infrastructure, Reason: pod.Status.Reason, Message: pod.Status.Message}
	case pod.Status.Phase == corev1.PodRunning:
		c = firstOf(pod, finalFailure, containerError, failedDevice, anyOOMKill)
	default:
		c = firstOf(pod, beforeKubelet, finalFailure, containerError, starting)
	}
	if c.Kind == ExitCode {
		c = afterSidecarsOOMKill(pod, c)
	}
	if c.Kind != "" {
		c.weighResources(pod)
		c.finish()
		c.Ran = anyHasRun(pod)
	}
	return c
}

// OfContainer returns what that one container shows, whatever happened to the rest
// of the Pod. It is zero if the container is well, only waits for its turn, or is not
// in the status. Ran is whether this container was ever started.
func OfContainer(pod *corev1.Pod, name string) (c Cause) {
	if pod == nil {
		return c
	}
	for status, role := range podstate.Containers(pod) {
		if status.Name != name {
			continue
		}
		c = ofWaiting(pod, status, role)
		if c.Kind != "" {
			c.Since = turn(pod, status, role)
		} else {
			c = cmp.Or(ofExit(status, status.State.Terminated), earlierOOMKill(status))
		}
		if c.Kind != "" {
			c.weighResources(pod)
			c.finish()
			c.Ran = podstate.HasRun(status)
			c = Evidence{}.withOutput(pod, c)
		}
		break
	}
	return c
}

// finish gives a cause the form that callers are promised.
func (c *Cause) finish() {
	if c.Blame == "" {
		c.Blame = Unknown
	}
	if c.Blame != Infrastructure {
		c.Scope = ""
	} else if c.isOfOneNode() {
		c.Scope = cmp.Or(c.Scope, NodeScope)
	}
	if !isKnown(c.Since) {
		c.Since = time.Time{}
	}
}

// isKnown is false for a zero time, and for the year 1970, which runtimes write for "never".
func isKnown(t time.Time) bool { return t.Unix() > 0 }

// firstOf returns the first cause that one of the readers finds.
func firstOf(pod *corev1.Pod, readers ...func(*corev1.Pod) Cause) Cause {
	for _, reader := range readers {
		if c := reader(pod); c.Kind != "" {
			return c
		}
	}
	return Cause{}
}
