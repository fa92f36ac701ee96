package report

import (
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/workload"
)

type podReport struct {
	objectName
	UID    string            `json:"uid,omitempty"`
	Phase  string            `json:"phase,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	Action policy.Action     `json:"action"`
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
	lastOutput
	Advice  string `json:"advice,omitempty"`
	Warning string `json:"warning,omitempty"`
	// Follower is set if the Pod probably failed only because another Pod of its gang did.
	Follower bool `json:"follower,omitempty"`

	// StoppedByOwner is set if the Pod was deleted because its owner was suspended, restarted, deleted or finished.
	StoppedByOwner bool `json:"stoppedByOwner,omitempty"`
	// Devices has the amount of each extended resource, and RunSeconds is for how long the Pod has held them.
	Devices    map[corev1.ResourceName]float64 `json:"devices,omitempty"`
	RunSeconds int64                           `json:"runSeconds,omitempty"`

	pod *corev1.Pod
	// workload is the one that owns a Pod without a Job.
	workload *workload.Workload
	doubt    string
	cause    cause.Cause
	// group is set on a Pod without a Job that has another owner.
	group *groupReport
	// isNew is true of a Pod that has only just begun to start.
	isNew, isOverdue bool
}

// pod judges a Pod whose Job is not known.
func (j *judge) pod(read *workload.Pod) *podReport {
	return j.podWith(nil, read, ptr.To(j.evaluator.Pod(nil, read.Pod, j.now)))
}

func (j *judge) podWith(job *batchv1.Job, read *workload.Pod, v *policy.PodVerdict) *podReport {
	pod := read.Pod
	c, age := v.Cause, j.now.Sub(v.Cause.Since)
	// The text needs a Pod's own diagnosis only to tell whether the Pod is new, and whether its blame is in doubt.
	var d diagnose.Diagnosis
	mayBeNew := c.Kind.IsStall() && (c.Blame == cause.Unknown || c.Message == "")
	mayBeInDoubt := c.Blame == cause.Workload && (!c.Kind.IsStall() || c.Kind == cause.CrashLoop)
	if j.isForJSON || mayBeNew || mayBeInDoubt {
		d = diagnose.Pods(j.evaluator, []*corev1.Pod{pod}, j.now)
	}
	r := &podReport{
		objectName: nameOf(pod), UID: display.Printable(string(pod.UID)),
		Phase:  display.Printable(string(pod.Status.Phase)),
		Action: v.Action, AfterDeletion: v.AfterDeletion, Rule: v.Rule.String(),
		Cause: c.Kind, Reason: display.Printable(c.Reason), Blame: c.Blame,
		Container: display.Printable(c.Container), ExitCode: c.ExitCode,
		Node: display.Printable(pod.Spec.NodeName), Since: inUTC(c.Since),
		FinishedAt: inUTC(v.FinishedAt), RecheckAt: inUTC(v.RecheckAt),
		Evidence: masked(c.Message), lastOutput: lastOutputOf(&c),
		Advice: d.Advice, Warning: strings.Join(d.Warnings, " "),
		Devices: read.Devices, RunSeconds: read.RunSeconds, doubt: d.Doubt,
		pod: pod, cause: c, isNew: d.Healthy == metav1.ConditionUnknown &&
			d.Pod == nil, isOverdue: v.Action == policy.MarkPendingFailed,
	}
	if j.isForJSON {
		r.Labels, r.Message = printable(pod.Labels), display.Printable(v.Message())
	}
	inGracePeriod := pod.DeletionTimestamp != nil && pod.DeletionTimestamp.After(j.now)
	if !condition.HasEnded(pod) && !inGracePeriod && !r.isNew && c.Kind != "" && !c.Since.IsZero() && age > 0 {
		r.StuckSeconds = int64(age / time.Second)
	}
	if job == nil && dump.JobNameOf(pod) == "" { // No Job counts this Pod or gives up on it.
		r.Action, r.AfterDeletion, r.Rule, r.RecheckAt, r.Message = policy.None, "", "", time.Time{}, d.Summary
	} else if stock := policy.EvaluatePod(job, pod, j.now).Action; stock != v.Action {
		r.Kubernetes = stock
	}
	switch {
	case read.IsStopped:
		r.StoppedByOwner, r.Advice, r.Warning, r.StuckSeconds = true, "", "", 0
		r.Action, r.Kubernetes, r.Rule, r.Message = policy.None, "",
			"", "The Pod was stopped by its owner, which is no failure."
	case read.IsFollower:
		r.Follower, r.Advice, r.Blame = true, "", cause.Unknown
	}
	return r
}

func printable(labels map[string]string) map[string]string {
	isSafe := true
	for key, value := range labels {
		isSafe = isSafe && display.Printable(key) == key && display.Printable(value) == value
	}
	if isSafe {
		return labels
	}
	safe := make(map[string]string, len(labels))
	for key, value := range labels {
		safe[display.Printable(key)] = display.Printable(value)
	}
	return safe
}

func (r *podReport) stuckFor() time.Duration { return time.Duration(r.StuckSeconds) * time.Second }

func podsOf(reports []*podReport) []*corev1.Pod {
	pods := make([]*corev1.Pod, len(reports))
	for i, r := range reports {
		pods[i] = r.pod
	}
	return pods
}
