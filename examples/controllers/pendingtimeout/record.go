package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/diagnose"
)

// The reasons of the Events that are named in more than one place.
const (
	marked      = "PendingTimeout"
	stallPassed = "StallPassed"
	dryRun      = "DryRun"
)

type report struct {
	about  types.UID
	reason string
}

// isFirst reports whether this is yet to be said about that object, and takes it to be said from now on.
func (l *look) isFirst(about types.UID, reason string) bool {
	isFirst := !l.reported[report{about, reason}]
	l.reported[report{about, reason}] = true
	return isFirst
}

func (l *look) reportAction(ctx context.Context, s *step, reason string) {
	switch c := &s.verdict.Cause; reason {
	case stallPassed:
		l.record(ctx, s, corev1.EventTypeNormal, reason, s.verdict.Message())
	case marked:
		l.record(ctx, s, corev1.EventTypeWarning, reason, l.note(s, "Rule %s has marked the Pod.", s.verdict.Rule))
	default:
		givenUp.WithLabelValues(l.job.Namespace, string(s.action), string(c.Kind), string(c.Blame)).Inc()
		l.record(ctx, s, corev1.EventTypeWarning, reason, l.note(s, "Rule %s has deleted the Pod (expect %s).", s.verdict.Rule, cmp.Or(s.verdict.AfterDeletion, s.verdict.Action)))
	}
}

func (l *look) reportHeldBack(ctx context.Context, s *step) {
	why := "giving up on it would cost the Job too much"
	if s.pod.DeletionTimestamp != nil {
		why = "most Nodes of its zone are not ready"
	}
	if l.isFirst(s.pod.UID, "HeldBack") {
		l.record(ctx, s, corev1.EventTypeWarning, "HeldBack", l.note(s, "Its time is up, but policy %s leaves the Pod alone, because %s.", l.policy.name, why))
	}
}

// reportDryRun says nothing of a Pod that has a mark. That is the live policy's business.
func (l *look) reportDryRun(ctx context.Context, s *step) {
	if condition.PodHas(s.pod, condition.PendingTimeout) {
		return
	}
	if l.isFirst(s.pod.UID, dryRun) {
		l.reported[report{s.pod.UID, string(s.action)}] = true
		l.record(ctx, s, corev1.EventTypeWarning, dryRun, l.note(s, "Would %s under rule %s of policy %s.", s.action, s.verdict.Rule, l.policy.name))
	}
	if s.failsJob != "" && l.isFirst(l.job.UID, "DryRunWouldFailJob") {
		l.record(ctx, s, corev1.EventTypeWarning, "DryRunWouldFailJob", "Giving up on Pod "+s.pod.Name+" would fail the Job, because "+s.failsJob+". Set whenJobWouldFail to HoldBack to prevent that")
	}
}

// reportStarts tells of the Pods that a dry run would have deleted, and that have started after all.
func (l *look) reportStarts(ctx context.Context) {
	for _, pod := range l.pods {
		hasStarted := pod.Status.Phase == corev1.PodRunning || pod.Status.Phase == corev1.PodSucceeded
		if hasStarted && l.reported[report{pod.UID, string(policy.MarkPendingFailed)}] && l.isFirst(pod.UID, "DryRunPodStarted") {
			l.record(ctx, &step{pod: pod, action: policy.None}, corev1.EventTypeNormal, "DryRunPodStarted",
				"Pod "+pod.Name+" has started, although policy "+l.policy.name+" would have deleted it. That rule may be too strict.")
		}
	}
}

// note begins with the blame and the cause, in the words of a mark. Package diagnose reads them back once the Pod is gone.
func (l *look) note(s *step, format string, args ...any) string {
	c := &s.verdict.Cause
	return fmt.Sprintf("Blame: %s. %s. %s %s", c.Blame, c, fmt.Sprintf(format, args...), diagnose.Pods(l.evaluator, []*corev1.Pod{s.pod}, l.now).Summary)
}

// record writes an Event on the Job, and a line in the log.
func (l *look) record(ctx context.Context, s *step, eventType, reason, note string) {
	const longestNote = 1024
	c := &s.verdict.Cause
	l.events.Eventf(l.job, s.pod, eventType, reason, string(s.action), "%s", strings.ToValidUTF8(note[:min(len(note), longestNote)], ""))
	ctrl.LoggerFrom(ctx).Info(reason, "pod", s.pod.Name, "uid", s.pod.UID, "node", s.pod.Spec.NodeName, "action", s.action,
		"policy", l.policy.name, "dryRun", l.policy.spec.DryRun, "rule", s.verdict.Rule.String(), "kind", c.Kind, "blame", c.Blame, "note", note)
}
