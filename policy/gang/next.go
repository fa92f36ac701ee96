package gang

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/oneline"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Next returns the verdict on the gang. It returns an error for a Size that is not positive, and
// for a State that is damaged or comes from a later release. The verdict then has the State as it was given.
//
// An attempt ends when a Pod fails, is disrupted or vanishes, or when a pending rule gives up on one.
// A Pod that exits 0 because it was told to stop has not finished its work. A Node that stops answering ends the
// attempt after five minutes, or after the Pod's own longer toleration, or as soon as another Pod fails.
// A failed device under a Pod that still runs ends the attempt only if a failure rule names NodeFault.
//
// The culprit is the Pod that [cause.Evidence.First] finds.
// The restart is free if infrastructure is to blame, and counted otherwise.
// Before it counts one, Next waits 35 seconds for late proof. While other Pods still seem to run, it waits for
// their grace period and those 35 seconds, which it keeps between 120 and 635 seconds.
// A failure rule that matches the culprit decides instead: Ignore is free, Count is counted,
// and FailJob fails the gang.
// If a pending rule gives up on a stall that is the workload's fault, the gang fails at once,
// unless this revision has run before.
//
// A suspension deletes the Pods at once, also during that wait.
//
// Some restarts cost nothing. Those for a suspension, a new revision and relaxed advice have no backoff. Those
// for a Pod that found no room or could not be created have one. Advice is relaxed once a Pod has been
// unschedulable under it for five minutes, unless each avoided Node still reports a fault.
func Next(in Input) (Verdict, error) {
	l := look{Input: in}
	l.State = *in.State.DeepCopy()
	if in.Size <= 0 {
		return Verdict{State: l.State}, fmt.Errorf("the size of the gang is %d, and must be 1 or more", in.Size)
	}
	if err := l.known.parse(in.State.Memory); err != nil {
		return Verdict{State: l.State}, err
	}
	l.judge = judge.Evaluator(in.Evaluator).With(memory.Memory(l.known.Clocks)).For(nil, in.Now)
	l.facts = incident.Open(l.judge.Evidence)
	v := l.decide()
	text, err := l.known.text()
	if err != nil {
		return Verdict{State: *in.State.DeepCopy()}, err
	}
	v.State, v.State.Memory, v.Delete = l.State, text, l.toDelete(v.Action)
	return v, nil
}

// look is one call of Next. Its State and what it knows become the next State.
type look struct {
	Input
	known stored
	judge judge.Judge
	facts incident.Facts
	pods  attempt
}

func (l *look) decide() Verdict {
	k := &l.known
	if k.Outcome != "" {
		return Verdict{Action: k.Outcome, Diagnosis: k.Diagnosis.diagnosis(l.Pods)}
	}
	if k.Spec.Size == 0 {
		l.adoptEarlierState()
	}
	l.pods = l.readPods()
	k.HasBegun = k.HasBegun || len(l.pods.byKey) > 0
	l.adoptRevision()
	if !k.HasBegun {
		if v, isHeld := l.holdStart(); isHeld {
			return v
		}
		k.HasBegun = true
	}
	l.updateRoll()
	if success := l.success(); success != "" {
		d := diagnose.Pods(l.Evaluator, l.pods.finished, l.Now)
		return l.end(Succeed, diagnose.Diagnosis{Summary: success, Warnings: d.Warnings, Healthy: metav1.ConditionTrue})
	}
	return l.judgeAttempt()
}

// judgeAttempt is for an attempt that has begun and has not succeeded.
func (l *look) judgeAttempt() Verdict {
	k, ownersWish := &l.known, l.ownersWish()
	hadEnded := !k.EndedAt.IsZero()
	d := l.findCulprit()
	var nextDue time.Time
	if !hadEnded {
		// Whoever suspends or edits a gang may delete its Pods in the same breath.
		if ownersWish != "" && (!l.hasFailed() || d.Cause.Kind == cause.Deleted) {
			return l.interrupt(ownersWish)
		}
		nextDue = l.checkWhetherEnded(&d)
	}
	switch {
	case !k.EndedAt.IsZero():
		return l.settle(d)
	case k.Roll.Seen < k.Spec.Size:
		return l.start(d, nextDue)
	case k.Culprit == nil: // A Pod on a silent node may have stopped working already.
		nextDue = podstate.Earliest(nextDue, l.forgive(l.Now))
	}
	return Verdict{Action: Run, RecheckAt: nextDue, Diagnosis: d}
}

// start is for an attempt that lacks some of its Pods.
func (l *look) start(d diagnose.Diagnosis, nextDue time.Time) Verdict {
	if d.Cause.Kind == "" {
		d.Summary, d.Healthy = "", metav1.ConditionUnknown
	}
	// A Pod of an earlier attempt can show up late, for example after the controller has restarted.
	if recheckAt := l.awaitEarlier(&d); !recheckAt.IsZero() {
		return Verdict{Action: Wait, RecheckAt: podstate.Earliest(nextDue, recheckAt), Diagnosis: d}
	}
	l.tellOfRefusal(&d)
	d.Summary = cmp.Or(d.Summary, "The Pods are being created.")
	if existing := len(l.pods.byKey); existing > 0 {
		add(&d, fmt.Sprintf("So far, %d of the %d Pods exist.", existing, l.known.Spec.Size))
	}
	return Verdict{Action: Start, RecheckAt: nextDue, Diagnosis: d}
}

// checkWhetherEnded notes when the attempt has ended. If it has not, it returns when the first clock runs out.
// A clock that has run out makes its Pod the culprit.
func (l *look) checkWhetherEnded(d *diagnose.Diagnosis) (nextDue time.Time) {
	hasEnded := l.hasFailed()
	for _, clock := range []func(*diagnose.Diagnosis) (bool, time.Time){
		l.timeSilence, l.runClocks, l.checkDevices, l.timeAdvice, l.timeCreation,
	} {
		if !hasEnded {
			var due time.Time
			hasEnded, due = clock(d)
			nextDue = podstate.Earliest(nextDue, due)
		}
	}
	if hasEnded {
		l.known.EndedAt, l.known.Clocks = storedTime{l.Now}, policy.Memory{}
	}
	return nextDue
}

func (l *look) hasFailed() bool {
	return l.pods.isShort || slices.ContainsFunc(l.pods.troubled, func(f *incident.Finding) bool {
		return f.HasFailed() && !incident.IsOnlyOutOfReach(f)
	})
}

func (l *look) toDelete(action Action) []*corev1.Pod {
	pods := podstate.Distinct(l.Earlier)
	// A queue has promised a suspended gang's devices to other work, so its Pods do not wait for the charge to be settled.
	if action == Restart || action == Fail || action == Succeed || l.Suspended {
		pods = append(pods, slices.DeleteFunc(podstate.Distinct(l.Pods), condition.HasEnded)...)
	}
	pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	slices.SortFunc(pods, podstate.ByName)
	return append([]*corev1.Pod(nil), pods...)
}

// add appends a sentence to the summary.
func add(d *diagnose.Diagnosis, sentence string) {
	d.Summary = oneline.Whole(d.Summary + " " + sentence)
}

func clockTime(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }
