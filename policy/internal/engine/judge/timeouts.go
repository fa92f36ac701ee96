package judge

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// The timeouts need no Memory, because the objects show when each of these states began.

func startRule() Rule { return Rule{Source: TimeoutRules, Name: "startSeconds"} }

// ruleOnStart times a Pod that is bound to a node and has never got beyond Pending.
func (j *Judge) ruleOnStart(pod *corev1.Pod) Ruling {
	if j.Rules.Timeouts.Start == 0 || !podstate.IsPending(pod) || pod.Spec.NodeName == "" ||
		podstate.IsRestarting(pod) || podstate.MainHasWorked(pod) {
		return Ruling{Action: None}
	}
	bound, _ := condition.OfPod(pod, corev1.PodScheduled)
	since := bound.LastTransitionTime.Time
	if bound.Status != corev1.ConditionTrue && pod.Status.StartTime != nil {
		since = pod.Status.StartTime.Time
	}
	return j.ruleAfter(podstate.Later(since, pod.CreationTimestamp.Time),
		j.Rules.Timeouts.Start, MarkPendingFailed, startRule())
}

// ruleOnDoom times a Pod that is certain to fail, but that another app container keeps running.
// Sidecars do not count, since the kubelet stops them itself.
func (j *Judge) ruleOnDoom(pod *corev1.Pod, next *memory.State) Ruling {
	var failedAt time.Time
	var hasFailed, goesOn bool
	for i := range pod.Status.ContainerStatuses {
		status := &pod.Status.ContainerStatuses[i]
		switch end := status.State.Terminated; {
		case podstate.HasFailedForGood(pod, status):
			if !hasFailed || end.FinishedAt.Time.Before(failedAt) {
				hasFailed, failedAt = true, end.FinishedAt.Time
			}
		case end == nil, end.ExitCode != 0 && podstate.WillRestart(pod, status.Name, end.ExitCode):
			goesOn = true
		case end.ExitCode == 0 && status.Name == podstate.MainContainer(pod):
			return Ruling{Action: None}
		}
	}
	if !hasFailed || !goesOn || failedAt.Unix() <= 0 || podstate.MayRestartAll(pod) {
		return Ruling{Action: None}
	}
	if j.Remembers { // The node's clock dates the failure, and it may be slow.
		history, _ := j.Memory.History(memory.StallKey(pod, "Doomed", ""), j.Now, cause.Unknown)
		if next != nil {
			next.Keep(&history)
		}
		failedAt = history.Since
	}
	return j.ruleAfter(podstate.Later(failedAt, pod.CreationTimestamp.Time),
		j.Rules.Timeouts.Doomed, Stop, Rule{Source: TimeoutRules, Name: "doomedSeconds"})
}

// RuleOnTerminating times a deleted Pod whose Node has stopped answering, so that no kubelet is left to end it.
func (j *Judge) RuleOnTerminating(pod *corev1.Pod) Ruling {
	silentSince, silent := j.Evidence.Unreachable(pod.Spec.NodeName)
	if j.Rules.Timeouts.Terminating == 0 || !silent {
		return Ruling{Action: None}
	}
	r := j.ruleAfter(podstate.Later(pod.DeletionTimestamp.Time, silentSince),
		j.Rules.Timeouts.Terminating, ForceFail, Rule{
			Source: TimeoutRules, Name: "terminatingSeconds",
		})
	if r.Action == ForceFail && finding.Open(j.Evidence).Index.IsInDownZone(pod.Spec.NodeName) {
		r.Action, r.IsHeldBack, r.Due = Wait, true, j.Now.Add(window.Recheck)
	}
	return r
}

// AwaitsForcedDelete reports whether the caller has failed the Pod by force, but stopped before it deleted it.
func (j *Judge) AwaitsForcedDelete(pod *corev1.Pod) bool {
	if j.Rules.Timeouts.Terminating == 0 || pod.DeletionTimestamp == nil ||
		ptr.Deref(pod.DeletionGracePeriodSeconds, 0) == 0 {
		return false
	}
	target, _ := condition.Disruption(pod)
	return target.Reason == condition.DeletionOnUnreachableNode
}

// ruleAfter never fires for an object that has no timestamp.
func (j *Judge) ruleAfter(since time.Time, limit time.Duration, action Action, rule Rule) Ruling {
	if since.IsZero() {
		return Ruling{Action: None}
	}
	return j.ruleAt(since.Add(limit), action, rule)
}
