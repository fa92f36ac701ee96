// Package cause says why a Pod failed or has not started, whose fault that is,
// and since when. It reports facts and decides nothing; package policy decides.
//
// Only the Pod is read, never its Events. Kinds and blame rest partly on the
// wording of kubelets, runtimes and registries, and may get more exact in later
// releases: a Pod that is Unexplained or Unknown today may be given a better answer.
package cause

import (
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Cause is why a Pod failed or is not running. The zero value means nothing is wrong.
type Cause struct {
	Kind  Kind
	Blame Blame
	// Container is the container at fault. It is empty if the cause is the whole Pod's.
	Container string
	// Since is when an ended Pod met its cause. A waiting state has no timestamp,
	// so for a Pod that has not started it is the earliest that the stall can have
	// begun: the container's turn to start. It is zero if there is no clock.
	Since time.Time
	// ExitCode is the real exit code of Container, or zero.
	ExitCode int32
	// Message is the text that came with the evidence. A workload can write it,
	// so it may be long and hold control characters.
	Message string
	// Ran is whether the status shows that any container was ever started.
	Ran bool
}

// String returns the kind, with the container and exit code where there are any.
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

// Of returns the Pod's cause. It is zero for a healthy running Pod and a
// succeeded one, unless the Pod shows an OOM kill. It does not allocate.
//
// For a Pod that has failed or is being deleted, the strongest evidence wins:
//
//  1. a PendingTimeout mark on a deleted Pod, which keeps the kind and blame it was given up for
//  2. the Pod's status.reason
//  3. its DisruptionTarget condition
//  4. an OOM kill
//  5. a deletion that came before the exit
//  6. the first failure among init and app containers, then among sidecars
//
// The exit code 137 that the kubelet invents for a container it has lost track
// of is no evidence.
func Of(pod *corev1.Pod) (c Cause) {
	switch {
	case pod == nil:
		return c
	case pod.Status.Phase == corev1.PodSucceeded:
		c = anyOOMKill(pod)
	case pod.Status.Phase == corev1.PodFailed, pod.DeletionTimestamp != nil:
		c = ofEnded(pod)
	case pod.Status.Phase == corev1.PodUnknown:
		c = Cause{Kind: NodeLost, Message: pod.Status.Message}
	case pod.Status.Phase == corev1.PodRunning:
		c = ofRunning(pod)
	default:
		c = ofPending(pod)
	}
	if c.Kind == "" {
		return Cause{}
	}
	if c.Blame == "" {
		c.Blame = c.Kind.usualBlame()
	}
	if c.Since.Unix() <= 0 { // runtimes write 1970 for "never"
		c.Since = time.Time{}
	}
	c.Ran = ran(pod)
	return c
}

func ofRunning(pod *corev1.Pod) Cause {
	return firstOf(pod, oomKill, containerError, firstExit, anyOOMKill)
}

// firstOf returns the first cause that one of the readers finds.
func firstOf(pod *corev1.Pod, readers ...func(*corev1.Pod) Cause) Cause {
	for _, read := range readers {
		if c := read(pod); c.Kind != "" {
			return c
		}
	}
	return Cause{}
}
