package report

import (
	"time"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// settling is how long a Pod may show no progress before that is worth a word.
const settling = time.Minute

type podReport struct {
	objectName
	Action policy.Action `json:"action"`
	// Kubernetes is set only if its action would be another.
	Kubernetes    policy.Action `json:"kubernetesAlone,omitempty"`
	AfterDeletion policy.Action `json:"afterDeletion,omitempty"`
	Rule          string        `json:"rule,omitempty"`
	Cause         cause.Kind    `json:"cause,omitempty"`
	Reason        string        `json:"reason,omitempty"`
	Blame         cause.Blame   `json:"blame,omitempty"`
	Container     string        `json:"container,omitempty"`
	ExitCode      int32         `json:"exitCode,omitempty"`
	Node          string        `json:"node,omitempty"`
	Since         time.Time     `json:"since,omitzero"`
	StuckSeconds  int64         `json:"stuckSeconds,omitempty"`
	FinishedAt    time.Time     `json:"finishedAt,omitzero"`
	RecheckAt     time.Time     `json:"recheckAt,omitzero"`
	Message       string        `json:"message"`
	// Evidence is what the kubelet, the scheduler or the workload wrote.
	Evidence string `json:"evidence,omitempty"`
	Advice   string `json:"advice,omitempty"`
	Warning  string `json:"warning,omitempty"`
	// Follower is set if the Pod probably failed only because another Pod of its gang did.
	Follower bool `json:"follower,omitempty"`

	pod   *corev1.Pod
	cause cause.Cause
}

func (j judge) pod(job *batchv1.Job, pod *corev1.Pod) *podReport {
	v := j.evaluator.Pod(job, pod, j.now)
	c, age := v.Cause, j.now.Sub(v.Cause.Since)
	_, unreachable := j.evidence.Unreachable(pod.Spec.NodeName)
	justBound := c.Kind == cause.NodeSilent && age < settling && !unreachable
	if justBound {
		c.Blame = cause.Unknown
	}
	r := &podReport{
		objectName: nameOf(pod), Action: v.Action, AfterDeletion: v.AfterDeletion, Rule: v.Rule.String(),
		Cause: c.Kind, Reason: display.Printable(c.Reason), Blame: c.Blame, Container: display.Printable(c.Container), ExitCode: c.ExitCode,
		Node: display.Printable(pod.Spec.NodeName), Since: moment(c.Since), FinishedAt: moment(v.FinishedAt), RecheckAt: moment(v.RecheckAt),
		Message: display.Printable(v.Message()), Evidence: display.Printable(c.Message), Warning: j.warning(pod), pod: pod, cause: c,
	}
	inGracePeriod := pod.DeletionTimestamp != nil && pod.DeletionTimestamp.After(j.now)
	if !hasEnded(pod) && !inGracePeriod && c.Kind != "" && !c.Since.IsZero() && age > 0 {
		r.StuckSeconds = int64(age / time.Second)
	}
	if r.isOnItsWay() {
		r.StuckSeconds = 0
	} else {
		r.Advice = display.Printable(adviceFor(pod, c))
	}
	if job == nil && jobNameOf(pod) == "" { // No Job counts this Pod or gives up on it.
		r.Action, r.AfterDeletion, r.Rule, r.RecheckAt, r.Message = policy.None, "", "", time.Time{}, j.describe(r)
		return r
	}
	if stock := policy.EvaluatePod(job, pod, j.now).Action; stock != v.Action {
		r.Kubernetes = stock
	}
	if justBound {
		r.Message = j.describe(r)
	}
	return r
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
}

// isOnItsWay reports whether the Pod is starting in the ordinary way: it shows no error, and has not waited long.
func (r *podReport) isOnItsWay() bool {
	switch r.Cause {
	case cause.Starting, cause.NodeSilent, cause.SandboxNotReady, cause.Unschedulable:
		return !hasEnded(r.pod) && r.Blame == cause.Unknown && r.Evidence == "" && r.stuckFor() < settling
	}
	return false
}

// isWaiting reports whether the Pod has not failed, but something keeps it from running.
func (r *podReport) isWaiting() bool {
	return !hasEnded(r.pod) && (r.Cause.IsStall() || r.Cause == cause.SchedulingGated)
}

func (r *podReport) stuckFor() time.Duration { return time.Duration(r.StuckSeconds) * time.Second }

// mostTelling returns the Pod whose trouble says the most, among those that fit. It is nil if none has a cause.
func mostTelling(pods []*podReport, fits func(*podReport) bool) (best *podReport) {
	rank := func(r *podReport) int {
		switch {
		case r.isOnItsWay(), r.Cause == cause.Deleted:
			return 0
		case r.Blame != cause.Unknown:
			return 3
		case r.Evidence != "":
			return 2
		}
		return 1
	}
	for _, r := range pods {
		if r.Cause != "" && fits(r) && (best == nil || rank(r) > rank(best) || rank(r) == rank(best) && r.StuckSeconds > best.StuckSeconds) {
			best = r
		}
	}
	return best
}

func anyPod(*podReport) bool { return true }
