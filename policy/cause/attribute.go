package cause

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// attribute decides whose fault the cause is, from what is known beyond the Pod's own Events.
func (e Evidence) attribute(pod *corev1.Pod, c Cause) Cause {
	if c.isFromMark() {
		return c
	}
	isDoubted := doubtTinyLimit(pod, &c)
	if !e.matchSignature(&c, e.logOf(pod, &c)) && !e.blameSignal(pod, &c) && !isDoubted {
		e.compare(pod, &c)
	}
	e.doubtAfterReboot(pod, &c)
	e.blameSilence(pod, &c)
	return c
}

// matchSignature applies the first of the site's own signatures that matches the cause or the log.
func (e Evidence) matchSignature(c *Cause, log string) (matched bool) {
	if c.Kind == "" {
		return false
	}
	for _, s := range e.index().MessageSignatures() {
		if s.Matches(string(c.Kind), string(c.Symptom), c.Message, log) {
			c.Blame, c.Scope, c.Proof = Blame(s.Blame), Scope(s.Scope), s.Name
			return true
		}
	}
	return false
}

func (e Evidence) logOf(pod *corev1.Pod, c *Cause) string {
	if run := failedRun(pod, c); run != nil {
		return e.index().Log(pod, c.Container, run).Tail
	}
	return ""
}

// doubtTinyLimit clears the node of a start that fails under a memory limit in which nothing can start.
// The runtime then fails in many ways. Such a limit is usually a typo, such as 500m for 500Mi.
func doubtTinyLimit(pod *corev1.Pod, c *Cause) (doubted bool) {
	if c.Blame != Infrastructure || (c.Reason != sandboxFailed && c.Kind != StartError && c.Kind != RuntimeError) {
		return false
	}
	const leastToStart = 4 << 20
	for container := range podstate.Specs(&pod.Spec) {
		if limit := podstate.MemoryLimit(pod, container); limit.Sign() > 0 && limit.CmpInt64(leastToStart) < 0 {
			c.Blame = Unknown
			c.add("(the memory limit of " + container.Name + " is only " + limit.String() + ")")
			return true
		}
	}
	return false
}
