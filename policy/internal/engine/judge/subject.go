package judge

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
)

// Class is how the Job controller sees a Pod.
type Class int

// The classes. A Pod that is being deleted is either Awaited or WrittenOff.
const (
	Active Class = iota
	// Awaited means that the Job waits for the Pod's result.
	Awaited
	// WrittenOff means that the Job counts the Pod as failed without waiting.
	WrittenOff
	Succeeded
	Failed
)

// Classify returns the Pod's class.
func (j *Judge) Classify(pod *corev1.Pod) Class {
	switch {
	case pod.Status.Phase == corev1.PodSucceeded:
		return Succeeded
	case pod.Status.Phase == corev1.PodFailed:
		return Failed
	case pod.DeletionTimestamp == nil:
		return Active
	case j.awaitsResult:
		return Awaited
	}
	return WrittenOff
}

// Subject is a Pod that is being judged. Its cause is worked out once, and only if a rule asks for it.
type Subject struct {
	Pod         *corev1.Pod
	evidence    cause.Evidence
	cause       cause.Cause
	known       bool
	skipsOutput bool
}

// Subject readies the Pod for judging.
func (j *Judge) Subject(pod *corev1.Pod) Subject { return Subject{Pod: pod, evidence: j.Evidence} }

// SubjectForCounting is Subject for a caller that wants only the decision on a failure. Its cause may lack the symptom.
func (j *Judge) SubjectForCounting(pod *corev1.Pod) Subject {
	return Subject{Pod: pod, evidence: j.Evidence, skipsOutput: !j.countsByOutput}
}

// Cause returns the Pod's cause, with what the evidence adds.
func (s *Subject) Cause() *cause.Cause {
	switch {
	case s.known:
	case s.skipsOutput:
		s.cause = finding.Open(s.evidence).OfWithoutOutput(s.Pod)
	default:
		s.cause = s.evidence.Of(s.Pod)
	}
	s.known = true
	return &s.cause
}
