package words

import (
	"cmp"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
)

// This file tells what Events and Nodes still show of Pods that are gone.

// traceOf says where a Pod that is gone ran and when it was stopped, and whether a deleted Pod's node is cordoned.
func (g *group) traceOf(m *member) (trace string) {
	if m.isGone && m.Node != "" && m.Cause.Ran && !m.Cause.Since.IsZero() && !m.Cause.Kind.IsStall() {
		trace = sentences("It ran on the node", m.Node+", and was stopped at", clockTime(m.Cause.Since)+".")
	}
	if g.mayHaveBeenDrained(m) {
		trace = sentences(trace, "The node", m.Node, "is cordoned now, so the Pod may have been drained.")
	}
	return trace
}

// mayHaveBeenDrained changes no blame, because a cordon has no time and proves no drain.
func (g *group) mayHaveBeenDrained(m *member) bool {
	node := g.facts.Index.Node(m.Node)
	return m.Cause.Kind == cause.Deleted && node != nil && (node.Spec.Unschedulable ||
		slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable }))
}

// whatIsMissing says when the Job has counted failures whose Pods are not there.
func (j *jobGroup) whatIsMissing(lead *member) string {
	failed := int(j.verdict.Failed)
	missing := failed - len(only(j.members, func(m *member) bool {
		return m.Pod.Status.Phase == corev1.PodFailed || m.Pod.DeletionTimestamp != nil
	}))
	text := ""
	switch {
	case missing <= 0:
	case failed == 1 && lead != nil && lead.isGone:
		text = "Its failed Pod was not found, so this is told from Events."
	case failed == 1:
		text = "Its failed Pod was not found."
	default:
		text = fmt.Sprintf("%d of its %d failed Pods were not found, so this may not be the whole story.", missing, failed)
	}
	if lead == nil && (missing > 0 || j.verdict.Outcome == policy.Failed) {
		return sentences(text, j.lastTrace())
	}
	return text
}

// lastTrace tells of the newest Pod that is gone. Its Events may name a node but no cause.
func (j *jobGroup) lastTrace() string {
	if last := latest(only(j.gone, (*member).hasFailedItself)); last != nil {
		return sentences("Earlier,", describe(last), j.traceOf(last))
	}
	gone := slices.DeleteFunc(j.facts.Gone(j.owner), func(m *incident.Member) bool {
		return m.Node == "" || m.Cause.Kind != ""
	})
	if len(gone) == 0 {
		return ""
	}
	last := slices.MaxFunc(gone, func(a, b *incident.Member) int { return a.Created.Compare(b.Created) })
	return sentences("Events show that its Pod", last.Name, "was put on the node", last.Node,
		"at", clockTime(last.Created)+", but not how it ended.")
}

// warnOfStoppedSuccess is for a Job that counts a Pod as succeeded, although that Pod was told to stop and is gone.
func (j *jobGroup) warnOfStoppedSuccess() []string {
	status := &j.job.Status
	if j.verdict.Reason != batchv1.JobReasonCompletionsReached || len(j.gone) == 0 {
		return nil
	}
	// Otherwise the Pod that was stopped may be one that was replaced.
	if made := len(j.members) + len(j.facts.Gone(j.owner)); status.Failed > 0 || made > int(status.Succeeded) {
		return nil
	}
	finished := cmp.Or(finishtime.Job(j.job).Time, j.Now)
	for _, m := range j.gone {
		if m.Cause.Ran && !m.Cause.Kind.IsStall() && !m.Cause.Since.After(finished) {
			return []string{sentences("Pod", m.Name, "was told to stop before the Job succeeded, so its work may be unfinished.",
				j.traceOf(m), exitOtherwise)}
		}
	}
	return nil
}
