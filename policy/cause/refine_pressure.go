package cause

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// explainPressure weighs what the evicted Pod used against the size of its Node.
// A Pod that took half of it would do so on the next node too.
func (e Evidence) explainPressure(pod *corev1.Pod, c *Cause) {
	short, excess := excessUse(c.Message)
	node := e.nodeAt(pod, c.Since)
	if node == nil || excess <= 0 {
		return
	}
	allocatable, known := node.Status.Allocatable[short]
	if !known {
		allocatable = node.Status.Capacity[short]
	}
	switch {
	case allocatable.Sign() <= 0:
	case 2*excess >= allocatable.AsApproximateFloat64():
		c.Blame, c.Proof = Workload, signal.BuiltIn+"own-use"
		c.add("(Node " + node.Name + " has " + allocatable.String() + " for all its Pods)")
	default:
		c.Blame = Infrastructure
	}
}

// explainOOM clears the workload if the whole node ran out of memory at that time.
func (e Evidence) explainOOM(pod *corev1.Pod, c *Cause) {
	at := failedAt(pod, c)
	if c.Reason != podstate.OOMKilled || !isKnown(at) {
		return
	}
	if ev := e.index().NodeEvent(pod.Spec.NodeName, "SystemOOM",
		at.Add(-window.ReportDelay), at.Add(window.ReportDelay)); ev != nil {
		c.Blame = Unknown
		c.add(event.Text(ev))
	}
}
