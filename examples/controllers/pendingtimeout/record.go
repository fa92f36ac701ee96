package main

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/apicall"
	"github.com/jobverdict/jobverdict/examples/controllers/kit"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/plan"
)

const dryRun = "DryRun"

type report struct {
	about  types.UID
	reason string
}

// isFirst reports whether this is yet to be said about that object, and takes it to be said from now on.
func (l *jobPass) isFirst(about types.UID, reason string) bool {
	isFirst := !l.reported[report{about, reason}]
	l.reported[report{about, reason}] = true
	return isFirst
}

// reportDone logs and counts the writes. The kit has recorded their Events.
func (l *jobPass) reportDone(ctx context.Context, done kit.Done) {
	for _, step := range done.Steps {
		if step.IsDelete {
			c := l.evaluator.Pod(l.job, step.Pod, l.now).Cause
			givenUp.add(1, l.job.Namespace, string(step.Action), string(c.Kind), string(c.Blame))
		}
		l.log(ctx, step.Pod, step.Action, diagnose.EventOf(l.evaluator, l.job, step.Pod, step.Action, l.now))
	}
}

func (l *jobPass) reportHeldBack(ctx context.Context, pods []*corev1.Pod) {
	for _, pod := range pods {
		if l.isFirst(pod.UID, string(policy.Wait)) {
			l.record(ctx, pod, policy.Wait, diagnose.EventOf(l.evaluator, l.job, pod, policy.Wait, l.now))
		}
	}
}

// reportDryRun says what the verdict would do. cautiously is the same look under HoldBack.
func (l *jobPass) reportDryRun(ctx context.Context, verdict *policy.JobVerdict, cautiously plan.Input) error {
	l.reportStarts(ctx)
	due := map[*corev1.Pod]bool{}
	for _, pod := range slices.Concat(verdict.ForceFail, verdict.Overdue, verdict.Stop) {
		if condition.PodHas(pod, condition.PendingTimeout) { // That is the live policy's business.
			continue
		}
		due[pod] = true
		if l.isFirst(pod.UID, dryRun) {
			v := l.evaluator.Pod(l.job, pod, l.now)
			l.isFirst(pod.UID, string(v.Action))
			note := fmt.Sprintf("Would %s under rule %s of policy %s. %s", v.Action, v.Rule, l.policy.name,
				diagnose.Pods(l.evaluator, []*corev1.Pod{pod}, l.now).Redacted().Summary)
			l.record(ctx, pod, v.Action, diagnose.Event{Type: corev1.EventTypeWarning, Reason: dryRun, Note: note})
		}
	}
	if len(due) == 0 {
		return nil
	}
	spared, err := plan.Beside(cautiously)
	for _, pod := range spared.Verdict.HeldBack {
		if due[pod] && l.isFirst(l.job.UID, "DryRunWouldFailJob") {
			note := "Giving up on Pod " + pod.Name +
				" would fail the Job or its index. Set whenJobWouldFail to HoldBack to prevent that."
			action := l.evaluator.Pod(l.job, pod, l.now).Action
			l.record(ctx, pod, action, diagnose.Event{Type: corev1.EventTypeWarning, Reason: "DryRunWouldFailJob", Note: note})
		}
	}
	return err
}

// reportStarts tells of the Pods that a dry run would have deleted, and that have started after all.
func (l *jobPass) reportStarts(ctx context.Context) {
	for _, pod := range l.pods {
		hasStarted := pod.Status.Phase == corev1.PodRunning || pod.Status.Phase == corev1.PodSucceeded
		if hasStarted && l.reported[report{pod.UID, string(policy.MarkPendingFailed)}] &&
			l.isFirst(pod.UID, "DryRunPodStarted") {
			note := "Pod " + pod.Name + " has started, although policy " +
				l.policy.name + " would have deleted it. That rule may be too strict."
			l.record(ctx, pod, policy.None, diagnose.Event{Type: corev1.EventTypeNormal, Reason: "DryRunPodStarted", Note: note})
		}
	}
}

// record writes an Event on the Job, and a line in the log.
func (l *jobPass) record(ctx context.Context, pod *corev1.Pod, action policy.Action, ev diagnose.Event) {
	l.events.Eventf(l.job, pod, ev.Type, ev.Reason, string(action), "%s", apicall.FitNote(ev.Note))
	l.log(ctx, pod, action, ev)
}

func (l *jobPass) log(ctx context.Context, pod *corev1.Pod, action policy.Action, ev diagnose.Event) {
	v := l.evaluator.Pod(l.job, pod, l.now)
	ctrl.LoggerFrom(ctx).Info(ev.Reason, "pod", pod.Name, "uid", pod.UID, "node", pod.Spec.NodeName, "action", action,
		"policy", l.policy.name, "dryRun", l.policy.spec.DryRun, "rule", v.Rule.String(),
		"kind", v.Cause.Kind, "blame", v.Cause.Blame, "note", ev.Note)
}
