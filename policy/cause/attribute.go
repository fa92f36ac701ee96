package cause

import corev1 "k8s.io/api/core/v1"

// attribute decides whose fault the cause is, from what is known beyond the Pod and its own Events.
func (e Evidence) attribute(pod *corev1.Pod, c Cause) Cause {
	e.explainSilence(pod, &c)
	return c
}
